//! The client's session with one server: the state received from it, and the requests that screens can send.
//!
//! `reconnect` keeps the connection up, and `messages` applies what arrives on it.

mod inbox;
mod messages;
mod mode_state;
mod phase;
mod reconnect;
mod seed_audit;

use std::any::Any;
use std::collections::BTreeSet;

use protocol::{
    CharacterCard, CharacterId, CharacterList, Checkout, Client, ClientMessage, CodexChapter, CosmeticCard, Journal,
    KeyLink, Profile, PublicKey, Replica, Request, RequestId, RunChoice, SocialState,
};
use rand::RngExt;

pub use self::inbox::{Inbox, Notification};
pub(crate) use self::mode_state::{ModeState, NewModeStates, SessionParts};
pub use self::phase::{Phase, UpdatePhase};
use self::seed_audit::SeedAudit;
use super::connection::Connection;
use super::transport::{Address, ServerTarget};
use crate::gfx::rng::Rng;

pub struct Session {
    pub target: ServerTarget,
    pub phase: Phase,
    /// The reason why the connection was lost, while the client is reconnecting. It is `None` otherwise.
    pub outage: Option<String>,
    pub server_key: Option<PublicKey>,
    pub character_list: Option<CharacterList>,
    pub profile: Option<Profile>,
    /// A wrapping count, by which a screen can tell that the account may have changed.
    pub profiles_received: u32,
    /// The run that this character last asked for.
    pub last_run: Option<RunChoice>,
    /// The ids of the vows that the player has chosen for this character's runs.
    pub vows: BTreeSet<String>,
    pub social: SocialState,
    pub listings: Listings,
    pub inbox: Inbox,
    pub local_server: LocalServer,
    client: Client,
    connection: Connection,
    login: Login,
    requests: Requests,
    seed_audit: SeedAudit,
    modes: Modes,
    is_paused: bool,
}

/// The lists that screens poll for, as last received.
#[derive(Default)]
pub struct Listings {
    pub town_players: Vec<CharacterCard>,
    pub codex: Option<Vec<CodexChapter>>,
    pub cosmetics: Option<Vec<CosmeticCard>>,
    pub journal: Option<Journal>,
    pub checkout: Option<Checkout>,
    pub key_link: Option<KeyLink>,
}

/// What the server in this process reported when it started.
#[derive(Default)]
pub struct LocalServer {
    /// The address at which friends can join, when hosting.
    pub hosted_at: Option<Address>,
    /// Paragraphs that describe what the offline world has lost to database damage, kept until the player has read
    /// them.
    pub data_losses: Vec<String>,
}

/// The player's progress in logging in, which outlasts a connection.
#[derive(Default)]
struct Login {
    character: Option<CharacterId>,
    /// Whether the player has dismissed the notice that this device was logged out, without logging in again.
    is_notice_dismissed: bool,
    /// Whether the client is waiting for the server to resume its character after an outage. That may take the server
    /// several disk accesses, so the longer silence timeout applies meanwhile.
    is_resuming: bool,
    /// How many connections in a row the server has closed within `SHORT_CONNECTION_MS`.
    short_connections: u8,
}

struct Requests {
    /// The source of request ids.
    rng: Rng,
    /// The last request's answer, until a screen takes it.
    answer: Option<Result<(), String>>,
}

struct Modes {
    states: Vec<Box<dyn ModeState>>,
    new_states: NewModeStates,
}

/// Starting and ending a session.
impl Session {
    /// Creates a session that has no server yet. `seed` must differ on every launch, since request ids come from it.
    pub(crate) fn idle(new_states: NewModeStates, seed: u64) -> Self {
        Self {
            target: ServerTarget::Offline,
            phase: Phase::Idle,
            outage: None,
            server_key: None,
            character_list: None,
            profile: None,
            profiles_received: 0,
            last_run: None,
            vows: BTreeSet::new(),
            social: SocialState::default(),
            listings: Listings::default(),
            inbox: Inbox::default(),
            local_server: LocalServer::default(),
            client: Client::default(),
            connection: Connection::Waiting { delay_ms: 0 },
            login: Login::default(),
            requests: Requests { rng: Rng::new(seed), answer: None },
            seed_audit: SeedAudit::default(),
            modes: Modes { states: new_states(), new_states },
            is_paused: false,
        }
    }

    /// Resets the session, and starts to connect to `target`.
    pub(crate) fn connect(&mut self, target: ServerTarget) {
        self.reset();
        self.target = target;
        self.phase = Phase::Connecting;
    }

    /// Tells the server that the player is leaving on purpose, so that nobody waits for them, and becomes idle.
    pub(crate) fn quit(&mut self) {
        self.send(&ClientMessage::Quit);
        self.flush();
        self.reset();
    }

    /// Leaves the server, if connected, for a step of an update. The target and the profile stay, to return to.
    pub(crate) fn leave_for(&mut self, update: UpdatePhase) {
        self.send(&ClientMessage::Quit);
        self.flush();
        self.stop(Phase::Updating(update));
    }

