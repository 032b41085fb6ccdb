//! The client's session with one server: its phase, the state received, and reconnection.

use std::collections::VecDeque;
use std::sync::mpsc::TryRecvError;

use protocol::{
    ArenaLobbyListing, CandyView, CharacterCard, CharacterId, CharacterList, ChatLine, ClientMessage, CodexChapter,
    GameEvent, Landing, Leaderboard, LinkError, LinkEvent, NoticeKind, Profile, PublicKey, Replica, Request, RequestId,
    RunReport, SecretKey, ServerMessage, SocialState, TowerCard,
};

use super::connection::{Connection, TransportError};
pub use crate::modes::tower::state::ClientBattle;
use crate::net::transport::{Address, Network, OpenedStream, PendingConnection, ServerTarget};
use crate::saves::{FairnessStatus, Saves};

const RECONNECT_DELAY_MS: u32 = 200;
/// How long a server may be silent before the connection is dropped.
const SILENCE_TIMEOUT_MS: u32 = 6000;
/// The same timeout during a run. The server then sends 15 times per second, and reconnecting is quicker than TCP's own
/// retries, so the limit is just over the stall caused by a Wi-Fi scan.
const RUN_SILENCE_TIMEOUT_MS: u32 = 1300;
/// The client stops reconnecting after the server ends this many connections in a row within `SHORT_CONNECTION_MS`.
const MAX_SHORT_CONNECTIONS: u8 = 8;
const SHORT_CONNECTION_MS: u32 = 2000;
const EVENTS_PER_FRAME: usize = 96;
const MAX_CHAT_LINES: usize = 40;
/// How often the client asks for the secrets of unrevealed matches, in milliseconds, and for how many at a time.
const AUDIT: (u32, usize) = (10_000, 4);

/// A chat line, notice or invitation to show to the player.
pub enum Notification {
    Chat(ChatLine),
    Notice { text: String, kind: NoticeKind },
    Invitation(String),
    TowerInvitation(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    /// No server has been chosen.
    Idle,
    Connecting,
    /// The server's key is not the remembered one. Nothing has been sent to it.
    Untrusted {
        remembered: PublicKey,
        offered: PublicKey,
    },
    CharacterSelect,
    World,
    Result(RunReport),
    Landing(Box<Landing>),
    Battle(Box<ClientBattle>),
    Candy(Box<CandyView>),
    /// The session has ended, for this reason.
    Failed(String),
}

enum ConnectionState {
    /// Not connected, with the milliseconds until the next attempt.
    Disconnected(u32),
    Connecting(PendingConnection),
    Connected(Box<Connection>),
}

pub struct Session {
    pub target: ServerTarget,
    pub phase: Phase,
    pub server_key: Option<PublicKey>,
    pub character_list: Option<CharacterList>,
    pub profile: Option<Profile>,
    pub replica: Replica,
    pub social: SocialState,
    /// The players in town, as last received.
    pub town_players: Vec<CharacterCard>,
    pub codex: Vec<CodexChapter>,
    /// The Tower's state, without its landing, which is in `phase`.
    pub tower: TowerCard,
    /// The time since `tower` was received.
    pub tower_age_ms: u32,
    pub leaderboard: Leaderboard,
    /// The arena's lobbies, as last received.
    pub arena_lobbies: Vec<ArenaLobbyListing>,
    /// The recent chat lines, oldest first.
    pub chat: VecDeque<ChatLine>,
    /// The notifications that have not been shown yet.
    pub notifications: Vec<Notification>,
    pub hosted_at: Option<Address>,
    /// Paragraphs that describe what the offline world has lost to database damage, kept until the player has read
    /// them.
    pub losses: Vec<String>,
    /// Why the client is reconnecting, while it is.
    pub outage: Option<String>,
    /// The battle or Candy Cannon events that have not been taken yet.
    events: Vec<GameEvent>,
    /// The number of the last Candy Cannon input that the server has applied.
    last_acked_input: Option<u16>,
    /// The time until the client next asks for unrevealed secrets.
    audit_ms: u32,
    connection_state: ConnectionState,
    /// How long the current connection has been up.
    connected_ms: u32,
    /// How many short connections in a row the server has ended.
    short_connections: u8,
    /// Whether the player has chosen to go on without logging in again.
    has_deferred_login: bool,
    character: Option<CharacterId>,
    /// The unanswered request. It is sent again on each new connection.
    pending_request: Option<(RequestId, Request)>,
    answer: Option<Result<(), String>>,
    /// Whether the replica has had a snapshot on this connection.
    has_snapshot: bool,
    /// Whether the client has asked to resume its character, which may take the server several disk accesses.
    is_rejoining: bool,
    paused: bool,
}

impl Default for Session {
    fn default() -> Self {
        Self { phase: Phase::Idle, ..Self::new(ServerTarget::Offline) }
    }
}

impl Session {
    pub fn new(target: ServerTarget) -> Self {
        Self {
            target,
            phase: Phase::Connecting,
            server_key: None,
            character_list: None,
            profile: None,
            replica: Replica::default(),
            social: SocialState::default(),
            town_players: Vec::new(),
            codex: Vec::new(),
            tower: TowerCard::default(),
            tower_age_ms: 0,
            leaderboard: Leaderboard::default(),
            arena_lobbies: Vec::new(),
            events: Vec::with_capacity(EVENTS_PER_FRAME),
            last_acked_input: None,
            audit_ms: 0,
            chat: VecDeque::new(),
            notifications: Vec::new(),
            hosted_at: None,
            losses: Vec::new(),
            outage: None,
            connection_state: ConnectionState::Disconnected(0),
            connected_ms: 0,
            short_connections: 0,
            has_deferred_login: false,
            character: None,
            pending_request: None,
            answer: None,
            has_snapshot: false,
            is_rejoining: false,
            paused: false,
        }
    }

