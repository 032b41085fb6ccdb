//! One client's session: a state machine of phases, and the handling of each message in each phase.

use std::sync::Arc;

use game::mode::{Seat, Shown};
use protocol::{
    ArenaOrder, CandySnapshot, CandyView, Channel, CharacterId, ClientMessage, Controls, Encoder, PublicKey, Request,
    RequestId, ServerMessage,
};
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use crate::bell::Bell;
use crate::claims::Claim;
use crate::commons::{Commons, Mail, Visit, fairground};
use crate::desk::{Desk, may_start_a_run};
use crate::dispatch::raise_the_curtain;
use crate::idle::Occupation;
use crate::oracle::Question;
use crate::peer::Peer;
use crate::port::{PlayerEnd, Update};
use crate::porter::Pass;
use crate::realm::Realm;
use crate::store::results::{self, Activity};
use crate::store::tower::{self, records};
use crate::store::{
    RunId, StoreError, Tx, bounties, cards, characters, codex, draws, notices, queues, refuse, runs, sanctions,
};

/// The maximum number of unacknowledged snapshots. At this limit the client has stalled, and it gets one fresh delta
/// when it recovers.
const SNAPSHOT_WINDOW: u8 = 10;

/// The reason that a session ends, as sent to the client.
pub(crate) struct Farewell {
    pub reason: String,
    pub come_back: bool,
}

impl Farewell {
    pub fn for_good(reason: &str) -> Self {
        Self { reason: reason.into(), come_back: false }
    }

    /// Returns a disconnect after which the client keeps trying to reconnect.
    pub fn for_now(reason: &str) -> Self {
        Self { reason: reason.into(), come_back: true }
    }

    fn displaced() -> Self {
        Self::for_good("This character has logged in somewhere else.")
    }

    pub fn stopping() -> Self {
        Self::for_now("The server is stopping. Whatever you took into a run is safe.")
    }
}

impl From<StoreError> for Farewell {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        match error {
            // Reconnecting would only hit the same damaged data.
            StoreError::Damaged(_) => Self::for_good(
                "The world's data is damaged, and must go back to a backup. Offline, Try again does that.",
            ),
            error => Self::for_now(&format!("Sorry, {error}. Nothing that you were shown is lost.")),
        }
    }
}

type Reply = Result<Vec<ServerMessage>, StoreError>;

/// Where the player is in the game, which decides the messages that take effect.
enum Phase {
    Lobby,
    Town { port: PlayerEnd, _place: OwnedSemaphorePermit },
    Run { port: PlayerEnd },
    Result,
    Landing,
    Battle { port: PlayerEnd, has_card: bool },
}

impl Phase {
    fn port(&self) -> Option<&PlayerEnd> {
        match self {
            Self::Town { port, .. } | Self::Run { port } | Self::Battle { port, .. } => Some(port),
            Self::Lobby | Self::Result | Self::Landing => None,
        }
    }

    /// Returns whether the player is in real-time play, when the connection must not wait for the store.
    fn is_a_match(&self) -> bool {
        matches!(self, Self::Run { .. } | Self::Battle { .. })
    }

    /// Returns whether the character can shop and manage its animals.
    fn is_at_ease(&self) -> bool {
        matches!(self, Self::Town { .. } | Self::Landing)
    }
}

pub(crate) struct Session {
    realm: Arc<Realm>,
    peer: Peer,
    pass: Arc<Pass>,
    device: PublicKey,
    /// The signal that [`Session::poll_events`] or `send_world_update` may have work to do.
    bell: Bell,
    /// The current phase. It must drop before the character lock, so that a connection that takes over finds the seat
    /// free.
    phase: Phase,
    /// The character being played. Its presence must also drop before the lock.
    playing: Option<(Visit, Claim)>,
    /// The snapshot encoder. It is `None` until a phase's first snapshot, which ignores `MAX_SNAPSHOTS_IN_FLIGHT`.
    encoder: Option<Encoder>,
    /// The last Candy Cannon view that was sent, which is the baseline for the next.
    candy: Option<CandyView>,
    /// The wrapping counts of snapshots sent and snapshots acknowledged.
    snapshots: (u8, u8),
    /// The reply to a message that needs the store, while a background task computes it during a match.
    pending: Option<oneshot::Receiver<Reply>>,
    pub outbox: Vec<ServerMessage>,
}

