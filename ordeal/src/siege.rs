//! The flood test: eight players in a run, while abusive connections arrive from many loopback addresses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use game::chance::{Dice, Seed, Stream};
use protocol::{ClientLink, ClientMessage, Password, Request, RequestId, SecretKey, ServerMessage};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

use crate::actor::Line;
use crate::capacity::{Reading, rounded};
use crate::process::Program;
use crate::troupe::{dial, runtime};

/// The number of accounts whose passwords the flood tries to guess.
const VICTIMS: u32 = 8;

/// A kind of abusive connection. The variants' names appear in the JSON report.
#[derive(Clone, Copy, Debug)]
enum Trick {
    Garbage,
    HugeFrame,
    Stall,
    NeverRead,
    Chatter,
    Guess,
    SignUp,
}

/// For each kind of abuse, the number of source addresses and the connections from each.
const MOB: [(Trick, u8, u32); 7] = [
    (Trick::Garbage, 10, 2),
    (Trick::HugeFrame, 10, 2),
    (Trick::Stall, 30, 36),
    (Trick::NeverRead, 8, 30),
    (Trick::Chatter, 4, 2),
    (Trick::Guess, 10, 2),
    (Trick::SignUp, 10, 2),
];

/// Runs the flood. Returns the players' and the server's measurements, and a count of each outcome of each kind of
/// abuse.
pub fn besiege(program: &Program, length: Duration) -> Result<Value> {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let (server, runtime) = (program.pinned(0).serve("--spare-loopback false")?, runtime(false)?);
    (0..VICTIMS).try_for_each(|number| runtime.block_on(enrol(server.address, number)))?;
    let players = program.pinned(1).load(&server, 8, length.as_secs() + 3)?;
    std::thread::sleep(Duration::from_secs(2));

    // The flood simulates other machines, so it stays off the server's core.
    let pinned =
        Command::new("taskset").args(["--cpu-list", "--pid", "1", &std::process::id().to_string()]).output()?;
    ensure!(pinned.status.success(), "the mob cannot be pinned to the second core");
    let (start, told) = (Reading::of(&server)?, RefCell::new(BTreeMap::<String, u64>::new()));
    let members = (1..).zip(MOB).flat_map(|(network, (trick, addresses, connections))| {
        (1..=addresses)
            .flat_map(move |host| (0..connections).map(move |_| (trick, Ipv4Addr::new(127, network, 0, host))))
    });
    let mob = (0..).zip(members).map(async |(number, (trick, from))| {
        let mut dice = Dice::new(Seed::from(number), Stream::Bot);
        loop {
            let outcome = play(trick, from, server.address, &mut dice).await.unwrap_or_else(|error| error.to_string());
            *told.borrow_mut().entry(format!("{trick:?}: {outcome}")).or_default() += 1;
            sleep(Duration::from_millis(100)).await;
        }
    });
    let _: Result<Vec<()>, _> = runtime.block_on(async { timeout(length, join_all(mob)).await });
    let (end, mut figures) = (Reading::of(&server)?, players.figures()?);
    figures["peak_mb"] = rounded(server.peak_memory()?).into();
    figures["ticks_within_10_ms_percent"] = end.punctuality(&start).into();
    figures["cpu_percent"] = end.busyness(&start).into();
    figures["told"] = json!(told.into_inner());
    server.stop().and_then(|_| program.run("check")).map(|_| figures)
}

/// Makes one abusive connection, and returns how the server responded.
async fn play(trick: Trick, from: Ipv4Addr, server: SocketAddr, dice: &mut Dice) -> Result<String> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((from, 0).into()).and_then(|()| socket.set_recv_buffer_size(4096))?;
    let (mut stream, key) = (socket.connect(server).await?, SecretKey(std::array::from_fn(|_| dice.below(256) as u8)));
    let (greeting, name) =
        (ClientLink::connect(key.clone()).outgoing().to_vec(), format!("Mob{}", dice.below(99_999_999)));
    let raw = match trick {
        Trick::Garbage => Some(key.0.repeat(64)),
        Trick::HugeFrame => Some([&greeting[..], &[0xff; 4000]].concat()),
        Trick::Stall => Some([&greeting[..], &[32, 0, 1]].concat()),
        _ => None,
    };
    if let Some(bytes) = raw {
        stream.write_all(&bytes).await?;
        return Ok(rebuff(stream, key).await);
    }
    let mut line = Line::new(stream, key);
    ask(&mut line, None).await?;
    match trick {
        Trick::Guess => {
            let (name, password) = (format!("Victim{}", dice.below(VICTIMS)), Password(name));
            ask(&mut line, Some(Request::LogIn { name, password })).await.map(|()| "let in".into())
        }
        Trick::SignUp => enter(&mut line, name).await.map(|()| "let in".into()),
        Trick::Chatter => {
            (0..5000).try_for_each(|_| line.send(&ClientMessage::Heartbeat))?;
            ask(&mut line, None).await.map(|()| "let in".into())
        }
        _ => {
            enter(&mut line, name).await?;
            while line.send(&ClientMessage::Refresh).is_ok() && line.flush().await {
                sleep(Duration::from_millis(60)).await;
            }
            Ok("cut off".into())
        }
    }
}

/// Reads until the server closes the connection, and returns the error that a client would show.
async fn rebuff(mut stream: TcpStream, key: SecretKey) -> String {
    let (mut link, mut bytes) = (ClientLink::connect(key), Vec::new());
    // A TCP reset may follow the server's final message.
    let _ = stream.read_to_end(&mut bytes).await;
    link.receive(&bytes);
    link.poll().err().map_or("cut off".into(), |error| error.to_string())
}

/// Sends a request and waits for its answer; with `None`, waits for the character list. A refusal is returned as the
/// error.
async fn ask(line: &mut Line<TcpStream>, request: Option<Request>) -> Result<()> {
    let id = RequestId(matches!(request, Some(Request::SetPassword(_))).into());
    request.iter().try_for_each(|request| line.send(&ClientMessage::Request(id, request.clone())))?;
    loop {
        match line.next().await? {
            Some(ServerMessage::Lobby(lobby)) => match lobby.characters.first() {
                Some(card) => line.send(&ClientMessage::Play { character: card.id, resuming: false })?,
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
async fn enter(line: &mut Line<TcpStream>, name: String) -> Result<()> {
    ask(line, Some(Request::Create { name, class: "warden".into(), look: 0 })).await
}

async fn enrol(server: SocketAddr, number: u32) -> Result<()> {
    let stream = dial(server).await.ok_or_else(|| anyhow::anyhow!("the server is not there"))?;
    let mut line = Line::new(stream, SecretKey(Seed::from(u64::from(number)).veiled().0));
    ask(&mut line, None).await?;
    enter(&mut line, format!("Victim{number}")).await?;
    ask(&mut line, Some(Request::SetPassword(Password("sloe gin".into())))).await
}
