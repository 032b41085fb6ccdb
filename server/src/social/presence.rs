//! Presence: who is playing, where they are, and delivery to their mailboxes.

use std::collections::BTreeMap;

use protocol::{CharacterCard, CharacterId, NoticeKind, RunId, ServerMessage, SocialState};

use super::mailbox::{Mail, Mailbox};
use super::tick::{SocialTicks, secs_to_ticks};
use crate::net::peer::Peer;
use crate::refusal::Refusal;
use crate::session::disconnect::Disconnect;

/// How long a disconnected player keeps their party and their queue ticket.
const RECONNECT_GRACE_TICKS: SocialTicks = secs_to_ticks(60);
const MAX_LISTED_PLAYERS: usize = 24;

/// One team in one run, which is the audience of its members' team chat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Team {
    pub run: RunId,
    pub number: u8,
}

enum ConnectionState {
    Connected(Mailbox),
    Disconnected { since: SocialTicks },
}

struct Player {
    card: CharacterCard,
    peer: Peer,
    connection: ConnectionState,
    is_in_town: bool,
    /// Whether the player closed the connection on purpose.
    has_quit: bool,
    team: Option<Team>,
    /// The social state that was last sent to the player.
    last_sent_state: Option<SocialState>,
}

impl Player {
    fn mailbox(&self) -> Option<&Mailbox> {
        match &self.connection {
            ConnectionState::Connected(mailbox) => Some(mailbox),
            ConnectionState::Disconnected { .. } => None,
        }
    }

    fn has_been_away_for(&self, duration: SocialTicks, now: SocialTicks) -> bool {
        matches!(self.connection, ConnectionState::Disconnected { since } if now >= since + duration)
    }
}

/// The players who are connected, or who disconnected less than `RECONNECT_GRACE_TICKS` ago.
#[derive(Default)]
pub(crate) struct Presence {
    players: BTreeMap<CharacterId, Player>,
}

/// Methods that change a player's presence.
impl Presence {
    /// Adds a player. One who is reconnecting keeps their team.
    pub(super) fn connect(&mut self, card: CharacterCard, peer: Peer, mailbox: Mailbox) {
        let team = self.team(card.id);
        let link = ConnectionState::Connected(mailbox);
        let player =
            Player { card, peer, connection: link, is_in_town: false, has_quit: false, team, last_sent_state: None };
        self.players.insert(player.card.id, player);
    }

    pub(super) fn disconnect(&mut self, character: CharacterId, now: SocialTicks) {
        if let Some(player) = self.players.get_mut(&character) {
            player.connection = ConnectionState::Disconnected { since: now };
        }
    }

    pub(super) fn mark_quit(&mut self, character: CharacterId) {
        if let Some(player) = self.players.get_mut(&character) {
            player.has_quit = true;
        }
    }

    pub(super) fn remove(&mut self, character: CharacterId) {
        self.players.remove(&character);
    }

    pub(super) fn set_team(&mut self, character: CharacterId, team: Option<Team>) {
        if let Some(player) = self.players.get_mut(&character) {
            player.team = team;
        }
    }

    pub fn update(&mut self, card: &CharacterCard, is_in_town: bool) {
        if let Some(player) = self.players.get_mut(&card.id) {
            player.card = card.clone();
            player.is_in_town = is_in_town;
        }
    }
}

/// Methods that read presence.
impl Presence {
    pub fn contains(&self, character: CharacterId) -> bool {
        self.players.contains_key(&character)
    }

    pub fn is_connected(&self, character: CharacterId) -> bool {
        self.mailbox(character).is_some()
    }

    /// Returns whether a character is connected, and in the town's instance.
    pub fn is_in_town(&self, character: CharacterId) -> bool {
        self.players.get(&character).is_some_and(|player| player.is_in_town && player.mailbox().is_some())
    }

    /// Returns whether a character is not in presence, has quit, or has been disconnected for at least `timeout`.
    pub fn is_absent(&self, character: CharacterId, timeout: SocialTicks, now: SocialTicks) -> bool {
        self.players.get(&character).is_none_or(|player| player.has_quit || player.has_been_away_for(timeout, now))
    }

    /// Returns a group's leader: its first connected member, so that a disconnected leader blocks nobody. If none is
    /// connected, returns the first member.
    pub fn leader_of(&self, members: &[CharacterId]) -> CharacterId {
        members.iter().copied().find(|&member| self.is_connected(member)).unwrap_or(members[0])
    }

