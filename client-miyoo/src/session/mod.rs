//! The client's side of its dealings with one server, across any number of connections.

mod wire;

use std::sync::mpsc::TryRecvError;

use protocol::{
    CharacterId, ClientMessage, LinkError, LinkEvent, Lobby, Profile, PublicKey, Replica, Report, Request, RequestId,
    SecretKey, ServerMessage,
};

use self::wire::{Fault, Wire};
use crate::network::{Dialling, Network, Opened, Target};
use crate::saves::Saves;

const REDIAL_MS: u32 = 500;
/// The offline world is reached inside the process, so its login is no secret and cannot be lost.
const OFFLINE_KEY: SecretKey = SecretKey([0x42; 32]);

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
    /// Over, for this reason.
    Failed(String),
}

enum Line {
    /// With the milliseconds until it dials.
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
    /// Why the connection is being made again, while it is.
    pub outage: Option<String>,
    line: Line,
    character: Option<CharacterId>,
    /// Sent again on each new connection until it is answered.
    request: Option<(RequestId, Request)>,
    answer: Option<Result<(), String>>,
    /// Whether the replica has had a snapshot on this connection.
    in_step: bool,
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
            outage: None,
            line: Line::Down(0),
            character: None,
            request: None,
            answer: None,
            in_step: false,
            paused: false,
        }
    }

    pub fn is_offline(&self) -> bool {
        self.target == Target::Offline
    }

    pub fn in_run(&self) -> bool {
        self.phase == Phase::World && self.replica.status().run.is_some()
    }

    /// Whether the world is running and listening to this player.
    pub fn is_live(&self) -> bool {
        self.phase == Phase::World && self.in_step && !self.paused
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether a character has been chosen, though the server may not have let it in yet.
    pub fn has_character(&self) -> bool {
        self.character.is_some()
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

    pub fn leave_town(&mut self) {
        (self.character, self.profile) = (None, None);
        self.send(&ClientMessage::Leave);
    }

    /// Does nothing while another request is out.
    pub fn ask(&mut self, request: Request) {
        if self.request.is_none() {
            let id = RequestId(getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)));
            if self.outage.is_none() {
                self.send(&ClientMessage::Request(id, request.clone()));
            }
            (self.request, self.answer) = (Some((id, request)), None);
        }
    }

    pub fn is_asking(&self) -> bool {
        self.request.is_some()
    }

    pub fn take_answer(&mut self) -> Option<Result<(), String>> {
        self.answer.take()
    }

    /// Only the offline world stops for anyone.
    pub fn set_paused(&mut self, paused: bool) {
        let paused = paused && self.is_offline() && self.in_run() && self.in_step;
        if std::mem::replace(&mut self.paused, paused) != paused {
            self.send(&ClientMessage::Pause(paused));
        }
    }

    /// Starts a new connection at once, as after sleep, when the old one is probably dead.
    pub fn redial(&mut self) {
        if !self.is_offline() && matches!(self.line, Line::Up(_)) && self.lobby.is_some() {
            self.lose("the handheld was asleep".into());
            self.line = Line::Down(0);
        }
    }

    /// Takes in what has arrived. `on_snapshot` is called after each one is applied.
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
        let patient = self.is_offline();
        match &mut self.line {
            Line::Down(wait) if *wait > elapsed_ms => *wait -= elapsed_ms,
            Line::Down(_) => self.line = Line::Dialling(network.dial(&self.target)),
            Line::Dialling(dialling) => match dialling.try_recv() {
                Ok(Ok(opened)) => self.connect(opened, saves),
                Ok(Err(reason)) => self.lose(reason),
                Err(TryRecvError::Disconnected) => self.fail("The connection could not be started.".into()),
                Err(TryRecvError::Empty) => {}
            },
            Line::Up(wire) => wire.receive(elapsed_ms, patient),
        }
        while let Line::Up(wire) = &mut self.line {
            match wire.next() {
                Ok(None) => break,
                Ok(Some(LinkEvent::Introduced(key))) => self.meet(key, saves),
                Ok(Some(LinkEvent::Message(message))) => self.hear(message, &mut on_snapshot),
                Err(fault) => self.suffer(&fault),
            }
        }
    }

    pub fn flush(&mut self) {
        if let Line::Up(wire) = &mut self.line {
            wire.flush();
        }
    }

    fn connect(&mut self, Opened { stream, news }: Opened, saves: &mut Saves) {
        saves.troubles.extend(news);
        match if self.is_offline() { Ok(OFFLINE_KEY) } else { saves.device_key() } {
            Ok(key) => self.line = Line::Up(Box::new(Wire::new(stream, key))),
            Err(reason) => self.fail(reason),
        }
    }

    fn meet(&mut self, offered: PublicKey, saves: &mut Saves) {
        if let Target::Server(address) = &self.target {
            let address = address.to_string();
            if let Some(remembered) = saves.settings.key_of(&address).filter(|&remembered| remembered != offered) {
                (self.phase, self.line, self.outage) = (Phase::Untrusted { remembered, offered }, Line::Down(0), None);
                return;
            }
            saves.settings.remember(&address, offered);
            saves.store();
            self.server_key = Some(offered);
        }
        if let Line::Up(wire) = &mut self.line
            && let Err(error) = wire.link.trust()
        {
            self.suffer(&error.into());
        }
    }

    fn hear(&mut self, message: ServerMessage, on_snapshot: &mut impl FnMut(&Replica)) {
        match message {
            ServerMessage::Heartbeat => {}
            ServerMessage::Lobby(lobby) => {
                self.lobby = Some(lobby);
                let resuming = self.outage.take().is_some();
                match self.character {
                    Some(character) if resuming => self.send(&ClientMessage::Play { character, resuming }),
                    Some(_) => {}
                    None => self.phase = Phase::Lobby,
                }
                if let Some((id, request)) = self.request.clone().filter(|_| resuming) {
                    self.send(&ClientMessage::Request(id, request));
                }
            }
            ServerMessage::Profile(profile) => self.profile = Some(*profile),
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
            ServerMessage::Report(report) => self.phase = Phase::Result(report),
            ServerMessage::Goodbye { reason, come_back: true } => self.lose(reason),
            ServerMessage::Goodbye { reason, come_back: false } => self.fail(reason),
        }
    }

    fn suffer(&mut self, fault: &Fault) {
        let place = match &self.target {
            Target::Offline => "the offline world".into(),
            Target::Server(address) => address.to_string(),
        };
        match fault {
            Fault::Link(LinkError::Version { ours, theirs }) => {
                let older = if theirs.newest > ours.newest { "this game" } else { "the server" };
                self.fail(format!("The server at {place} speaks version {theirs}, and this game speaks version {ours}. Update {older}."));
            }
            Fault::Link(LinkError::Stranger) => self
                .fail(format!("What answers at {place} is not a Blackthorn server. Check the address and the port.")),
            _ if self.lobby.is_none() => self.fail(format!(
                "No Blackthorn server could be reached at {place}: {fault}. Check the address and the port."
            )),
            _ => self.lose(format!("The connection to {place} was lost: {fault}.")),
        }
    }

    /// Once the server has been reached, the client keeps coming back until the player says stop.
    fn lose(&mut self, reason: String) {
        if self.lobby.is_none() || self.is_offline() {
            return self.fail(reason);
        }
        if self.outage.is_none() {
            tracing::info!("reconnecting: {reason}");
            self.outage = Some(reason);
        }
        (self.line, self.in_step, self.paused) = (Line::Down(REDIAL_MS), false, false);
    }

    fn fail(&mut self, reason: String) {
        tracing::error!("{reason}");
        (self.phase, self.line, self.outage) = (Phase::Failed(reason), Line::Down(0), None);
    }
}