    fn reset(&mut self) {
        *self = Self::idle(self.modes.new_states, self.requests.rng.random());
    }
}

/// Queries about the player's location and the state of play.
impl Session {
    /// Returns the town or dungeon, as of the last snapshot.
    pub fn replica(&self) -> &Replica {
        self.client.replica()
    }

    /// Returns the state that a registered mode keeps in the session.
    pub(crate) fn mode_state<T: ModeState>(&self) -> &T {
        let mut states = self.modes.states.iter().map(|state| state.as_ref() as &dyn Any);
        states.find_map(|state| state.downcast_ref()).expect("every mode is registered")
    }

    pub fn is_offline(&self) -> bool {
        self.target == ServerTarget::Offline
    }

    /// Whether the server is in this process: the offline world, whether or not it is hosted for friends.
    pub fn is_local(&self) -> bool {
        !matches!(self.target, ServerTarget::Server(_))
    }

    /// Whether the profile says that the character is in a run, but no dungeon snapshot has arrived yet.
    pub fn is_entering_run(&self) -> bool {
        !self.in_run() && self.profile.as_ref().is_some_and(|profile| profile.character.is_in_run)
    }

    /// Whether the player is in a dungeon. A Tower climb does not count.
    pub fn in_run(&self) -> bool {
        self.phase.is_world() && self.replica().status().run.is_some()
    }

    /// Whether the player is in real-time play: a dungeon, or a mode's own match.
    pub fn is_in_gameplay(&self) -> bool {
        self.in_run() || matches!(self.phase, Phase::Match(_))
    }

    /// Whether the player is in real-time play, or in an intermission between two matches.
    pub fn is_out_of_town(&self) -> bool {
        self.is_in_gameplay() || matches!(self.phase, Phase::Intermission(_))
    }

    /// Whether the player has a hero in a run, rather than spectating or being in town.
    pub fn has_hero_in_run(&self) -> bool {
        self.replica().status().run.as_ref().is_some_and(|run| run.spectating.is_none())
    }

    /// Whether inputs can be sent: the player is in an unpaused town or dungeon, and this connection has had a
    /// snapshot.
    pub fn can_send_input(&self) -> bool {
        self.phase.is_world() && self.client.has_snapshot() && !self.is_paused
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Returns the selected character, which the server may not have accepted yet.
    pub fn character(&self) -> Option<CharacterId> {
        self.login.character
    }
}

/// Messages and requests to the server.
impl Session {
    /// Queues a message. It is dropped if there is no connection.
    pub fn send(&mut self, message: &ClientMessage) {
        self.client.send(message);
    }

    /// Queues an input of the hero in the town or a dungeon.
    pub fn send_input(&mut self, input: protocol::Input) {
        self.client.send_predicted_input(input);
    }

    /// Writes the queued messages to the stream.
    pub(crate) fn flush(&mut self) {
        if let Connection::Open(connection) = &mut self.connection {
            connection.flush(&mut self.client);
        }
    }

    pub(crate) fn select_character(&mut self, character: CharacterId) {
        if self.login.character.is_none() {
            self.login.character = Some(character);
            self.send(&ClientMessage::Play { character, resuming: false });
        }
    }

    /// Hides the character list's "logged out" notice for the rest of this session.
    pub(crate) fn dismiss_logout_notice(&mut self) {
        self.login.is_notice_dismissed = true;
        if let Some(character_list) = &mut self.character_list {
            character_list.logged_out_of = None;
        }
    }

    /// Returns to character selection.
    pub(crate) fn deselect_character(&mut self) {
        self.login.character = None;
        self.profile = None;
        self.last_run = None;
        self.vows.clear();
        self.social = SocialState::default();
        for state in &mut self.modes.states {
            state.forget_character();
        }
        self.send(&ClientMessage::Leave);
    }

    /// Sends a request, or drops it if another is pending. During an outage, the request is refused at once. Otherwise
    /// it would take effect whenever the connection returned, by when the player might have changed their mind.
    pub(crate) fn request(&mut self, request: Request) {
        if self.outage.is_some() {
            self.requests.answer = Some(Err("That must wait until the connection is back.".into()));
        } else if !self.has_pending_request() {
            self.requests.answer = None;
            self.client.request(RequestId(self.requests.rng.random()), request);
        }
    }

    pub fn has_pending_request(&self) -> bool {
        self.client.has_pending_request()
    }

    pub(crate) fn take_answer(&mut self) -> Option<Result<(), String>> {
        self.requests.answer.take()
    }

    /// Asks the server to pause or resume. Only the offline world can be paused.
    pub(crate) fn set_paused(&mut self, wants_pause: bool) {
        let has_begun = self.client.has_snapshot() || !self.in_run();
        let is_paused = wants_pause && self.is_offline() && self.is_in_gameplay() && has_begun;
        if self.is_paused != is_paused {
            self.is_paused = is_paused;
            self.send(&ClientMessage::Pause(is_paused));
        }
    }
}