impl Session {
    pub async fn begin(
        realm: Arc<Realm>,
        peer: Peer,
        pass: Arc<Pass>,
        device: PublicKey,
        bell: Bell,
    ) -> Result<Self, Farewell> {
        let mut session = Self {
            realm,
            peer,
            pass,
            device,
            bell,
            phase: Phase::Lobby,
            playing: None,
            encoder: None,
            candy: None,
            snapshots: (0, 0),
            pending: None,
            outbox: Vec::new(),
        };
        session.send_holdings().await?;
        Ok(session)
    }

    /// Returns the name of the character being played.
    pub fn name(&self) -> Option<String> {
        self.character().map(|me| self.realm.commons.lock().name(me).into())
    }

    /// Returns the seconds of silence after which the client is disconnected. It is shorter in an online Tower battle,
    /// which must pause before the silence loses the fight.
    pub fn patience(&self) -> u8 {
        if matches!(self.phase, Phase::Battle { .. }) && !self.realm.local { 3 } else { 10 }
    }

    pub fn update_occupation(&self) {
        self.pass.idle.set_occupation(match self.character() {
            None => Occupation::Lobby,
            Some(me) if self.phase.is_a_match() || self.realm.commons.lock().is_waiting(me) => Occupation::Match,
            Some(_) => Occupation::Town,
        });
    }

    pub async fn handle(&mut self, message: ClientMessage) -> Result<(), Farewell> {
        if is_activity(&message) {
            self.pass.idle.note_activity();
        }
        match (message, &self.phase) {
            (ClientMessage::Input(input), Phase::Town { port, .. } | Phase::Run { port }) => {
                // Candy Cannon does not use the snapshot window.
                if self.encoder.is_some() {
                    self.snapshots.1 = input.received;
                }
                port.press(input);
            }
            (ClientMessage::Request(id, request), _) => self.request(id, request).await?,
            (ClientMessage::Play { character, resuming }, Phase::Lobby) => self.play(character, resuming).await?,
            (ClientMessage::Leave, Phase::Town { .. }) => {
                self.character().into_iter().for_each(|me| self.realm.commons.lock().forget(me));
                (self.phase, self.playing) = (Phase::Lobby, None);
                self.send_holdings().await?;
            }
            (ClientMessage::Command(command), Phase::Run { port } | Phase::Battle { port, .. }) => {
                port.command(command.into())
            }
            (ClientMessage::Pause(paused), Phase::Run { port } | Phase::Battle { port, .. }) => port.pause(paused),
            (ClientMessage::Dismiss, Phase::Result) => {
                if let Some(character) = self.character() {
                    self.realm.store.call(move |tx| results::dismiss(tx, character)).await?;
                    self.arrive().await?;
                }
            }
            (ClientMessage::Look, phase) if phase.is_at_ease() => {
                let folk = self.character().map(|me| self.realm.commons.lock().townsfolk(me));
                self.outbox.extend(folk.map(ServerMessage::Townsfolk));
            }
            (ClientMessage::Refresh, Phase::Town { .. }) => self.send_holdings().await?,
            (ClientMessage::Read, Phase::Town { .. }) => {
                if let Some(me) = self.character() {
                    self.outbox.push(ServerMessage::Codex(self.realm.store.call(move |tx| codex::read(tx, me)).await?));
                }
            }
            (ClientMessage::Party(order), Phase::Town { .. }) => self.mingle(|commons, me| commons.arrange(me, &order)),
            (ClientMessage::Contribute(run, value), Phase::Run { port } | Phase::Battle { port, .. }) => {
                port.contribute(run, value)
            }
            (ClientMessage::Audit(run), _) if self.playing.is_some() => {
                let store = self.realm.store.clone();
                self.reply(async move { store.call(move |tx| draws::reveal(tx, run)).await.map(Vec::from_iter) })
                    .await?;
            }
            (ClientMessage::Quit, _) if let Some(me) = self.character() => self.realm.commons.lock().quit(me),
            (ClientMessage::Arena(ArenaOrder::Browse), Phase::Town { .. }) => {
                self.outbox.push(ServerMessage::Tents(fairground::listings(&self.realm.commons.lock())));
            }
            (ClientMessage::Arena(ArenaOrder::Start), Phase::Town { .. }) if let Some(me) = self.character() => {
                let _turn = self.pass.turn().await;
                let started = match may_start_a_run(&self.pass) {
                    Ok(()) => raise_the_curtain(&self.realm, me).await,
                    Err(reason) => refuse(reason),
                };
                self.mingle(|_, _| started.map_err(|error| error.to_string()));
            }
            (ClientMessage::Arena(order), Phase::Town { .. }) => {
                self.mingle(|commons, me| fairground::arrange(commons, me, &order))
            }
            (ClientMessage::Compare, phase) if phase.is_at_ease() => {
                self.outbox.push(ServerMessage::Leaderboard(self.realm.store.call(records::leaderboard).await?));
            }
            (ClientMessage::Say(channel, text), phase) => {
                let is_the_towers = channel == Channel::Tower || matches!(phase, Phase::Landing | Phase::Battle { .. });
                match Question::parse(&text, &self.realm.content).filter(|_| is_the_towers) {
                    Some(question) if let Some(me) = self.character() => {
                        let realm = self.realm.clone();
                        self.reply(async move { Ok(question.ask(&realm, me, channel).await) }).await?;
                    }
                    _ => self.mingle(|commons, me| commons.say(me, channel, &text)),
                }
            }
            // A message for another phase is not an error: it may have been sent just before the phase changed.
            _ => {}
        }
        Ok(())
    }

