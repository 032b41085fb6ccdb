//! One client's session: a state machine of phases, and the handling of each message in each phase.

pub(crate) mod character_lock;
pub(crate) mod passwords;
pub(crate) mod requests;

use std::sync::Arc;

use game::mode::{Input, Seat, ViewEncoder};
use protocol::{
    ArenaOrder, Channel, CharacterId, ClientMessage, Controls, NoticeKind, PublicKey, Request, RequestId, ServerMessage,
};
use tokio::sync::{Notify, OwnedSemaphorePermit, oneshot};

use crate::instance::player_channel::{ConnectionSide, ViewUpdate};
use crate::limits::address::ConnectionPermit;
use crate::limits::idle::EvictionClass;
use crate::matchmaking::start_lobby_match;
use crate::modes::arena::lobby_orders;
use crate::modes::tower::chat_commands::ChatCommand;
use crate::net::peer::Peer;
use crate::session::character_lock::CharacterLock;
use crate::session::requests::{RequestContext, check_run_rate};
use crate::social::{Mail, PresenceGuard, Social};
use crate::state::ServerState;
use crate::store::accounts::{characters, moderation, notices};
use crate::store::runs::results::{self, Activity};
use crate::store::runs::{self, queue_fees, seeds};
use crate::store::tower::{self, records};
use crate::store::town::{bounties, codex, profile};
use crate::store::{RunId, StoreError, Tx};

/// The maximum number of unacknowledged snapshots. At this limit the client has stalled, and it gets one fresh delta
/// when it recovers.
const MAX_SNAPSHOTS_IN_FLIGHT: u8 = 10;

/// The reason that a session ends, as sent to the client.
pub(crate) struct Disconnect {
    pub reason: String,
    pub can_retry: bool,
}

impl Disconnect {
    pub fn permanent(reason: &str) -> Self {
        Self { reason: reason.into(), can_retry: false }
    }

    /// Returns a disconnect after which the client keeps trying to reconnect.
    pub fn retryable(reason: &str) -> Self {
        Self { reason: reason.into(), can_retry: true }
    }

    fn taken_over() -> Self {
        Self::permanent("This character has logged in somewhere else.")
    }

    pub fn stopping() -> Self {
        Self::retryable("The server is stopping. Whatever you took into a run is safe.")
    }
}

impl From<StoreError> for Disconnect {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        match error {
            // Reconnecting would only hit the same damaged data.
            StoreError::Damaged(_) => Self::permanent(
                "The world's data is damaged, and must go back to a backup. Offline, Try again does that.",
            ),
            error => Self::retryable(&format!("Sorry, {error}. Nothing that you were shown is lost.")),
        }
    }
}

type Reply = Result<Vec<ServerMessage>, StoreError>;

/// Where the player is in the game, which decides the messages that take effect.
enum Phase {
    CharacterSelect,
    Town { instance: ConnectionSide, _town_slot: OwnedSemaphorePermit },
    Run { instance: ConnectionSide },
    Result,
    Landing,
    Battle { instance: ConnectionSide },
}

impl Phase {
    fn instance(&self) -> Option<&ConnectionSide> {
        match self {
            Self::Town { instance, .. } | Self::Run { instance } | Self::Battle { instance, .. } => Some(instance),
            Self::CharacterSelect | Self::Result | Self::Landing => None,
        }
    }

    /// Returns whether the player is in real-time play, when the connection must not wait for the store.
    fn is_match(&self) -> bool {
        matches!(self, Self::Run { .. } | Self::Battle { .. })
    }

    /// Returns whether the character can shop and manage its animals.
    fn can_shop(&self) -> bool {
        matches!(self, Self::Town { .. } | Self::Landing)
    }
}

pub(crate) struct Session {
    server: Arc<ServerState>,
    peer: Peer,
    permit: Arc<ConnectionPermit>,
    device: PublicKey,
    /// The signal that [`Session::poll_events`] or `send_world_update` may have work to do.
    wakeup: Arc<Notify>,
    /// The current phase. It must drop before the character lock, so that a connection that takes over finds the seat
    /// free.
    phase: Phase,
    /// The character being played. Its presence must also drop before the lock.
    playing: Option<(PresenceGuard, CharacterLock)>,
    encoder: ViewEncoder,
    /// Whether a snapshot has been sent in this phase. The first ignores `MAX_SNAPSHOTS_IN_FLIGHT`.
    has_sent_snapshot: bool,
    /// The wrapping counts of snapshots sent and snapshots acknowledged.
    snapshots: (u8, u8),
    /// The reply to a message that needs the store, while a background task computes it during a match.
    pending_reply: Option<oneshot::Receiver<Reply>>,
    pub outbox: Vec<ServerMessage>,
}

