//! Groups queue tickets into pending matches, and decides when each can start.

use std::collections::BTreeMap;

use game::content::Ruleset;
use protocol::{CharacterId, FillMode, RunChoice};

use crate::social::party::Party;
use crate::social::tick::{SocialTicks, secs_to_ticks};

/// How long a match that is open to anyone waits for its empty seats to fill before it starts.
const FILL_TIMEOUT_TICKS: SocialTicks = secs_to_ticks(20);

/// One player's entry in the matchmaking queue.
pub(super) struct Ticket {
    pub choice: RunChoice,
    /// The player's party when they joined the queue. The ticket expires if the party changes, since they agreed to
    /// play with these members.
    pub party: Party,
    pub queued_at: SocialTicks,
    /// An id shared by the tickets of all party members in the same queue. When one member queues, the others are
    /// prompted to join, and their clients use this id, from [`protocol::QueueCard`], to show each prompt only once.
    pub prompt_id: u32,
}

/// The queued parties that would make up one run.
pub(crate) struct PendingMatch {
    pub choice: RunChoice,
    /// The parties, longest waiting first.
    parties: Vec<Party>,
    /// The tick at which the last member of the first party joined the queue. The fill timeout counts from it.
    queued_at: SocialTicks,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum QueueStatus {
    Ready,
    StartsIn(SocialTicks),
    Blocked(Blocker),
}

/// Why a pending match cannot start. It displays as the text that its players are shown.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Blocker {
    #[error("There is nobody to fight yet, and this server has no bot rivals.")]
    NoRivals,
    #[error("The server is running all the dungeons it can. Yours starts when one ends.")]
    ServerFull,
}

impl PendingMatch {
    pub fn players(&self) -> impl Iterator<Item = CharacterId> {
        self.parties.iter().flat_map(|party| party.members.iter().copied())
    }

    /// Returns the groups of players that must each stay on one team: whole parties, except that a sparring party is
    /// split into single players if the ruleset has rival teams.
    pub(super) fn groups(&self, ruleset: &Ruleset) -> Vec<Vec<CharacterId>> {
        let size = |party: &Party| if party.is_sparring && ruleset.rivals { 1 } else { party.members.len() };
        self.parties.iter().flat_map(|party| party.members.chunks(size(party)).map(<[_]>::to_vec)).collect()
    }

    pub(super) fn status(
        &self,
        now: SocialTicks,
        ruleset: &Ruleset,
        has_bots: bool,
        can_start_run: bool,
    ) -> QueueStatus {
        let is_open = self.choice.fill == FillMode::Anyone && self.players().count() < ruleset.seats.into();
        let fill_ticks_left = (self.queued_at + FILL_TIMEOUT_TICKS).saturating_sub(now);
        if ruleset.rivals && !has_bots && self.groups(ruleset).len() < 2 {
            QueueStatus::Blocked(Blocker::NoRivals)
        } else if is_open && fill_ticks_left > 0 {
            QueueStatus::StartsIn(fill_ticks_left)
        } else if !can_start_run {
            QueueStatus::Blocked(Blocker::ServerFull)
        } else {
            QueueStatus::Ready
        }
    }
}

/// Groups parties into matches, first come first served, and returns the oldest match first. A party counts only once
/// all its members are queued and connected.
pub(super) fn build_matches(
    tickets: &BTreeMap<CharacterId, Ticket>,
    is_connected: impl Fn(CharacterId) -> bool,
    seats: impl Fn(&RunChoice) -> usize,
) -> Vec<PendingMatch> {
    let leaders = tickets.iter().filter(|&(&character, ticket)| ticket.party.members[0] == character);
    let complete_since = |ticket: &Ticket| {
        ticket.party.members.iter().try_fold(0, |since: SocialTicks, &member| {
            let theirs = tickets
                .get(&member)
                .filter(|it| it.choice.shares_queue_with(&ticket.choice) && it.party == ticket.party)?;
            is_connected(member).then_some(since.max(theirs.queued_at))
        })
    };
    let mut ready: Vec<(SocialTicks, &Ticket)> =
        leaders.filter_map(|(_, ticket)| Some((complete_since(ticket)?, ticket))).collect();
    ready.sort_by_key(|&(since, _)| since);

    let mut pending_matches: Vec<PendingMatch> = Vec::new();
    for (since, Ticket { choice, party, .. }) in ready {
        let accepts = |pending: &&mut PendingMatch| {
            choice.fill == FillMode::Anyone
                && pending.choice.shares_queue_with(choice)
                && pending.players().count() + party.members.len() <= seats(choice)
        };
        match pending_matches.iter_mut().find(accepts) {
            Some(pending) => pending.parties.push(party.clone()),
            None => pending_matches.push(PendingMatch {
                choice: choice.clone(),
                parties: vec![party.clone()],
                queued_at: since,
            }),
        }
    }
    pending_matches
}
