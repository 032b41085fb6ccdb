//! The serving process: start-up, sockets, signals, background tasks and shutdown.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use game::content::Content;
use protocol::DEFAULT_PORT;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;

use super::updates;
use crate::admin::automatic_backups::AutomaticBackups;
use crate::admin::http::{self, MetricsServer};
use crate::admin::server;
use crate::connectors;
use crate::net::connection::MAX_CONCURRENT_REJECTS;
use crate::os::low_priority;
use crate::os::memory::{release_free_heap, release_start_up_pages};
use crate::{
    Database, Entropy, Listener, OpenOutcome, ServerDeps, Settings, StorageKind, WriterMode, system_wall_clock,
};

/// How often free heap is given back. With 1,000 players, that takes about a millisecond.
const HEAP_TRIM_INTERVAL: Duration = Duration::from_secs(10);
/// The file descriptors needed besides players' sockets: for the database, for admin and metrics clients, and for
/// rejected connections.
const RESERVED_FDS: u64 = 64 + MAX_CONCURRENT_REJECTS as u64;
/// The signal for a write past the file size limit. Handling it makes that write an error instead of ending the
/// process.
const SIGXFSZ: i32 = libc::SIGXFSZ;

/// How many steps of `nice` every other thread runs below those that tick the instances.
const BELOW_TICKS: i32 = 6;

#[derive(clap::Args)]
#[group(id = "serving")]
pub struct Options {
    /// The address and port to serve on
    #[arg(long, value_name = "ADDR", env = "BLACKTHORN_LISTEN",
        default_value_t = (Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into())]
    listen: SocketAddr,

    /// The address and port for /metrics and /health, or "off". They have no authentication
    #[arg(long, value_name = "ADDR", env = "BLACKTHORN_METRICS", default_value = "127.0.0.1:7421",
        value_parser = parse_optional_address)]
    metrics: OptionalAddress,

    /// The interval between automatic backups into the data folder, or 0 for none. One is also made at shutdown. An
    /// unchanged world is not backed up
    #[arg(long, value_name = "MINUTES", env = "BLACKTHORN_BACKUP_MINUTES", default_value_t = 360)]
    backup_minutes: u32,

    /// The number of automatic backups to keep
    #[arg(long, value_name = "N", env = "BLACKTHORN_BACKUPS_KEPT", default_value_t = 8,
        value_parser = clap::value_parser!(u16).range(1..))]
    backups_kept: u16,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    services: connectors::Options,

    #[command(flatten)]
    updates: updates::Options,
}

impl Options {
    /// Returns the address of /metrics and /health, unless they are off.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics.0
    }
}

#[derive(Clone, Copy)]
struct OptionalAddress(Option<SocketAddr>);

fn parse_optional_address(text: &str) -> Result<OptionalAddress, &'static str> {
    if text == "off" {
        return Ok(OptionalAddress(None));
    }
    let address = text.parse().map_err(|_| "give an address such as 127.0.0.1:7421, or off")?;
    Ok(OptionalAddress(Some(address)))
}

/// Runs the server until a signal stops it.
pub fn run(options: &Options, folder: &Path, content: Arc<Content>) -> Result<()> {
    // The umask is the only way to make the admin socket private from its creation.
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    let instance_runtime = tokio::runtime::Builder::new_multi_thread().thread_name("worlds").enable_time().build()?;
    // Every thread from here on inherits this, so that neither a connection nor the store delays a tick.
    low_priority::lower_this_thread(BELOW_TICKS);
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(serve(options, folder, content, instance_runtime.handle().clone()));
    // There is no need to wait for a backup in progress: it has not replaced anything yet.
    runtime.shutdown_background();
    instance_runtime.shutdown_background();
    served
}

async fn trim_heap_regularly() {
    loop {
        tokio::time::sleep(HEAP_TRIM_INTERVAL).await;
        release_free_heap();
    }
}