impl Session {
    pub async fn start(
        server: Arc<ServerState>,
        peer: Peer,
        permit: Arc<ConnectionPermit>,
        device: PublicKey,
        wakeup: Arc<Notify>,
    ) -> Result<Self, Disconnect> {
        let mut session = Self {
            server,
            peer,
            permit,
            device,
            wakeup,
            phase: Phase::CharacterSelect,
            playing: None,
            encoder: ViewEncoder::default(),
            has_sent_snapshot: false,
            snapshots: (0, 0),
            pending_reply: None,
            outbox: Vec::new(),
        };
        session.send_profile().await?;
        Ok(session)
    }

    /// Returns the name of the character being played.
    pub fn character_name(&self) -> Option<String> {
        self.character().map(|me| self.server.social.lock().name(me).into())
    }

    /// Returns the seconds of silence after which the client is disconnected. It is shorter in an online Tower battle,
    /// which must pause before the silence loses the fight.
    pub fn timeout_secs(&self) -> u8 {
        if matches!(self.phase, Phase::Battle { .. }) && !self.server.is_offline { 3 } else { 10 }
    }

    pub fn update_eviction_class(&self) {
        self.permit.idle.set_class(match self.character() {
            None => EvictionClass::CharacterSelect,
            Some(me) if self.phase.is_match() || self.server.social.lock().is_queued(me) => EvictionClass::Match,
            Some(_) => EvictionClass::Town,
        });
    }

    pub async fn handle_message(&mut self, message: ClientMessage) -> Result<(), Disconnect> {
        if is_activity(&message) {
            self.permit.idle.record_activity();
        }
        match (message, &self.phase) {
            (ClientMessage::Input(input), Phase::Town { instance, .. } | Phase::Run { instance }) => {
                // Candy Cannon does not use the snapshot window.
                if self.has_sent_snapshot {
                    self.snapshots.1 = input.snapshots_received;
                }
                instance.push_input(input);
            }
            (ClientMessage::Request(id, request), _) => self.handle_request(id, request).await?,
            (ClientMessage::Play { character, resuming }, Phase::CharacterSelect) => {
                self.select_character(character, resuming).await?
            }
            (ClientMessage::Leave, Phase::Town { .. }) => {
                self.character().into_iter().for_each(|me| self.server.social.lock().remove_player(me));
                (self.phase, self.playing) = (Phase::CharacterSelect, None);
                self.send_profile().await?;
            }
            (ClientMessage::Command(command), Phase::Run { instance } | Phase::Battle { instance, .. }) => {
                instance.push_command(Input::Command(command))
            }
            (ClientMessage::Pause(paused), Phase::Run { instance } | Phase::Battle { instance, .. }) => {
                instance.set_paused(paused)
            }
            (ClientMessage::DismissReport, Phase::Result) => {
                if let Some(character) = self.character() {
                    self.server.store.call(move |tx| results::dismiss(tx, character)).await?;
                    self.sync_phase().await?;
                }
            }
            (ClientMessage::GetPlayerList, phase) if phase.can_shop() => {
                let players = self.character().map(|me| self.server.social.lock().players_in_town(me));
                self.outbox.extend(players.map(ServerMessage::PlayerList));
            }
            (ClientMessage::Refresh, Phase::Town { .. }) => self.send_profile().await?,
            (ClientMessage::GetCodex, Phase::Town { .. }) => {
                if let Some(me) = self.character() {
                    self.outbox
                        .push(ServerMessage::Codex(self.server.store.call(move |tx| codex::read(tx, me)).await?));
                }
            }
            (ClientMessage::Party(order), Phase::Town { .. }) => {
                self.with_social(|social, me| social.handle_party_order(me, &order))
            }
            (ClientMessage::ContributeSeed(run, value), Phase::Run { instance } | Phase::Battle { instance, .. }) => {
                instance.contribute(run, value)
            }
            (ClientMessage::GetSeedReveal(run), _) if self.playing.is_some() => {
                let store = self.server.store.clone();
                self.reply(async move { store.call(move |tx| seeds::reveal(tx, run)).await.map(Vec::from_iter) })
                    .await?;
            }
            (ClientMessage::Quit, _) if let Some(me) = self.character() => self.server.social.lock().quit(me),
            (ClientMessage::Arena(ArenaOrder::Browse), Phase::Town { .. }) => {
                self.outbox.push(ServerMessage::ArenaLobbies(lobby_orders::listings(&self.server.social.lock())));
            }
            (ClientMessage::Arena(ArenaOrder::Start), Phase::Town { .. }) if let Some(me) = self.character() => {
                let _request_guard = self.permit.request_lock().await;
                let started = match check_run_rate(&self.permit) {
                    Ok(()) => start_lobby_match(&self.server, me).await,
                    Err(reason) => refuse(reason),
                };
                self.with_social(|_, _| started.map_err(|error| error.to_string()));
            }
            (ClientMessage::Arena(order), Phase::Town { .. }) => {
                self.with_social(|social, me| lobby_orders::handle_lobby_order(social, me, &order))
            }
            (ClientMessage::GetLeaderboard, phase) if phase.can_shop() => {
                self.outbox.push(ServerMessage::Leaderboard(self.server.store.call(records::leaderboard).await?));
            }
            (ClientMessage::Chat(channel, text), phase) => {
                let is_tower_chat = channel == Channel::Tower || matches!(phase, Phase::Landing | Phase::Battle { .. });
                match ChatCommand::parse(&text, &self.server.content).filter(|_| is_tower_chat) {
                    Some(question) if let Some(me) = self.character() => {
                        let server = self.server.clone();
                        self.reply(async move { Ok(question.execute(&server, me, channel).await) }).await?;
                    }
                    _ => self.with_social(|social, me| social.send_chat(me, channel, &text)),
                }
            }
            // A message for another phase is not an error: it may have been sent just before the phase changed.
            _ => {}
        }
        Ok(())
    }

