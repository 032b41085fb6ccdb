//! The harness for tests that run the whole server and talk to it through the protocol.

use std::path::Path;
use std::time::Duration;

use protocol::{
    CharacterId, ClientLink, ClientMessage, Command, Company, Entry, Escort, Fate, LinkEvent, Profile, Replica,
    Request, RequestId, SecretKey, ServerMessage,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::Instant;

use super::*;

/// Receives messages until one matches the pattern, and evaluates to the expression. Panics after 120 seconds.
macro_rules! hear {
    ($client:expr, $pattern:pat => $value:expr) => {{
        let began = Instant::now();
        loop {
            assert!(began.elapsed() < Duration::from_secs(120), "{} never came", stringify!($pattern));
            if let $pattern = $client.next().await {
                break $value;
            }
        }
    }};
}

mod accounts;
mod cheats;
mod company;
mod limits;
mod outages;
mod owner;
mod release;
mod restore;
mod roster;
mod sessions;
mod tower;

async fn start(folder: &Path) -> Server {
    start_with(folder, Settings::default()).await
}

async fn start_with(folder: &Path, settings: Settings) -> Server {
    start_in(folder, settings, Content::embedded().unwrap()).await
}

async fn start_in(folder: &Path, settings: Settings, content: Content) -> Server {
    let entropy = Entropy::from_seed([0; 32]);
    let (database, content) = (Database::open(folder, Medium::Disk, || 0, &entropy).unwrap(), Arc::new(content));
    let (writer, worlds) = (Writer::Task, tokio::runtime::Handle::current());
    Server::start(Parts { content, database, writer, worlds, entropy, settings, offline: false }).await.unwrap()
}

/// Takes the database's write lock. Until the result is dropped, the server can read but not write.
fn lock_database(folder: &Path) -> rusqlite::Connection {
    let intruder = rusqlite::Connection::open(folder.join("blackthorn.db")).unwrap();
    intruder.execute_batch("BEGIN IMMEDIATE").unwrap();
    intruder
}

fn pipe_to(server: &Server) -> DuplexStream {
    pipe_from("127.0.0.1", server)
}

/// Opens an in-memory stream that the server believes comes from `address`. No socket is used.
fn pipe_from(address: &str, server: &Server) -> DuplexStream {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    server.admit(theirs, Peer::Remote((address.parse::<std::net::IpAddr>().unwrap(), 1).into()));
    ours
}

fn entry(ruleset: &str, escort: Escort) -> Entry {
    Entry { portal: "unstable".into(), ruleset: ruleset.into(), escort }
}

/// A protocol-level test client, which records every message that it receives.
struct Client {
    stream: DuplexStream,
    link: ClientLink,
    character: Option<CharacterId>,
    replica: Replica,
    company: Company,
    heard: Vec<ServerMessage>,
}

impl Client {
    fn dial(server: &Server, key: SecretKey) -> Self {
        Self::over(pipe_to(server), key)
    }

    fn over(stream: DuplexStream, key: SecretKey) -> Self {
        let (character, replica, company, heard) = Default::default();
        Self { stream, link: ClientLink::connect(key), character, replica, company, heard }
    }

    async fn connect(server: &Server, device: u8) -> Self {
        Self::from("127.0.0.1", server, device).await
    }

    async fn from(address: &str, server: &Server, device: u8) -> Self {
        let mut client = Self::over(pipe_from(address, server), SecretKey([device; 32]));
        hear!(client, ServerMessage::Lobby(_) => client)
    }

    /// Connects, creates a character called `name`, and enters the town.
    async fn named(server: &Server, device: u8, name: &str) -> (Self, Profile) {
        let mut client = Self::connect(server, device).await;
        client.ask(Request::Create { name: name.into(), class: "warden".into(), look: 0 }).await.unwrap();
        client.play(false);
        hear!(client, ServerMessage::Profile(profile) => (client, *profile))
    }

    async fn newcomer(server: &Server) -> (Self, Profile) {
        Self::named(server, 1, "Wren").await
    }

    /// Connects `N` new players, called P0, P1 and so on.
    async fn crowd<const N: usize>(server: &Server) -> [Self; N] {
        let mut crowd = Vec::new();
        for number in 0..N as u8 {
            crowd.push(Self::named(server, number + 1, &format!("P{number}")).await.0);
        }
        crowd.try_into().ok().unwrap()
    }

    fn send(&mut self, message: ClientMessage) {
        self.link.send(&message).unwrap();
    }

    /// Plays the account's first character, or character 1 if the account has none.
    fn play(&mut self, resuming: bool) {
        self.send(ClientMessage::Play { character: self.character.unwrap_or(CharacterId(1)), resuming });
    }

    async fn ask(&mut self, request: Request) -> Result<(), String> {
        self.send(ClientMessage::Request(RequestId(getrandom::u64().unwrap()), request));
        hear!(self, ServerMessage::Answer(_, answer) => answer)
    }

    async fn enter(&mut self) -> Result<(), String> {
        self.ask(Request::Enter(entry("pve", Escort::Nobody))).await
    }

    fn is_in_a_run(&self) -> bool {
        let mut profiles =
            self.heard.iter().filter_map(|it| if let ServerMessage::Profile(it) = it { Some(it) } else { None });
        profiles.next_back().is_some_and(|profile| profile.character.in_run)
    }

    fn lobby(&self) -> &protocol::Lobby {
        self.heard.iter().rev().find_map(|it| if let ServerMessage::Lobby(it) = it { Some(it) } else { None }).unwrap()
    }

    fn was_told(&self, words: &str) -> bool {
        self.heard.iter().any(|it| matches!(it, ServerMessage::Notice { text, .. } if text.contains(words)))
    }

    async fn next(&mut self) -> ServerMessage {
        let mut bytes = [0; 4096];
        loop {
            match self.link.poll().unwrap() {
                Some(LinkEvent::Message(message)) => return self.note(message),
                Some(LinkEvent::Introduced(_)) => self.link.trust().unwrap(),
                None if self.link.outgoing().is_empty() => {
                    let count = self.stream.read(&mut bytes).await.unwrap();
                    assert_ne!(count, 0, "the server hung up");
                    self.link.receive(&bytes[..count]);
                }
                None => {
                    let count = self.stream.write(self.link.outgoing()).await.unwrap();
                    self.link.sent(count);
                }
            }
        }
    }

    fn note(&mut self, message: ServerMessage) -> ServerMessage {
        match message.clone() {
            ServerMessage::Heartbeat => self.send(ClientMessage::Heartbeat),
            ServerMessage::Pledge(pledge) => self.send(ClientMessage::Contribute(pledge.run, [7; 32])),
            ServerMessage::Lobby(lobby) => self.character = lobby.characters.first().map(|card| card.id),
            ServerMessage::Snapshot(snapshot) => self.replica.apply(snapshot).unwrap(),
            ServerMessage::Company(company) => self.company = *company,
            _ => {}
        }
        self.heard.push(message.clone());
        message
    }

    /// Waits for the end of a run, and returns the updated profile and the outcome.
    async fn result(&mut self) -> (Profile, Fate) {
        let profile = hear!(self, ServerMessage::Profile(profile) => *profile);
        hear!(self, ServerMessage::Report(report) => (profile, report.fate))
    }
}

/// Lets `seconds` pass while every client keeps receiving messages.
async fn pass(clients: &mut [Client], seconds: u64) {
    let end = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < end {
        for client in &mut *clients {
            while tokio::time::timeout(Duration::from_millis(5), client.next()).await.is_ok() {}
        }
    }
}
