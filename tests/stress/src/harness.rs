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

use crate::client::{self, Phase, TestClient};
use crate::model::{Model, Resource};
use crate::shared_state::{Event, EventCounts, SharedState};
use crate::transport::Stream;

/// The time limit for one round of the final audit. It is longer than any client needs to read its results from a
/// server that has just started.
const FINAL_AUDIT_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Harness {
    clients: Vec<TestClient>,
    pub(crate) shared: Rc<RefCell<SharedState>>,
}

impl Harness {
    /// Creates `2 * pairs` clients, each with a partner.
    pub fn new(pairs: usize, seed: u64) -> Self {
        let shared = Rc::<RefCell<SharedState>>::default();
        Self { clients: (0..2 * pairs).map(|index| TestClient::new(index, seed, shared.clone())).collect(), shared }
    }

    pub fn counts(&self) -> EventCounts {
        self.shared.borrow().counts.clone()
    }

    /// Runs all clients until `connect` finds no server, or until the model finds a discrepancy.
    pub(crate) async fn play<S: Stream>(&mut self, connect: impl AsyncFn() -> Option<S>, phase: Phase) -> Result<()> {
        try_join_all(self.clients.iter_mut().map(|client| client.play(&connect, phase))).await.map(drop)
    }

    /// Plays against a real server until it exits. `scenario` runs on another thread, and must stop or kill the server.
    pub(crate) fn play_until_exit<T: Send>(
        &mut self,
        server: SocketAddr,
        phase: Phase,
        scenario: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        std::thread::scope(|scope| {
            let scenario = scope.spawn(scenario);
            let played = runtime(false)?.block_on(self.play(async || connect(server).await, phase));
            played.and(scenario.join().ok().context("the scenario panicked")?)
        })
    }

    /// Runs the final audit, on a server that has just started. Every client reads its results, and then the model is
    /// compared with the database in `folder`.
    pub(crate) async fn final_audit<S: Stream>(
        &mut self,
        connect: impl AsyncFn() -> Option<S>,
        folder: &Path,
    ) -> Result<()> {
        // Two rounds, since a request retried in the first may be a gift to a client that has already disconnected.
        for _ in 0..2 {
            let audits = self.counts().get(Event::Audits);
            tokio::time::timeout(FINAL_AUDIT_TIMEOUT, self.play(&connect, Phase::FinalAudit))
                .await
                .context("a client did not finish its final audit in time")??;
            ensure!(
                self.counts().get(Event::Audits) == audits + self.clients.len() as u64,
                "a client could not connect for its final audit"
            );
        }
        let model = &self.shared.borrow().model;
        model.final_audit()?;
        let db = Connection::open_with_flags(folder.join("blackthorn.db"), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        for index in 0..self.clients.len() {
            compare_with_database(model, index, &db).with_context(|| client::character_name(index))?;
        }
        Ok(())
    }

    pub(crate) fn final_audit_over_tcp(&mut self, server: SocketAddr, folder: &Path) -> Result<()> {
        runtime(false)?.block_on(self.final_audit(async || connect(server).await, folder))
    }
}

fn compare_with_database(model: &Model, index: usize, db: &Connection) -> Result<()> {
    let held = model.holdings(index).context("it was never audited")?;
    let name = client::character_name(index);
    let sql = "SELECT crux, bank, aether, core, token, potion FROM characters WHERE name = ?";
    let stored: (i64, i64, i64, i64, i64, i64) = db.query_row(sql, [&name], |row| row.try_into())?;
    let expected =
        [Resource::Purse, Resource::Bank, Resource::Aether, Resource::Cores, Resource::Tokens, Resource::Potions]
            .map(|it| held.counts[&it]);
    ensure!(stored == expected.into(), "the database has {stored:?}, and the model {expected:?}");
    let sql = "SELECT items.id FROM items LEFT JOIN animals ON animals.id = animal_id
               JOIN characters ON characters.id = coalesce(items.character_id, animals.character_id, brought_by)
               WHERE name = ? AND NOT starter";
    let stored: BTreeSet<ItemId> =
        db.prepare(sql)?.query_map([&name], |row| row.get(0).map(ItemId))?.collect::<Result<_, _>>()?;
    ensure!(stored == held.items, "the database has {stored:?}, and the model {:?}", held.items);
    Ok(())
}

pub(crate) async fn connect(server: SocketAddr) -> Option<TcpStream> {
    // Once the server has exited, the kernel may assign its port to this socket, which then connects to itself.
    let is_not_self_connected = |stream: &TcpStream| stream.local_addr().is_ok_and(|local| local != server);
    TcpStream::connect(server)
        .await
        .ok()
        .filter(|stream| is_not_self_connected(stream) && stream.set_nodelay(true).is_ok())
}

/// Builds a single-threaded runtime. If `paused`, its clock advances only when every task is waiting on a timer.
pub(crate) fn runtime(paused: bool) -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().start_paused(paused).build()?)
}
