//! Moves a session between phases, and sends the profile that goes with each.

use game::mode::Seat;
use protocol::{CharacterCard, CharacterId, PublicKey, RunId, ServerMessage};

use super::disconnect::Disconnect;
use super::phase::{ConnectionRules, Destination, Phase};
use super::{CharacterGuards, Session};
use crate::instance::player_channel::ConnectionSide;
use crate::instance::supervisor;
use crate::matchmaking;
use crate::modes::registry::Modes;
use crate::social::PresenceGuard;
use crate::store::accounts::moderation::{self, ModerationStatus};
use crate::store::accounts::{characters, notices};
use crate::store::cosmetics::earnings;
use crate::store::runs::{self, activity, queue_fees};
use crate::store::town::{bounties, profile};
use crate::store::{Store, StoreError, Tx};

impl Session {
    pub(super) async fn select_character(&mut self, character: CharacterId, resuming: bool) -> Result<(), Disconnect> {
        let server = &self.server;
        let Access { card, .. } = check_access(&server.store, character, self.device).await?;
        let lock = server.character_locks.acquire(character, self.device, resuming, self.wakeup.clone()).await;
        let lock = lock.ok_or(Disconnect::CharacterInUse)?;
        if !resuming {
            // A player who logs in manually should not be pulled into a run that they queued for before leaving.
            // `sync_phase` refunds the fee.
            server.social.lock().queues.leave(character);
        }
        tracing::info!("{} plays from {}", card.name, self.peer);
        let presence = PresenceGuard::connect(&server.social, card, self.peer, self.wakeup.clone());
        self.playing = Some(CharacterGuards { presence, lock });
        // Admin commands could not reach this connection until now, so check again for a ban or mute.
        let Access { muted_seconds, .. } = check_access(&server.store, character, self.device).await?;
        server.chat_limiter.mute(character, muted_seconds);
        self.sync_phase().await
    }

    pub(super) async fn deselect_character(&mut self, character: CharacterId) -> Result<(), StoreError> {
        self.server.social.lock().remove_player(character);
        self.phase = Phase::CharacterSelect;
        self.playing = None;
        self.send_profile().await
    }

    /// Moves the session to the phase that the store records for the character, and sends its profile.
    pub(super) async fn sync_phase(&mut self) -> Result<(), Disconnect> {
        let Some(character) = self.character() else { return Ok(()) };
        let server = &self.server;
        let mut report = None;
        self.phase = loop {
            if server.shutdown.has_begun() {
                return Err(Disconnect::Stopping);
            }
            let activity = server.store.call(move |tx| activity::activity(tx, character)).await?;
            match self.modes.route(server, character, activity) {
                Destination::Queue if !server.social.lock().queues.contains(character) => {
                    // The store has the character queued, but memory has no ticket. Either its run is just starting, or
                    // the ticket was dropped. Taking the lock waits for a starting run, after which `leave` does
                    // nothing; otherwise `leave` refunds the fee.
                    let _matchmaking_guard = server.matchmaking_lock.lock().await;
                    server.store.call(move |tx| queue_fees::leave(tx, character)).await?;
                }
                Destination::Town | Destination::Queue => break self.enter_town(character).await?,
                Destination::Match { run, seat, rules } => {
                    if let Some(instance) = self.enter_run(run, seat, rules).await? {
                        break Phase::Match { instance, rules };
                    }
                }
                Destination::Intermission => break Phase::Intermission,
                Destination::Result(result) => {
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

    async fn enter_town(&self, character: CharacterId) -> Result<Phase, StoreError> {
        let load_setup = move |tx: &Tx| {
            characters::refresh_starter_kit(tx, character)?;
            characters::load_setup(tx, character)
        };
        let setup = self.server.store.call(load_setup).await?;
        let (instance, _town_slot) = supervisor::enter_town(&self.server, setup, self.wakeup.clone()).await;
        Ok(Phase::Town { instance, _town_slot })
    }

    /// Joins the run's instance. If it no longer exists, aborts and refunds the run, and returns `None`.
    async fn enter_run(
        &self,
        run: RunId,
        seat: Seat,
        rules: ConnectionRules,
    ) -> Result<Option<ConnectionSide>, StoreError> {
        let server = &self.server;
        let enter = || server.instances.enter_run(run, seat, rules.takes_controls, self.wakeup.clone());
        if let Some(instance) = enter().await {
            return Ok(Some(instance));
        }
        // A run that is just starting may not be registered until the matchmaking lock is released.
        drop(server.matchmaking_lock.lock().await);
        let instance = enter().await;
        if instance.is_none() && !server.shutdown.has_begun() {
            server.store.call(move |tx| runs::refund(tx, run)).await?;
        }
        Ok(instance)
    }

    /// Sends the character's profile, or the account's character list during character selection.
    pub(super) async fn send_profile(&mut self) -> Result<(), StoreError> {
        let server = &self.server;
        let Some(character) = self.character() else {
            let device = self.device;
            let characters = server.store.call(move |tx| profile::character_list(tx, device)).await?;
            self.outbox.push(ServerMessage::CharacterList(characters));
            return Ok(());
        };
        let is_in_town_or_intermission = self.phase.is_in_town_or_intermission();
        let load = move |tx: &Tx| {
            let updates = if is_in_town_or_intermission { take_town_updates(tx, character)? } else { Vec::new() };
            Ok((profile::load(tx, character)?, characters::load_setup(tx, character)?, updates))
        };
        let (mut profile, setup, updates) = server.store.call(load).await?;
        if let Phase::Town { instance, .. } = &self.phase {
            // The hero's weapon, name or cosmetics may have changed.
            instance.update_looks(setup);
        }
        for portal in &mut profile.portals {
            portal.choices.retain(|card| matchmaking::offers_run(server, &card.choice));
        }

        let mut social = server.social.lock();
        social.presence.update(&profile.character, matches!(self.phase, Phase::Town { .. }));
        // Leave the team's chat once the run is over. The phase is checked too, because a spectator's run has already
        // ended in the store.
        if !profile.character.is_in_run && !self.phase.is_match() {
            social.set_team(character, None);
        }
        drop(social);

        self.outbox.push(ServerMessage::Profile(Box::new(profile)));
        self.outbox.extend(updates);
        Ok(())
    }
}

/// The result of a successful `check_access`: the character's card, and the time left on its account's mute.
struct Access {
    card: CharacterCard,
    muted_seconds: u32,
}

/// Checks that the device owns the character, and is not banned.
async fn check_access(store: &Store, character: CharacterId, device: PublicKey) -> Result<Access, Disconnect> {
    let check = move |tx: &Tx| {
        let Some(card) = profile::owned_character(tx, character, device)? else {
            return Ok(Err(Disconnect::UnknownCharacter));
        };
        let ModerationStatus { ban_reason, muted_seconds } = moderation::status(tx, device)?;
        Ok(match ban_reason {
            Some(reason) => Err(Disconnect::Banned { reason }),
            None => Ok(Access { card, muted_seconds }),
        })
    };
    store.call(check).await?
}

/// Refreshes the bounties, pays the credits and cosmetics that have been earned, and returns the messages that follow
/// a profile: each mode's card, and the stored notices, which it deletes.
fn take_town_updates(tx: &Tx, character: CharacterId) -> Result<Vec<ServerMessage>, StoreError> {
    bounties::refresh(tx, character)?;
    earnings::settle(tx, character)?;
    let mut messages = Modes::load_cards(tx, character)?;
    messages.extend(notices::take(tx, character)?.into_iter().map(|(text, kind)| ServerMessage::Notice { text, kind }));
    Ok(messages)
}
