//! One device's conversation with the server: which phase it is in, and what each message does there.

use std::sync::Arc;

use game::chance::Seed;
use game::mode::Input;
use game::replay::Match;
use protocol::{CharacterId, ClientMessage, Command, Encoder, PublicKey, Request, RequestId, ServerMessage};
use tokio::sync::OwnedSemaphorePermit;

use crate::claims::Claim;
use crate::port::{PlayerEnd, Update};
use crate::realm::Realm;
use crate::store::requests::{self, Asker};
use crate::store::results::{self, Activity};
use crate::store::{StoreError, cards, characters, runs};

/// How many snapshots may be on their way. Past that the client has stalled, and gets one fresh delta when it is back.
const SNAPSHOT_WINDOW: u8 = 10;

/// Why a session ends.
pub(crate) struct Farewell {
    pub reason: String,
    pub come_back: bool,
}

impl Farewell {
    fn for_good(reason: &str) -> Self {
        Self { reason: reason.into(), come_back: false }
    }

    pub fn stopping() -> Self {
        Self { reason: "The server is stopping. Whatever you took into a run is safe.".into(), come_back: true }
    }
}

impl From<StoreError> for Farewell {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        Self::for_good(&format!("Sorry, {error}. Nothing that you were shown is lost. Try again later."))
    }
}

enum Phase {
    Lobby,
    Town { port: PlayerEnd, _place: OwnedSemaphorePermit },
    Run { port: PlayerEnd },
    Result,
}

pub(crate) struct Session {
    realm: Arc<Realm>,
    device: PublicKey,
    /// Dropped before the claim, so that whoever takes over finds the seat free.
    phase: Phase,
    claim: Option<Claim>,
    /// `None` until the first snapshot of a phase, which is sent whatever the window says.
    encoder: Option<Encoder>,
    /// Snapshots sent, and those that the client says it has.
    snapshots: (u8, u8),
    pub outbox: Vec<ServerMessage>,
}

impl Session {
    pub async fn begin(realm: Arc<Realm>, device: PublicKey) -> Result<Self, Farewell> {
        let mut session = Self {
            realm,
            device,
            phase: Phase::Lobby,
            claim: None,
            encoder: None,
            snapshots: (0, 0),
            outbox: Vec::new(),
        };
        session.send_holdings().await?;
        Ok(session)
    }

    pub async fn handle(&mut self, message: ClientMessage) -> Result<(), Farewell> {
        match (message, &self.phase) {
            (ClientMessage::Input(input), Phase::Town { port, .. } | Phase::Run { port }) => {
                self.snapshots.1 = input.received;
                port.press(input);
            }
            (ClientMessage::Request(id, request), _) => self.request(id, request).await?,
            (ClientMessage::Play { character, resuming }, Phase::Lobby) => self.play(character, resuming).await?,
            (ClientMessage::Leave, Phase::Town { .. }) => {
                (self.phase, self.claim) = (Phase::Lobby, None);
                self.send_holdings().await?;
            }
            (ClientMessage::Command(command), Phase::Run { port }) => port.command(match command {
                Command::Wear(item) => Input::Wear(item),
                Command::Drop(item) => Input::Drop(item),
                Command::GiveUp => Input::GiveUp,
            }),
            (ClientMessage::Pause(paused), Phase::Run { port }) => port.pause(paused),
            (ClientMessage::Dismiss, Phase::Result) => {
                if let Some(character) = self.character() {
                    self.realm.store.call(move |tx| results::dismiss(tx, character)).await?;
                    self.arrive().await?;
                }
            }
            // Not an offence: it may have been sent just before the phase changed.
            _ => {}
        }
        Ok(())
    }