async fn serve(options: &Options, folder: &Path, content: Arc<Content>, instance_runtime: Handle) -> Result<()> {
    let mut signals = Signals::new()?;
    let _sigxfsz = signal(SignalKind::from_raw(SIGXFSZ))?;
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    let database = Database::open(folder, StorageKind::Disk, system_wall_clock, &entropy)?;
    let full_path = std::path::absolute(folder)?;
    let is_new = *database.open_outcome() == OpenOutcome::New;
    if is_new {
        tracing::info!("a new world has been made in {}", full_path.display());
    }
    let game_listener = Listener::bind(options.listen).await;
    let game_listener =
        game_listener.with_context(|| format!("cannot listen on {} (choose another with --listen)", options.listen))?;
    let monitoring = bind_metrics(options.metrics).await?;
    let settings = fit_to_fd_limit(options.settings.clone());
    let deps = ServerDeps {
        content,
        database,
        writer: WriterMode::OwnThread,
        instance_runtime,
        entropy,
        settings,
        updates: options.updates.open(),
        is_offline: false,
    };
    let (server, mut tasks) = connectors::start_server(deps, &options.services).await?;

    let mut lines = vec![format!("Listening on {}", game_listener.address()?)];
    if options.listen.ip().is_unspecified() {
        lines.push(format!("Players enter this machine's address or name, and the port if it is not {DEFAULT_PORT}."));
    }
    lines.push(format!("Fingerprint: {}", server.public_key()));
    lines.push(match server.0.updates.manifest() {
        Some(manifest) => format!("Handheld update: version {}", manifest.version),
        None => "Handheld update: none".into(),
    });
    if let Some(world) = &server.0.services.world_chat {
        lines.push(format!("Nostr key: {}", world.server_key));
    }
    let (error_sender, backup_error) = watch::channel(None);
    if let Some((listener, recorder)) = monitoring {
        lines.push(format!("Metrics: http://{}/metrics", listener.local_addr()?));
        tasks.spawn(MetricsServer { server: server.0.clone(), recorder, backup_error }.serve(listener));
    }
    match server::bind_socket(folder) {
        Ok(listener) => _ = tasks.spawn(server::serve(server.0.clone(), folder.into(), listener)),
        Err(error) => {
            tracing::warn!("admin commands will not work: {} cannot hold a socket: {error}", folder.display())
        }
    }
    let interval = Duration::from_secs(60 * u64::from(options.backup_minutes));
    let backups = (!interval.is_zero()).then(|| AutomaticBackups::new(folder, interval, options.backups_kept.into()));
    if let Some(backups) = &backups {
        tasks.spawn(backups.clone().run(server.0.store.clone(), error_sender));
    }
    if is_new {
        lines.push(format!("This is a new world: there was none in {}", full_path.display()));
    }
    lines.push(format!("Data folder: {}", full_path.display()));
    // The parent process may have closed stdout, which is no reason to stop serving.
    let _ = writeln!(std::io::stdout(), "{}", lines.join("\n"));
    release_start_up_pages();
    tasks.spawn(trim_heap_regularly());

    tokio::select! {
        () = server.listen(game_listener) => {}
        () = signals.next_or_hangup() => {}
    }
    tracing::info!("stopping");
    tasks.shutdown().await;
    server::remove_socket(folder);
    let stop = async {
        server.stop_gameplay().await;
        if let Some(backups) = backups {
            backups.make_if_due(true).await;
        }
        server.close().await;
    };
    tokio::select! {
        () = stop => tracing::info!("stopped"),
        () = signals.next() => bail!("a second signal interrupted the shutdown; the runs will be refunded at the next start"),
    }
    Ok(())
}

/// Binds the metrics port. A failure is only a warning, since a second server on one machine finds the port taken.
async fn bind_metrics(OptionalAddress(address): OptionalAddress) -> Result<Option<(TcpListener, http::Recorder)>> {
    let Some(address) = address else { return Ok(None) };
    match TcpListener::bind(address).await {
        Ok(listener) => Ok(Some((listener, http::install_recorder()?))),
        Err(error) => {
            tracing::warn!("metrics are disabled: cannot listen on {address}: {error}; choose another with --metrics");
            Ok(None)
        }
    }
}

/// Raises the open-file limit to what the settings need. If it cannot, lowers `max_connections` instead, so that the
/// database never runs out of file descriptors.
fn fit_to_fd_limit(mut settings: Settings) -> Settings {
    let max = &mut settings.limits.max_connections;
    let needed = u64::from(*max) + RESERVED_FDS;
    if let Some(files) = rlimit::increase_nofile_limit(needed).ok().filter(|&files| files < needed) {
        *max = files.saturating_sub(RESERVED_FDS).max(1) as u32;
        tracing::warn!("only {files} files may be open, so {max} connections are admitted; raise `ulimit -n`");
    }
    settings
}

struct Signals {
    terminate: Signal,
    interrupt: Signal,
    /// The SIGHUP stream. It is `None` under `nohup`, so that the server outlives its terminal.
    hangup: Option<Signal>,
}

impl Signals {
    fn new() -> std::io::Result<Self> {
        let hangup = if is_hangup_ignored() { None } else { Some(signal(SignalKind::hangup())?) };
        Ok(Self { terminate: signal(SignalKind::terminate())?, interrupt: signal(SignalKind::interrupt())?, hangup })
    }

    /// Waits for SIGTERM or SIGINT. SIGHUP is excluded: a closing terminal may send it twice, which must not cut a
    /// shutdown short.
    async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }

    async fn next_or_hangup(&mut self) {
        let Some(mut hangup) = self.hangup.take() else { return self.next().await };
        tokio::select! {
            () = self.next() => {}
            _ = hangup.recv() => {}
        }
    }
}

#[allow(unsafe_code, reason = "no safe interface reads a signal's disposition")]
fn is_hangup_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
