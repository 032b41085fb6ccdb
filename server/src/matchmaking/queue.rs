//! The matchmaking queues. Each player joins and pays separately, and a party is matched once all its members have
//! joined.

use std::collections::BTreeMap;
use std::sync::Arc;

use game::content::{Content, Ruleset};
use protocol::{CharacterId, FillMode, QueueCard, QueuedPlayer, RunChoice};

use super::pending::{self, PendingMatch, QueueStatus, Ticket};
use crate::refusal::Refusal;
use crate::settings::BotPolicy;
use crate::social::party::{Parties, Party};
use crate::social::presence::Presence;
use crate::social::tick::{SOCIAL_TICKS_PER_SECOND, SocialTicks};

/// A match that is ready to start. Its players have been removed from the queue.
pub(crate) struct ReadyMatch {
    pub choice: RunChoice,
    /// The groups of players that must each stay on one team.
    pub groups: Vec<Vec<CharacterId>>,
    pub has_bots: bool,
}

/// Why the server has taken a player out of the queue.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum CancelReason {
    #[error("You were away.")]
    Away,
    #[error("Your party changed.")]
    PartyChanged,
    #[error("The run could not start.")]
    StartFailed,
}

pub(crate) struct Queues {
    content: Arc<Content>,
    bot_policy: BotPolicy,
    tickets: BTreeMap<CharacterId, Ticket>,
    /// A wrapping count of joins, which supplies each `Ticket::prompt_id`.
    join_count: u32,
    /// Whether the server had capacity for another run at the last check.
    can_start_run: bool,
}

impl Queues {
    pub fn new(content: Arc<Content>, bot_policy: BotPolicy) -> Self {
        Self { content, bot_policy, tickets: BTreeMap::new(), join_count: 0, can_start_run: true }
    }

    /// Checks that nothing about `party` prevents queueing for `choice`.
    pub fn check_party(&self, party: &Party, choice: &RunChoice) -> Result<(), Refusal> {
        let ruleset = self.content.rulesets.get(&choice.ruleset).ok_or(Refusal::NoSuchRun)?;
        let lacks_rivals = ruleset.rivals && !party.is_sparring && !self.has_bots(choice);
        if self.tickets_of(party).any(|ticket| !ticket.choice.shares_queue_with(choice)) {
            Err(Refusal::PartyInOtherQueue)
        } else if party.members.len() > ruleset.seats.into() {
            Err(Refusal::PartyTooLarge)
        } else if lacks_rivals && choice.fill != FillMode::Anyone {
            Err(Refusal::NoRivals)
        } else {
            Ok(())
        }
    }

    /// Returns whether a member of `party` is queued with exactly this choice.
    pub fn has_party_chosen(&self, party: &Party, choice: &RunChoice) -> bool {
        self.tickets_of(party).any(|ticket| ticket.choice == *choice)
    }

    pub fn join(&mut self, character: CharacterId, party: Party, choice: RunChoice, now: SocialTicks) {
        self.join_count = self.join_count.wrapping_add(1);
        let earlier_ticket = self.tickets_of(&party).find(|ticket| ticket.choice.shares_queue_with(&choice));
        let prompt_id = earlier_ticket.map_or(self.join_count, |ticket| ticket.prompt_id);
        self.tickets.insert(character, Ticket { choice, party, queued_at: now, prompt_id });
    }

    pub fn leave(&mut self, character: CharacterId) {
        self.tickets.remove(&character);
    }

    pub fn contains(&self, character: CharacterId) -> bool {
        self.tickets.contains_key(&character)
    }

    /// Removes the tickets of players who are no longer in `presence` or whose party has changed, and returns those
    /// players.
    pub fn take_expired(&mut self, presence: &Presence, parties: &Parties) -> Vec<(CharacterId, CancelReason)> {
        let mut expired = Vec::new();
        for (&character, ticket) in &self.tickets {
            if !presence.contains(character) {
                expired.push((character, CancelReason::Away));
            } else if ticket.party != parties.party_of(character) {
                expired.push((character, CancelReason::PartyChanged));
            }
        }
        for &(character, _) in &expired {
            self.leave(character);
        }
        expired
    }

