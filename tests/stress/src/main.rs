//! `ordeal`: the command line of the server's long stress tests. `make ordeals` builds it and the server, and runs them
//! all.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use blackthorn_stress::targets::{self, TARGET_PLAYERS};
use blackthorn_stress::{EventCounts, ServerBinary, backfill, capacity, disk_faults, downloads, faults, flood, kills};
use serde_json::Value;

/// Runs a stress test of a Blackthorn server, and exits with 1 if it fails.
#[derive(clap::Parser)]
struct Options {
    #[command(subcommand)]
    scenario: Scenario,

    /// The server's binary
    #[arg(long, value_name = "FILE", default_value = "target/release/blackthorn-server", global = true)]
    server: PathBuf,

    /// A command that runs the binary, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    #[arg(long, value_name = "WORDS", default_value = "", global = true)]
    emulator: String,

    /// Use this folder instead of a temporary one, and keep the data folder and the logs
    #[arg(long, value_name = "DIR", global = true)]
    folder: Option<PathBuf>,

    /// The random seed. `faults` runs consecutive seeds, starting with this one
    #[arg(long, default_value_t = 1, global = true)]
    seed: u64,
}

#[derive(clap::Subcommand)]
enum Scenario {
    /// Simulate disconnects, stalls, repeated requests, database locks, stops and crashes on a paused clock. Needs no
    /// binary
    Faults {
        #[arg(long, default_value_t = 40)]
        seeds: u64,
        /// Simulated minutes for each seed
        #[arg(long, default_value_t = 15)]
        minutes: u64,
    },
    /// Repeatedly kill -9 a server under load
    Kills {
        #[arg(long, default_value_t = 200)]
        rounds: u32,
    },
    /// Play a run, back up under load, send SIGTERM and restore
    Backup,
    /// Lock the database from another program
    Lock,
    /// Fill the disk. FOLDER/blackthorn-data must be a file system of at most 64 MB
    Full,
    /// Flood the server with abusive connections, with its limits applied to loopback
    Siege {
        #[arg(long, default_value_t = 120)]
        seconds: u64,
    },
    /// Measure a run's ticks on one core while many clients download the handheld's update
    Downloads {
        #[arg(long, default_value_t = 50)]
        count: u32,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// Measure tick lateness, processor time and memory on one core, for each number of players
    Capacity {
        #[arg(default_values_t = [100, TARGET_PLAYERS])]
        players: Vec<u32>,
        #[arg(long, default_value_t = 180)]
        seconds: u64,
    },
    /// Measure the processor time of a PvPvE match of one player and five bots
    Backfill {
        #[arg(long, default_value_t = 180)]
        seconds: u64,
    },
    /// Run a long load and check for leaks of memory, tasks and files
    Soak {
        #[arg(long, default_value_t = 240)]
        players: u32,
        #[arg(long, default_value_t = 60)]
        minutes: u32,
    },
}

fn main() -> ExitCode {
    match run(server::os::args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ordeal: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(Options { scenario, server, emulator, folder, seed }: Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = folder.unwrap_or_else(|| scratch.path().into());
    std::fs::create_dir_all(&folder)?;
    let server = std::path::absolute(server)?.display().to_string();
    let binary = ServerBinary::new(emulator.split_whitespace().chain([server.as_str()]), &folder);
    let counts = match scenario {
        Scenario::Faults { seeds, minutes } => {
            let length = Duration::from_secs(60 * minutes);
            let mut total = EventCounts::default();
            for seed in seed..seed + seeds {
                total.merge(&faults::simulate_in(&folder.join(format!("seed-{seed}")), seed, length, |_| Ok(()))?);
            }
            total
        }
        Scenario::Kills { rounds } => kills::kill_repeatedly(&binary, rounds, 12, 64, seed)?,
        Scenario::Backup => kills::back_up_and_restore(&binary, 16, seed)?,
        Scenario::Lock => disk_faults::lock_database(&binary, Duration::from_secs(35), seed)?,
        Scenario::Full => disk_faults::fill_disk(&binary, Duration::from_secs(35), seed)?,
        Scenario::Siege { seconds } => return check_targets(&flood::run(&binary, Duration::from_secs(seconds))?, 8),
        Scenario::Downloads { count, seconds } => {
            // The second run has the bandwidth of a gigabit link.
            for flags in ["", "--update-kb-per-second 100000"] {
                let report = downloads::measure(&binary, flags, count, Duration::from_secs(seconds))?;
                check_targets(&report, downloads::PLAYERS)?;
            }
            return Ok(());
        }
        Scenario::Capacity { players, seconds } => {
            capacity::evict_from_page_cache(server.as_ref())?;
            for players in players {
                check_targets(&capacity::measure(&binary, players, Duration::from_secs(seconds))?, players)?;
            }
            return Ok(());
        }
        Scenario::Backfill { seconds } => {
            return check_targets(&backfill::measure(&binary, Duration::from_secs(seconds))?, 1);
        }
        Scenario::Soak { players, minutes } => return capacity::soak(&binary, players, minutes, |it| println!("{it}")),
    };
    println!("Passed: {counts}");
    Ok(())
}

/// Prints the report, and checks it against the targets.
fn check_targets(report: &Value, players: u32) -> Result<()> {
    println!("{report}");
    targets::check(report, players)
}
