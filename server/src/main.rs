//! `blackthorn-server`: the command that a server's owner runs.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use blackthorn_server::tools::{catalogue, simulate, verify};
use blackthorn_server::{
    Database, Doorway, Entropy, Medium, Parts, Server, Settings, Writer, custom, flags, load, system_calendar,
};
use clap::Parser;
use game::content::Content;
use protocol::DEFAULT_PORT;
use tokio::signal::unix::{SignalKind, signal};

/// Serves Blackthorn until it gets SIGINT or SIGTERM.
#[derive(Parser)]
#[command(version)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,

    /// The address and port to serve on
    #[arg(long, value_name = "ADDR", env = "BLACKTHORN_LISTEN", default_value_t = (Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into())]
    listen: SocketAddr,

    /// The folder for the database and the replays; made if it is missing
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_DATA_DIR", default_value = "blackthorn-data", global = true)]
    data_dir: PathBuf,

    /// A folder of content files that replace the built-in ones; `content --export` starts one
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_CONTENT", global = true)]
    content: Option<PathBuf>,

    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Subcommand)]
enum Command {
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
    let options: Options = flags::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match obey(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("blackthorn-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn obey(options: &Options) -> Result<()> {
    let content = || custom::load(options.content.as_deref()).map(Arc::new);
    let text = match &options.command {
        None => return serve(options, content()?),
        Some(Command::Content(command)) => catalogue::run(command, &*content()?)?,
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

#[tokio::main]
async fn put_under_load(options: &load::Options) -> Result<String> {
    Ok(serde_json::to_string(&load::over_tcp(options).await?)? + "\n")
}

#[tokio::main]
async fn serve(options: &Options, content: Arc<Content>) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let doorway = Doorway::open(options.listen).await;
    let doorway =
        doorway.with_context(|| format!("cannot listen on {} (choose another with --listen)", options.listen))?;
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    let database = Database::open(&options.data_dir, Medium::Disk, system_calendar, &entropy)?;
    let (writer, settings) = (Writer::OwnThread, options.settings.clone());
    let server = Server::start(Parts { content, database, writer, entropy, settings, offline: false }).await?;

    let address = doorway.address()?;
    println!("Listening on {address}");
    if address.ip().is_unspecified() {
        println!("Players enter this machine's address or name, and the port if it is not {DEFAULT_PORT}.");
    }
    println!("Fingerprint: {}", server.public_key());
    println!("Data folder: {}", std::path::absolute(&options.data_dir)?.display());
    tokio::select! {
        () = server.listen(doorway) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    server.stop().await;
    Ok(())
}