    /// Checks for shutdown, a takeover, a finished reply and mail, without waiting for any to arrive. This must be
    /// polled, because the connection never waits while a client always has another request ready.
    pub async fn look_up(&mut self) -> Result<(), Farewell> {
        if *self.realm.stopping.borrow() {
            return Err(Farewell::stopping());
        }
        if self.playing.as_ref().is_some_and(|(_, claim)| claim.is_challenged()) {
            return Err(Farewell::displaced());
        }
        if let Some(messages) = self.pending.as_mut().and_then(|pending| pending.try_recv().ok()) {
            self.pending = None;
            self.outbox.extend(messages?);
        }
        self.read_mail().await
    }

    /// Sends the messages that `answer` returns, after any state updates that it caused. In a match, `answer` runs in a
    /// background task, one at a time.
    async fn reply(&mut self, answer: impl Future<Output = Reply> + Send + 'static) -> Result<(), Farewell> {
        if let Some(pending) = self.pending.take() {
            self.outbox.extend(pending.await.unwrap_or(Ok(Vec::new()))?);
        }
        if !self.phase.is_a_match() {
            let messages = answer.await?;
            self.read_mail().await?;
            self.outbox.extend(messages);
            return Ok(());
        }
        let ((sender, pending), bell) = (oneshot::channel(), self.bell.clone());
        self.pending = Some(pending);
        tokio::spawn(async move {
            let _ = sender.send(answer.await);
            bell.ring();
        });
        Ok(())
    }

    async fn read_mail(&mut self) -> Result<(), Farewell> {
        let Some((visit, _)) = &self.playing else { return Ok(()) };
        let Mail { letters, company, is_called, is_stale, dismissal } = visit.mailbox.take();
        if let Some(reason) = dismissal {
            return Err(Farewell::for_good(&reason));
        }
        // On a landing, any action by a squad mate may have started a battle.
        if is_called && self.phase.is_at_ease() || is_stale && matches!(self.phase, Phase::Landing) {
            self.arrive().await?;
        } else if is_stale && !self.phase.is_a_match() {
            // This is skipped in a match, because a fresh profile is sent when the match ends.
            self.send_holdings().await?;
        }
        self.outbox.extend(company.map(|company| ServerMessage::Company(Box::new(company))));
        self.outbox.extend(letters);
        Ok(())
    }

