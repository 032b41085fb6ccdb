//! The flood test: eight players in a run, while abusive connections arrive from many loopback addresses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use game::core::rng::{Rng, RngStream, Seed};
use protocol::{ClientLink, ClientMessage, Password, Request, RequestId, SecretKey, ServerMessage};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

use crate::capacity::{MetricsSample, rounded};
use crate::client::Connection;
use crate::harness::{connect, runtime};
use crate::process::ServerBinary;

/// The number of accounts whose passwords the flood tries to guess.
const TARGET_ACCOUNTS: u32 = 8;

/// A kind of abusive connection. The variants' names appear in the JSON report.
#[derive(Clone, Copy, Debug)]
enum Abuse {
    Garbage,
    HugeFrame,
    Stall,
    NeverRead,
    Chatter,
    Guess,
    SignUp,
}

/// For each kind of abuse, the number of source addresses and the connections from each.
const FLOOD_PLAN: [(Abuse, u8, u32); 7] = [
    (Abuse::Garbage, 10, 2),
    (Abuse::HugeFrame, 10, 2),
    (Abuse::Stall, 30, 36),
    (Abuse::NeverRead, 8, 30),
    (Abuse::Chatter, 4, 2),
    (Abuse::Guess, 10, 2),
    (Abuse::SignUp, 10, 2),
];

/// Runs the flood. Returns the players' and the server's measurements, and a count of each outcome of each kind of
/// abuse.
pub fn run(binary: &ServerBinary, length: Duration) -> Result<Value> {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let (server, runtime) = (binary.pinned(0).serve("--spare-loopback false")?, runtime(false)?);
    (0..TARGET_ACCOUNTS).try_for_each(|number| runtime.block_on(create_target_account(server.address, number)))?;
    let players = binary.pinned(1).start_load(&server, 8, length.as_secs() + 3)?;
    std::thread::sleep(Duration::from_secs(2));

    // The flood simulates other machines, so it stays off the server's core.
    let pinned =
        Command::new("taskset").args(["--cpu-list", "--pid", "1", &std::process::id().to_string()]).output()?;
    ensure!(pinned.status.success(), "the mob cannot be pinned to the second core");
    let (start, outcomes) = (MetricsSample::take(&server)?, RefCell::new(BTreeMap::<String, u64>::new()));
    let sources = (1..).zip(FLOOD_PLAN).flat_map(|(network, (abuse, addresses, connections))| {
        (1..=addresses)
            .flat_map(move |host| (0..connections).map(move |_| (abuse, Ipv4Addr::new(127, network, 0, host))))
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
    let _: Result<Vec<()>, _> = runtime.block_on(async { timeout(length, join_all(flood)).await });
    let (end, mut report) = (MetricsSample::take(&server)?, players.wait_for_report()?);
    report["peak_mb"] = rounded(server.peak_memory_mb()?).into();
    report["ticks_within_10_ms_percent"] = end.on_time_ticks_percent(&start).into();
    report["cpu_percent"] = end.cpu_percent(&start).into();
    report["told"] = json!(outcomes.into_inner());
    server.stop().and_then(|_| binary.run("check")).map(|_| report)
}

/// Makes one abusive connection, and returns how the server responded.
async fn run_abuse(abuse: Abuse, from: Ipv4Addr, server: SocketAddr, rng: &mut Rng) -> Result<String> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((from, 0).into()).and_then(|()| socket.set_recv_buffer_size(4096))?;
    let (mut stream, key) = (socket.connect(server).await?, SecretKey(std::array::from_fn(|_| rng.below(256) as u8)));
    let (handshake, name) =
        (ClientLink::connect(key.clone()).outgoing().to_vec(), format!("Mob{}", rng.below(99_999_999)));
    let raw = match abuse {
        Abuse::Garbage => Some(key.0.repeat(64)),
        Abuse::HugeFrame => Some([&handshake[..], &[0xff; 4000]].concat()),
        Abuse::Stall => Some([&handshake[..], &[32, 0, 1]].concat()),
        _ => None,
    };
    if let Some(bytes) = raw {
        stream.write_all(&bytes).await?;
        return Ok(read_rejection(stream, key).await);
    }
    let mut connection = Connection::new(stream, key);
    send_request(&mut connection, None).await?;
    match abuse {
        Abuse::Guess => {
            let (name, password) = (format!("Victim{}", rng.below(TARGET_ACCOUNTS)), Password(name));
            send_request(&mut connection, Some(Request::LogIn { name, password })).await.map(|()| "let in".into())
        }
        Abuse::SignUp => create_character(&mut connection, name).await.map(|()| "let in".into()),
        Abuse::Chatter => {
            (0..5000).try_for_each(|_| connection.send(&ClientMessage::Heartbeat))?;
            send_request(&mut connection, None).await.map(|()| "let in".into())
        }
        _ => {
            create_character(&mut connection, name).await?;
            while connection.send(&ClientMessage::Refresh).is_ok() && connection.flush().await {
                sleep(Duration::from_millis(60)).await;
            }
            Ok("cut off".into())
        }
    }
}

/// Reads until the server closes the connection, and returns the error that a client would show.
async fn read_rejection(mut stream: TcpStream, key: SecretKey) -> String {
    let (mut link, mut bytes) = (ClientLink::connect(key), Vec::new());
    // A TCP reset may follow the server's final message.
    let _ = stream.read_to_end(&mut bytes).await;
    link.receive(&bytes);
    link.poll().err().map_or("cut off".into(), |error| error.to_string())
}

/// Sends a request and waits for its answer; with `None`, waits for the character list. A refusal is returned as the
/// error.
async fn send_request(connection: &mut Connection<TcpStream>, request: Option<Request>) -> Result<()> {
    let id = RequestId(matches!(request, Some(Request::SetPassword(_))).into());
    request.iter().try_for_each(|request| connection.send(&ClientMessage::Request(id, request.clone())))?;
    loop {
        match connection.receive().await? {
            Some(ServerMessage::CharacterList(lobby)) => match lobby.characters.first() {
                Some(card) => connection.send(&ClientMessage::Play { character: card.id, resuming: false })?,
                None if request.is_none() => return Ok(()),
                None => {}
            },
            Some(ServerMessage::Answer(_, answer)) => return answer.map_err(anyhow::Error::msg),
            Some(ServerMessage::Goodbye { reason, .. }) => anyhow::bail!(reason),
            message => ensure!(message.is_some(), "cut off"),
        }
    }
}

/// Creates a character and enters the game with it.
async fn create_character(connection: &mut Connection<TcpStream>, name: String) -> Result<()> {
    send_request(connection, Some(Request::CreateCharacter { name, class: "warden".into(), look: 0 })).await
}

async fn create_target_account(server: SocketAddr, number: u32) -> Result<()> {
    let stream = connect(server).await.ok_or_else(|| anyhow::anyhow!("the server is not there"))?;
    let mut connection = Connection::new(stream, SecretKey(Seed::from(u64::from(number)).derived().0));
    send_request(&mut connection, None).await?;
    create_character(&mut connection, format!("Victim{number}")).await?;
    send_request(&mut connection, Some(Request::SetPassword(Password("sloe gin".into())))).await
}