    pub fn card(&self, character: CharacterId) -> Option<CharacterCard> {
        self.players.get(&character).map(|player| player.card.clone())
    }

    pub fn name(&self, character: CharacterId) -> &str {
        self.players.get(&character).map_or("Someone", |player| &player.card.name)
    }

    pub fn find_by_name(&self, name: &str) -> Result<CharacterId, Refusal> {
        let player = self.players.values().find(|player| player.card.name.eq_ignore_ascii_case(name));
        player.map(|player| player.card.id).ok_or(Refusal::NoSuchPlayer)
    }

    /// Returns each connected player's card and peer.
    pub fn connected(&self) -> impl Iterator<Item = (&CharacterCard, Peer)> {
        self.players.values().filter(|player| player.mailbox().is_some()).map(|player| (&player.card, player.peer))
    }

    pub fn connected_count(&self) -> usize {
        self.connected().count()
    }

    /// Lists up to `MAX_LISTED_PLAYERS` connected players who are not in a run, other than `requester`.
    pub fn player_list(&self, requester: CharacterId) -> Vec<CharacterCard> {
        let others = self.connected().map(|(card, _)| card).filter(|card| !card.is_in_run && card.id != requester);
        others.take(MAX_LISTED_PLAYERS).cloned().collect()
    }

    pub(super) fn characters(&self) -> Vec<CharacterId> {
        self.players.keys().copied().collect()
    }

    pub(super) fn team(&self, character: CharacterId) -> Option<Team> {
        self.players.get(&character)?.team
    }

    pub(super) fn members_of(&self, team: Team) -> Vec<CharacterId> {
        self.players.values().filter(|player| player.team == Some(team)).map(|player| player.card.id).collect()
    }

    /// Returns the players whose grace period has ended.
    pub(super) fn expired(&self, now: SocialTicks) -> Vec<CharacterId> {
        let expired = self.players.values().filter(|player| player.has_been_away_for(RECONNECT_GRACE_TICKS, now));
        expired.map(|player| player.card.id).collect()
    }
}

/// Methods that deliver to players' mailboxes. A player who is not connected receives nothing.
impl Presence {
    pub fn send(&self, recipients: impl IntoIterator<Item = CharacterId>, message: &ServerMessage) {
        for mailbox in recipients.into_iter().filter_map(|character| self.mailbox(character)) {
            mailbox.send(message.clone());
        }
    }

    pub fn send_notice(&self, recipients: impl IntoIterator<Item = CharacterId>, text: &str, kind: NoticeKind) {
        self.send(recipients, &ServerMessage::Notice { text: text.into(), kind });
    }

    /// Makes these characters' sessions resend their profiles. A session in a match waits until it ends. In town or an
    /// intermission, any stored notices are sent too.
    pub fn mark_profiles_dirty(&self, characters: &[CharacterId]) {
        for &character in characters {
            self.update_mail(character, |mail| mail.is_profile_dirty = true);
        }
    }

    /// Makes a character's session move to the phase that the store now records, and resend its profile. It has no
    /// effect unless the session is in town or in an intermission.
    pub fn notify_phase_change(&self, character: CharacterId) {
        self.update_mail(character, |mail| mail.has_phase_changed = true);
    }

    pub fn kick(&self, character: CharacterId, reason: Disconnect) {
        self.update_mail(character, |mail| mail.kick_reason = Some(reason));
    }

    /// Sends a player's social state, unless it equals the last one sent.
    pub(super) fn send_social_state(&mut self, character: CharacterId, state: SocialState) {
        if let Some(player) = self.players.get_mut(&character)
            && player.last_sent_state.as_ref() != Some(&state)
        {
            if let Some(mailbox) = player.mailbox() {
                mailbox.update(|mail| mail.social_state = Some(state.clone()));
            }
            player.last_sent_state = Some(state);
        }
    }

    fn update_mail(&self, character: CharacterId, change: impl FnOnce(&mut Mail)) {
        if let Some(mailbox) = self.mailbox(character) {
            mailbox.update(change);
        }
    }

    fn mailbox(&self, character: CharacterId) -> Option<&Mailbox> {
        self.players.get(&character)?.mailbox()
    }
}
