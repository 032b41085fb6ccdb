//! The client's session with one server: its phase, the state received, and reconnection.

mod fight;
mod wire;

use std::collections::VecDeque;
use std::sync::mpsc::TryRecvError;

use protocol::{
    CandyView, CharacterCard, CharacterId, ChatLine, ClientMessage, CodexChapter, Company, Cue, Landing, Leaderboard,
    LinkError, LinkEvent, Lobby, Profile, PublicKey, Replica, Report, Request, RequestId, SecretKey, ServerMessage,
    TentListing, TowerCard,
};

pub use self::fight::Fight;
use self::wire::{Fault, Wire};
use crate::network::{Address, Dialling, Network, Opened, Target};
use crate::saves::{Saves, Seal};

const REDIAL_MS: u32 = 200;
/// How long a server may be silent before the connection is dropped.
const SILENCE_MS: u32 = 6000;
/// The same timeout during a run. The server then sends 15 times per second, and reconnecting is quicker than TCP's own
/// retries, so the limit is just over the stall caused by a Wi-Fi scan.
const SILENCE_IN_A_RUN_MS: u32 = 1300;
/// The client stops reconnecting after the server ends this many connections in a row within `SHORT_CONNECTION_MS`.
const MOST_SHORT_CONNECTIONS: u8 = 8;
const SHORT_CONNECTION_MS: u32 = 2000;
const CUES_A_FRAME: usize = 96;
const CHAT_KEPT: usize = 40;
/// How often the client asks for the secrets of unrevealed matches, in milliseconds, and for how many at a time.
const AUDIT: (u32, usize) = (10_000, 4);

/// A chat line, notice or invitation to show to the player.
pub enum Tiding {
    Chat(ChatLine),
    Notice { text: String, sound: String },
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
    Lobby,
    World,
    Result(Report),
    Landing(Box<Landing>),
    Battle(Box<Fight>),
    Candy(Box<CandyView>),
    /// The session has ended, for this reason.
    Failed(String),
}

enum Line {
    /// Not connected, with the milliseconds until the next attempt.
    Down(u32),
    Dialling(Dialling),
    Up(Box<Wire>),
}

pub struct Session {
    pub target: Target,
    pub phase: Phase,
    pub server_key: Option<PublicKey>,
    pub lobby: Option<Lobby>,
    pub profile: Option<Profile>,
    pub replica: Replica,
    pub company: Company,
    /// The players in town, as last received.
    pub townsfolk: Vec<CharacterCard>,
    pub codex: Vec<CodexChapter>,
    /// The Tower's state, without its landing, which is in `phase`.
    pub tower: TowerCard,
    /// The time since `tower` was received.
    pub tower_age_ms: u32,
    pub leaderboard: Leaderboard,
    /// The arena's lobbies, as last received.
    pub tents: Vec<TentListing>,
    /// The recent chat lines, oldest first.
    pub chat: VecDeque<ChatLine>,
    /// The notifications that have not been shown yet.
    pub tidings: Vec<Tiding>,
    pub hosted_at: Option<Address>,
    /// Paragraphs that describe what the offline world has lost to database damage, kept until the player has read
    /// them.
    pub losses: Vec<String>,
    /// Why the client is reconnecting, while it is.
    pub outage: Option<String>,
    /// The battle or Candy Cannon events that have not been taken yet.
    cues: Vec<Cue>,
    /// The number of the last Candy Cannon input that the server has applied.
    answered: Option<u16>,
    /// The time until the client next asks for unrevealed secrets.
    audit_ms: u32,
    line: Line,
    /// How long the current connection has been up.
    connected_ms: u32,
    /// How many short connections in a row the server has ended.
    short_connections: u8,
    /// Whether the player has chosen to go on without logging in again.
    has_put_off_login: bool,
    character: Option<CharacterId>,
    /// The unanswered request. It is sent again on each new connection.
    request: Option<(RequestId, Request)>,
    answer: Option<Result<(), String>>,
    /// Whether the replica has had a snapshot on this connection.
    in_step: bool,
    /// Whether the client has asked to resume its character, which may take the server several disk accesses.
    is_rejoining: bool,
    paused: bool,
}

