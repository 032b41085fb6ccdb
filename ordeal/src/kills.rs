//! Crash recovery and backup tests on a real server process under load.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::chance::{Dice, Stream};

use crate::actor::Mood;
use crate::books::Tally;
use crate::process::Program;
use crate::troupe::Troupe;

/// The maximum uptime of most servers. One in eight runs 5 to 10 times as long as this, so that runs can finish.
const SHORT_LIFE: u32 = 3000;

/// Kills the server with SIGKILL `rounds` times, running `check` after each. In every round the test clients are
/// audited as they reconnect, while `load` adds `load_players` players.
pub fn kill(program: &Program, rounds: u32, pairs: usize, crowd: u32, seed: u64) -> Result<Tally> {
    let (program, mut troupe) = (program.hurried()?, Troupe::new(pairs, seed));
    let mut dice = Dice::new(seed.into(), Stream::Map);
    for round in 1..=rounds {
        let life = if round % 8 == 0 { 5 * SHORT_LIFE + dice.below(5 * SHORT_LIFE) } else { dice.below(SHORT_LIFE) };
        let server = program.serve("--wipe-wait 1 --boss-wait 1")?;
        let _load = program.load(&server, crowd, 3600)?;
        let played = troupe.play_while(server.address, Mood::Steady, move || {
            sleep(Duration::from_millis(life.into()));
            drop(server);
            Ok(())
        });
        played.and_then(|()| program.run("check")).with_context(|| format!("round {round}"))?;
        troupe.books.borrow_mut().tally.count("kills");
    }
    let server = program.serve("")?;
    troupe.settle_with(server.address, &program.data())?;
    Ok(troupe.tally())
}

/// Plays until a client has extracted, takes a backup under load, and stops the server. The original must pass the
/// audit. The backup must restore into an empty folder, pass `check`, and serve with the same key.
pub fn back_up(program: &Program, crowd: u32, seed: u64) -> Result<Tally> {
    let (program, mut troupe) = (program.hurried()?, Troupe::new(4, seed));
    let mut fingerprint = String::new();
    for life in [20, 40, 80, 160] {
        let server = program.serve("")?;
        fingerprint.clone_from(&server.fingerprint);
        let (address, load, program) = (server.address, program.load(&server, crowd, life + 1)?, &program);
        troupe.play_while(address, Mood::Steady, move || {
            sleep(Duration::from_secs(life - 5));
            let backed_up = program.run("backup under-load.db")?;
            ensure!(!backed_up.contains("open runs: 0"), "nothing was under way: {backed_up}");
            ensure!(load.figures()?["errors"] == 0, "a player of the load failed");
            server.stop()
        })?;
        if troupe.tally().of("extractions") > 0 {
            break;
        }
    }
    ensure!(troupe.tally().of("extractions") > 0, "nobody extracted");
    ensure!(program.run("check")?.contains("open runs: 0"), "SIGTERM left a run open");
    let server = program.serve("")?;
    troupe.settle_with(server.address, &program.data())?;
    server.stop()?;

    fs::remove_dir_all(program.data())?;
    program.run("restore under-load.db --data-dir blackthorn-data").and_then(|_| program.run("check"))?;
    let server = program.serve("")?;
    ensure!(server.fingerprint == fingerprint, "the restored server has another key");
    ensure!(program.run("check")?.contains("open runs: 0"), "the restored runs were not refunded");
    Ok(troupe.tally())
}
