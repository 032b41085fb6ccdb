//! The test harness: a set of test clients and the model that audits them, across any number of server restarts on one
//! data folder.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use protocol::ItemId;
use rusqlite::{Connection, OpenFlags};
use tokio::net::TcpStream;

use crate::actor::{self, Actor, Mood, Stream};
use crate::books::{Books, Tally};
use crate::model::{Good, Model};

/// Longer than any client needs to read its results from a server that has just started.
const SETTLING: Duration = Duration::from_secs(120);

pub struct Troupe {
    actors: Vec<Actor>,
    pub(crate) books: Rc<RefCell<Books>>,
}

impl Troupe {
    /// Creates `2 * pairs` clients, each with a partner.
    pub fn new(pairs: usize, seed: u64) -> Self {
        let books = Rc::<RefCell<Books>>::default();
        Self { actors: (0..2 * pairs).map(|place| Actor::new(place, seed, books.clone())).collect(), books }
    }

    pub fn tally(&self) -> Tally {
        self.books.borrow().tally.clone()
    }

    /// Runs all clients until `connect` finds no server, or until the model finds a discrepancy.
    pub(crate) async fn play<S: Stream>(&mut self, dial: impl AsyncFn() -> Option<S>, mood: Mood) -> Result<()> {
        try_join_all(self.actors.iter_mut().map(|actor| actor.play(&dial, mood))).await.map(drop)
    }

    /// Plays against a real server until it exits. `scenario` runs on another thread, and must stop or kill the server.
    pub(crate) fn play_while<T: Send>(
        &mut self,
        server: SocketAddr,
        mood: Mood,
        meanwhile: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        std::thread::scope(|scope| {
            let meanwhile = scope.spawn(meanwhile);
            let played = runtime(false)?.block_on(self.play(async || dial(server).await, mood));
            played.and(meanwhile.join().ok().context("an ordeal panicked")?)
        })
    }

    /// Runs the final audit, on a server that has just started. Every client reads its results, and then the model is
    /// compared with the database in `folder`.
    pub(crate) async fn settle<S: Stream>(&mut self, dial: impl AsyncFn() -> Option<S>, folder: &Path) -> Result<()> {
        // Two rounds, since a request retried in the first may be a gift to a client that has already disconnected.
        for _ in 0..2 {
            let audits = self.tally().of("audits");
            tokio::time::timeout(SETTLING, self.play(&dial, Mood::Settling)).await.context("someone is stuck")??;
            ensure!(self.tally().of("audits") == audits + self.actors.len() as u64, "someone could not get in");
        }
        let model = &self.books.borrow().model;
        model.close()?;
        let db = Connection::open_with_flags(folder.join("blackthorn.db"), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        (0..self.actors.len()).try_for_each(|place| compare(model, place, &db).with_context(|| actor::name(place)))
    }

    pub(crate) fn settle_with(&mut self, server: SocketAddr, folder: &Path) -> Result<()> {
        runtime(false)?.block_on(self.settle(async || dial(server).await, folder))
    }
}

fn compare(model: &Model, place: usize, db: &Connection) -> Result<()> {
    let (held, name) = (model.holdings(place).context("it was never audited")?, actor::name(place));
    let sql = "SELECT crux, bank, aether, core, token, potion FROM characters WHERE name = ?";
    let stored: (i64, i64, i64, i64, i64, i64) = db.query_row(sql, [&name], |row| row.try_into())?;
    let booked =
        [Good::Purse, Good::Bank, Good::Aether, Good::Cores, Good::Tokens, Good::Potions].map(|it| held.counts[&it]);
    ensure!(stored == booked.into(), "the database has {stored:?}, and the model {booked:?}");
    let sql = "SELECT items.id FROM items LEFT JOIN animals ON animals.id = animal_id
               JOIN characters ON characters.id = coalesce(items.character_id, animals.character_id, brought_by)
               WHERE name = ? AND NOT starter";
    let stored: BTreeSet<ItemId> =
        db.prepare(sql)?.query_map([&name], |row| row.get(0).map(ItemId))?.collect::<Result<_, _>>()?;
    ensure!(stored == held.items, "the database has {stored:?}, and the model {:?}", held.items);
    Ok(())
}

pub(crate) async fn dial(server: SocketAddr) -> Option<TcpStream> {
    // Once the server has exited, the kernel may assign its port to this socket, which then connects to itself.
    let is_another = |stream: &TcpStream| stream.local_addr().is_ok_and(|local| local != server);
    TcpStream::connect(server).await.ok().filter(|stream| is_another(stream) && stream.set_nodelay(true).is_ok())
}

/// Builds a single-threaded runtime. If `paused`, its clock advances only when every task is waiting on a timer.
pub(crate) fn runtime(paused: bool) -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().start_paused(paused).build()?)
}