    /// Checks for shutdown, a takeover, a finished reply and mail, without waiting for any to arrive. This must be
    /// polled, because the connection never waits while a client always has another request ready.
    pub async fn poll_events(&mut self) -> Result<(), Disconnect> {
        if *self.server.stopping.borrow() {
            return Err(Disconnect::stopping());
        }
        if self.playing.as_ref().is_some_and(|(_, lock)| lock.is_takeover_requested()) {
            return Err(Disconnect::taken_over());
        }
        if let Some(messages) = self.pending_reply.as_mut().and_then(|pending| pending.try_recv().ok()) {
            self.pending_reply = None;
            self.outbox.extend(messages?);
        }
        self.process_mailbox().await
    }

    /// Sends the messages that `answer` returns, after any state updates that it caused. In a match, `answer` runs in a
    /// background task, one at a time.
    async fn reply(&mut self, answer: impl Future<Output = Reply> + Send + 'static) -> Result<(), Disconnect> {
        if let Some(pending) = self.pending_reply.take() {
            self.outbox.extend(pending.await.unwrap_or(Ok(Vec::new()))?);
        }
        if !self.phase.is_match() {
            let messages = answer.await?;
            self.process_mailbox().await?;
            self.outbox.extend(messages);
            return Ok(());
        }
        let ((sender, pending), wakeup) = (oneshot::channel(), self.wakeup.clone());
        self.pending_reply = Some(pending);
        tokio::spawn(async move {
            let _ = sender.send(answer.await);
            wakeup.notify_one();
        });
        Ok(())
    }

    async fn process_mailbox(&mut self) -> Result<(), Disconnect> {
        let Some((presence, _)) = &self.playing else { return Ok(()) };
        let Mail { messages, social_state, phase_changed, profile_dirty, kick_reason } = presence.mailbox.take();
        if let Some(reason) = kick_reason {
            return Err(Disconnect::permanent(&reason));
        }
        // On a landing, any action by a squad mate may have started a battle.
        if phase_changed && self.phase.can_shop() || profile_dirty && matches!(self.phase, Phase::Landing) {
            self.sync_phase().await?;
        } else if profile_dirty && !self.phase.is_match() {
            // This is skipped in a match, because a fresh profile is sent when the match ends.
            self.send_profile().await?;
        }
        self.outbox.extend(social_state.map(|social_state| ServerMessage::Social(Box::new(social_state))));
        self.outbox.extend(messages);
        Ok(())
    }