    /// Returns the oldest match that can start now, and removes its players from the queue.
    pub fn take_ready(&mut self, presence: &Presence, now: SocialTicks, can_start_run: bool) -> Option<ReadyMatch> {
        self.can_start_run = can_start_run;
        let ready = self.pending_matches(presence).into_iter().find(|it| self.status(it, now) == QueueStatus::Ready)?;
        for character in ready.players() {
            self.leave(character);
        }
        Some(ReadyMatch {
            groups: ready.groups(self.ruleset(&ready.choice)),
            has_bots: self.has_bots(&ready.choice),
            choice: ready.choice,
        })
    }

    pub fn pending_matches(&self, presence: &Presence) -> Vec<PendingMatch> {
        let seats = |choice: &RunChoice| usize::from(self.ruleset(choice).seats);
        pending::build_matches(&self.tickets, |character| presence.is_connected(character), seats)
    }

    /// Builds `me`'s view of the queue that they or their party are in. `pending` is the match that they are part of.
    pub fn card(
        &self,
        me: CharacterId,
        party: &Party,
        pending: Option<&PendingMatch>,
        presence: &Presence,
        now: SocialTicks,
    ) -> Option<QueueCard> {
        let Ticket { choice, .. } = self.tickets.get(&me).or_else(|| self.tickets_of(party).next())?;
        let (starts_in_secs, blocker) = match pending.map(|pending| self.status(pending, now)) {
            Some(QueueStatus::Ready) => (Some(0), None),
            Some(QueueStatus::StartsIn(ticks)) => (Some(ticks.div_ceil(SOCIAL_TICKS_PER_SECOND) as u16), None),
            Some(QueueStatus::Blocked(blocker)) => (None, Some(blocker.to_string())),
            None => (None, Some(self.describe_missing_members(party, presence))),
        };
        let characters = pending.map_or_else(|| party.members.clone(), |pending| pending.players().collect());
        let waiting_player = |character| {
            let waited_secs = (now - self.tickets.get(&character)?.queued_at) / SOCIAL_TICKS_PER_SECOND;
            Some(QueuedPlayer {
                character: presence.card(character)?,
                waited_secs: u16::try_from(waited_secs).unwrap_or(u16::MAX),
            })
        };
        Some(QueueCard {
            choice: pending.map_or(choice, |pending| &pending.choice).clone(),
            has_joined: self.contains(me),
            prompt_id: self.tickets_of(party).map(|ticket| ticket.prompt_id).max().unwrap_or(0),
            waiting: characters.into_iter().filter_map(waiting_player).collect(),
            seats: self.ruleset(choice).seats,
            starts_in_secs,
            blocker,
        })
    }

    fn describe_missing_members(&self, party: &Party, presence: &Presence) -> String {
        let mut names = Vec::new();
        for &member in &party.members {
            if !presence.is_connected(member) {
                names.push(format!("{} (away)", presence.name(member)));
            } else if !self.contains(member) {
                names.push(presence.name(member).to_owned());
            }
        }
        format!("Waiting for {}.", names.join(", "))
    }

    fn tickets_of<'a>(&'a self, party: &Party) -> impl Iterator<Item = &'a Ticket> {
        party.members.iter().filter_map(|member| self.tickets.get(member))
    }

    fn status(&self, pending: &PendingMatch, now: SocialTicks) -> QueueStatus {
        pending.status(now, self.ruleset(&pending.choice), self.has_bots(&pending.choice), self.can_start_run)
    }

    fn has_bots(&self, choice: &RunChoice) -> bool {
        self.bot_policy.fills_seats(self.ruleset(choice), choice.fill)
    }

    fn ruleset(&self, choice: &RunChoice) -> &Ruleset {
        &self.content.rulesets[&choice.ruleset]
    }
}
