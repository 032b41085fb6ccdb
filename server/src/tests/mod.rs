//! The harness for tests that run the whole server and talk to it through the protocol.

use std::path::Path;
use std::time::Duration;

use protocol::{
    CharacterId, ClientLink, ClientMessage, Command, FillMode, LinkEvent, Profile, Replica, Request, RequestId,
    RunChoice, RunOutcome, SecretKey, ServerMessage, SocialState,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::Instant;

use crate::*;

/// Receives messages until one matches the pattern, and evaluates to the expression. Panics after 120 seconds.
macro_rules! wait_for {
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
#[cfg(feature = "cli")]
mod admin;
mod arena;
mod cheats;
mod limits;
mod release;
#[cfg(feature = "cli")]
mod restore;
#[cfg(feature = "cli")]
mod roster;
mod sessions;
mod social;
mod store_failures;
mod tower;

async fn start(folder: &Path) -> Server {
    start_with_settings(folder, Settings::default()).await
}

async fn start_with_settings(folder: &Path, settings: Settings) -> Server {
    start_with_content(folder, settings, Content::embedded().unwrap()).await
}

async fn start_with_content(folder: &Path, settings: Settings, content: Content) -> Server {
    let entropy = Entropy::from_seed([0; 32]);
    let database = Database::open(folder, StorageKind::Disk, || 0, &entropy).unwrap();
    let content = Arc::new(content);
    let writer = WriterMode::Task;
    let instance_runtime = tokio::runtime::Handle::current();
    Server::start(ServerDeps { content, database, writer, instance_runtime, entropy, settings, offline: false })
        .await
        .unwrap()
}

/// Takes the database's write lock. Until the result is dropped, the server can read but not write.
fn lock_database(folder: &Path) -> rusqlite::Connection {
    let lock_holder = rusqlite::Connection::open(folder.join("blackthorn.db")).unwrap();
    lock_holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    lock_holder
}

fn open_stream(server: &Server) -> DuplexStream {
    open_stream_from("127.0.0.1", server)
}

/// Opens an in-memory stream that the server believes comes from `address`. No socket is used.
fn open_stream_from(address: &str, server: &Server) -> DuplexStream {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    server.serve_connection(theirs, Peer::Remote((address.parse::<std::net::IpAddr>().unwrap(), 1).into()));
    ours
}

fn run_choice(ruleset: &str, fill_mode: FillMode) -> RunChoice {
    RunChoice { portal: "unstable".into(), ruleset: ruleset.into(), fill: fill_mode }
}

/// A protocol-level test client, which records every message that it receives.
struct Client {
    stream: DuplexStream,
    link: ClientLink,
    character: Option<CharacterId>,
    replica: Replica,
    social: SocialState,
    received: Vec<ServerMessage>,
}

impl Client {
    fn with_key(server: &Server, key: SecretKey) -> Self {
        Self::with_stream(open_stream(server), key)
    }

    fn with_stream(stream: DuplexStream, key: SecretKey) -> Self {
        let (character, replica, social, received) = Default::default();
        Self { stream, link: ClientLink::connect(key), character, replica, social, received }
    }

    async fn connect(server: &Server, device: u8) -> Self {
        Self::connect_from("127.0.0.1", server, device).await
    }

    async fn connect_from(address: &str, server: &Server, device: u8) -> Self {
        let mut client = Self::with_stream(open_stream_from(address, server), SecretKey([device; 32]));
        wait_for!(client, ServerMessage::CharacterList(_) => client)
    }

    /// Connects, creates a character called `name`, and enters the town.
    async fn new_named_player(server: &Server, device: u8, name: &str) -> (Self, Profile) {
        let mut client = Self::connect(server, device).await;
        client.request(Request::CreateCharacter { name: name.into(), class: "warden".into(), look: 0 }).await.unwrap();
        client.select_character(false);
        wait_for!(client, ServerMessage::Profile(profile) => (client, *profile))
    }

    async fn new_player(server: &Server) -> (Self, Profile) {
        Self::new_named_player(server, 1, "Wren").await
    }

    /// Connects `N` new players, called P0, P1 and so on.
    async fn new_players<const N: usize>(server: &Server) -> [Self; N] {
        let mut clients = Vec::new();
        for number in 0..N as u8 {
            clients.push(Self::new_named_player(server, number + 1, &format!("P{number}")).await.0);
        }
        clients.try_into().ok().unwrap()
    }

    fn send(&mut self, message: ClientMessage) {
        self.link.send(&message).unwrap();
    }

    /// Plays the account's first character, or character 1 if the account has none.
    fn select_character(&mut self, resuming: bool) {
        self.send(ClientMessage::Play { character: self.character.unwrap_or(CharacterId(1)), resuming });
    }

    async fn request(&mut self, request: Request) -> Result<(), String> {
        self.send(ClientMessage::Request(RequestId(getrandom::u64().unwrap()), request));
        wait_for!(self, ServerMessage::Answer(_, answer) => answer)
    }

    async fn enter_run(&mut self) -> Result<(), String> {
        self.request(Request::JoinQueue(run_choice("pve", FillMode::Nobody))).await
    }

    fn is_in_a_run(&self) -> bool {
        let mut profiles =
            self.received.iter().filter_map(|it| if let ServerMessage::Profile(it) = it { Some(it) } else { None });
        profiles.next_back().is_some_and(|profile| profile.character.in_run)
    }

    fn character_list(&self) -> &protocol::CharacterList {
        self.received
            .iter()
            .rev()
            .find_map(|it| if let ServerMessage::CharacterList(it) = it { Some(it) } else { None })
            .unwrap()
    }

    fn has_notice(&self, needle: &str) -> bool {
        self.received.iter().any(|it| matches!(it, ServerMessage::Notice { text, .. } if text.contains(needle)))
    }

    async fn next(&mut self) -> ServerMessage {
        let mut bytes = [0; 4096];
        loop {
            match self.link.poll().unwrap() {
                Some(LinkEvent::Message(message)) => return self.record(message),
                Some(LinkEvent::Authenticated(_)) => self.link.trust().unwrap(),
                None if self.link.outgoing().is_empty() => {
                    let count = self.stream.read(&mut bytes).await.unwrap();
                    assert_ne!(count, 0, "the server hung up");
                    self.link.receive(&bytes[..count]);
                }
                None => {
                    let count = self.stream.write(self.link.outgoing()).await.unwrap();
                    self.link.mark_sent(count);
                }
            }
        }
    }

    fn record(&mut self, message: ServerMessage) -> ServerMessage {
        match message.clone() {
            ServerMessage::Heartbeat => self.send(ClientMessage::Heartbeat),
            ServerMessage::Pledge(pledge) => self.send(ClientMessage::ContributeSeed(pledge.run, [7; 32])),
            ServerMessage::CharacterList(list) => self.character = list.characters.first().map(|card| card.id),
            ServerMessage::Snapshot(snapshot) => self.replica.apply(snapshot).unwrap(),
            ServerMessage::Social(social) => self.social = *social,
            _ => {}
        }
        self.received.push(message.clone());
        message
    }

    /// Waits for the end of a run, and returns the updated profile and the outcome.
    async fn wait_for_result(&mut self) -> (Profile, RunOutcome) {
        let profile = wait_for!(self, ServerMessage::Profile(profile) => *profile);
        wait_for!(self, ServerMessage::Report(report) => (profile, report.outcome))
    }
}

/// Lets `seconds` pass while every client keeps receiving messages.
async fn advance_time(clients: &mut [Client], seconds: u64) {
    let end = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < end {
        for client in &mut *clients {
            while tokio::time::timeout(Duration::from_millis(5), client.next()).await.is_ok() {}
        }
    }
}
