//! `blackthorn-server`: the command that a server's owner runs.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use blackthorn_server::owner::data_dir::{self, DataDir};
use blackthorn_server::owner::{admin, config, serve, upkeep};
use blackthorn_server::tools::{catalogue, simulate, verify};
use blackthorn_server::{custom, flags, load};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, ValueHint};
use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

/// Lines of the log that may wait for a slow reader. Further ones are dropped, so that no tick waits.
const LOG_BACKLOG: usize = 1024;

/// Serves Blackthorn until it gets SIGINT, SIGTERM or SIGHUP.
#[derive(clap::Parser)]
#[command(version)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,

    /// A TOML file of settings; `config` prints one
    #[arg(long, value_name = "FILE", env = "BLACKTHORN_CONFIG", global = true, value_parser = flags::path())]
    config: Option<PathBuf>,

    /// The folder for the database, its backups and the replays; made if it is missing. With --config, the default is beside that file
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_DATA_DIR", default_value = data_dir::DEFAULT, global = true, value_parser = flags::path(),

        value_hint = ValueHint::DirPath)]
    data_dir: PathBuf,

    /// A folder of content files that replace the built-in ones; `content --export` starts one
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_CONTENT", global = true, value_parser = flags::path(),
 value_hint = ValueHint::DirPath)]
    content: Option<PathBuf>,

    /// How much is logged. With "info", players' comings and goings; with "debug", every connection
    #[arg(long, value_name = "LEVEL", env = "BLACKTHORN_LOG", default_value = "info",
        value_parser = PossibleValuesParser::new(["error", "warn", "info", "debug"]).try_map(|it| it.parse::<Level>()))]
    log: Level,

    #[command(flatten)]
    serving: serve::Options,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the settings in force, as a file for --config
    Config,
    /// Audit the data folder, even while it is served: the file, its checksums, one holder for each item, ledgers that add up
    Check {
        /// A backup to audit instead
        file: Option<PathBuf>,
    },
    /// Write a checked copy of the database, even while it is served
    Backup {
        /// The file to write, or a folder to write a dated one in
        file: PathBuf,
    },
    /// Check a backup, and put it in the database's place. The old database is kept beside it
    Restore {
        file: PathBuf,
        /// Accept a backup of another world than the one in the data folder
        #[arg(long)]
        other_world: bool,
    },
    /// Give an order to the running server
    Admin(admin::Options),
    /// Check the content, and list it
    Content(catalogue::Options),
    /// Let bots play the real rules faster than real time, and report how they fare
    Simulate(simulate::Options),
    /// Play a replay again, and check its pledge, its seed and its outcome
    Verify(verify::Options),
    /// Play a server with bots on real connections, and print the figures as a last line of JSON
    Load(load::Options),
}

fn main() -> ExitCode {
    match obey() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("blackthorn-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn obey() -> Result<()> {
    let (command, config_names_data_dir) = match flags::parse::<Options>().config {
        Some(file) => config::apply(Options::command(), &file)?,
        None => (Options::command(), false),
    };
    let matches = flags::read(command);
    let options = Options::from_arg_matches(&matches)?;
    let _log = start_log(options.log);
    let is_named = config_names_data_dir || matches.value_source("data_dir") != Some(ValueSource::DefaultValue);
    let folder = DataDir { path: &options.data_dir, is_named, config: options.config.as_deref() };
    let content = || custom::load(options.content.as_deref()).map(Arc::new);
    let text = match &options.command {
        None => {
            let content = content()?;
            options.content.iter().for_each(|folder| tracing::info!("{}", custom::describe(folder)));
            return serve::run(&options.serving, folder.to_serve()?, content);
        }
        Some(Command::Config) => config::print(&Options::command(), &matches)?,
        Some(Command::Check { file: Some(file) }) => upkeep::check(file)?,
        Some(Command::Check { file: None }) => upkeep::check(folder.existing()?)?,
        Some(Command::Backup { file }) => upkeep::back_up(folder.existing()?, file)?,
        Some(Command::Restore { file, other_world }) => upkeep::restore(folder.existing()?, file, *other_world)?,
        Some(Command::Admin(command)) => admin::run(command, folder.existing()?)?,
        Some(Command::Content(command)) => catalogue::run(command, &*content()?, options.content.as_deref())?,
        Some(Command::Simulate(command)) => simulate::run(command, &content()?)?,
        Some(Command::Verify(command)) => verify::run(command, content()?)?,
        Some(Command::Load(command)) => put_under_load(command)?,
    };
    match std::io::stdout().write_all(text.as_bytes()) {
        // Such as `| head`.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// The last lines are written when the guard is dropped.
fn start_log(level: Level) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(LOG_BACKLOG).finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(writer).with_max_level(level).with_target(false).init();
    guard
}

#[tokio::main]
async fn put_under_load(options: &load::Options) -> Result<String> {
    // If that is refused, each player who cannot connect is counted and logged.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    Ok(serde_json::to_string(&load::over_tcp(options).await?)? + "\n")
}
