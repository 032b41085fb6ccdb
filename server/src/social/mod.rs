//! Social state outside any instance: presence, parties, matchmaking queues, arena lobbies and chat. It is all in
//! memory, and nothing here blocks.

mod chat;
mod mailbox;
pub(crate) mod party;
pub(crate) mod tick;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;
use game::content::{Content, Ruleset};
use protocol::{
    Channel, CharacterCard, CharacterId, ChatLine, FillMode, NoticeKind, PartyOrder, QueueCard, RunChoice,
    ServerMessage, SocialState,
};

use self::chat::ChatLimiter;
pub(crate) use self::chat::validate_chat;
pub(crate) use self::mailbox::{Mail, Mailbox};
use self::party::{Parties, Party};
pub(crate) use self::tick::SOCIAL_TICK_INTERVAL;
use self::tick::{TICKS_PER_SECOND, Ticks, seconds};
use crate::matchmaking::queue;
use crate::matchmaking::queue::{PendingMatch, QueueStatus, Ticket};
use crate::modes::arena::lobby::Lobbies;
use crate::modes::arena::lobby_orders;
use crate::modes::tower::timers::{ABSENCE_TIMEOUT_TICKS, SquadTimers};
use crate::net::peer::Peer;
use crate::settings::Settings;
use crate::store::tower::TowerChange;
use crate::store::{ClimbId, RunId};

/// How long a disconnected player keeps their party and their queue ticket.
const RECONNECT_GRACE_TICKS: Ticks = seconds(60);
const MAX_LISTED_PLAYERS: usize = 24;
/// The speaker name on admin announcements. No character can have this name.
const SERVER_SPEAKER: &str = "[Server]";

/// A match that is ready to start. Its players have been removed from the queue.
pub(crate) struct ReadyMatch {
    pub choice: RunChoice,
    pub parties: Vec<Vec<CharacterId>>,
    pub bots: bool,
}

/// The group that receives a player's team chat, in place of their party.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChatTeam {
    Dungeon(RunId, u8),
    Tower(ClimbId),
}

/// A player who is connected, or who disconnected less than `RECONNECT_GRACE_TICKS` ago.
pub(crate) struct OnlinePlayer {
    pub card: CharacterCard,
    peer: Peer,
    /// The connection's mailbox, or the tick at which the player disconnected.
    pub mailbox: Result<Mailbox, Ticks>,
    pub is_in_town: bool,
    /// Whether the player closed the connection on purpose.
    has_quit: bool,
    team: Option<ChatTeam>,
    /// The social state that was last sent to the player.
    social_state: Option<SocialState>,
    chat_limiter: ChatLimiter,
}

#[derive(Clone)]
pub(crate) struct SocialHandle(Arc<Mutex<Social>>);