    pub fn is_offline(&self) -> bool {
        self.target == ServerTarget::Offline
    }

    /// Whether the server is in this process, with or without friends.
    pub fn is_local(&self) -> bool {
        !matches!(self.target, ServerTarget::Server(_))
    }

    /// Whether a run has begun, and the world on the screen is still the town.
    pub fn is_entering_run(&self) -> bool {
        !self.in_run() && self.profile.as_ref().is_some_and(|profile| profile.character.in_run)
    }

    pub fn in_run(&self) -> bool {
        self.phase == Phase::World && self.replica.status().run.is_some()
    }

    pub fn landing(&self) -> Option<&Landing> {
        if let Phase::Landing(landing) = &self.phase { Some(landing) } else { None }
    }

    pub fn battle(&self) -> Option<&ClientBattle> {
        if let Phase::Battle(battle) = &self.phase { Some(battle) } else { None }
    }

    /// Returns the current battle, and drains its events.
    pub fn battle_with_events(&mut self) -> Option<(&ClientBattle, impl Iterator<Item = GameEvent>)> {
        if let Phase::Battle(battle) = &self.phase { Some((battle, self.events.drain(..))) } else { None }
    }

    pub fn candy(&self) -> Option<&CandyView> {
        if let Phase::Candy(view) = &self.phase { Some(view) } else { None }
    }

    /// Returns the Candy Cannon view and the last acknowledged input, and drains the events.
    pub fn candy_with_events(&mut self) -> Option<(&CandyView, Option<u16>, impl Iterator<Item = GameEvent>)> {
        if let Phase::Candy(view) = &self.phase {
            Some((view, self.last_acked_input, self.events.drain(..)))
        } else {
            None
        }
    }

    /// Whether the player is in an arena match, where nothing is at stake.
    pub fn in_arena(&self) -> bool {
        self.candy().is_some() || self.in_run() && self.replica.loadout().contest.is_some()
    }

