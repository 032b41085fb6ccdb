//! `blackthorn-server`: the command that a server's owner runs.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use blackthorn_server::{
    Database, Doorway, Entropy, Medium, Parts, Server, Settings, Writer, flags, load, system_calendar,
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

    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Play a server with bots on real connections, and print the figures as a last line of JSON
    Load(load::Options),
}

fn main() -> ExitCode {
    let options: Options = flags::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    let outcome = match &options.command {
        None => serve(&options),
        Some(Command::Load(options)) => put_under_load(options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("blackthorn-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn put_under_load(options: &load::Options) -> Result<()> {
    println!("{}", serde_json::to_string(&load::over_tcp(options).await?)?);
    Ok(())
}

#[tokio::main]
async fn serve(options: &Options) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let doorway = Doorway::open(options.listen).await;
    let doorway =
        doorway.with_context(|| format!("cannot listen on {} (choose another with --listen)", options.listen))?;
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    let database = Database::open(&options.data_dir, Medium::Disk, system_calendar, &entropy)?;
    let content = Arc::new(Content::embedded()?);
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