    /// Sends the newest view if the client can accept it, or changes phase if the instance has released the player.
    pub async fn follow_world(&mut self, socket_is_clear: bool) -> Result<(), Farewell> {
        let Some(port) = self.phase.port() else { return Ok(()) };
        if port.is_closed() {
            return self.arrive().await;
        }
        self.outbox.extend(port.take_pledge().map(ServerMessage::Pledge));
        let has_room = self.encoder.is_none() || self.snapshots.0.wrapping_sub(self.snapshots.1) < SNAPSHOT_WINDOW;
        let Some(Update { view, answered, cues }) = (socket_is_clear && has_room).then(|| port.take_update()).flatten()
        else {
            return Ok(());
        };
        match (view, &mut self.phase) {
            (Shown::World(view), _) => {
                let snapshot = self.encoder.get_or_insert_default().encode(&view, answered, cues);
                self.outbox.push(ServerMessage::Snapshot(snapshot));
                self.snapshots.0 = self.snapshots.0.wrapping_add(1);
            }
            (Shown::Battle(card, state), Phase::Battle { has_card, .. }) => {
                let card = (!std::mem::replace(has_card, true)).then(|| Box::new((*card).clone()));
                self.outbox.push(ServerMessage::Battle { card, state, cues: cues.into() });
            }
            (Shown::Battle(..), _) => {}
            (Shown::Candy(view), _) => {
                self.outbox.push(ServerMessage::Candy {
                    snapshot: CandySnapshot::new(self.candy.as_ref(), &view),
                    answered,
                    cues: cues.into(),
                });
                self.candy = Some(view);
            }
        }
        Ok(())
    }

    fn character(&self) -> Option<CharacterId> {
        self.playing.as_ref().map(|(visit, _)| visit.character)
    }

    /// Runs `action` on the social state, and sends any refusal to the client as a notice.
    fn mingle(&mut self, deed: impl FnOnce(&mut Commons, CharacterId) -> Result<(), String>) {
        let refusal = self.character().and_then(|me| deed(&mut self.realm.commons.lock(), me).err());
        self.outbox.extend(refusal.map(|text| ServerMessage::Notice { text, sound: "menu_deny".into() }));
    }

    async fn play(&mut self, character: CharacterId, resuming: bool) -> Result<(), Farewell> {
        let device = self.device;
        let papers = move |tx: &Tx| {
            let Some(card) = cards::own(tx, character, device)? else {
                return Ok(Err(Farewell::for_good(
                    "This server does not have that character for this device. It may have logged you out.",
                )));
            };
            let sanctions::Standing { banned, muted_seconds } = sanctions::standing(tx, device)?;
            Ok(banned
                .map_or(Ok((card, muted_seconds)), |reason| Err(Farewell::for_good(&sanctions::ban_message(&reason)))))
        };
        let (card, _) = self.realm.store.call(papers).await??;
        let Some(claim) = self.realm.claims.take(character, device, resuming, self.bell.clone()).await else {
            return Err(Farewell::for_good("This character is being played on another device."));
        };
        if !resuming {
            // A player who logs in manually should not be pulled into a run that they queued for before leaving.
            self.realm.commons.lock().stop_waiting(character);
        }
        tracing::info!("{} plays from {}", card.name, self.peer);
        self.playing = Some((self.realm.commons.visit(card, self.peer, self.bell.clone()), claim));
        // Admin commands could not reach this connection until now, so check again for a ban or mute.
        let (_, muted_seconds) = self.realm.store.call(papers).await??;
        self.realm.commons.lock().mute(character, muted_seconds);
        self.arrive().await
    }

    async fn request(&mut self, id: RequestId, request: Request) -> Result<(), Farewell> {
        let (realm, pass, device, character) = (self.realm.clone(), self.pass.clone(), self.device, self.character());
        let answer = async move {
            let mut messages = Vec::new();
            let answer = Desk { realm: &realm, pass: &pass, device, character, id }.grant(request).await;
            match (&answer, character) {
                // Go through the mailbox, so that a request which starts a run sends one profile, not two.
                (Ok(()), Some(me)) => realm.commons.lock().refresh(me),
                (Ok(()), None) => {
                    messages.push(ServerMessage::Lobby(realm.store.call(move |tx| cards::lobby(tx, device)).await?))
                }
                (Err(StoreError::Refused(_)), _) => {}
                (Err(error), _) => tracing::error!("{error}"),
            }
            messages.push(ServerMessage::Answer(id, answer.map_err(|error| error.to_string())));
            Ok(messages)
        };
        self.reply(answer).await?;
        self.update_occupation();
        Ok(())
    }

