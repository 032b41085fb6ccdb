//! The flood test: eight players in a run, while abusive connections arrive from many loopback addresses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::join_all;
use game::core::rng::{Rng, RngStream, Seed};
use protocol::{Client, ClientEvent, ClientMessage, Password, Request, RequestId, SecretKey, ServerMessage};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

use crate::capacity::{MetricsSample, round_to_hundredths};
use crate::harness::{connect, runtime};
use crate::process::ServerBinary;
use crate::transport::{flush, next_event};

/// The number of accounts whose passwords the flood tries to guess.
const TARGET_ACCOUNTS: u32 = 8;
/// The report's outcome for a connection that the server served.
const ACCEPTED: &str = "let in";
/// The report's outcome for a connection that the server closed without giving a reason.
const CLOSED: &str = "cut off";

/// A kind of abusive connection. The variants' names appear in the JSON report.
#[derive(Clone, Copy, Debug)]
enum Abuse {
    Garbage,
    HugeFrame,
    /// Stops part of the way through the handshake.
    Stall,
    NeverRead,
    /// Sends thousands of heartbeats at once.
    Chatter,
    /// Tries to log in with a wrong password.
    Guess,
    SignUp,
}

/// The source addresses of one kind of abuse.
struct AbuseSources {
    abuse: Abuse,
    addresses: u8,
    connections_per_address: u32,
}

const FLOOD_PLAN: [AbuseSources; 7] = [
    AbuseSources { abuse: Abuse::Garbage, addresses: 10, connections_per_address: 2 },
    AbuseSources { abuse: Abuse::HugeFrame, addresses: 10, connections_per_address: 2 },
    AbuseSources { abuse: Abuse::Stall, addresses: 30, connections_per_address: 36 },
    AbuseSources { abuse: Abuse::NeverRead, addresses: 8, connections_per_address: 30 },
    AbuseSources { abuse: Abuse::Chatter, addresses: 4, connections_per_address: 2 },
    AbuseSources { abuse: Abuse::Guess, addresses: 10, connections_per_address: 2 },
    AbuseSources { abuse: Abuse::SignUp, addresses: 10, connections_per_address: 2 },
];

/// Runs the flood. Returns the players' and the server's measurements, and a count of each outcome of each kind of
/// abuse.
pub fn run(binary: &ServerBinary, duration: Duration) -> Result<Value> {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let server = binary.pinned(0).serve("--spare-loopback false")?;
    let runtime = runtime(false)?;
    for number in 0..TARGET_ACCOUNTS {
        runtime.block_on(create_target_account(server.address, number))?;
    }
    let players = binary.pinned(1).start_load(&server, 8, duration.as_secs() + 3)?;
    std::thread::sleep(Duration::from_secs(2));

    // The flood simulates other machines, so it stays off the server's core.
    let pinned =
        Command::new("taskset").args(["--cpu-list", "--pid", "1", &std::process::id().to_string()]).output()?;
    ensure!(pinned.status.success(), "the flood cannot be pinned to the second core");
    let start = MetricsSample::take(&server)?;
    let outcomes = RefCell::new(BTreeMap::<String, u64>::new());
    let sources =
        (1..).zip(FLOOD_PLAN).flat_map(|(network, AbuseSources { abuse, addresses, connections_per_address })| {
            (1..=addresses).flat_map(move |host| {
                (0..connections_per_address).map(move |_| (abuse, Ipv4Addr::new(127, network, 0, host)))
            })
        });
    let flood = (0..).zip(sources).map(async |(number, (abuse, from))| {
        let mut rng = Rng::new(Seed::from(number), RngStream::Bot);
        loop {
            let outcome =
                run_abuse(abuse, from, server.address, &mut rng).await.unwrap_or_else(|error| error.to_string());
            *outcomes.borrow_mut().entry(format!("{abuse:?}: {outcome}")).or_default() += 1;
            sleep(Duration::from_millis(100)).await;
        }
    });
    let _: Result<Vec<()>, _> = runtime.block_on(async { timeout(duration, join_all(flood)).await });
    let end = MetricsSample::take(&server)?;
    let mut report = players.wait_for_report()?;
    report["peak_mb"] = round_to_hundredths(server.peak_memory_mb()?).into();
    report["ticks_within_10_ms_percent"] = end.on_time_ticks_percent(&start).into();
    report["cpu_percent"] = end.cpu_percent(&start).into();
    report["told"] = json!(outcomes.into_inner());
    server.stop()?;
    binary.run("check")?;
    Ok(report)
}