    pub fn in_tower(&self) -> bool {
        matches!(self.phase, Phase::Landing(_) | Phase::Battle(_))
    }

    /// Whether the player is in real-time play: a dungeon, a Tower battle or Candy Cannon.
    pub fn is_in_action(&self) -> bool {
        self.in_run() || matches!(self.phase, Phase::Battle(_) | Phase::Candy(_))
    }

    /// Whether the player has a hero in a run, rather than spectating or being in town.
    pub fn has_hero_inside(&self) -> bool {
        self.replica.status().run.as_ref().is_some_and(|run| run.spectating.is_none())
    }

    /// Whether the world is running and accepting this player's inputs.
    pub fn is_live(&self) -> bool {
        self.phase == Phase::World && self.has_snapshot && !self.paused
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Returns the selected character, which the server may not have accepted yet.
    pub fn character(&self) -> Option<CharacterId> {
        self.character
    }

    pub fn send(&mut self, message: &ClientMessage) {
        if let ConnectionState::Connected(connection) = &mut self.connection_state {
            connection.send(message);
        }
    }

    pub fn select_character(&mut self, character: CharacterId) {
        if self.character.is_none() {
            self.character = Some(character);
            self.send(&ClientMessage::Play { character, resuming: false });
        }
    }

    /// Tells the server that the player is leaving on purpose, so that nobody waits for them.
    pub fn quit(&mut self) {
        self.send(&ClientMessage::Quit);
        self.flush();
    }

    /// Hides the character list's "logged out" notice for the rest of this session.
    pub fn defer_login(&mut self) {
        self.has_deferred_login = true;
        self.character_list.iter_mut().for_each(|character_list| character_list.logged_out_of = None);
    }

    pub fn leave_town(&mut self) {
        (self.character, self.profile, self.social, self.tower) = Default::default();
        self.send(&ClientMessage::Leave);
    }

    /// Sends a request, unless another is pending. During an outage the request is refused, or it would take effect
    /// whenever the connection returned, long after the player might have changed their mind.
    pub fn request(&mut self, request: Request) {
        if self.outage.is_some() {
            self.answer = Some(Err("That must wait until the connection is back.".into()));
        } else if self.pending_request.is_none() {
            let id = RequestId(getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)));
            self.send(&ClientMessage::Request(id, request.clone()));
            (self.pending_request, self.answer) = (Some((id, request)), None);
        }
    }

    pub fn has_pending_request(&self) -> bool {
        self.pending_request.is_some()
    }

    pub fn take_answer(&mut self) -> Option<Result<(), String>> {
        self.answer.take()
    }

    /// Asks the server to pause or resume. Only the offline world can be paused.
    pub fn set_paused(&mut self, paused: bool) {
        let paused = paused && self.is_offline() && self.is_in_action() && (self.has_snapshot || !self.in_run());
        if std::mem::replace(&mut self.paused, paused) != paused {
            self.send(&ClientMessage::Pause(paused));
        }
    }

    /// Reconnects at once. Used after sleep, when the old connection is probably dead.
    pub fn reconnect_now(&mut self) {
        if !self.is_local()
            && matches!(self.connection_state, ConnectionState::Connected(_))
            && self.character_list.is_some()
        {
            self.reconnect("the handheld was asleep".into());
            self.connection_state = ConnectionState::Disconnected(0);
        }
    }

