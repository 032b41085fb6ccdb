//! Deterministic fault simulation: the whole server on one thread and a paused clock. One seed decides every
//! disconnect, stall, repeated request, database lock, stop and crash.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::content::Content;
use game::core::rng::{Rng, RngStream, Seed};
use server::{Database, Entropy, Peer, Server, ServerDeps, Settings, StorageKind, WriterMode};
use tokio::io::DuplexStream;
use tokio::time::{sleep, timeout};

use crate::client::Phase;
use crate::fast_content;
use crate::harness::{Harness, runtime};
use crate::shared_state::{Event, EventCounts};

const CLIENT_PAIRS: usize = 3;
/// The maximum time that a simulated server runs before it stops or crashes. Each uptime is random, and one in four is
/// then divided by 100, so that some servers end just after they start.
const MAX_UPTIME_MS: u32 = 150_000;

/// Simulates `duration` of play. An error names the seed, which reproduces it.
pub fn simulate(seed: u64, duration: Duration) -> Result<EventCounts> {
    simulate_in(tempfile::tempdir()?.path(), seed, duration, |_| Ok(()))
}

/// Like `simulate`, but in `folder`. `tamper` may corrupt the data folder after each server exits.
pub fn simulate_in(
    folder: &Path,
    seed: u64,
    duration: Duration,
    tamper: impl Fn(&Path) -> Result<()>,
) -> Result<EventCounts> {
    let mut harness = Harness::new(CLIENT_PAIRS, seed);
    let outcome = run_server_lifetimes(folder, &mut harness, Rng::new(seed.into(), RngStream::Map), duration, tamper);
    outcome.with_context(|| format!("seed {seed}")).map(|()| harness.counts())
}

fn run_server_lifetimes(
    folder: &Path,
    harness: &mut Harness,
    mut rng: Rng,
    mut remaining: Duration,
    tamper: impl Fn(&Path) -> Result<()>,
) -> Result<()> {
    fast_content::write(folder)?;
    let content = Arc::new(server::os::content_dir::load(Some(folder))?);
    let data = folder.join("data");
    while !remaining.is_zero() {
        let uptime = Duration::from_millis((rng.below(MAX_UPTIME_MS) / if rng.percent(25) { 100 } else { 1 }).into());
        // Dropping the runtime cancels every task at once, which simulates the crash.
        runtime(true)?.block_on(run_server_lifetime(&data, &content, harness, uptime.min(remaining), &mut rng))?;
        remaining = remaining.saturating_sub(uptime);
        tamper(&data)?;
        server::admin::backup::check(&data)?;
    }
    runtime(true)?.block_on(async {
        let server = start_server(&data, &content, &mut rng).await?;
        harness.final_audit(async || Some(connect_in_memory(&server)), &data).await
    })
}

async fn run_server_lifetime(
    data: &Path,
    content: &Arc<Content>,
    harness: &mut Harness,
    uptime: Duration,
    rng: &mut Rng,
) -> Result<()> {
    let server = RefCell::new(Some(start_server(data, content, rng).await?));
    let shared = harness.shared.clone();
    let count = |event: Event| shared.borrow_mut().counts.increment(event);
    let inject_faults = async {
        let lock_time = Duration::from_millis(rng.below(50_000).into());
        if rng.percent(25) && lock_time < uptime {
            count(Event::Locks);
            sleep((uptime - lock_time) / 2).await;
            let other_connection = rusqlite::Connection::open(data.join("blackthorn.db"))?;
            other_connection.execute_batch("BEGIN IMMEDIATE")?;
            sleep(lock_time).await;
            drop(other_connection);
            sleep((uptime - lock_time) / 2).await;
        } else {
            sleep(uptime).await;
        }
        if rng.percent(40)
            && let Some(server) = server.take()
        {
            count(Event::Stops);
            ensure!(timeout(Duration::from_secs(5), server.stop()).await.is_ok(), "the server would not stop");
        } else {
            count(Event::Crashes);
        }
        Ok(())
    };
    let play = async {
        harness.play(async || server.borrow().as_ref().map(connect_in_memory), Phase::FaultInjection).await?;
        std::future::pending().await
    };
    tokio::select! {
        biased;
        played = play => played,
        ended = inject_faults => ended,
    }
}

async fn start_server(data: &Path, content: &Arc<Content>, rng: &mut Rng) -> Result<Server> {
    let entropy = Entropy::from_seed(Seed::from(u64::from(rng.below(u32::MAX))).0);
    let database = Database::open(data, StorageKind::Disk, || 0, &entropy)?;
    let content = content.clone();
    let settings = Settings { wipe_wait: 5, boss_wait: 5, ..Settings::default() };
    let writer = WriterMode::Task;
    let instance_runtime = tokio::runtime::Handle::current();
    Server::start(ServerDeps {
        content,
        database,
        writer,
        instance_runtime,
        entropy,
        settings,
        updates: Default::default(),
        is_offline: false,
    })
    .await
}

fn connect_in_memory(server: &Server) -> DuplexStream {
    let (ours, theirs) = tokio::io::duplex(4096);
    server.serve_connection(theirs, Peer::Remote(([127, 0, 0, 1], 1).into()));
    ours
}
