//! The `load` subcommand: a load test with many real clients, each played by a bot, in PvPvE runs of eight.

mod client;
mod stats;

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use protocol::{DEFAULT_PORT, SecretKey};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use self::client::LoadClient;
pub use self::stats::LoadReport;
use self::stats::LoadStats;
use crate::os::entropy::Entropy;

/// The delay between one client's connection and the next.
const RAMP_INTERVAL: Duration = Duration::from_millis(5);
/// The time after the last connection for clients to create characters and queue, before measuring starts.
const WARM_UP: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Options {
    /// The server to test. Each client creates a character there, which is not deleted
    #[arg(long, value_name = "HOST[:PORT]")]
    pub server: String,

    /// The number of clients; a multiple of 8 fills every run
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub players: u32,

    /// The test's duration, including the ramp-up of 5 ms per client
    #[arg(long, value_name = "S", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    pub seconds: u32,
}

pub async fn run_over_tcp(options: &Options) -> Result<LoadReport> {
    let connect = async |address| -> Result<TcpStream> {
        let stream = tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect::<SocketAddr>(address)).await??;
        stream.set_nodelay(true)?;
        Ok(stream)
    };
    let server = match options.server.parse::<IpAddr>() {
        Ok(ip) => SocketAddr::new(ip, DEFAULT_PORT).to_string(),
        Err(_) if options.server.contains(':') => options.server.clone(),
        Err(_) => format!("{}:{DEFAULT_PORT}", options.server),
    };
    let first =
        async { anyhow::Ok(tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(&server)).await??.peer_addr()?) };
    let address = first.await.with_context(|| format!("cannot reach a server at {server} (check --server)"))?;
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    Ok(run(options, &entropy, || connect(address)).await)
}

/// Runs the load test over the streams that `connect` opens. A client that fails is counted and logged, and does not
/// reconnect.
pub async fn run<Stream, Connecting>(
    options: &Options,
    entropy: &Entropy,
    connect: impl Fn() -> Connecting,
) -> LoadReport
where
    Stream: AsyncRead + AsyncWrite + Send + 'static,
    Connecting: Future<Output = Result<Stream>>,
{
    let stats = LoadStats::default();
    let mut clients = JoinSet::new();
    let end = Instant::now() + Duration::from_secs(options.seconds.into());
    let ramp_and_sample = async {
        for _ in 0..options.players {
            let client = LoadClient::new(SecretKey(entropy.bytes()), stats.clone());
            let next_connection = sleep(RAMP_INTERVAL);
            match connect().await {
                Ok(stream) => {
                    let stats = stats.clone();
                    clients.spawn(async move {
                        if let Err(error) = client.play(stream).await {
                            stats.record_failure(&error);
                        }
                    });
                }
                Err(error) => stats.record_failure(&error),
            }
            next_connection.await;
        }
        sleep(WARM_UP).await;
        stats.start_measuring();
        loop {
            sleep(Duration::from_secs(1)).await;
            stats.sample();
        }
    };
    tokio::select! {
        biased;
        () = ramp_and_sample => {}
        () = sleep_until(end) => {}
    }
    stats.report()
}