    /// Advances the connection and handles received messages. `on_snapshot` is called after each snapshot is applied.
    pub fn update(
        &mut self,
        elapsed_ms: u32,
        network: &mut dyn Network,
        saves: &mut Saves,
        mut on_snapshot: impl FnMut(&Replica),
    ) {
        if matches!(self.phase, Phase::Idle | Phase::Failed(_) | Phase::Untrusted { .. }) {
            return;
        }
        self.tower_age_ms = self.tower_age_ms.saturating_add(elapsed_ms);
        let timeout_ms = match () {
            () if self.is_local() => u32::MAX,
            () if self.is_in_action() && !self.is_rejoining => RUN_SILENCE_TIMEOUT_MS,
            () => SILENCE_TIMEOUT_MS,
        };
        match &mut self.connection_state {
            ConnectionState::Disconnected(wait) if *wait > elapsed_ms => *wait -= elapsed_ms,
            ConnectionState::Disconnected(_) => {
                self.connection_state = ConnectionState::Connecting(network.connect(&self.target))
            }
            ConnectionState::Connecting(pending) => match pending.try_recv() {
                Ok(Ok(opened)) => self.on_connected(opened, saves),
                Ok(Err(reason)) => self.reconnect(reason),
                Err(TryRecvError::Disconnected) => self.fail("The connection could not be started.".into()),
                Err(TryRecvError::Empty) => {}
            },
            ConnectionState::Connected(connection) => {
                self.connected_ms = self.connected_ms.saturating_add(elapsed_ms);
                connection.receive(elapsed_ms, timeout_ms);
            }
        }
        while let ConnectionState::Connected(connection) = &mut self.connection_state {
            match connection.poll_event() {
                Ok(None) => break,
                Ok(Some(LinkEvent::Authenticated(key))) => self.verify_server_key(key, saves),
                Ok(Some(LinkEvent::Message(message))) => self.handle_message(message, network, saves, &mut on_snapshot),
                Err(fault) => self.on_error(&fault),
            }
        }
        self.audit_ms = self.audit_ms.checked_sub(elapsed_ms).unwrap_or_else(|| {
            let audit_key = self.server_key.filter(|_| self.profile.is_some() && !self.is_in_action()).into_iter();
            audit_key
                .flat_map(|key| saves.history.unrevealed_runs(key))
                .take(AUDIT.1)
                .for_each(|run| self.send(&ClientMessage::GetSeedReveal(run)));
            AUDIT.0
        });
    }

    pub fn flush(&mut self) {
        if let ConnectionState::Connected(connection) = &mut self.connection_state {
            connection.flush();
        }
    }

    fn on_connected(&mut self, OpenedStream { stream, notice, losses, hosted_at }: OpenedStream, saves: &mut Saves) {
        self.hosted_at = hosted_at;
        self.losses = losses;
        self.connected_ms = 0;
        saves.errors.extend(notice);
        match if self.is_local() { Ok(SecretKey::LOCAL) } else { saves.device_key() } {
            Ok(key) => self.connection_state = ConnectionState::Connected(Box::new(Connection::new(stream, key))),
            Err(reason) => self.fail(reason),
        }
    }

    /// Checks the server's key against the remembered one (trust on first use), and continues the handshake if it
    /// matches.
    fn verify_server_key(&mut self, offered: PublicKey, saves: &mut Saves) {
        if let ServerTarget::Server(address) = &self.target {
            let address = address.to_string();
            // Another game that shares this data folder may already have stored the server's key.
            saves.sync_settings();
            if let Some(remembered) = saves.settings.key_of(&address).filter(|&remembered| remembered != offered) {
                (self.phase, self.connection_state, self.outage) =
                    (Phase::Untrusted { remembered, offered }, ConnectionState::Disconnected(0), None);
                return;
            }
            saves.settings.remember_server(&address, offered);
            saves.store();
        }
        self.server_key = Some(offered);
        if let ConnectionState::Connected(connection) = &mut self.connection_state
            && let Err(error) = connection.link.trust()
        {
            self.on_error(&error.into());
        }
    }

