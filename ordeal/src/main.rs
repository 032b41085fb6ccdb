//! `ordeal`: the long trials of the server. `make ordeals` builds it and the server, and runs them all.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use blackthorn_ordeal::{Program, Tally, capacity, faults, kills, mishaps, siege};
use serde_json::Value;

/// What must hold for up to this many players, and under siege.
const PROMISED_PLAYERS: u32 = 1000;
const ALIVE_SHARE: f64 = 0.85;
const PUNCTUAL_PERCENT: f64 = 99.0;
const IDLE_MB: f64 = 12.0;
const PEAK_MB: f64 = 150.0;
/// Snapshots are 67 ms apart, and a client hides a gap of up to this.
const LONGEST_GAP_MS: f64 = 100.0;

/// Puts a Blackthorn server through an ordeal, and exits with 1 if it does not hold.
#[derive(clap::Parser)]
struct Options {
    #[command(subcommand)]
    ordeal: Ordeal,

    /// The server's binary
    #[arg(long, value_name = "FILE", default_value = "target/release/blackthorn-server", global = true)]
    server: PathBuf,

    /// A command that runs it, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    #[arg(long, value_name = "WORDS", default_value = "", global = true)]
    emulator: String,

    /// Work here, and leave the data folder and the logs, instead of in a temporary folder
    #[arg(long, value_name = "DIR", global = true)]
    folder: Option<PathBuf>,

    /// The first seed
    #[arg(long, default_value_t = 1, global = true)]
    seed: u64,
}

#[derive(clap::Subcommand)]
enum Ordeal {
    /// Cuts, stalls, repeats, locks, stops and crashes, on a paused clock. It needs no binary
    Faults {
        #[arg(long, default_value_t = 40)]
        seeds: u64,
        /// Of the game's time, for each seed
        #[arg(long, default_value_t = 15)]
        minutes: u64,
    },
    /// kill -9 under load, again and again
    Kills {
        #[arg(long, default_value_t = 200)]
        rounds: u32,
    },
    /// A run, a backup under load, SIGTERM and a restore
    Backup,
    /// Another program locks the database
    Lock,
    /// The disk fills. FOLDER/blackthorn-data must be a file system of at most 64 MB
    Full,
    /// Hostile connections, with loopback not spared
    Siege {
        #[arg(long, default_value_t = 120)]
        seconds: u64,
    },
    /// Ticks, processor time and memory on one core, for each number of players
    Capacity {
        #[arg(default_values_t = [100, PROMISED_PLAYERS])]
        players: Vec<u32>,
        #[arg(long, default_value_t = 180)]
        seconds: u64,
    },
    /// A long load, watched for growth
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

/// Prints the figures, and holds them to the promise if that covers so many players.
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
