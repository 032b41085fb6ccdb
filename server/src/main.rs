//! The `blackthorn-server` binary: its command line and subcommands.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use blackthorn_server::admin::{backup, client, health};
use blackthorn_server::cli::config::{self, ConfiguredCommand};
use blackthorn_server::cli::data_dir::{self, DataDir};
use blackthorn_server::cli::serve;
use blackthorn_server::os::{args, catalogue_file, content_dir};
use blackthorn_server::tools::{content, load, simulate, verify};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, ValueHint};
use game::content::Content;
use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

/// The maximum number of log lines queued for a slow reader. Further lines are dropped, so that logging blocks no tick.
const MAX_QUEUED_LOG_LINES: usize = 1024;

/// Runs a Blackthorn server until it receives SIGINT, SIGTERM or SIGHUP.
#[derive(clap::Parser)]
#[command(version)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,

    /// A TOML file of settings; `config` prints one
    #[arg(long, value_name = "FILE", env = "BLACKTHORN_CONFIG", global = true, value_parser = args::path_parser())]
    config: Option<PathBuf>,

    /// The folder for the database, its backups and the replays; created if missing. With --config, the default is
    /// beside that file
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_DATA_DIR", default_value = data_dir::DEFAULT_NAME, global = true,
        value_parser = args::path_parser(), value_hint = ValueHint::DirPath)]
    data_dir: PathBuf,

    /// A folder of content files that replace the built-in ones; `content --export` creates one
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_CONTENT", global = true, value_parser = args::path_parser(),
        value_hint = ValueHint::DirPath)]
    content: Option<PathBuf>,

    /// A catalogue of cosmetics that replaces the built-in one, and any catalogue.toml in the content folder
    #[arg(long, value_name = "FILE", env = "BLACKTHORN_CATALOGUE", global = true, value_parser = args::path_parser(),
        value_hint = ValueHint::FilePath)]
    catalogue: Option<PathBuf>,

    /// The log level. "info" logs players joining and leaving; "debug" logs every connection
    #[arg(long, value_name = "LEVEL", env = "BLACKTHORN_LOG", default_value = "info",
        value_parser = PossibleValuesParser::new(["error", "warn", "info", "debug"]).try_map(|it| it.parse::<Level>()))]
    log: Level,

    #[command(flatten)]
    serving: serve::Options,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the current settings, as a file for --config
    Config,
    /// Audit the database, even while the server runs: file integrity, checksums, one holder per item, balanced ledgers
    Check {
        /// A backup to audit instead
        file: Option<PathBuf>,
    },
    /// Write a verified copy of the database, even while the server runs
    Backup {
        /// The file to write, or a folder in which to write a dated file
        file: PathBuf,
    },
    /// Verify a backup, and replace the database with it. The old database is kept beside it
    Restore {
        file: PathBuf,
        /// Accept a backup of a different world from the one in the data folder
        #[arg(long)]
        other_world: bool,
    },
    /// Send a command to the running server
    Admin(client::Options),
    /// Print the running server's /health, and exit with 1 unless it is healthy
    Health,
    /// Validate the content, and list it
    Content(content::Options),
    /// Run bots against the real rules faster than real time, and report the results
    Simulate(simulate::Options),
    /// Re-run a replay, and verify its pledge, its seed and its outcome
    Verify(verify::Options),
    /// Load-test a server with bots on real connections, and print the results as a last line of JSON
    Load(load::Options),
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("blackthorn-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let ConfiguredCommand { command, sets_data_dir } = match args::parse::<Options>().config {
        Some(file) => config::apply(Options::command(), &file)?,
        None => ConfiguredCommand { command: Options::command(), sets_data_dir: false },
    };
    let matches = args::get_matches(command);
    let options = Options::from_arg_matches(&matches)?;
    let _log = start_log(options.log);
    let is_explicit = sets_data_dir || matches.value_source("data_dir") != Some(ValueSource::DefaultValue);
    let folder = DataDir { path: &options.data_dir, is_explicit, config: options.config.as_deref() };
    let content = || content_dir::load(options.content.as_deref()).map(Arc::new);
    let apply_catalogue = |content: &mut Content| {
        catalogue_file::apply(content, options.catalogue.as_deref(), options.content.as_deref())
    };
    let text = match &options.command {
        None => {
            let mut content = content_dir::load(options.content.as_deref())?;
            if let Err(error) = apply_catalogue(&mut content) {
                tracing::error!("{error:#}; the built-in catalogue is in use");
            }
            let stray = options.data_dir.join(content_dir::CATALOGUE);
            if options.catalogue.is_none() && stray.exists() && options.content.as_ref() != Some(&options.data_dir) {
                tracing::warn!("{} is not used; name it with --catalogue", stray.display());
            }
            if let Some(content_folder) = &options.content {
                tracing::info!("{}", content_dir::describe(content_folder));
            }
            return serve::run(&options.serving, folder.for_serving()?, content.into());
        }
        Some(Command::Config) => config::to_toml(&Options::command(), &matches)?,
        Some(Command::Check { file: Some(file) }) => backup::check(file)?,
        Some(Command::Check { file: None }) => backup::check(folder.for_subcommand()?)?,
        Some(Command::Backup { file }) => backup::back_up(folder.for_subcommand()?, file)?,
        Some(Command::Restore { file, other_world }) => backup::restore(folder.for_subcommand()?, file, *other_world)?,
        Some(Command::Admin(command)) => client::run(command, folder.for_subcommand()?)?,
        Some(Command::Health) => health::check(options.serving.metrics_address())?,
        Some(Command::Content(command)) => {
            let mut content = content_dir::load(options.content.as_deref())?;
            apply_catalogue(&mut content)?;
            content::run(command, &content, options.content.as_deref())?
        }
        Some(Command::Simulate(command)) => simulate::run(command, &content()?)?,
        Some(Command::Verify(command)) => verify::run(command, content()?)?,
        Some(Command::Load(command)) => run_load_test(command)?,
    };
    match std::io::stdout().write_all(text.as_bytes()) {
        // The reader has closed the pipe, as `| head` does.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// Starts non-blocking logging to stderr. Dropping the guard flushes the last lines.
fn start_log(level: Level) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MAX_QUEUED_LOG_LINES).finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(writer).with_max_level(level).with_target(false).init();
    guard
}

#[tokio::main]
async fn run_load_test(options: &load::Options) -> Result<String> {
    // If the limit cannot be raised, each client that fails to connect is counted and logged.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    Ok(serde_json::to_string(&load::run_over_tcp(options).await?)? + "\n")
}
