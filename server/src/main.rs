//! `blackthorn-server`: the command that a server's owner runs.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use blackthorn_server::{Database, Entropy, Medium, Parts, Server, Writer, flags, system_calendar};
use clap::Parser;
use game::content::Content;
use protocol::DEFAULT_PORT;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

/// Serves Blackthorn until it gets SIGINT or SIGTERM.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The address and port to serve on
    #[arg(long, value_name = "ADDR", env = "BLACKTHORN_LISTEN", default_value_t = (Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into())]
    listen: SocketAddr,

    /// The folder for the database and the replays; made if it is missing
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_DATA_DIR", default_value = "blackthorn-data")]
    data_dir: PathBuf,
}

fn main() -> ExitCode {
    let options = flags::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match serve(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("blackthorn-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn serve(options: &Options) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let listener = TcpListener::bind(options.listen).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {} (choose another with --listen)", options.listen))?;
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    let database = Database::open(&options.data_dir, Medium::Disk, system_calendar, &entropy)?;
    let content = Arc::new(Content::embedded()?);
    let server = Server::start(Parts { content, database, writer: Writer::OwnThread, entropy, offline: false }).await?;

    let address = listener.local_addr()?;
    println!("Listening on {address}");
    if address.ip().is_unspecified() {
        println!("Players enter this machine's address or name, and the port if it is not {DEFAULT_PORT}.");
    }
    println!("Fingerprint: {}", server.public_key());
    println!("Data folder: {}", std::path::absolute(&options.data_dir)?.display());
    tokio::select! {
        () = server.listen(listener) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    server.stop().await;
    Ok(())
}
