//! Crash recovery and backup tests on a real server process under load.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::core::rng::{Rng, RngStream};

use crate::client::Phase;
use crate::harness::Harness;
use crate::process::ServerBinary;
use crate::shared_state::{Event, EventCounts};

/// The maximum time that the server runs before it is killed, in most rounds. Every eighth round lasts 5 to 10 times
/// this, so that dungeon runs can finish.
const SHORT_UPTIME_MS: u32 = 3000;

/// Kills the server with SIGKILL `rounds` times, running `check` after each. In every round the test clients are
/// audited as they reconnect, while `load` adds `load_players` players.
pub fn kill_repeatedly(
    binary: &ServerBinary,
    rounds: u32,
    pairs: usize,
    load_players: u32,
    seed: u64,
) -> Result<EventCounts> {
    let binary = binary.with_fast_content()?;
    let mut harness = Harness::new(pairs, seed);
    let mut rng = Rng::new(seed.into(), RngStream::Map);
    for round in 1..=rounds {
        let uptime = if round % 8 == 0 {
            5 * SHORT_UPTIME_MS + rng.below(5 * SHORT_UPTIME_MS)
        } else {
            rng.below(SHORT_UPTIME_MS)
        };
        let server = binary.serve("--wipe-wait 1 --boss-wait 1")?;
        let _load = binary.start_load(&server, load_players, 3600)?;
        let played = harness.play_until_exit(server.address, Phase::Normal, move || {
            sleep(Duration::from_millis(uptime.into()));
            drop(server);
            Ok(())
        });
        played.and_then(|()| binary.run("check")).with_context(|| format!("round {round}"))?;
        harness.shared.borrow_mut().counts.increment(Event::Kills);
    }
    let server = binary.serve("")?;
    harness.final_audit_over_tcp(server.address, &binary.data_dir())?;
    Ok(harness.counts())
}

/// Plays until a client has extracted, takes a backup under load, and stops the server. The original data folder must
/// pass the final audit. The backup must restore into an empty folder, pass `check`, and serve with the same key.
pub fn back_up_and_restore(binary: &ServerBinary, load_players: u32, seed: u64) -> Result<EventCounts> {
    let binary = binary.with_fast_content()?;
    let mut harness = Harness::new(4, seed);
    let mut fingerprint = String::new();
    for uptime in [20, 40, 80, 160] {
        let server = binary.serve("")?;
        fingerprint.clone_from(&server.fingerprint);
        let load = binary.start_load(&server, load_players, uptime + 1)?;
        let binary = &binary;
        harness.play_until_exit(server.address, Phase::Normal, move || {
            sleep(Duration::from_secs(uptime - 5));
            let backed_up = binary.run("backup under-load.db")?;
            ensure!(!backed_up.contains("open runs: 0"), "no run was open during the backup: {backed_up}");
            ensure!(load.wait_for_report()?["errors"] == 0, "a player of the load failed");
            server.stop()
        })?;
        if harness.counts().get(Event::Extractions) > 0 {
            break;
        }
    }
    ensure!(harness.counts().get(Event::Extractions) > 0, "nobody extracted");
    ensure!(binary.run("check")?.contains("open runs: 0"), "SIGTERM left a run open");
    let server = binary.serve("")?;
    harness.final_audit_over_tcp(server.address, &binary.data_dir())?;
    server.stop()?;

    fs::remove_dir_all(binary.data_dir())?;
    binary.run("restore under-load.db --data-dir blackthorn-data")?;
    binary.run("check")?;
    let server = binary.serve("")?;
    ensure!(server.fingerprint == fingerprint, "the restored server has another key");
    ensure!(binary.run("check")?.contains("open runs: 0"), "the restored runs were not refunded");
    Ok(harness.counts())
}