    /// Moves the session to the phase that the store records for the character. The store is the only authority on
    /// that.
    async fn arrive(&mut self) -> Result<(), Farewell> {
        let Some(character) = self.character() else { return Ok(()) };
        let realm = self.realm.clone();
        (self.encoder, self.candy) = (None, None);
        let mut report = None;
        self.phase = loop {
            if *realm.stopping.borrow() {
                return Err(Farewell::stopping());
            }
            match realm.store.call(move |tx| results::activity(tx, character)).await? {
                Activity::Queue if !realm.commons.lock().is_waiting(character) => {
                    // Either the run is just starting, and leaving does nothing, or the ticket has been lost.
                    let _gate = realm.gate.lock().await;
                    realm.store.call(move |tx| queues::leave(tx, character)).await?;
                }
                Activity::Town | Activity::Queue => {
                    let entrant = realm.store.call(move |tx| {
                        characters::refresh_kit(tx, character).and_then(|()| characters::entrant(tx, character))
                    });
                    let entrant = entrant.await?;
                    let (port, _place) = realm.enter_town(entrant, self.bell.clone()).await;
                    break Phase::Town { port, _place };
                }
                Activity::Run(run, seat) => {
                    if let Some(port) = self.take_seat(run, seat).await? {
                        break Phase::Run { port };
                    }
                }
                Activity::Landing(climb) => {
                    realm.commons.lock().climb(character, climb);
                    break Phase::Landing;
                }
                Activity::Battle(climb, run, seat) => {
                    realm.commons.lock().climb(character, climb);
                    if let Some(port) = self.take_seat(run, seat).await? {
                        break Phase::Battle { port, has_card: false };
                    }
                }
                Activity::Result(result) => {
                    report = Some(ServerMessage::Report(*result));
                    break Phase::Result;
                }
            }
        };
        self.update_occupation();
        self.send_holdings().await?;
        self.outbox.extend(report);
        Ok(())
    }

    /// Joins the run's instance. If it no longer exists, aborts and refunds the run, and returns `None`.
    async fn take_seat(&self, run: RunId, seat: Seat) -> Result<Option<PlayerEnd>, StoreError> {
        if let Some(port) = self.realm.enter_run(run, seat, self.bell.clone()).await {
            return Ok(Some(port));
        }
        // A run that is just starting may not be registered until the matchmaking lock is released.
        drop(self.realm.gate.lock().await);
        let port = self.realm.enter_run(run, seat, self.bell.clone()).await;
        if port.is_none() && !*self.realm.stopping.borrow() {
            self.realm.store.call(move |tx| runs::refund(tx, run)).await?;
        }
        Ok(port)
    }

    /// Sends the character's profile, or the account's character list during character selection. In town and on a
    /// landing it also refreshes the bounties, and sends the Tower card and any stored notices.
    async fn send_holdings(&mut self) -> Result<(), StoreError> {
        let (realm, device, is_at_ease) = (&self.realm, self.device, self.phase.is_at_ease());
        let Some(character) = self.character() else {
            self.outbox.push(ServerMessage::Lobby(realm.store.call(move |tx| cards::lobby(tx, device)).await?));
            return Ok(());
        };
        let holdings = realm.store.call(move |tx| {
            let (mut tower, mut notices) = (None, Vec::new());
            if is_at_ease {
                bounties::refresh(tx, character)?;
                (tower, notices) = (Some(tower::cards::tower(tx, character)?), notices::take(tx, character)?);
            }
            Ok((cards::profile(tx, character)?, tower, notices))
        });
        let (mut profile, tower, notices) = holdings.await?;
        profile.portals.iter_mut().for_each(|portal| portal.entries.retain(|card| realm.offers(&card.entry)));
        realm.commons.lock().update(
            &profile.character,
            matches!(self.phase, Phase::Town { .. }),
            matches!(self.phase, Phase::Run { .. }),
        );
        self.outbox.push(ServerMessage::Profile(Box::new(profile)));
        self.outbox.extend(tower.map(|card| ServerMessage::Tower(Box::new(card))));
        self.outbox.extend(notices.into_iter().map(|(text, sound)| ServerMessage::Notice { text, sound }));
        Ok(())
    }
}

/// Returns whether a message comes from a player's action rather than a timer in the client.
fn is_activity(message: &ClientMessage) -> bool {
    match message {
        ClientMessage::Input(input) => input.controls != Controls::NONE,
        ClientMessage::Heartbeat
        | ClientMessage::Look
        | ClientMessage::Refresh
        | ClientMessage::Audit(_)
        | ClientMessage::Arena(ArenaOrder::Browse) => false,
        _ => true,
    }
}