    fn handle_message(
        &mut self,
        message: ServerMessage,
        network: &mut dyn Network,
        saves: &mut Saves,
        on_snapshot: &mut impl FnMut(&Replica),
    ) {
        match message {
            ServerMessage::Heartbeat => {}
            ServerMessage::CharacterList(mut character_list) => {
                character_list.logged_out_of.take_if(|_| self.has_deferred_login);
                self.character_list = Some(character_list);
                let resuming = self.outage.take().is_some();
                self.is_rejoining = resuming;
                match self.character {
                    Some(character) if resuming => self.send(&ClientMessage::Play { character, resuming }),
                    Some(_) => {}
                    None => self.phase = Phase::CharacterSelect,
                }
                if let Some((id, request)) = self.pending_request.clone().filter(|_| resuming) {
                    self.send(&ClientMessage::Request(id, request));
                }
            }
            ServerMessage::Profile(profile) => (self.profile, self.is_rejoining) = (Some(*profile), false),
            ServerMessage::Snapshot(snapshot) => {
                if !std::mem::replace(&mut self.has_snapshot, true) {
                    self.replica = Replica::default();
                }
                match self.replica.apply(snapshot) {
                    Ok(()) if self.character.is_none() => {}
                    Ok(()) => {
                        self.phase = Phase::World;
                        on_snapshot(&self.replica);
                    }
                    Err(malformed) => self.on_error(&LinkError::from(malformed).into()),
                }
            }
            ServerMessage::Answer(id, answer) => {
                if self.pending_request.take_if(|(pending_id, _)| *pending_id == id).is_some() {
                    self.answer = Some(answer);
                }
            }
            ServerMessage::Report(report) => (self.phase, self.audit_ms) = (Phase::Result(report), 0),
            ServerMessage::Social(social) => {
                let hosts =
                    social.invitations.iter().filter(|host| self.social.invitations.iter().all(|it| it.id != host.id));
                self.notifications.extend(hosts.map(|host| Notification::Invitation(host.name.clone())));
                self.social = *social;
            }
            ServerMessage::Tower(mut tower) => {
                let news = tower.invitations.iter().filter(|invitation| !self.tower.invitations.contains(invitation));
                self.notifications.extend(news.map(|(host, _)| Notification::TowerInvitation(host.clone())));
                // Without a landing the player is in town or on the way there, and the first snapshot sets the phase.
                if let Some(landing) = tower.landing.take() {
                    self.phase = Phase::Landing(Box::new(landing));
                }
                (self.tower, self.tower_age_ms, self.audit_ms) = (*tower, 0, 0);
            }
            ServerMessage::Battle { card, state, mut events } => {
                match (card, &mut self.phase) {
                    (Some(card), phase) => *phase = Phase::Battle(Box::new(ClientBattle { card: *card, state })),
                    (None, Phase::Battle(battle)) => battle.state = state,
                    (None, _) => return,
                }
                self.events.append(&mut events);
            }
            ServerMessage::Candy { snapshot, acked_input: last_acked_input, mut events } => {
                let Some(view) = snapshot.apply(self.candy()) else { return };
                match &mut self.phase {
                    Phase::Candy(shown) => **shown = view,
                    phase => *phase = Phase::Candy(Box::new(view)),
                }
                self.last_acked_input = last_acked_input;
                self.events.append(&mut events);
            }
            ServerMessage::SquadInvitation(host) => self.notifications.push(Notification::TowerInvitation(host)),
            ServerMessage::ArenaLobbies(arena_lobbies) => self.arena_lobbies = arena_lobbies,
            ServerMessage::Pledge(pledge) => {
                // Without a random source the client contributes nothing, and the match is still played.
                if let Some((server, fresh)) = self.server_key.zip(network.seed_contribution()) {
                    self.send(&ClientMessage::ContributeSeed(
                        pledge.run,
                        saves.history.record_pledge(server, pledge, fresh),
                    ));
                }
            }
            ServerMessage::Reveal { run, reveal, is_aborted } => {
                let checked =
                    self.server_key.and_then(|server| saves.history.verify_reveal(server, run, &reveal, is_aborted));
                if let Some(entry) = checked.filter(|entry| entry.fairness == FairnessStatus::Broken) {
                    let text =
                        format!("This server revealed a false secret for {}. It may have been rigged.", entry.title);
                    tracing::warn!("{text}");
                    self.notifications.push(Notification::Notice { text, kind: NoticeKind::Refusal });
                }
                saves.store();
            }
            ServerMessage::UnknownRun(run) => {
                if let Some(server) = self.server_key {
                    saves.history.mark_aborted(server, run);
                    saves.store();
                }
            }
            ServerMessage::Leaderboard(leaderboard) => self.leaderboard = leaderboard,
            ServerMessage::PlayerList(players) => self.town_players = players,
            ServerMessage::Codex(codex) => self.codex = codex,
            ServerMessage::Chat(line) => {
                self.chat.drain(..(self.chat.len() + 1).saturating_sub(MAX_CHAT_LINES));
                self.chat.push_back(line.clone());
                self.notifications.push(Notification::Chat(line));
            }
            ServerMessage::Notice { text, kind } => self.notifications.push(Notification::Notice { text, kind }),
            ServerMessage::Goodbye { reason, reconnect: true } => self.on_server_close(reason),
            ServerMessage::Goodbye { reason, reconnect: false } => self.fail(reason),
        }
    }

