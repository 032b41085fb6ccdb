//! Social state outside any instance: presence, parties and matchmaking queues. It is all in memory, and nothing here
//! blocks.

pub(crate) mod chat;
pub(crate) mod hooks;
pub(crate) mod mailbox;
pub(crate) mod party;
pub(crate) mod party_orders;
pub(crate) mod presence;
pub(crate) mod tick;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use protocol::{CharacterCard, CharacterId, NoticeKind, RunChoice, ServicesCard, SocialState};
use tokio::sync::Notify;

use self::hooks::SocialHooks;
use self::mailbox::Mailbox;
use self::party::Parties;
use self::presence::{Presence, Team};
use self::tick::SocialTicks;
use crate::matchmaking::pending::PendingMatch;
use crate::matchmaking::queue::{CancelReason, Queues, ReadyMatch};
use crate::net::peer::Peer;
use crate::session::disconnect::Disconnect;

pub(crate) type SocialHandle = Arc<Mutex<Social>>;

/// Presence, parties and queues, and the operations that span them.
///
/// The three share one lock, for two reasons. A match must not start if one of its parties has just changed or a member
/// has disconnected. And a player's [`SocialState`] must show all three at the same moment.
///
/// Lock order: a mode's own lock and the chat limiter's are taken after this one, never before.
pub(crate) struct Social {
    pub presence: Presence,
    pub parties: Parties,
    pub queues: Queues,
    /// What every player is told of the outside services. It is refreshed on each social tick.
    pub services: ServicesCard,
    mode_hooks: Vec<Arc<dyn SocialHooks>>,
    now: SocialTicks,
}

impl Social {
    pub fn new(queues: Queues, services: ServicesCard, mode_hooks: Vec<Arc<dyn SocialHooks>>) -> Self {
        Self { presence: Presence::default(), parties: Parties::default(), queues, services, mode_hooks, now: 0 }
    }

    pub fn now(&self) -> SocialTicks {
        self.now
    }

    pub fn tick(&mut self) {
        self.now += 1;
        self.parties.expire_invitations(self.now);
        for character in self.presence.expired(self.now) {
            self.remove_player(character);
        }
    }

    pub fn remove_player(&mut self, character: CharacterId) {
        self.leave_party(character);
        self.presence.remove(character);
        for mode in &self.mode_hooks {
            mode.on_remove(character);
        }
    }

    /// Handles a player who disconnects on purpose. They leave their party at once, with no grace period, but their
    /// hero stays in any run.
    pub fn quit(&mut self, character: CharacterId) {
        self.leave_party(character);
        self.presence.mark_quit(character);
        for mode in &self.mode_hooks {
            mode.on_quit(character, self.now);
        }
    }

    /// Disconnects and removes a deleted character, and resends the profiles of `affected`, its former squadmates.
    pub fn remove_deleted(&mut self, character: CharacterId, affected: &[CharacterId]) {
        self.presence.kick(character, Disconnect::CharacterDeleted);
        self.remove_player(character);
        self.presence.mark_profiles_dirty(affected);
    }

    /// Sets or clears a character's team in a run, and tells the modes. In both cases the Tower stops counting the
    /// character as being on a climb.
    pub fn set_team(&mut self, character: CharacterId, team: Option<Team>) {
        self.presence.set_team(character, team);
        for mode in &self.mode_hooks {
            mode.on_team_set(character);
        }
    }