/// Makes one abusive connection, and returns how the server responded.
async fn run_abuse(abuse: Abuse, from: Ipv4Addr, server: SocketAddr, rng: &mut Rng) -> Result<String> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((from, 0).into())?;
    socket.set_recv_buffer_size(4096)?;
    let stream = socket.connect(server).await?;
    let key = SecretKey(std::array::from_fn(|_| rng.below(256) as u8));
    let mut connection = Connection::new(stream, key.clone());
    let name = format!("Mob{}", rng.below(99_999_999));
    let greeting = connection.client.outgoing().to_vec();
    match abuse {
        Abuse::Garbage => connection.send_raw(&key.0.repeat(64)).await,
        Abuse::HugeFrame => connection.send_raw(&[&greeting[..], &[0xff; 4000]].concat()).await,
        Abuse::Stall => connection.send_raw(&[&greeting[..], &[32, 0, 1]].concat()).await,
        Abuse::Guess => {
            connection.wait_for_reply().await?;
            let target = format!("Victim{}", rng.below(TARGET_ACCOUNTS));
            connection.request(Request::LogIn { name: target, password: Password(name) }).await?;
            Ok(ACCEPTED.into())
        }
        Abuse::SignUp => {
            connection.create_character(name).await?;
            Ok(ACCEPTED.into())
        }
        Abuse::Chatter => {
            connection.wait_for_reply().await?;
            for _ in 0..5000 {
                connection.client.send(&ClientMessage::Heartbeat);
            }
            connection.wait_for_reply().await?;
            Ok(ACCEPTED.into())
        }
        Abuse::NeverRead => {
            connection.create_character(name).await?;
            loop {
                connection.client.send(&ClientMessage::GetProfile);
                if !flush(&mut connection.client, &mut connection.stream).await {
                    return Ok(CLOSED.into());
                }
                sleep(Duration::from_millis(60)).await;
            }
        }
    }
}

async fn create_target_account(server: SocketAddr, number: u32) -> Result<()> {
    let stream = connect(server).await.context("cannot connect to the server")?;
    let mut connection = Connection::new(stream, SecretKey(Seed::from(u64::from(number)).hashed().0));
    connection.create_character(format!("Victim{number}")).await?;
    connection.request(Request::SetPassword(Password("sloe gin".into()))).await
}

/// One connection of a new device.
struct Connection {
    stream: TcpStream,
    client: Client,
    request_count: u64,
}

impl Connection {
    fn new(stream: TcpStream, key: SecretKey) -> Self {
        let mut client = Client::default();
        client.connect(key);
        Self { stream, client, request_count: 0 }
    }

    /// Writes `bytes` in place of a handshake, and reads until the server closes the connection. Returns the error that
    /// a client would show.
    async fn send_raw(&mut self, bytes: &[u8]) -> Result<String> {
        self.stream.write_all(bytes).await?;
        let mut reply = Vec::new();
        // A TCP reset may follow the server's final message.
        let _ = self.stream.read_to_end(&mut reply).await;
        self.client.receive(&reply);
        Ok(self.client.poll().err().map_or(CLOSED.into(), |error| error.to_string()))
    }

    /// Completes the handshake, creates a character, and enters the game with it.
    async fn create_character(&mut self, name: String) -> Result<()> {
        self.wait_for_reply().await?;
        self.request(Request::CreateCharacter { name, class: "warden".into(), look: 0 }).await
    }

    async fn request(&mut self, request: Request) -> Result<()> {
        self.client.request(RequestId(self.request_count), request);
        self.request_count += 1;
        self.wait_for_reply().await
    }

    /// Waits for the pending request's answer or, without one, for an empty character list. Plays any character that
    /// is listed meanwhile. A refusal is returned as the error.
    async fn wait_for_reply(&mut self) -> Result<()> {
        loop {
            match next_event(&mut self.client, &mut self.stream).await?.context(CLOSED)? {
                ClientEvent::Message(ServerMessage::CharacterList(list)) => match list.characters.first() {
                    Some(card) => self.client.send(&ClientMessage::Play { character: card.id, resuming: false }),
                    None if !self.client.has_pending_request() => return Ok(()),
                    None => {}
                },
                ClientEvent::Answer { result, .. } => return result.map_err(anyhow::Error::msg),
                ClientEvent::Message(ServerMessage::Goodbye { reason, .. }) => bail!(reason),
                _ => {}
            }
        }
    }
}