impl SocialHandle {
    pub fn new(content: Arc<Content>, settings: Settings) -> Self {
        let (players, chat_cooldowns, parties, tickets, squad_timers, lobbies) = Default::default();
        Self(Arc::new(Mutex::new(Social {
            content,
            settings,
            now: 0,
            queue_joins: 0,
            can_start_run: true,
            players,
            chat_cooldowns,
            parties,
            tickets,
            squad_timers,
            lobbies,
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Social> {
        self.0.lock()
    }

    /// Marks a character as connected. The caller must hold its `CharacterLock` for as long as the guard lives.
    pub fn connect(&self, card: CharacterCard, peer: Peer, wakeup: Arc<Notify>) -> PresenceGuard {
        let (character, mailbox, mut social) = (card.id, Mailbox::new(wakeup), self.lock());
        let (team, chat_limiter) = match social.players.remove(&character) {
            Some(player) => (player.team, player.chat_limiter),
            None => (None, social.chat_cooldowns.remove(&character).unwrap_or_default()),
        };
        let player = OnlinePlayer {
            card,
            peer,
            mailbox: Ok(mailbox.clone()),
            is_in_town: false,
            has_quit: false,
            team,
            social_state: None,
            chat_limiter,
        };
        social.players.insert(character, player);
        social.publish_to([character]);
        PresenceGuard { social: self.clone(), character, mailbox }
    }
}

/// A guard that keeps a character marked as connected. Dropping it starts the reconnect grace period.
pub(crate) struct PresenceGuard {
    social: SocialHandle,
    pub character: CharacterId,
    pub mailbox: Mailbox,
}

impl Drop for PresenceGuard {
    fn drop(&mut self) {
        let social = &mut *self.social.lock();
        if let Some(player) = social.players.get_mut(&self.character) {
            player.mailbox = Err(social.now);
            if let Some(ChatTeam::Tower(climb)) = player.team {
                social.squad_timers.record_presence_change(climb, social.now);
            }
        }
    }
}

pub(crate) struct Social {
    pub content: Arc<Content>,
    pub settings: Settings,
    now: Ticks,
    /// A wrapping count of queue joins, which supplies each `Ticket::prompt_id`.
    queue_joins: u32,
    /// Whether the server had capacity for another run at the last check.
    can_start_run: bool,
    pub players: BTreeMap<CharacterId, OnlinePlayer>,
    /// The chat limiters of players who left just after chatting, so that reconnecting does not reset the rate limit.
    chat_cooldowns: BTreeMap<CharacterId, ChatLimiter>,
    parties: Parties,
    tickets: BTreeMap<CharacterId, Ticket>,
    squad_timers: SquadTimers,
    pub lobbies: Lobbies,
}

impl Social {
    pub fn tick(&mut self) {
        self.now += 1;
        self.parties.expire(self.now);
        self.chat_cooldowns.retain(|_, chat_limiter| !chat_limiter.is_full());
        let is_expired = |player: &OnlinePlayer| {
            player.mailbox.as_ref().is_err_and(|since| self.now >= since + RECONNECT_GRACE_TICKS)
        };
        let expired: Vec<_> =
            self.players.values().filter(|player| is_expired(player)).map(|player| player.card.id).collect();
        expired.into_iter().for_each(|character| self.remove_player(character));
    }

    pub fn remove_player(&mut self, character: CharacterId) {
        self.leave_party(character);
        self.lobbies.leave(character);
        self.chat_cooldowns.extend(self.players.remove(&character).map(|player| (character, player.chat_limiter)));
    }

    /// Handles a player who leaves on purpose. They get no grace period, though their hero stays in any run.
    pub fn quit(&mut self, character: CharacterId) {
        self.leave_party(character);
        self.lobbies.leave(character);
        let Some(player) = self.players.get_mut(&character) else { return };
        player.has_quit = true;
        if let Some(ChatTeam::Tower(climb)) = player.team {
            self.squad_timers.schedule_presence_check(climb, self.now);
        }
    }

    /// Disconnects and removes a character that has been deleted. `squad_mates` were in its Tower squad.
    pub fn remove_deleted(&mut self, character: CharacterId, squad_mates: &[CharacterId]) {
        self.kick(character, "This character has been deleted. It can be brought back for a week.");
        self.remove_player(character);
        squad_mates.iter().for_each(|&mate| self.mark_profile_dirty(mate));
    }

    pub fn online_count(&self) -> usize {
        self.players.values().filter(|player| player.mailbox.is_ok()).count()
    }

    /// Updates a player's card and location, and clears their chat team once they leave a run. Spectators keep theirs.
    pub fn update_player(&mut self, card: &CharacterCard, is_in_town: bool, is_spectating: bool) {
        if let Some(player) = self.players.get_mut(&card.id) {
            player.team = player.team.filter(|_| card.in_run || is_spectating);
            (player.card, player.is_in_town) = (card.clone(), is_in_town);
        }
    }

    /// Makes a character's session resend its profile and any notices.
    pub fn mark_profile_dirty(&self, character: CharacterId) {
        self.mailbox(character).into_iter().for_each(|mailbox| mailbox.update(|mail| mail.profile_dirty = true));
    }

    /// Makes a character's session move to the phase that the store now records.
    pub fn notify_phase_change(&self, character: CharacterId) {
        self.mailbox(character).into_iter().for_each(|mailbox| mailbox.update(|mail| mail.phase_changed = true));
    }

    /// Records that a character is in the Tower, and schedules a presence check for its squad.
    pub fn set_in_tower(&mut self, character: CharacterId, climb: ClimbId) {
        self.players.get_mut(&character).into_iter().for_each(|player| player.team = Some(ChatTeam::Tower(climb)));
        self.squad_timers.record_presence_change(climb, self.now);
    }

    /// Notifies the players affected by a change in the Tower, and restarts the squad's idle timer.
    pub fn apply_tower_change(&mut self, change: &TowerChange) {
        change.affected.iter().for_each(|&character| self.mark_profile_dirty(character));
        if let Some((host, guest)) = change.invitation {
            self.mark_profile_dirty(guest);
            // The Tower's card, which lists invitations, is sent only in town and on a landing.
            if let Some(mailbox) = self.mailbox(guest).filter(|_| !self.players[&guest].is_in_town) {
                mailbox.send(ServerMessage::SquadInvitation(self.name(host).into()));
            }
        }
        change.climb.into_iter().for_each(|climb| self.squad_timers.record_activity(climb, self.now));
    }

    pub fn take_idle_squads(&mut self) -> Vec<ClimbId> {
        self.squad_timers.take_idle(self.now)
    }

    pub fn retry_idle_timer(&mut self, climb: ClimbId) {
        self.squad_timers.retry_idle(climb, self.now);
    }

    pub fn retry_presence_check(&mut self, climb: ClimbId) {
        self.squad_timers.retry_presence_check(climb, self.now);
    }

    /// Takes the squads whose presence check is due, each with its members who are connected or only briefly
    /// disconnected.
    pub fn due_presence_checks(&mut self) -> Vec<(ClimbId, Vec<CharacterId>)> {
        let due = self.squad_timers.take_presence_checks(self.now);
        let is_present = |player: &&OnlinePlayer| {
            !player.has_quit
                && player.mailbox.as_ref().err().is_none_or(|since| self.now < since + ABSENCE_TIMEOUT_TICKS)
        };
        let members =
            |climb| self.players.values().filter(move |it| it.team == Some(ChatTeam::Tower(climb))).filter(is_present);
        due.into_iter().map(|climb| (climb, members(climb).map(|player| player.card.id).collect())).collect()
    }

    /// Counts one action against a character's chat rate limit, and fails if the limit is reached.
    pub fn check_chat_rate(&mut self, character: CharacterId) -> Result<(), String> {
        self.players.get_mut(&character).map_or(Ok(()), |player| player.chat_limiter.check_rate())
    }

    pub fn players_in_town(&self, requester: CharacterId) -> Vec<CharacterCard> {
        let in_town =
            self.players.values().filter(|it| it.mailbox.is_ok() && !it.card.in_run && it.card.id != requester);
        in_town.take(MAX_LISTED_PLAYERS).map(|player| player.card.clone()).collect()
    }

    pub fn send_chat(&mut self, speaker: CharacterId, channel: Channel, text: &str) -> Result<(), String> {
        let text = validate_chat(text)?.into();
        let Some(player) = self.players.get_mut(&speaker) else { return Ok(()) };
        player.chat_limiter.check_mute_and_rate()?;
        let (line, team) = (ChatLine { channel, speaker: player.card.name.clone(), text }, player.team);
        let party = self
            .lobbies
            .lobby_of(speaker)
            .map_or_else(|| self.parties.party_of(speaker).members, |lobby| lobby.members.clone());
        let is_recipient = |player: &&OnlinePlayer| match (channel, team) {
            (Channel::Everyone, _) => true,
            (Channel::Tower, _) => matches!(player.team, Some(ChatTeam::Tower(_))) || player.card.id == speaker,
            (Channel::Team, Some(_)) => player.team == team,
            (Channel::Team, None) => party.contains(&player.card.id),
        };
        let mailboxes = self.players.values().filter(is_recipient).flat_map(|player| &player.mailbox);
        mailboxes.for_each(|mailbox| mailbox.send(ServerMessage::Chat(line.clone())));
        Ok(())
    }

    /// Sends an admin announcement to everyone. Returns the number of recipients.
    pub fn announce(&self, text: &str) -> usize {
        let line = ChatLine { channel: Channel::Everyone, speaker: SERVER_SPEAKER.into(), text: text.into() };
        let mailboxes = self.players.values().flat_map(|player| &player.mailbox);
        mailboxes.for_each(|mailbox| mailbox.send(ServerMessage::Chat(line.clone())));
        self.online_count()
    }

    /// Disconnects a character. Returns whether it was connected.
    pub fn kick(&self, character: CharacterId, reason: &str) -> bool {
        self.mailbox(character)
            .inspect(|mailbox| mailbox.update(|mail| mail.kick_reason = Some(reason.into())))
            .is_some()
    }

    /// Mutes a character. Returns whether it is online or within its grace period.
    pub fn mute(&mut self, character: CharacterId, seconds: u32) -> bool {
        self.players.get_mut(&character).map(|player| player.chat_limiter.mute(seconds)).is_some()
    }

    /// Returns each connected player's card, peer and location ("run", "tower", "queue" or "town").
    pub fn online_players(&self) -> impl Iterator<Item = (CharacterCard, Peer, &'static str)> {
        let location = |player: &OnlinePlayer| match player.team {
            Some(ChatTeam::Dungeon(..)) => "run",
            Some(ChatTeam::Tower(_)) => "tower",
            None if self.is_queued(player.card.id) => "queue",
            None => "town",
        };
        self.players.values().filter(|it| it.mailbox.is_ok()).map(move |it| (it.card.clone(), it.peer, location(it)))
    }

    pub fn handle_party_order(&mut self, me: CharacterId, order: &PartyOrder) -> Result<(), String> {
        match order {
            PartyOrder::Invite(name) => {
                let guest = self.find_by_name(name)?;
                self.check_chat_rate(me)?;
                self.parties.invite(me, guest, self.now)?;
                self.send_notice([me], &format!("{} has been invited.", self.name(guest)), NoticeKind::Confirmation);
            }
            PartyOrder::Accept(name) => {
                self.parties.accept(me, self.find_by_name(name)?)?;
                self.send_notice(
                    self.parties.party_of(me).members,
                    &format!("{} has joined the party.", self.name(me)),
                    NoticeKind::Joined,
                );
            }
            PartyOrder::Decline(name) => {
                let host = self.find_by_name(name)?;
                if self.parties.decline(me, host) {
                    self.send_notice([host], &format!("{} will not join the party.", self.name(me)), NoticeKind::Info);
                }
            }
            PartyOrder::DeclineQueue => {
                self.check_chat_rate(me)?;
                let waiting =
                    self.parties.party_of(me).members.into_iter().filter(|&it| it != me && self.is_queued(it));
                self.send_notice(waiting, &format!("{} is not coming yet.", self.name(me)), NoticeKind::Info);
            }
            PartyOrder::Leave => self.leave_party(me),
            PartyOrder::Kick(name) => {
                self.require_leader(me)?;
                let member = self.find_by_name(name)?;
                self.parties.expel(me, member)?;
                self.send_notice([member], "You are no longer in the party.", NoticeKind::Info);
            }
            &PartyOrder::Spar(sparring) => {
                self.require_leader(me)?;
                self.parties.set_sparring(me, sparring);
                let notice = if sparring {
                    "In PvPvE, your party may now be each other's rivals."
                } else {
                    "Your party is one team again."
                };
                self.send_notice(self.parties.party_of(me).members, notice, NoticeKind::Info);
            }
        }
        Ok(())
    }

    /// Returns the party's leader: its first connected member, so that a disconnected leader blocks nobody.
    fn leader(&self, party: &Party) -> CharacterId {
        party.members.iter().copied().find(|&member| self.mailbox(member).is_some()).unwrap_or(party.members[0])
    }

    fn require_leader(&self, me: CharacterId) -> Result<(), &'static str> {
        if self.leader(&self.parties.party_of(me)) == me { Ok(()) } else { Err("Only the party's leader can do that.") }
    }

    /// Finds another member of `me`'s party by name.
    pub fn party_member(&self, me: CharacterId, name: &str) -> Option<CharacterId> {
        self.find_by_name(name).ok().filter(|other| *other != me && self.parties.party_of(me).members.contains(other))
    }

    /// Returns the reason, if any, that `me`'s party prevents queueing for `choice`.
    pub fn validate_choice(&self, me: CharacterId, choice: &RunChoice) -> Option<&'static str> {
        let (party, ruleset) = (self.parties.party_of(me), self.content.rulesets.get(&choice.ruleset)?);
        let lacks_rivals = ruleset.rivals && !party.sparring && !self.settings.has_bots(ruleset, choice.fill);
        if party.members.iter().filter_map(|member| self.tickets.get(member)).any(|ticket| ticket.choice != *choice) {
            Some("Your party is waiting for another run. Join them, or leave the party.")
        } else if party.members.len() > ruleset.seats.into() {
            Some("Your party is too large for that run.")
        } else if lacks_rivals && choice.fill != FillMode::Anyone {
            Some("This server has no bot rivals, so there would be nobody to fight. Go with other players.")
        } else {
            None
        }
    }

    /// Adds a character to the matchmaking queue. The store must already have accepted `choice`.
    pub fn enqueue(&mut self, character: CharacterId, choice: RunChoice) {
        self.queue_joins = self.queue_joins.wrapping_add(1);
        let party = self.parties.party_of(character);
        let mut party_tickets = party.members.iter().filter_map(|member| self.tickets.get(member));
        let prompt_id =
            party_tickets.find(|ticket| ticket.choice == choice).map_or(self.queue_joins, |ticket| ticket.prompt_id);
        self.tickets.insert(character, Ticket { choice, party, since: self.now, prompt_id });
    }

    pub fn is_queued(&self, character: CharacterId) -> bool {
        self.tickets.contains_key(&character)
    }

    pub fn dequeue(&mut self, character: CharacterId) {
        self.tickets.remove(&character);
    }

    /// Removes the tickets of players who have left or whose party has changed, and returns them with the reason.
    pub fn expired_tickets(&mut self) -> Vec<(CharacterId, &'static str)> {
        let reason = |(&character, ticket): (&CharacterId, &Ticket)| match self.players.get(&character) {
            None => Some((character, "You were away.")),
            Some(_) => (ticket.party != self.parties.party_of(character)).then_some((character, "Your party changed.")),
        };
        let expired_tickets: Vec<_> = self.tickets.iter().filter_map(reason).collect();
        expired_tickets.iter().for_each(|(character, _)| drop(self.tickets.remove(character)));
        expired_tickets
    }

    pub fn next_ready_match(&mut self, can_start_run: bool) -> Option<ReadyMatch> {
        self.can_start_run = can_start_run;
        let pending =
            self.pending_matches().into_iter().find(|pending| self.queue_status(pending) == QueueStatus::Ready)?;
        pending.players().for_each(|character| drop(self.tickets.remove(&character)));
        let ruleset = self.ruleset(&pending.choice);
        let (parties, bots) = (pending.groups(ruleset), self.settings.has_bots(ruleset, pending.choice.fill));
        Some(ReadyMatch { choice: pending.choice, parties, bots })
    }

    pub fn assign_to_run(&mut self, character: CharacterId, run: RunId, team: u8) {
        if let Some(player) = self.players.get_mut(&character) {
            player.team = Some(ChatTeam::Dungeon(run, team));
        }
        self.notify_phase_change(character);
    }

    /// Sends an update to every player whose party, invitations, queue or lobby has changed.
    pub fn publish_all(&mut self) {
        self.publish_to(self.players.keys().copied().collect::<Vec<_>>());
    }

    /// Sends any update to the given players only, without waiting for the next tick. One player's request must not
    /// cost a scan of every player.
    pub fn publish_to(&mut self, characters: impl IntoIterator<Item = CharacterId>) {
        let pending_matches = self.pending_matches();
        let match_of: BTreeMap<_, _> =
            pending_matches.iter().flat_map(|pending| pending.players().map(move |it| (it, pending))).collect();
        for character in characters {
            let social_state = self.social_state(character, match_of.get(&character).copied());
            let player = self.players.get_mut(&character);
            let Some(player) = player.filter(|it| it.social_state.as_ref() != Some(&social_state)) else { continue };
            player
                .mailbox
                .iter()
                .for_each(|mailbox| mailbox.update(|mail| mail.social_state = Some(social_state.clone())));
            player.social_state = Some(social_state);
        }
    }

    fn social_state(&self, me: CharacterId, pending: Option<&PendingMatch>) -> SocialState {
        let party = self.parties.party_of(me);
        let card = |character| self.players.get(&character).map(|player| player.card.clone());
        let queued_player = |character| {
            let waited = (self.now - self.tickets.get(&character)?.since) / TICKS_PER_SECOND;
            Some((card(character)?, waited.min(u16::MAX.into()) as u16))
        };
        let ticket = self.tickets.get(&me).or_else(|| party.members.iter().find_map(|member| self.tickets.get(member)));
        let queue = ticket.map(|Ticket { choice, .. }| {
            let is_missing = |member: &&CharacterId| !self.is_queued(**member) || self.mailbox(**member).is_none();
            let (starts_in_secs, blocker) = match pending.map(|pending| self.queue_status(pending)) {
                Some(QueueStatus::Ready) => (Some(0), None),
                Some(QueueStatus::StartsIn(ticks)) => (Some(ticks.div_ceil(TICKS_PER_SECOND) as u16), None),
                Some(QueueStatus::Blocked(reason)) => (None, Some(reason.into())),
                None => {
                    let name =
                        |&it| format!("{}{}", self.name(it), if self.mailbox(it).is_none() { " (away)" } else { "" });
                    let names: Vec<String> = party.members.iter().filter(is_missing).map(name).collect();
                    (None, Some(format!("Waiting for {}.", names.join(", "))))
                }
            };
            let characters = pending.map_or_else(|| party.members.clone(), |pending| pending.players().collect());
            QueueCard {
                choice: choice.clone(),
                joined: self.is_queued(me),
                prompt_id: party
                    .members
                    .iter()
                    .filter_map(|it| Some(self.tickets.get(it)?.prompt_id))
                    .max()
                    .unwrap_or(0),
                waiting: characters.into_iter().filter_map(queued_player).collect(),
                seats: self.ruleset(choice).seats,
                starts_in_secs,
                blocker,
            }
        });
        let mut members = if party.members.len() > 1 { party.members.clone() } else { Vec::new() };
        members.sort_by_key(|&member| member != self.leader(&party));
        SocialState {
            away: members.iter().copied().filter(|&member| self.mailbox(member).is_none()).collect(),
            party: members.into_iter().filter_map(card).collect(),
            sparring: party.sparring,
            invitations: self.parties.inviters(me).filter_map(card).collect(),
            queue,
            lobby: lobby_orders::lobby_card(self, me),
        }
    }

    fn pending_matches(&self) -> Vec<PendingMatch> {
        queue::build_matches(&self.tickets, |it| self.mailbox(it).is_some(), |choice| self.ruleset(choice).seats.into())
    }

    fn queue_status(&self, pending: &PendingMatch) -> QueueStatus {
        let ruleset = self.ruleset(&pending.choice);
        pending.status(self.now, ruleset, self.settings.has_bots(ruleset, pending.choice.fill), self.can_start_run)
    }

    fn ruleset(&self, choice: &RunChoice) -> &Ruleset {
        &self.content.rulesets[&choice.ruleset]
    }

    fn leave_party(&mut self, member: CharacterId) {
        let others = self.parties.party_of(member).members.into_iter().filter(|&other| other != member);
        self.send_notice(others, &format!("{} has left the party.", self.name(member)), NoticeKind::Info);
        self.parties.leave(member);
    }

    pub(crate) fn send_notice(&self, characters: impl IntoIterator<Item = CharacterId>, text: &str, kind: NoticeKind) {
        for mailbox in characters.into_iter().filter_map(|character| self.mailbox(character)) {
            mailbox.send(ServerMessage::Notice { text: text.into(), kind });
        }
    }

    fn mailbox(&self, character: CharacterId) -> Option<&Mailbox> {
        self.players.get(&character)?.mailbox.as_ref().ok()
    }

    pub fn name(&self, character: CharacterId) -> &str {
        self.players.get(&character).map_or("Someone", |player| &player.card.name)
    }

    pub(crate) fn find_by_name(&self, name: &str) -> Result<CharacterId, &'static str> {
        let player = self.players.values().find(|player| player.card.name.eq_ignore_ascii_case(name));
        player.map(|player| player.card.id).ok_or("Nobody of that name is playing.")
    }
}
