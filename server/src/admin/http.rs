//! A minimal HTTP server for Prometheus `/metrics` and the `/health` check.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use ::metrics::{counter, describe_counter, describe_gauge, gauge};
use metrics_exporter_prometheus::PrometheusBuilder;
pub(crate) use metrics_exporter_prometheus::PrometheusHandle as Recorder;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::metrics;
use crate::net::listener;
use crate::state::ServerState;

const LATENESS_BUCKETS: [f64; 8] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5];
/// How often histogram samples are drained into their buckets. They accumulate in memory until then.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);
const MAX_CONNECTIONS: usize = 16;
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
    let recorder = PrometheusBuilder::new().set_buckets(&LATENESS_BUCKETS)?.install_recorder()?;
    metrics::describe();
    Ok(recorder)
}

impl MetricsServer {
    /// Serves HTTP requests, and never returns.
    pub async fn serve(self, listener: TcpListener) {
        let (mut connections, mut upkeep) = (JoinSet::new(), tokio::time::interval(UPKEEP_INTERVAL));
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
            Some("/metrics") => ("200 OK", self.render_metrics()),
            Some("/health") => match self.health_error().await {
                None => ("200 OK", "ok\n".into()),
                Some(error) => ("503 Service Unavailable", error + "\n"),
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

    fn render_metrics(&self) -> String {
        let (server, read) = (&self.server, |file| std::fs::read_to_string(file).unwrap_or_default());
        let field = |text: &str, index| text.split_whitespace().nth(index)?.parse::<usize>().ok();
        let resident = read("/proc/self/status").split_once("VmRSS:").and_then(|(_, rest)| field(rest, 0));
        let tasks =
            [&tokio::runtime::Handle::current(), &server.instance_runtime].map(|it| it.metrics().num_alive_tasks());
        let files = std::fs::read_dir("/proc/self/fd").ok().map(Iterator::count);
        let (players, runs) = (server.social.lock().presence.connected_count(), server.instances.run_count());
        for (name, help, value) in [
            ("blackthorn_players", "Characters being played", Some(players)),
            ("blackthorn_connections", "Open connections", Some(server.address_limiter.connection_count() as usize)),
            ("blackthorn_runs", "Dungeons, Tower battles and arena matches under way", Some(runs)),
            ("blackthorn_store_backlog", "Jobs that are waiting for the database", Some(server.store.backlog())),
            ("blackthorn_tasks", "Tasks that are alive", Some(tasks.iter().sum())),
            ("process_open_fds", "Open files and sockets", files),
            ("process_resident_memory_bytes", "Resident memory", resident.map(|kib| kib * 1024)),
        ] {
            describe_gauge!(name, help);
            value.into_iter().for_each(|value| gauge!(name).set(value as f64));
        }
        // Linux gives user and system CPU time in hundredths of a second, as the 12th and 13th fields after the name.
        let times = read("/proc/self/stat").rsplit_once(')').and_then(|(_, it)| Some(field(it, 11)? + field(it, 12)?));
        describe_counter!("blackthorn_cpu_milliseconds_total", "Processor time");
        times.into_iter().for_each(|it| counter!("blackthorn_cpu_milliseconds_total").absolute(10 * it as u64));
        // The recorder's counters hold whole numbers only, and Prometheus counts time in seconds.
        let seconds = times.map(|hundredths| {
            const NAME: &str = "process_cpu_seconds_total";
            format!("# HELP {NAME} Processor time\n# TYPE {NAME} counter\n{NAME} {}\n", hundredths as f64 / 100.0)
        });
        self.recorder.render() + &seconds.unwrap_or_default()
    }
}

/// Reads an HTTP request, and returns its path without the query. Returns `None` unless it is a GET.
async fn read_request_path(stream: &mut TcpStream) -> io::Result<Option<String>> {
    let (mut stream, mut bytes) = (stream.take(8192), Vec::new());
    while stream.read_buf(&mut bytes).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; 48];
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
