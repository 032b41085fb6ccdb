//! Disk fault tests on a real server process: the disk fills, or another program locks the database.

use std::fs::{self, File};
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::actor::Mood;
use crate::books::Tally;
use crate::process::{Process, Program};
use crate::troupe::Troupe;

/// The text that must reach the players, the log and `/health` when the disk is full.
const FULL: &str = "the disk is full";
/// The same for a locked database.
const LOCKED: &str = "another program has locked the database";
/// A safety limit: a file system with more free space than this is not a scratch disk, so filling stops here.
const LARGEST_DISK: usize = 64 << 20;

/// Fills the disk for `duration` during play. The data folder must be a small file system of its own.
pub fn fill_the_disk(program: &Program, spell: Duration, seed: u64) -> Result<Tally> {
    endure(program, FULL, spell, seed, |server| {
        let ballast = program.data().join("ballast");
        let mut file = File::create(&ballast)?;
        let is_full = (0..LARGEST_DISK / 4096).any(|_| file.write_all(&[1; 4096]).is_err());
        drop(file);
        let suffered = if is_full { suffer(server, FULL, spell) } else { Ok(()) };
        fs::remove_file(ballast)?;
        ensure!(is_full, "{} is not a small file system of its own", program.data().display());
        suffered
    })
}

/// Holds the database's write lock for `duration` during play.
pub fn lock_the_database(program: &Program, spell: Duration, seed: u64) -> Result<Tally> {
    endure(program, LOCKED, spell, seed, |server| {
        let intruder = rusqlite::Connection::open(program.data().join("blackthorn.db"))?;
        intruder.execute_batch("BEGIN IMMEDIATE")?;
        suffer(server, LOCKED, spell)
    })
}

fn suffer(server: &Process, words: &str, spell: Duration) -> Result<()> {
    sleep(spell);
    let (status, health) = server.get("/health")?;
    ensure!(status == 503 && health.contains(words), "/health says {status} {health}");
    ensure!(server.log()?.contains(words), "the log does not say that {words}");
    Ok(())
}

/// Plays for `duration` before the fault and again after it, then kills the server. Every result that it reported must
/// have been saved.
fn endure(
    program: &Program,
    words: &str,
    spell: Duration,
    seed: u64,
    mishap: impl FnOnce(&Process) -> Result<()> + Send,
) -> Result<Tally> {
    let (program, mut troupe) = (program.hurried()?, Troupe::new(8, seed));
    let server = program.serve("")?;
    troupe.play_while(server.address, Mood::Steady, move || {
        sleep(spell);
        ensure!(server.get("/health")?.0 == 200, "it is unwell from the start");
        mishap(&server)?;
        sleep(spell);
        Ok(())
    })?;
    let complaints = troupe.books.borrow().complaints.clone();
    ensure!(complaints.iter().any(|it| it.contains(words)), "no player was told that {words}: {complaints:?}");
    program.run("check")?;
    let server = program.serve("")?;
    troupe.settle_with(server.address, &program.data())?;
    Ok(troupe.tally())
}
