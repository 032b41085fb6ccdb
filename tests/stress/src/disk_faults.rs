//! Disk fault tests on a real server process: the disk fills, or another program locks the database.

use std::fs::{self, File};
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::client::Phase;
use crate::harness::Harness;
use crate::process::{ServerBinary, ServerProcess};
use crate::shared_state::EventCounts;

/// The text that must reach the players, the log and `/health` when the disk is full.
const DISK_FULL_MESSAGE: &str = "the disk is full";
/// The text that must reach the players, the log and `/health` when the database is locked.
const DATABASE_LOCKED_MESSAGE: &str = "another program has locked the database";
/// The maximum size of the file that fills the disk. A file system with more free space is not a scratch disk, so the
/// test fails instead of filling it.
const MAX_DISK_BYTES: usize = 64 << 20;

/// Fills the disk for `duration` during play. The data folder must be a small file system of its own.
pub fn fill_disk(binary: &ServerBinary, duration: Duration, seed: u64) -> Result<EventCounts> {
    play_through_fault(binary, DISK_FULL_MESSAGE, duration, seed, |server| {
        let filler = binary.data_dir().join("filler");
        let mut file = File::create(&filler)?;
        let is_full = (0..MAX_DISK_BYTES / 4096).any(|_| file.write_all(&[1; 4096]).is_err());
        drop(file);
        let checked = if is_full { expect_fault_reported(server, DISK_FULL_MESSAGE, duration) } else { Ok(()) };
        fs::remove_file(filler)?;
        ensure!(is_full, "{} is not a small file system of its own", binary.data_dir().display());
        checked
    })
}

/// Holds the database's write lock for `duration` during play.
pub fn lock_database(binary: &ServerBinary, duration: Duration, seed: u64) -> Result<EventCounts> {
    play_through_fault(binary, DATABASE_LOCKED_MESSAGE, duration, seed, |server| {
        let other_connection = rusqlite::Connection::open(binary.data_dir().join("blackthorn.db"))?;
        other_connection.execute_batch("BEGIN IMMEDIATE")?;
        expect_fault_reported(server, DATABASE_LOCKED_MESSAGE, duration)
    })
}

fn expect_fault_reported(server: &ServerProcess, message: &str, duration: Duration) -> Result<()> {
    sleep(duration);
    let (status, health) = server.http_get("/health")?;
    ensure!(status == 503 && health.contains(message), "/health says {status} {health}");
    ensure!(server.log()?.contains(message), "the log does not say that {message}");
    Ok(())
}

/// Plays for `duration` before the fault and again after it, then kills the server. Every result that it reported must
/// have been saved.
fn play_through_fault(
    binary: &ServerBinary,
    message: &str,
    duration: Duration,
    seed: u64,
    inject_fault: impl FnOnce(&ServerProcess) -> Result<()> + Send,
) -> Result<EventCounts> {
    let binary = binary.with_fast_content()?;
    let mut harness = Harness::new(8, seed);
    let server = binary.serve("")?;
    harness.play_until_exit(server.address, Phase::Normal, move || {
        sleep(duration);
        ensure!(server.http_get("/health")?.0 == 200, "/health fails before the fault");
        inject_fault(&server)?;
        sleep(duration);
        Ok(())
    })?;
    let errors = harness.shared.borrow().errors.clone();
    ensure!(errors.iter().any(|it| it.contains(message)), "no player was told that {message}: {errors:?}");
    binary.run("check")?;
    let server = binary.serve("")?;
    harness.final_audit_over_tcp(server.address, &binary.data_dir())?;
    Ok(harness.counts())
}
