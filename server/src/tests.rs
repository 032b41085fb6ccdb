//! The whole server, spoken to through its protocol.

use std::path::Path;

use game::dungeon::Dungeon;
use game::mode::{Effects, Input, Mode, Seat};
use protocol::{
    CharacterId, ClientLink, ClientMessage, Command, Fate, LinkEvent, Profile, Request, RequestId, SecretKey,
    ServerMessage, View,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use super::*;
use crate::store::RunId;

const HERO: CharacterId = CharacterId(1);

async fn start(folder: &Path) -> Server {
    let entropy = Entropy::from_seed([0; 32]);
    let database = Database::open(folder, Medium::Disk, || 0, &entropy).unwrap();
    let content = Arc::new(Content::embedded().unwrap());
    Server::start(Parts { content, database, writer: Writer::Task, entropy, offline: false }).await.unwrap()
}

struct Client {
    stream: DuplexStream,
    link: ClientLink,
}

/// Waits for a message that fits the pattern, and gives the expression.
macro_rules! hear {
    ($client:expr, $pattern:pat => $value:expr) => {
        loop {
            if let $pattern = $client.next().await {
                break $value;
            }
        }
    };
}

impl Client {
    async fn connect(server: &Server, device: u8) -> Self {
        let (stream, theirs) = tokio::io::duplex(1 << 16);
        server.admit(theirs, "a pipe".into());
        let mut client = Self { stream, link: ClientLink::connect(SecretKey([device; 32])) };
        hear!(client, ServerMessage::Lobby(_) => client)
    }

    /// With a new character, in town.
    async fn newcomer(server: &Server) -> (Self, Profile) {
        let mut client = Self::connect(server, 1).await;
        client.ask(1, Request::Create { name: "Wren".into(), class: "warden".into(), look: 0 }).await.unwrap();
        client.play(false);
        hear!(client, ServerMessage::Profile(profile) => (client, *profile))
    }

    fn send(&mut self, message: ClientMessage) {
        self.link.send(&message).unwrap();
    }

    fn play(&mut self, resuming: bool) {
        self.send(ClientMessage::Play { character: HERO, resuming });
    }

    async fn ask(&mut self, id: u64, request: Request) -> Result<(), String> {
        self.send(ClientMessage::Request(RequestId(id), request));
        hear!(self, ServerMessage::Answer(_, answer) => answer)
    }

    async fn enter(&mut self) -> Result<(), String> {
        self.ask(2, Request::Enter { portal: "unstable".into() }).await
    }

    /// It sends no heartbeats, so waiting in vain ends in a panic when the server hangs up.
    async fn next(&mut self) -> ServerMessage {
        let mut bytes = [0; 4096];
        loop {
            match self.link.poll().unwrap() {
                Some(LinkEvent::Message(message)) => return message,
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

    /// The profile and the fate that the end of a run brings.
    async fn result(&mut self) -> (Profile, Fate) {
        let profile = hear!(self, ServerMessage::Profile(profile) => *profile);
        hear!(self, ServerMessage::Report(report) => (profile, report.fate))
    }
}

#[tokio::test(start_paused = true)]
async fn a_message_out_of_its_phase_does_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut stranger = Client::connect(&server, 2).await;
    stranger.send(ClientMessage::Dismiss);
    assert!(stranger.enter().await.unwrap_err().contains("in town"));

    let (mut client, before) = Client::newcomer(&server).await;
    client.send(ClientMessage::Command(Command::GiveUp));
    client.enter().await.unwrap();
    client.send(ClientMessage::Leave);
    assert!(client.ask(3, Request::TakeOff(before.worn[0].id)).await.unwrap_err().contains("in town"));
    client.send(ClientMessage::Pause(true));
    client.send(ClientMessage::Command(Command::GiveUp));
    assert!(matches!(client.result().await.1, Fate::Died { .. }));

    stranger.play(false);
    assert!(hear!(stranger, ServerMessage::Goodbye { reason, .. } => reason).contains("does not have that character"));
}

#[tokio::test(start_paused = true)]
async fn a_second_login_takes_over_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut first, _) = Client::newcomer(&server).await;
    first.enter().await.unwrap();
    let mut second = Client::connect(&server, 1).await;
    second.play(false);
    assert!(hear!(second, ServerMessage::Profile(profile) => profile.character.in_run));
    assert!(!hear!(first, ServerMessage::Goodbye { come_back, .. } => come_back));
}

#[tokio::test(start_paused = true)]
async fn a_hero_left_alone_withdraws_with_what_it_brought() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = Client::newcomer(&server).await;
    client.enter().await.unwrap();
    drop(client);
    tokio::time::sleep(Duration::from_secs(65)).await;
    let mut client = Client::connect(&server, 1).await;
    client.play(true);
    let (after, fate) = client.result().await;
    assert_eq!((after.worn, fate), (before.worn, Fate::Withdrew));
}

#[test]
fn a_server_that_dies_in_mid_run_refunds_it_when_it_starts_again() {
    let folder = tempfile::tempdir().unwrap();
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    // Dropping the runtime ends every task where it stands.
    let before = runtime().block_on(async {
        let (mut client, before) = Client::newcomer(&start(folder.path()).await).await;
        client.enter().await.map(|()| before).unwrap()
    });
    runtime().block_on(async {
        let mut client = Client::connect(&start(folder.path()).await, 1).await;
        client.play(true);
        assert_eq!(client.result().await, (before, Fate::Refunded));
    });
}

/// A dungeon with a bug in its tenth tick.
struct Doomed(Dungeon);

impl Mode for Doomed {
    fn tick_rate(&self) -> u32 {
        self.0.tick_rate()
    }

    fn tick(&self) -> u32 {
        self.0.tick()
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        assert!(self.tick() < 10, "a bug");
        self.0.step(inputs, effects);
    }

    fn view(&self, seat: Seat) -> Option<View> {
        self.0.view(seat)
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    fn digest(&self) -> u64 {
        self.0.digest()
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_an_instance_refunds_its_player_and_leaves_the_server_up() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = Client::newcomer(&server).await;
    client.enter().await.unwrap();
    let content = server.0.content.clone();
    let dungeon = Dungeon::new(&game::trial::first_run(0.into(), "unstable", &content), content).unwrap();
    // It takes over the run's door, so the next login sits in it.
    server.0.supervise(RunId(1), Box::new(Doomed(dungeon)));
    let mut client = Client::connect(&server, 1).await;
    client.play(false);
    hear!(client, ServerMessage::Snapshot(snapshot) => snapshot);
    assert_eq!(client.result().await, (before, Fate::Refunded));
    client.send(ClientMessage::Dismiss);
    assert_eq!(client.ask(3, Request::Enter { portal: "unstable".into() }).await, Ok(()));
}
