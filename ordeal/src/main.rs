//! `ordeal`: the command line of the server's long stress tests. `make ordeals` builds it and the server, and runs them
//! all.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use blackthorn_ordeal::{Program, Tally, capacity, faults, kills, mishaps, siege};
use serde_json::Value;

/// The targets below must be met with up to this many players, and during a flood.
const PROMISED_PLAYERS: u32 = 1000;
const ALIVE_SHARE: f64 = 0.85;
const PUNCTUAL_PERCENT: f64 = 99.0;
const IDLE_MB: f64 = 12.0;
const PEAK_MB: f64 = 150.0;
/// Snapshots are 67 ms apart, and a client's interpolation hides gaps up to this long.
const LONGEST_GAP_MS: f64 = 100.0;

/// Runs a stress test of a Blackthorn server, and exits with 1 if it fails.
#[derive(clap::Parser)]
struct Options {
    #[command(subcommand)]
    ordeal: Ordeal,

    /// The server's binary
    #[arg(long, value_name = "FILE", default_value = "target/release/blackthorn-server", global = true)]
    server: PathBuf,

    /// A command that runs the binary, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    #[arg(long, value_name = "WORDS", default_value = "", global = true)]
    emulator: String,

    /// Use this folder instead of a temporary one, and keep the data folder and the logs
    #[arg(long, value_name = "DIR", global = true)]
    folder: Option<PathBuf>,

    /// The first seed
    #[arg(long, default_value_t = 1, global = true)]
    seed: u64,
}

#[derive(clap::Subcommand)]
enum Ordeal {
    /// Simulate disconnects, stalls, repeated requests, database locks, stops and crashes on a paused clock. Needs no
    /// binary
    Faults {
        #[arg(long, default_value_t = 40)]
        seeds: u64,
        /// Minutes of game time for each seed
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
    /// Measure tick lateness, processor time and memory on one core, for each number of players
    Capacity {
        #[arg(default_values_t = [100, PROMISED_PLAYERS])]
        players: Vec<u32>,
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
    match run(server::flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ordeal: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(Options { ordeal, server, emulator, folder, seed }: Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = folder.unwrap_or_else(|| scratch.path().into());
    std::fs::create_dir_all(&folder)?;
    let server = std::path::absolute(server)?.display().to_string();
    let program = Program::new(emulator.split_whitespace().chain([server.as_str()]), &folder);
    let tally = match ordeal {
        Ordeal::Faults { seeds, minutes } => (seed..seed + seeds).try_fold(Tally::default(), |mut total, seed| {
            let length = Duration::from_secs(60 * minutes);
            total.add(&faults::simulate_in(&folder.join(format!("seed-{seed}")), seed, length, |_| Ok(()))?);
            anyhow::Ok(total)
        })?,
        Ordeal::Kills { rounds } => kills::kill(&program, rounds, 12, 64, seed)?,
        Ordeal::Backup => kills::back_up(&program, 16, seed)?,
        Ordeal::Lock => mishaps::lock_the_database(&program, Duration::from_secs(35), seed)?,
        Ordeal::Full => mishaps::fill_the_disk(&program, Duration::from_secs(35), seed)?,
        Ordeal::Siege { seconds } => return judge(&siege::besiege(&program, Duration::from_secs(seconds))?, 8),
        Ordeal::Capacity { players, seconds } => {
            capacity::evict(server.as_ref())?;
            let measure =
                |players| judge(&capacity::measure(&program, players, Duration::from_secs(seconds))?, players);
            return players.into_iter().try_for_each(measure);
        }
        Ordeal::Soak { players, minutes } => return capacity::soak(&program, players, minutes, |it| println!("{it}")),
    };
    println!("It held: {tally}");
    Ok(())
}

/// Prints the report, and checks it against the targets unless `players` exceeds `TARGET_PLAYERS`.
fn judge(figures: &Value, players: u32) -> Result<()> {
    println!("{figures}");
    for (key, allowed) in [
        ("errors", 0.0..=0.0),
        ("players_alive_mean", ALIVE_SHARE * f64::from(players)..=f64::MAX),
        ("ticks_within_10_ms_percent", PUNCTUAL_PERCENT..=100.0),
        ("snapshot_gap_p99_ms", 0.0..=LONGEST_GAP_MS),
        ("idle_mb", 0.0..=IDLE_MB),
        ("peak_mb", 0.0..=PEAK_MB),
    ] {
        let holds = figures.get(key).is_none_or(|figure| figure.as_f64().is_some_and(|it| allowed.contains(&it)));
        ensure!(holds || players > PROMISED_PLAYERS, "{key} is {}", figures[key]);
    }
    Ok(())
}