impl Default for Session {
    fn default() -> Self {
        Self { phase: Phase::Idle, ..Self::new(Target::Offline) }
    }
}

impl Session {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            phase: Phase::Connecting,
            server_key: None,
            lobby: None,
            profile: None,
            replica: Replica::default(),
            company: Company::default(),
            townsfolk: Vec::new(),
            codex: Vec::new(),
            tower: TowerCard::default(),
            tower_age_ms: 0,
            leaderboard: Leaderboard::default(),
            tents: Vec::new(),
            cues: Vec::with_capacity(CUES_A_FRAME),
            answered: None,
            audit_ms: 0,
            chat: VecDeque::new(),
            tidings: Vec::new(),
            hosted_at: None,
            losses: Vec::new(),
            outage: None,
            line: Line::Down(0),
            connected_ms: 0,
            short_connections: 0,
            has_put_off_login: false,
            character: None,
            request: None,
            answer: None,
            in_step: false,
            is_rejoining: false,
            paused: false,
        }
    }

    pub fn is_offline(&self) -> bool {
        self.target == Target::Offline
    }

    /// Whether the server is in this process, with or without friends.
    pub fn is_local(&self) -> bool {
        !matches!(self.target, Target::Server(_))
    }

    /// Whether a run has begun, and the world on the screen is still the town.
    pub fn is_between_places(&self) -> bool {
        !self.in_run() && self.profile.as_ref().is_some_and(|profile| profile.character.in_run)
    }

    pub fn in_run(&self) -> bool {
        self.phase == Phase::World && self.replica.status().run.is_some()
    }

    pub fn landing(&self) -> Option<&Landing> {
        if let Phase::Landing(landing) = &self.phase { Some(landing) } else { None }
    }

    pub fn fight(&self) -> Option<&Fight> {
        if let Phase::Battle(fight) = &self.phase { Some(fight) } else { None }
    }

    /// Returns the current battle, and drains its events.
    pub fn fight_and_its_cues(&mut self) -> Option<(&Fight, impl Iterator<Item = Cue>)> {
        if let Phase::Battle(fight) = &self.phase { Some((fight, self.cues.drain(..))) } else { None }
    }

    pub fn candy(&self) -> Option<&CandyView> {
        if let Phase::Candy(view) = &self.phase { Some(view) } else { None }
    }

    /// Returns the Candy Cannon view and the last acknowledged input, and drains the events.
    pub fn candy_and_its_news(&mut self) -> Option<(&CandyView, Option<u16>, impl Iterator<Item = Cue>)> {
        if let Phase::Candy(view) = &self.phase { Some((view, self.answered, self.cues.drain(..))) } else { None }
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
        self.replica.status().run.as_ref().is_some_and(|run| run.watching.is_none())
    }

    /// Whether the world is running and accepting this player's inputs.
    pub fn is_live(&self) -> bool {
        self.phase == Phase::World && self.in_step && !self.paused
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Returns the selected character, which the server may not have accepted yet.
    pub fn character(&self) -> Option<CharacterId> {
        self.character
    }

    pub fn send(&mut self, message: &ClientMessage) {
        if let Line::Up(wire) = &mut self.line {
            wire.send(message);
        }
    }

    pub fn play(&mut self, character: CharacterId) {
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
    pub fn put_off_login(&mut self) {
        self.has_put_off_login = true;
        self.lobby.iter_mut().for_each(|lobby| lobby.logged_out_of = None);
    }

    pub fn leave_town(&mut self) {
        (self.character, self.profile, self.company, self.tower) = Default::default();
        self.send(&ClientMessage::Leave);
    }

    /// Sends a request, unless another is pending. During an outage the request is refused, or it would take effect
    /// whenever the connection returned, long after the player might have changed their mind.
    pub fn ask(&mut self, request: Request) {
        if self.outage.is_some() {
            self.answer = Some(Err("That must wait until the connection is back.".into()));
        } else if self.request.is_none() {
            let id = RequestId(getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)));
            self.send(&ClientMessage::Request(id, request.clone()));
            (self.request, self.answer) = (Some((id, request)), None);
        }
    }

    pub fn is_asking(&self) -> bool {
        self.request.is_some()
    }

    pub fn take_answer(&mut self) -> Option<Result<(), String>> {
        self.answer.take()
    }

    /// Asks the server to pause or resume. Only the offline world can be paused.
    pub fn set_paused(&mut self, paused: bool) {
        let paused = paused && self.is_offline() && self.is_in_action() && (self.in_step || !self.in_run());
        if std::mem::replace(&mut self.paused, paused) != paused {
            self.send(&ClientMessage::Pause(paused));
        }
    }

    /// Reconnects at once. Used after sleep, when the old connection is probably dead.
    pub fn redial(&mut self) {
        if !self.is_local() && matches!(self.line, Line::Up(_)) && self.lobby.is_some() {
            self.lose("the handheld was asleep".into());
            self.line = Line::Down(0);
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
        let patience_ms = match () {
            () if self.is_local() => u32::MAX,
            () if self.is_in_action() && !self.is_rejoining => SILENCE_IN_A_RUN_MS,
            () => SILENCE_MS,
        };
        match &mut self.line {
            Line::Down(wait) if *wait > elapsed_ms => *wait -= elapsed_ms,
            Line::Down(_) => self.line = Line::Dialling(network.dial(&self.target)),
            Line::Dialling(dialling) => match dialling.try_recv() {
                Ok(Ok(opened)) => self.connect(opened, saves),
                Ok(Err(reason)) => self.lose(reason),
                Err(TryRecvError::Disconnected) => self.fail("The connection could not be started.".into()),
                Err(TryRecvError::Empty) => {}
            },
            Line::Up(wire) => {
                self.connected_ms = self.connected_ms.saturating_add(elapsed_ms);
                wire.receive(elapsed_ms, patience_ms);
            }
        }
        while let Line::Up(wire) = &mut self.line {
            match wire.next() {
                Ok(None) => break,
                Ok(Some(LinkEvent::Introduced(key))) => self.meet(key, saves),
                Ok(Some(LinkEvent::Message(message))) => self.hear(message, network, saves, &mut on_snapshot),
                Err(fault) => self.suffer(&fault),
            }
        }
        self.audit_ms = self.audit_ms.checked_sub(elapsed_ms).unwrap_or_else(|| {
            let owed = self.server_key.filter(|_| self.profile.is_some() && !self.is_in_action()).into_iter();
            owed.flat_map(|key| saves.history.waiting(key))
                .take(AUDIT.1)
                .for_each(|run| self.send(&ClientMessage::Audit(run)));
            AUDIT.0
        });
    }

    pub fn flush(&mut self) {
        if let Line::Up(wire) = &mut self.line {
            wire.flush();
        }
    }

    fn connect(&mut self, Opened { stream, news, losses, hosted_at }: Opened, saves: &mut Saves) {
        self.hosted_at = hosted_at;
        self.losses = losses;
        self.connected_ms = 0;
        saves.troubles.extend(news);
        match if self.is_local() { Ok(SecretKey::LOCAL) } else { saves.device_key() } {
            Ok(key) => self.line = Line::Up(Box::new(Wire::new(stream, key))),
            Err(reason) => self.fail(reason),
        }
    }

    /// Checks the server's key against the remembered one (trust on first use), and continues the handshake if it
    /// matches.
    fn meet(&mut self, offered: PublicKey, saves: &mut Saves) {
        if let Target::Server(address) = &self.target {
            let address = address.to_string();
            // Another game that shares this data folder may already have stored the server's key.
            saves.sync_settings();
            if let Some(remembered) = saves.settings.key_of(&address).filter(|&remembered| remembered != offered) {
                (self.phase, self.line, self.outage) = (Phase::Untrusted { remembered, offered }, Line::Down(0), None);
                return;
            }
            saves.settings.remember(&address, offered);
            saves.store();
        }
        self.server_key = Some(offered);
        if let Line::Up(wire) = &mut self.line
            && let Err(error) = wire.link.trust()
        {
            self.suffer(&error.into());
        }
    }

    fn hear(
        &mut self,
        message: ServerMessage,
        network: &mut dyn Network,
        saves: &mut Saves,
        on_snapshot: &mut impl FnMut(&Replica),
    ) {
        match message {
            ServerMessage::Heartbeat => {}
            ServerMessage::Lobby(mut lobby) => {
                lobby.logged_out_of.take_if(|_| self.has_put_off_login);
                self.lobby = Some(lobby);
                let resuming = self.outage.take().is_some();
                self.is_rejoining = resuming;
                match self.character {
                    Some(character) if resuming => self.send(&ClientMessage::Play { character, resuming }),
                    Some(_) => {}
                    None => self.phase = Phase::Lobby,
                }
                if let Some((id, request)) = self.request.clone().filter(|_| resuming) {
                    self.send(&ClientMessage::Request(id, request));
                }
            }
            ServerMessage::Profile(profile) => (self.profile, self.is_rejoining) = (Some(*profile), false),
            ServerMessage::Snapshot(snapshot) => {
                if !std::mem::replace(&mut self.in_step, true) {
                    self.replica = Replica::default();
                }
                match self.replica.apply(snapshot) {
                    Ok(()) if self.character.is_none() => {}
                    Ok(()) => {
                        self.phase = Phase::World;
                        on_snapshot(&self.replica);
                    }
                    Err(malformed) => self.suffer(&LinkError::from(malformed).into()),
                }
            }
            ServerMessage::Answer(id, answer) => {
                if self.request.take_if(|(asked, _)| *asked == id).is_some() {
                    self.answer = Some(answer);
                }
            }
            ServerMessage::Report(report) => (self.phase, self.audit_ms) = (Phase::Result(report), 0),
            ServerMessage::Company(company) => {
                let hosts = company
                    .invitations
                    .iter()
                    .filter(|host| self.company.invitations.iter().all(|it| it.id != host.id));
                self.tidings.extend(hosts.map(|host| Tiding::Invitation(host.name.clone())));
                self.company = *company;
            }
            ServerMessage::Tower(mut tower) => {
                let news = tower.invitations.iter().filter(|invitation| !self.tower.invitations.contains(invitation));
                self.tidings.extend(news.map(|(host, _)| Tiding::TowerInvitation(host.clone())));
                // Without a landing the player is in town or on the way there, and the first snapshot sets the phase.
                if let Some(landing) = tower.landing.take() {
                    self.phase = Phase::Landing(Box::new(landing));
                }
                (self.tower, self.tower_age_ms, self.audit_ms) = (*tower, 0, 0);
            }
            ServerMessage::Battle { card, state, mut cues } => {
                match (card, &mut self.phase) {
                    (Some(card), phase) => *phase = Phase::Battle(Box::new(Fight { card: *card, state })),
                    (None, Phase::Battle(fight)) => fight.state = state,
                    (None, _) => return,
                }
                self.cues.append(&mut cues);
            }
            ServerMessage::Candy { snapshot, answered, mut cues } => {
                let Some(view) = snapshot.apply(self.candy()) else { return };
                match &mut self.phase {
                    Phase::Candy(shown) => **shown = view,
                    phase => *phase = Phase::Candy(Box::new(view)),
                }
                self.answered = answered;
                self.cues.append(&mut cues);
            }
            ServerMessage::SquadInvitation(host) => self.tidings.push(Tiding::TowerInvitation(host)),
            ServerMessage::Tents(tents) => self.tents = tents,
            ServerMessage::Pledge(pledge) => {
                // Without a random source the client contributes nothing, and the match is still played.
                if let Some((server, fresh)) = self.server_key.zip(network.chance()) {
                    self.send(&ClientMessage::Contribute(pledge.run, saves.history.answer(server, pledge, fresh)));
                }
            }
            ServerMessage::Reveal { run, draw, is_aborted } => {
                let checked = self.server_key.and_then(|server| saves.history.check(server, run, &draw, is_aborted));
                if let Some(entry) = checked.filter(|entry| entry.seal == Seal::Broken) {
                    let text =
                        format!("This server revealed a false secret for {}. It may have been rigged.", entry.title);
                    tracing::warn!("{text}");
                    self.tidings.push(Tiding::Notice { text, sound: "menu_deny".into() });
                }
                saves.store();
            }
            ServerMessage::UnknownRun(run) => {
                if let Some(server) = self.server_key {
                    saves.history.call_off(server, run);
                    saves.store();
                }
            }
            ServerMessage::Leaderboard(leaderboard) => self.leaderboard = leaderboard,
            ServerMessage::Townsfolk(folk) => self.townsfolk = folk,
            ServerMessage::Codex(codex) => self.codex = codex,
            ServerMessage::Chat(line) => {
                self.chat.drain(..(self.chat.len() + 1).saturating_sub(CHAT_KEPT));
                self.chat.push_back(line.clone());
                self.tidings.push(Tiding::Chat(line));
            }
            ServerMessage::Notice { text, sound } => self.tidings.push(Tiding::Notice { text, sound }),
            ServerMessage::Goodbye { reason, come_back: true } => self.lose_to_the_server(reason),
            ServerMessage::Goodbye { reason, come_back: false } => self.fail(reason),
        }
    }

    fn suffer(&mut self, fault: &Fault) {
        let place = match &self.target {
            Target::Offline | Target::Host => "the offline world".into(),
            Target::Server(address) => address.to_string(),
        };
        match fault {
            Fault::Link(LinkError::Version { ours, theirs }) => {
                let older = if theirs.newest > ours.newest { "this game" } else { "the server" };
                self.fail(format!("The server at {place} speaks version {theirs}, and this game speaks version {ours}. Update {older}."));
            }
            Fault::Link(LinkError::Stranger) => self
                .fail(format!("What answers at {place} is not a Blackthorn server. Check the address and the port.")),
            Fault::Link(LinkError::Rebuffed(rebuff)) => self.lose(rebuff.to_string()),
            _ if self.lobby.is_none() => self.fail(format!(
                "No Blackthorn server could be reached at {place}: {fault}. Check the address and the port."
            )),
            _ => {
                let reason = format!("The connection to {place} was lost: {fault}.");
                match fault {
                    Fault::Silent | Fault::Io(_) => self.lose(reason),
                    Fault::Closed | Fault::Link(_) => self.lose_to_the_server(reason),
                }
                // A timeout has already waited long enough, so reconnect at once.
                if let (Fault::Silent, Line::Down(wait)) = (fault, &mut self.line) {
                    *wait = 0;
                }
            }
        }
    }

    /// Reconnects after the server has ended the connection. If that keeps happening soon after connecting, the session
    /// fails instead, since retrying would only hide the cause.
    fn lose_to_the_server(&mut self, reason: String) {
        // During an outage, this connection never received the character list, so it is not counted.
        if self.outage.is_none() {
            self.short_connections =
                if self.connected_ms < SHORT_CONNECTION_MS { self.short_connections + 1 } else { 0 };
        }
        match self.short_connections < MOST_SHORT_CONNECTIONS {
            true => self.lose(reason),
            false => self.fail(format!("{reason} This keeps happening; the server's log may say why.")),
        }
    }

    /// Schedules a reconnection, which is retried until the player quits. Fails instead if the server is local or was
    /// never reached.
    fn lose(&mut self, reason: String) {
        if self.lobby.is_none() || self.is_local() {
            return self.fail(reason);
        }
        if self.outage.is_none() {
            tracing::info!("reconnecting: {reason}");
            self.outage = Some(reason);
        }
        (self.line, self.in_step, self.is_rejoining, self.paused) = (Line::Down(REDIAL_MS), false, false, false);
    }

    fn fail(&mut self, reason: String) {
        tracing::error!("{reason}");
        (self.phase, self.line, self.outage) = (Phase::Failed(reason), Line::Down(0), None);
    }
}
