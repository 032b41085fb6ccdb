//! One client's session: its state, and what it sends without being asked.
//!
//! `messages` handles what the client sends, and `transitions` moves the session from one [`Phase`] to another.

pub(crate) mod character_lock;
pub(crate) mod disconnect;
mod messages;
pub(crate) mod passwords;
pub(crate) mod phase;
pub(crate) mod request_context;
pub(crate) mod requests;
mod services;
mod transitions;

use std::sync::Arc;

use protocol::{CharacterId, PublicKey, ServerMessage};
use tokio::sync::{Notify, oneshot};

use self::character_lock::CharacterLock;
use self::disconnect::Disconnect;
use self::phase::{DEFAULT_TIMEOUT_SECS, Phase};
use crate::instance::player_channel::ConnectionSide;
use crate::limits::address::ConnectionPermit;
use crate::limits::idle::EvictionClass;
use crate::modes::registry::Modes;
use crate::net::peer::Peer;
use crate::runtime::state::ServerState;
use crate::social::PresenceGuard;
use crate::social::mailbox::Mail;
use crate::store::StoreError;

type Reply = Result<Vec<ServerMessage>, StoreError>;

/// The guards held while a character is selected. `presence` must drop before `lock`, or it could mark the character as
/// disconnected after another connection has taken it over.
struct CharacterGuards {
    presence: PresenceGuard,
    lock: CharacterLock,
}

pub(crate) struct Session {
    server: Arc<ServerState>,
    modes: Arc<Modes>,
    peer: Peer,
    permit: Arc<ConnectionPermit>,
    device: PublicKey,
    /// The signal that [`Session::poll_events`] or [`Session::follow_instance`] may have work to do.
    wakeup: Arc<Notify>,
    /// The current phase. It must drop before `playing`, so that a connection that takes over finds the seat free.
    phase: Phase,
    playing: Option<CharacterGuards>,
    /// The reply to a message that needs the store, while a background task computes it during a match.
    pending_reply: Option<oneshot::Receiver<Reply>>,
    pub outbox: Vec<ServerMessage>,
}

impl Session {
    pub async fn start(
        server: Arc<ServerState>,
        modes: Arc<Modes>,
        peer: Peer,
        permit: Arc<ConnectionPermit>,
        device: PublicKey,
    ) -> Result<Self, Disconnect> {
        let mut session = Self {
            server,
            modes,
            peer,
            wakeup: permit.idle_timer.wakeup.clone(),
            permit,
            device,
            phase: Phase::CharacterSelect,
            playing: None,
            pending_reply: None,
            outbox: Vec::new(),
        };
        session.send_profile().await?;
        Ok(session)
    }

    /// Returns the name of the character being played.
    pub fn character_name(&self) -> Option<String> {
        self.character().map(|me| self.server.social.lock().presence.name(me).into())
    }

    /// Returns the seconds of silence after which the client is disconnected.
    pub fn timeout_secs(&self) -> u8 {
        match self.phase {
            Phase::Match { rules, .. } if !self.server.is_offline => rules.online_timeout_secs,
            _ => DEFAULT_TIMEOUT_SECS,
        }
    }

    pub fn update_eviction_class(&self) {
        self.permit.idle_timer.set_class(match self.character() {
            None => EvictionClass::CharacterSelect,
            Some(me) if self.phase.is_match() || self.server.social.lock().queues.contains(me) => EvictionClass::Match,
            Some(_) => EvictionClass::Town,
        });
    }

    /// Handles any shutdown, takeover, finished reply or mail, without waiting for one. The connection calls this when
    /// it is woken, and also before each expensive message, or a client that keeps sending could delay these events
    /// indefinitely.
    pub async fn poll_events(&mut self) -> Result<(), Disconnect> {
        if self.server.shutdown.has_begun() {
            return Err(Disconnect::Stopping);
        }
        if self.playing.as_ref().is_some_and(|playing| playing.lock.is_takeover_requested()) {
            return Err(Disconnect::TakenOver);
        }
        if let Some(pending) = &mut self.pending_reply
            && let Ok(messages) = pending.try_recv()
        {
            self.pending_reply = None;
            self.outbox.extend(messages?);
        }
        self.process_mailbox().await
    }

    /// Returns the channel to the town or the match that the player is in.
    pub fn instance(&self) -> Option<&ConnectionSide> {
        self.phase.instance()
    }

    /// Sends the instance's pledge, or changes phase if the instance has released the player.
    pub async fn follow_instance(&mut self) -> Result<(), Disconnect> {
        let Some(instance) = self.phase.instance() else { return Ok(()) };
        if instance.is_closed() {
            return self.sync_phase().await;
        }
        self.outbox.extend(instance.take_pledge().map(ServerMessage::Pledge));
        Ok(())
    }

    /// Runs `answer`, and sends the messages that it returns. Outside a match, they are sent after any profile or other
    /// mail that `answer` caused.
    ///
    /// In a match, `answer` runs in a background task so that play goes on. Only one runs at a time: the next call
    /// waits for it.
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
        let (sender, pending) = oneshot::channel();
        self.pending_reply = Some(pending);
        let wakeup = self.wakeup.clone();
        tokio::spawn(async move {
            let _ = sender.send(answer.await);
            wakeup.notify_one();
        });
        Ok(())
    }

    async fn process_mailbox(&mut self) -> Result<(), Disconnect> {
        let Some(CharacterGuards { presence, .. }) = &self.playing else { return Ok(()) };
        let Mail {
            messages,
            social_state,
            has_phase_changed: phase_changed,
            is_profile_dirty: profile_dirty,
            kick_reason,
        } = presence.mailbox.take();
        if let Some(reason) = kick_reason {
            return Err(reason);
        }
        // In an intermission, a dirty profile also makes the session re-read its phase, because the teammate's action
        // that caused it may have started the next match.
        if phase_changed && self.phase.is_in_town_or_intermission()
            || profile_dirty && matches!(self.phase, Phase::Intermission)
        {
            self.sync_phase().await?;
        } else if profile_dirty && !self.phase.is_match() {
            // This is skipped in a match, because a fresh profile is sent when the match ends.
            self.send_profile().await?;
        }
        self.outbox.extend(social_state.map(|social_state| ServerMessage::Social(Box::new(social_state))));
        self.outbox.extend(messages);
        Ok(())
    }

    fn character(&self) -> Option<CharacterId> {
        self.playing.as_ref().map(|playing| playing.presence.character)
    }
}
