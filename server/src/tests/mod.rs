//! The harness for tests that run the whole server and talk to it through the protocol.

use std::path::Path;
use std::time::Duration;

use protocol::{
    CharacterId, Client, ClientEvent, ClientMessage, Command, Controls, FillMode, Profile, Replica, Request, RequestId,
    RunChoice, RunOutcome, SecretKey, ServerMessage, SocialState,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::Instant;

use crate::*;

/// Receives events until one matches the pattern, and evaluates to the expression. Panics after 120 seconds.
macro_rules! wait_for_event {
    ($client:expr, $pattern:pat => $value:expr) => {{
        let began = Instant::now();
        loop {
            assert!(began.elapsed() < Duration::from_secs(120), "{} never came", stringify!($pattern));
            if let $pattern = $client.next_event().await {
                break $value;
            }
        }
    }};
}

/// Like `wait_for_event!`, with a pattern for a `ServerMessage`.
macro_rules! wait_for {
    ($client:expr, $pattern:pat => $value:expr) => {
        wait_for_event!($client, ClientEvent::Message($pattern) => $value)
    };
}

mod accounts;
#[cfg(feature = "cli")]
mod admin;
mod arena;
mod cheats;
#[cfg(feature = "cli")]
mod cosmetics;
mod limits;
mod release;
#[cfg(feature = "cli")]
mod restore;
#[cfg(feature = "cli")]
mod roster;
mod services;
mod sessions;
mod social;
mod store_failures;
mod tower;
mod updates;

async fn start(folder: &Path) -> Server {
    start_with_settings(folder, Settings::default()).await
}

async fn start_with_settings(folder: &Path, settings: Settings) -> Server {
    start_with_content(folder, settings, Content::embedded().unwrap()).await
}

async fn start_with_content(folder: &Path, settings: Settings, content: Content) -> Server {
    Server::start(deps(folder, settings, content)).await.unwrap()
}

fn deps(folder: &Path, settings: Settings, content: Content) -> ServerDeps {
    let entropy = Entropy::from_seed([0; 32]);
    let database = Database::open(folder, StorageKind::Disk, || 0, &entropy).unwrap();
    let content = Arc::new(content);
    let writer = WriterMode::Task;
    let instance_runtime = tokio::runtime::Handle::current();
    ServerDeps {
        content,
        database,
        writer,
        instance_runtime,
        entropy,
        settings,
        updates: Updates::default(),
        is_offline: false,
    }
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
    RunChoice { portal: "unstable".into(), ruleset: ruleset.into(), fill: fill_mode, place: None, vows: Vec::new() }
}

/// A [`Client`] on an in-memory stream, which records the messages that it receives.
struct TestClient {
    stream: DuplexStream,
    client: Client,
    character: Option<CharacterId>,
    social: SocialState,
    /// Every message except snapshots and the answers to [`Self::request`].
    received: Vec<ServerMessage>,
    snapshot_count: usize,
}

impl TestClient {
    fn with_key(server: &Server, key: SecretKey) -> Self {
        Self::with_stream(open_stream(server), key)
    }

    fn with_stream(stream: DuplexStream, key: SecretKey) -> Self {
        let mut client = Client::default();
        client.connect(key);
        Self {
            stream,
            client,
            character: None,
            social: SocialState::default(),
            received: Vec::new(),
            snapshot_count: 0,
        }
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
        self.client.send(&message);
    }

    fn send_input(&mut self, controls: Controls) {
        self.client.send_input(controls, self.client.replica().tick());
    }

    /// Selects the account's first character, or the character with id 1 if the account has none.
    fn select_character(&mut self, resuming: bool) {
        self.send(ClientMessage::Play { character: self.character.unwrap_or(CharacterId(1)), resuming });
    }

    async fn request(&mut self, request: Request) -> Result<(), String> {
        self.client.request(RequestId(getrandom::u64().unwrap()), request);
        wait_for_event!(self, ClientEvent::Answer { result, .. } => result)
    }

    async fn enter_run(&mut self) -> Result<(), String> {
        self.request(Request::JoinQueue(run_choice("pve", FillMode::Nobody))).await
    }

    fn is_in_a_run(&self) -> bool {
        let mut profiles =
            self.received.iter().filter_map(|it| if let ServerMessage::Profile(it) = it { Some(it) } else { None });
        profiles.next_back().is_some_and(|profile| profile.character.is_in_run)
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

    fn replica(&self) -> &Replica {
        self.client.replica()
    }

    /// Sends and receives bytes until there is an event. It is safe to cancel.
    async fn next_event(&mut self) -> ClientEvent {
        let mut bytes = [0; 4096];
        loop {
            if let Some(event) = self.client.poll().unwrap() {
                self.handle_event(&event);
                return event;
            }
            if self.client.outgoing().is_empty() {
                let count = self.stream.read(&mut bytes).await.unwrap();
                assert_ne!(count, 0, "the server closed the connection");
                self.client.receive(&bytes[..count]);
            } else {
                let count = self.stream.write(self.client.outgoing()).await.unwrap();
                self.client.mark_sent(count);
            }
        }
    }

    fn handle_event(&mut self, event: &ClientEvent) {
        match event {
            ClientEvent::ServerKey(_) => self.client.trust_server(),
            ClientEvent::Snapshot { .. } => self.snapshot_count += 1,
            ClientEvent::Answer { .. } => {}
            ClientEvent::Message(message) => {
                match message {
                    // A battle's updates take the place of the server's heartbeats.
                    ServerMessage::Heartbeat | ServerMessage::Battle { .. } => self.send(ClientMessage::Heartbeat),
                    ServerMessage::Pledge(pledge) => self.send(ClientMessage::ContributeSeed(pledge.run, [7; 32])),
                    ServerMessage::CharacterList(list) => self.character = list.characters.first().map(|card| card.id),
                    ServerMessage::Social(social) => self.social = (**social).clone(),
                    _ => {}
                }
                self.received.push(message.clone());
            }
        }
    }

    async fn wait_for_snapshot(&mut self) {
        wait_for_event!(self, ClientEvent::Snapshot { correction } => correction);
    }

    /// Waits for the end of a run, and returns the updated profile and the outcome.
    async fn wait_for_result(&mut self) -> (Profile, RunOutcome) {
        let profile = wait_for!(self, ServerMessage::Profile(profile) => *profile);
        wait_for!(self, ServerMessage::Report(report) => (profile, report.outcome))
    }
}

/// Lets `seconds` pass while every client keeps receiving messages.
async fn advance_time(clients: &mut [TestClient], seconds: u64) {
    let end = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < end {
        for client in &mut *clients {
            while tokio::time::timeout(Duration::from_millis(5), client.next_event()).await.is_ok() {}
        }
    }
}
