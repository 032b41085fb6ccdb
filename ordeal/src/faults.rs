//! Deterministic fault simulation: the whole server on one thread and a paused clock. One seed decides every
//! disconnect, stall, repeated request, database lock, stop and crash.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::chance::{Dice, Seed, Stream};
use game::content::Content;
use server::{Database, Entropy, Medium, Parts, Peer, Server, Settings, Writer};
use tokio::io::DuplexStream;
use tokio::time::{sleep, timeout};

use crate::actor::Mood;
use crate::books::Tally;
use crate::quick;
use crate::troupe::{Troupe, runtime};

const PAIRS: usize = 3;
/// The maximum uptime of one server. A quarter of them run for a hundredth as long.
const LONGEST_LIFE: u32 = 150_000;

/// Simulates `length` of game time. An error names the seed, which reproduces it.
pub fn simulate(seed: u64, length: Duration) -> Result<Tally> {
    simulate_in(tempfile::tempdir()?.path(), seed, length, |_| Ok(()))
}

/// Like `simulate`, but in `folder`. `tamper` may corrupt the data folder after each server exits.
pub fn simulate_in(folder: &Path, seed: u64, length: Duration, tamper: impl Fn(&Path) -> Result<()>) -> Result<Tally> {
    let mut troupe = Troupe::new(PAIRS, seed);
    let outcome = lives(folder, &mut troupe, Dice::new(seed.into(), Stream::Map), length, tamper);
    outcome.with_context(|| format!("seed {seed}")).map(|()| troupe.tally())
}

fn lives(
    folder: &Path,
    troupe: &mut Troupe,
    mut dice: Dice,
    mut left: Duration,
    tamper: impl Fn(&Path) -> Result<()>,
) -> Result<()> {
    quick::write(folder)?;
    let (content, data) = (Arc::new(server::custom::load(Some(folder))?), folder.join("data"));
    while !left.is_zero() {
        let life = Duration::from_millis((dice.below(LONGEST_LIFE) / if dice.percent(25) { 100 } else { 1 }).into());
        // Dropping the runtime cancels every task at once, which simulates the crash.
        runtime(true)?.block_on(live(&data, &content, troupe, life.min(left), &mut dice))?;
        left = left.saturating_sub(life);
        tamper(&data)?;
        server::owner::upkeep::check(&data)?;
    }
    runtime(true)?.block_on(async {
        let server = start(&data, &content, &mut dice).await?;
        troupe.settle(async || Some(pipe_to(&server)), &data).await
    })
}

async fn live(data: &Path, content: &Arc<Content>, troupe: &mut Troupe, life: Duration, dice: &mut Dice) -> Result<()> {
    let (server, books) = (RefCell::new(Some(start(data, content, dice).await?)), troupe.books.clone());
    let count = |what| books.borrow_mut().tally.count(what);
    let fate = async {
        let lock = Duration::from_millis(dice.below(50_000).into());
        if dice.percent(25) && lock < life {
            count("locks");
            sleep((life - lock) / 2).await;
            let intruder = rusqlite::Connection::open(data.join("blackthorn.db"))?;
            intruder.execute_batch("BEGIN IMMEDIATE")?;
            sleep(lock).await;
            drop(intruder);
            sleep((life - lock) / 2).await;
        } else {
            sleep(life).await;
        }
        if let Some(server) = dice.percent(40).then(|| server.take()).flatten() {
            count("stops");
            ensure!(timeout(Duration::from_secs(5), server.stop()).await.is_ok(), "the server would not stop");
        } else {
            count("crashes");
        }
        Ok(())
    };
    let play = async {
        troupe.play(async || server.borrow().as_ref().map(pipe_to), Mood::Reckless).await?;
        std::future::pending().await
    };
    tokio::select! {
        biased;
        played = play => played,
        ended = fate => ended,
    }
}

async fn start(data: &Path, content: &Arc<Content>, dice: &mut Dice) -> Result<Server> {
    let entropy = Entropy::from_seed(Seed::from(u64::from(dice.below(u32::MAX))).0);
    let (database, content) = (Database::open(data, Medium::Disk, || 0, &entropy)?, content.clone());
    let settings = Settings { wipe_wait: 5, boss_wait: 5, ..Settings::default() };
    let (writer, worlds) = (Writer::Task, tokio::runtime::Handle::current());
    Server::start(Parts { content, database, writer, worlds, entropy, settings, offline: false }).await
}

fn pipe_to(server: &Server) -> DuplexStream {
    let (ours, theirs) = tokio::io::duplex(4096);
    server.admit(theirs, Peer::Remote(([127, 0, 0, 1], 1).into()));
    ours
}