    /// Returns the name of a character's location, for the `admin players` command.
    pub fn location_name(&self, character: CharacterId) -> &'static str {
        if self.presence.team(character).is_some() {
            "run"
        } else if let Some(place) = self.mode_hooks.iter().find_map(|mode| mode.location_name(character)) {
            place
        } else if self.queues.contains(character) {
            "queue"
        } else {
            "town"
        }
    }

    /// Finds another member of `me`'s party by name.
    pub fn party_member(&self, me: CharacterId, name: &str) -> Option<CharacterId> {
        let other = self.presence.find_by_name(name).ok()?;
        (other != me && self.parties.party_of(me).members.contains(&other)).then_some(other)
    }

    fn leave_party(&mut self, member: CharacterId) {
        let others = self.parties.party_of(member).members.into_iter().filter(|&other| other != member);
        let text = format!("{} has left the party.", self.presence.name(member));
        self.presence.send_notice(others, &text, NoticeKind::Info);
        self.parties.leave(member);
    }

    /// Adds a character to the matchmaking queue. The store must already have validated `choice` and charged its fee.
    pub fn enqueue(&mut self, character: CharacterId, choice: RunChoice) {
        self.queues.join(character, self.parties.party_of(character), choice, self.now);
    }

    pub fn take_expired_tickets(&mut self) -> Vec<(CharacterId, CancelReason)> {
        self.queues.take_expired(&self.presence, &self.parties)
    }

    pub fn take_ready_match(&mut self, can_start_run: bool) -> Option<ReadyMatch> {
        self.queues.take_ready(&self.presence, self.now, can_start_run)
    }

    /// Sends an update to every player whose [`SocialState`] has changed.
    pub fn publish_all(&mut self) {
        self.publish_to(self.presence.characters());
    }

    /// Sends each of `characters` its social state, if that has changed. It is cheaper than `publish_all`, which builds
    /// every player's state.
    pub fn publish_to(&mut self, characters: impl IntoIterator<Item = CharacterId>) {
        let pending_matches = self.queues.pending_matches(&self.presence);
        let match_of: BTreeMap<_, _> =
            pending_matches.iter().flat_map(|pending| pending.players().map(move |it| (it, pending))).collect();
        for character in characters {
            let state = self.social_state(character, match_of.get(&character).copied());
            self.presence.send_social_state(character, state);
        }
    }

    fn social_state(&self, me: CharacterId, pending: Option<&PendingMatch>) -> SocialState {
        let presence = &self.presence;
        let party = self.parties.party_of(me);
        let leader = presence.leader_of(&party.members);
        let mut members = if party.members.len() > 1 { party.members.clone() } else { Vec::new() };
        members.sort_by_key(|&member| member != leader);
        let mut state = SocialState {
            disconnected: members.iter().copied().filter(|&member| !presence.is_connected(member)).collect(),
            party: members.into_iter().filter_map(|member| presence.card(member)).collect(),
            is_sparring: party.is_sparring,
            invitations: self.parties.inviters(me).filter_map(|host| presence.card(host)).collect(),
            queue: self.queues.card(me, &party, pending, presence, self.now),
            services: self.services.clone(),
            ..SocialState::default()
        };
        for mode in &self.mode_hooks {
            mode.extend_state(me, presence, &mut state);
        }
        state
    }
}

/// A guard that keeps a character marked as connected. Dropping it starts the reconnect grace period.
pub(crate) struct PresenceGuard {
    social: SocialHandle,
    pub character: CharacterId,
    pub mailbox: Mailbox,
}

impl PresenceGuard {
    /// Marks a character as connected. The caller must hold its `CharacterLock` for as long as the guard lives, or
    /// dropping the guard could mark a newer connection as disconnected.
    pub fn connect(social: &SocialHandle, card: CharacterCard, peer: Peer, wakeup: Arc<Notify>) -> Self {
        let character = card.id;
        let mailbox = Mailbox::new(wakeup);
        let mut locked = social.lock();
        locked.presence.connect(card, peer, mailbox.clone());
        locked.publish_to([character]);
        Self { social: social.clone(), character, mailbox }
    }
}

impl Drop for PresenceGuard {
    fn drop(&mut self) {
        let social = &mut *self.social.lock();
        social.presence.disconnect(self.character, social.now);
        for mode in &social.mode_hooks {
            mode.on_disconnect(self.character, social.now);
        }
    }
}