    /// Sends the newest view if the client can accept it, or changes phase if the instance has released the player.
    pub async fn send_world_update(&mut self, socket_is_drained: bool) -> Result<(), Disconnect> {
        let Some(instance) = self.phase.instance() else { return Ok(()) };
        if instance.is_closed() {
            return self.sync_phase().await;
        }
        self.outbox.extend(instance.take_pledge().map(ServerMessage::Pledge));
        let window_is_open =
            !self.has_sent_snapshot || self.snapshots.0.wrapping_sub(self.snapshots.1) < MAX_SNAPSHOTS_IN_FLIGHT;
        let Some(ViewUpdate { view, acked_input, events }) =
            (socket_is_drained && window_is_open).then(|| instance.take_update()).flatten()
        else {
            return Ok(());
        };
        let message = self.encoder.encode(view, acked_input, events);
        if matches!(message, ServerMessage::Snapshot(_)) {
            self.has_sent_snapshot = true;
            self.snapshots.0 = self.snapshots.0.wrapping_add(1);
        }
        self.outbox.push(message);
        Ok(())
    }

    fn character(&self) -> Option<CharacterId> {
        self.playing.as_ref().map(|(presence, _)| presence.character)
    }

    /// Runs `action` on the social state, and sends any refusal to the client as a notice.
    fn with_social(&mut self, action: impl FnOnce(&mut Social, CharacterId) -> Result<(), String>) {
        let refusal = self.character().and_then(|me| action(&mut self.server.social.lock(), me).err());
        self.outbox.extend(refusal.map(|text| ServerMessage::Notice { text, kind: NoticeKind::Refusal }));
    }

    async fn select_character(&mut self, character: CharacterId, resuming: bool) -> Result<(), Disconnect> {
        let device = self.device;
        let check_access = move |tx: &Tx| {
            let Some(card) = profile::owned_character(tx, character, device)? else {
                return Ok(Err(Disconnect::permanent(
                    "This server does not have that character for this device. It may have logged you out.",
                )));
            };
            let moderation::ModerationStatus { ban_reason, muted_seconds } = moderation::status(tx, device)?;
            Ok(ban_reason.map_or(Ok((card, muted_seconds)), |reason| {
                Err(Disconnect::permanent(&moderation::ban_message(&reason)))
            }))
        };
        let (card, _) = self.server.store.call(check_access).await??;
        let Some(lock) = self.server.character_locks.acquire(character, device, resuming, self.wakeup.clone()).await
        else {
            return Err(Disconnect::permanent("This character is being played on another device."));
        };
        if !resuming {
            // A player who logs in manually should not be pulled into a run that they queued for before leaving.
            self.server.social.lock().dequeue(character);
        }
        tracing::info!("{} plays from {}", card.name, self.peer);
        self.playing = Some((self.server.social.connect(card, self.peer, self.wakeup.clone()), lock));
        // Admin commands could not reach this connection until now, so check again for a ban or mute.
        let (_, muted_seconds) = self.server.store.call(check_access).await??;
        self.server.social.lock().mute(character, muted_seconds);
        self.sync_phase().await
    }

    async fn handle_request(&mut self, id: RequestId, request: Request) -> Result<(), Disconnect> {
        let (server, permit, device, character) =
            (self.server.clone(), self.permit.clone(), self.device, self.character());
        let answer = async move {
            let mut messages = Vec::new();
            let answer =
                RequestContext { server: &server, permit: &permit, device, character, id }.handle(request).await;
            match (&answer, character) {
                // Go through the mailbox, so that a request which starts a run sends one profile, not two.
                (Ok(()), Some(me)) => server.social.lock().mark_profile_dirty(me),
                (Ok(()), None) => messages.push(ServerMessage::CharacterList(
                    server.store.call(move |tx| profile::character_list(tx, device)).await?,
                )),
                (Err(RequestError::Refused(_) | RequestError::Store(StoreError::Refused(_))), _) => {}
                (Err(error), _) => tracing::error!("{error}"),
            }
            messages.push(ServerMessage::Answer(id, answer.map_err(|error| error.to_string())));
            Ok(messages)
        };
        self.reply(answer).await?;
        self.update_eviction_class();
        Ok(())
    }