    /// Returns when the world has something to say, or fails when another connection takes the character.
    pub async fn stirred(&mut self) -> Result<(), Farewell> {
        let Some(claim) = &mut self.claim else { return std::future::pending().await };
        let world = async {
            match &self.phase {
                Phase::Town { port, .. } | Phase::Run { port } => port.changed().await,
                Phase::Lobby | Phase::Result => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = claim.challenged() => Err(Farewell::for_good("This character has logged in somewhere else.")),
            () = world => Ok(()),
        }
    }

    /// Sends the newest view if the client can take it, and moves on if the world has let the player go.
    pub async fn follow_world(&mut self, socket_is_clear: bool) -> Result<(), Farewell> {
        let (Phase::Town { port, .. } | Phase::Run { port }) = &self.phase else { return Ok(()) };
        if port.is_closed() {
            return self.arrive().await;
        }
        let has_room = self.encoder.is_none() || self.snapshots.0.wrapping_sub(self.snapshots.1) < SNAPSHOT_WINDOW;
        if socket_is_clear
            && has_room
            && let Some(Update { view, answered, cues }) = port.take_update()
        {
            self.outbox
                .push(ServerMessage::Snapshot(self.encoder.get_or_insert_default().encode(&view, answered, cues)));
            self.snapshots.0 = self.snapshots.0.wrapping_add(1);
        }
        Ok(())
    }

    fn character(&self) -> Option<CharacterId> {
        self.claim.as_ref().map(|claim| claim.character)
    }

    async fn play(&mut self, character: CharacterId, resuming: bool) -> Result<(), Farewell> {
        let device = self.device;
        if !self.realm.store.call(move |tx| characters::belongs_to(tx, character, device)).await? {
            return Err(Farewell::for_good("This server does not have that character for this device."));
        }
        let claim = self.realm.claims.take(character, device, resuming).await;
        self.claim =
            Some(claim.ok_or_else(|| Farewell::for_good("This character is being played on another device."))?);
        self.arrive().await
    }

    async fn request(&mut self, id: RequestId, request: Request) -> Result<(), Farewell> {
        let (asker, seed) =
            (Asker { device: self.device, character: self.character() }, Seed(self.realm.entropy.bytes()));
        let answer = self.realm.store.call(move |tx| requests::grant(tx, asker, id, &request, seed)).await;
        let reply = answer.as_ref().map(drop).map_err(ToString::to_string);
        match answer {
            Ok(Some((run, setup))) => {
                self.realm.begin_run(run, Match::Dungeon(setup)).await;
                self.arrive().await?;
            }
            Ok(None) => self.send_holdings().await?,
            Err(StoreError::Refused(_)) => {}
            Err(error) => tracing::error!("{error}"),
        }
        self.outbox.push(ServerMessage::Answer(id, reply));
        Ok(())
    }

    /// Takes the character to wherever the store says it is. The store is the only judge of that.
    async fn arrive(&mut self) -> Result<(), Farewell> {
        let Some(character) = self.character() else { return Ok(()) };
        let realm = self.realm.clone();
        self.encoder = None;
        let mut report = None;
        self.phase = loop {
            if *realm.stopping.borrow() {
                return Err(Farewell::stopping());
            }
            match realm.store.call(move |tx| results::activity(tx, character)).await? {
                Activity::Town => {
                    let entrant = realm.store.call(move |tx| characters::entrant(tx, character)).await?;
                    let (port, _place) = realm.enter_town(entrant).await;
                    break Phase::Town { port, _place };
                }
                Activity::Run(run, seat) => match realm.enter_run(run, seat).await {
                    Some(port) => break Phase::Run { port },
                    None if *realm.stopping.borrow() => {}
                    None => realm.store.call(move |tx| runs::refund(tx, run)).await?,
                },
                Activity::Result(result) => {
                    report = Some(ServerMessage::Report(result));
                    break Phase::Result;
                }
            }
        };
        self.send_holdings().await?;
        self.outbox.extend(report);
        Ok(())
    }

    /// The character's profile, or in the lobby the account's characters.
    async fn send_holdings(&mut self) -> Result<(), StoreError> {
        let (character, device) = (self.character(), self.device);
        let holdings = self.realm.store.call(move |tx| match character {
            Some(character) => Ok(ServerMessage::Profile(Box::new(cards::profile(tx, character)?))),
            None => Ok(ServerMessage::Lobby(cards::lobby(tx, device)?)),
        });
        self.outbox.push(holdings.await?);
        Ok(())
    }
}