    fn on_error(&mut self, fault: &TransportError) {
        let server_name = match &self.target {
            ServerTarget::Offline | ServerTarget::Host => "the offline world".into(),
            ServerTarget::Server(address) => address.to_string(),
        };
        match fault {
            TransportError::Link(LinkError::Version { ours, theirs }) => {
                let older = if theirs.newest > ours.newest { "this game" } else { "the server" };
                self.fail(format!("The server at {server_name} speaks version {theirs}, and this game speaks version {ours}. Update {older}."));
            }
            TransportError::Link(LinkError::WrongProtocol) => self.fail(format!(
                "What answers at {server_name} is not a Blackthorn server. Check the address and the port."
            )),
            TransportError::Link(LinkError::Rejected(reject_reason)) => self.reconnect(reject_reason.to_string()),
            _ if self.character_list.is_none() => self.fail(format!(
                "No Blackthorn server could be reached at {server_name}: {fault}. Check the address and the port."
            )),
            _ => {
                let reason = format!("The connection to {server_name} was lost: {fault}.");
                match fault {
                    TransportError::TimedOut | TransportError::Io(_) => self.reconnect(reason),
                    TransportError::Closed | TransportError::Link(_) => self.on_server_close(reason),
                }
                // A timeout has already waited long enough, so reconnect at once.
                if let (TransportError::TimedOut, ConnectionState::Disconnected(wait)) =
                    (fault, &mut self.connection_state)
                {
                    *wait = 0;
                }
            }
        }
    }

    /// Reconnects after the server has ended the connection. If that keeps happening soon after connecting, the session
    /// fails instead, since retrying would only hide the cause.
    fn on_server_close(&mut self, reason: String) {
        // During an outage, this connection never received the character list, so it is not counted.
        if self.outage.is_none() {
            self.short_connections =
                if self.connected_ms < SHORT_CONNECTION_MS { self.short_connections + 1 } else { 0 };
        }
        match self.short_connections < MAX_SHORT_CONNECTIONS {
            true => self.reconnect(reason),
            false => self.fail(format!("{reason} This keeps happening; the server's log may say why.")),
        }
    }

    /// Schedules a reconnection, which is retried until the player quits. Fails instead if the server is local or was
    /// never reached.
    fn reconnect(&mut self, reason: String) {
        if self.character_list.is_none() || self.is_local() {
            return self.fail(reason);
        }
        if self.outage.is_none() {
            tracing::info!("reconnecting: {reason}");
            self.outage = Some(reason);
        }
        (self.connection_state, self.has_snapshot, self.is_rejoining, self.paused) =
            (ConnectionState::Disconnected(RECONNECT_DELAY_MS), false, false, false);
    }

    fn fail(&mut self, reason: String) {
        tracing::error!("{reason}");
        (self.phase, self.connection_state, self.outage) =
            (Phase::Failed(reason), ConnectionState::Disconnected(0), None);
    }
}