    /// Moves the session to the phase that the store records for the character. The store is the only authority on
    /// that.
    async fn sync_phase(&mut self) -> Result<(), Disconnect> {
        let Some(character) = self.character() else { return Ok(()) };
        let server = self.server.clone();
        self.encoder = ViewEncoder::default();
        self.has_sent_snapshot = false;
        let mut report = None;
        self.phase = loop {
            if *server.stopping.borrow() {
                return Err(Disconnect::stopping());
            }
            match server.store.call(move |tx| results::activity(tx, character)).await? {
                Activity::Queue if !server.social.lock().is_queued(character) => {
                    // Either the run is just starting, and leaving does nothing, or the ticket has been lost.
                    let _matchmaking_guard = server.matchmaking_lock.lock().await;
                    server.store.call(move |tx| queue_fees::leave(tx, character)).await?;
                }
                Activity::Town | Activity::Queue => {
                    let setup = server.store.call(move |tx| {
                        characters::refresh_starter_kit(tx, character)
                            .and_then(|()| characters::load_setup(tx, character))
                    });
                    let setup = setup.await?;
                    let (instance, _town_slot) = server.enter_town(setup, self.wakeup.clone()).await;
                    break Phase::Town { instance, _town_slot };
                }
                Activity::Run(run, seat) => {
                    if let Some(instance) = self.join_instance(run, seat).await? {
                        break Phase::Run { instance };
                    }
                }
                Activity::Landing(climb) => {
                    server.social.lock().set_in_tower(character, climb);
                    break Phase::Landing;
                }
                Activity::Battle(climb, run, seat) => {
                    server.social.lock().set_in_tower(character, climb);
                    if let Some(instance) = self.join_instance(run, seat).await? {
                        break Phase::Battle { instance };
                    }
                }
                Activity::Result(result) => {
                    report = Some(ServerMessage::Report(*result));
                    break Phase::Result;
                }
            }
        };
        self.update_eviction_class();
        self.send_profile().await?;
        self.outbox.extend(report);
        Ok(())
    }

    /// Joins the run's instance. If it no longer exists, aborts and refunds the run, and returns `None`.
    async fn join_instance(&self, run: RunId, seat: Seat) -> Result<Option<ConnectionSide>, StoreError> {
        if let Some(instance) = self.server.enter_run(run, seat, self.wakeup.clone()).await {
            return Ok(Some(instance));
        }
        // A run that is just starting may not be registered until the matchmaking lock is released.
        drop(self.server.matchmaking_lock.lock().await);
        let instance = self.server.enter_run(run, seat, self.wakeup.clone()).await;
        if instance.is_none() && !*self.server.stopping.borrow() {
            self.server.store.call(move |tx| runs::refund(tx, run)).await?;
        }
        Ok(instance)
    }

    /// Sends the character's profile, or the account's character list during character selection. In town and on a
    /// landing it also refreshes the bounties, and sends the Tower card and any stored notices.
    async fn send_profile(&mut self) -> Result<(), StoreError> {
        let (server, device, can_shop) = (&self.server, self.device, self.phase.can_shop());
        let Some(character) = self.character() else {
            self.outbox.push(ServerMessage::CharacterList(
                server.store.call(move |tx| profile::character_list(tx, device)).await?,
            ));
            return Ok(());
        };
        let query = server.store.call(move |tx| {
            let (mut tower, mut notices) = (None, Vec::new());
            if can_shop {
                bounties::refresh(tx, character)?;
                (tower, notices) = (Some(tower::profile::load(tx, character)?), notices::take(tx, character)?);
            }
            Ok((profile::load(tx, character)?, tower, notices))
        });
        let (mut profile, tower, notices) = query.await?;
        profile.portals.iter_mut().for_each(|portal| portal.choices.retain(|card| server.offers_run(&card.choice)));
        server.social.lock().update_player(
            &profile.character,
            matches!(self.phase, Phase::Town { .. }),
            matches!(self.phase, Phase::Run { .. }),
        );
        self.outbox.push(ServerMessage::Profile(Box::new(profile)));
        self.outbox.extend(tower.map(|card| ServerMessage::Tower(Box::new(card))));
        self.outbox.extend(notices.into_iter().map(|(text, kind)| ServerMessage::Notice { text, kind }));
        Ok(())
    }
}

/// Returns whether a message comes from a player's action rather than a timer in the client.
fn is_activity(message: &ClientMessage) -> bool {
    match message {
        ClientMessage::Input(input) => input.controls != Controls::NONE,
        ClientMessage::Heartbeat
        | ClientMessage::GetPlayerList
        | ClientMessage::Refresh
        | ClientMessage::GetSeedReveal(_)
        | ClientMessage::Arena(ArenaOrder::Browse) => false,
        _ => true,
    }
}
