//! A minimal HTTP server for Prometheus `/metrics` and the `/health` check.

use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use ::metrics::{counter, describe_counter, describe_gauge, gauge};
use metrics_exporter_prometheus::PrometheusBuilder;
pub(crate) use metrics_exporter_prometheus::PrometheusHandle as Recorder;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::net::listener;
use crate::runtime::metrics;
use crate::runtime::state::ServerState;
use crate::store::payments::owner;

const SERVICE_UP: &str = "blackthorn_service_up";
const CHAIN_HEIGHT: &str = "blackthorn_chain_height";
const INVOICES_TO_REVIEW: &str = "blackthorn_invoices_to_review";
const CPU_MILLISECONDS: &str = "blackthorn_cpu_milliseconds_total";
const CPU_SECONDS: &str = "process_cpu_seconds_total";
const LATENESS_BUCKETS_SECS: [f64; 8] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5];
/// How often histogram samples are drained into their buckets. They accumulate in memory until then.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);
const MAX_CONNECTIONS: usize = 16;
const MAX_REQUEST_BYTES: u64 = 8192;
const MAX_HEADERS: usize = 48;
/// The timeout for a whole HTTP request.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// The timeout for the store's part of a health check.
const STORE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct MetricsServer {
    pub server: Arc<ServerState>,
    pub recorder: Recorder,
    pub backup_error: watch::Receiver<Option<String>>,
}

/// Installs the process-wide metrics recorder. Nothing is recorded before this.
pub(crate) fn install_recorder() -> anyhow::Result<Recorder> {
    let recorder = PrometheusBuilder::new().set_buckets(&LATENESS_BUCKETS_SECS)?.install_recorder()?;
    metrics::describe();
    Ok(recorder)
}

impl MetricsServer {
    /// Serves HTTP requests, and never returns.
    pub async fn serve(self, listener: TcpListener) {
        let mut connections = JoinSet::new();
        let mut upkeep = tokio::time::interval(UPKEEP_INTERVAL);
        loop {
            tokio::select! {
                _ = upkeep.tick() => self.recorder.run_upkeep(),
                Some(_) = connections.join_next() => {}
                (stream, _) = listener::accept_with_retry(|| listener.accept()), if connections.len() < MAX_CONNECTIONS => {
                    connections.spawn(timeout(REQUEST_TIMEOUT, self.clone().handle_request(stream)));
                }
            }
        }
    }

    async fn handle_request(self, mut stream: TcpStream) -> io::Result<()> {
        let (status, body) = match read_request_path(&mut stream).await?.as_deref() {
            Some("/metrics") => {
                self.update_service_metrics().await;
                ("200 OK", self.render_metrics())
            }
            // The game goes on without its outside services, so they do not change the status: a watchdog must not
            // restart the server because a relay is down.
            Some("/health") => match self.health_error().await {
                None => ("200 OK", format!("ok\n{}", self.failing_services())),
                Some(error) => ("503 Service Unavailable", format!("{error}\n{}", self.failing_services())),
            },
            _ => ("404 Not Found", "GET /metrics or /health\n".into()),
        };
        let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4\r\nConnection: close");
        stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await
    }

    async fn health_error(&self) -> Option<String> {
        let store = timeout(STORE_TIMEOUT, self.server.store.health_error()).await;
        store.unwrap_or(Some("the database does not answer".into())).or_else(|| self.backup_error.borrow().clone())
    }

    /// Returns a line for each outside service that is not working.
    fn failing_services(&self) -> String {
        let line = |(service, cause): (String, Option<String>)| Some(format!("{service} is not working: {}\n", cause?));
        self.server.services.health.snapshot().into_iter().filter_map(line).collect()
    }

    async fn update_service_metrics(&self) {
        let services = &self.server.services;
        describe_gauge!(SERVICE_UP, "Whether an outside service is working");
        for (service, cause) in services.health.snapshot() {
            gauge!(SERVICE_UP, "service" => service).set(u8::from(cause.is_none()));
        }
        describe_gauge!(CHAIN_HEIGHT, "The height of a followed chain's newest block");
        for chain in services.chains.cards() {
            gauge!(CHAIN_HEIGHT, "chain" => chain.id).set(chain.height as f64);
        }
        if services.payments.is_some()
            && let Ok(Ok(count)) = timeout(STORE_TIMEOUT, self.server.store.call(owner::review_count)).await
        {
            describe_gauge!(INVOICES_TO_REVIEW, "Invoices that wait for the owner's decision");
            gauge!(INVOICES_TO_REVIEW).set(count);
        }
    }

    fn render_metrics(&self) -> String {
        let server = &self.server;
        let players = server.social.lock().presence.connected_count();
        let runtimes = [&Handle::current(), &server.instance_runtime];
        let tasks = runtimes.iter().map(|runtime| runtime.metrics().num_alive_tasks()).sum();
        for (name, help, value) in [
            ("blackthorn_players", "Characters being played", Some(players)),
            ("blackthorn_connections", "Open connections", Some(server.address_limiter.connection_count() as usize)),
            (
                "blackthorn_runs",
                "Dungeons, Tower battles and arena matches in progress",
                Some(server.instances.run_count()),
            ),
            ("blackthorn_store_backlog", "Jobs that are waiting for the database", Some(server.store.backlog())),
            ("blackthorn_tasks", "Live async tasks", Some(tasks)),
            ("process_open_fds", "Open files and sockets", fs::read_dir("/proc/self/fd").ok().map(Iterator::count)),
            ("process_resident_memory_bytes", "Resident memory", resident_bytes()),
        ] {
            describe_gauge!(name, help);
            if let Some(value) = value {
                gauge!(name).set(value as f64);
            }
        }

        let Some(cpu_ms) = cpu_time_ms() else { return self.recorder.render() };
        describe_counter!(CPU_MILLISECONDS, "Processor time");
        counter!(CPU_MILLISECONDS).absolute(cpu_ms);
        // The recorder's counters hold whole numbers only, so the standard metric, in seconds, is written by hand.
        let header = format!("# HELP {CPU_SECONDS} Processor time\n# TYPE {CPU_SECONDS} counter");
        format!("{}{header}\n{CPU_SECONDS} {}\n", self.recorder.render(), cpu_ms as f64 / 1000.0)
    }
}

fn resident_bytes() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kib: usize = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib * 1024)
}

/// Returns this process's user and system CPU time.
fn cpu_time_ms() -> Option<u64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // `utime` and `stime` are the 12th and 13th fields after the process's name, in hundredths of a second.
    let (_, fields) = stat.rsplit_once(')')?;
    let field = |index| fields.split_whitespace().nth(index)?.parse::<u64>().ok();
    Some(10 * (field(11)? + field(12)?))
}

/// Reads an HTTP request, and returns its path without the query. Returns `None` unless it is a GET.
async fn read_request_path(stream: &mut TcpStream) -> io::Result<Option<String>> {
    let mut stream = stream.take(MAX_REQUEST_BYTES);
    let mut bytes = Vec::new();
    while stream.read_buf(&mut bytes).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes) {
            Ok(httparse::Status::Partial) => {}
            Ok(_) if request.method == Some("GET") => {
                return Ok(request.path.and_then(|path| path.split('?').next()).map(String::from));
            }
            _ => break,
        }
    }
    Ok(None)
}
