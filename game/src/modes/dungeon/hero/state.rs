//! `HeroState`: the stage that a hero's run has reached, and what the hero is doing.

use protocol::RunOutcome;

use crate::core::digest::StateHasher;
use crate::mode::Seat;
use crate::modes::dungeon::world::{Digest, digest_fields};

/// The stages of a run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HeroState {
    Playing(Activity),
    /// The run has ended, and the hero is frozen until the store has committed the result. Until then, players see the
    /// activity `shown`.
    Committing {
        ending: Ending,
        shown: Activity,
    },
    /// The result is committed, and the death or exit animation plays until the tick `until`.
    Leaving {
        ending: Ending,
        shown: Activity,
        until: u32,
    },
    /// The hero is dead, and its player is watching the hero in the given seat.
    Spectating(Seat),
    /// The player has left. There is no ending if the match finished while the hero was still playing.
    Gone(Option<Ending>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Standing,
    /// The hero is at an exit, or has a [`Recall`]. It can still move and fight, but damage or leaving the exit cancels
    /// the extraction.
    Extracting(Channel),
    /// The hero ran out of health on the server tick `since`, and waits to be revived.
    Downed {
        since: u32,
    },
}

/// How a hero's run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Extracted,
    Died,
    Withdrew,
}

/// The start time of an extraction or a revive. The action must last its full duration in both server ticks and the
/// hero's client ticks, so that a client cannot shorten it by misreporting its lag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Channel {
    pub since: u32,
    since_client_tick: u32,
}

/// A revive in progress. It is not an [`Activity`], because a hero can revive a teammate while it extracts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Revive {
    pub target: Seat,
    pub channel: Channel,
}

/// An extraction by a consumable. The consumable is used up, and the toll paid, only if the extraction succeeds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recall {
    /// The consumable's number.
    pub consumable: u16,
    pub ticks: u32,
    /// The percentage of the Crux and Aether found that is lost.
    pub toll_percent: u8,
}

digest_fields!(Recall { consumable, ticks, toll_percent });
digest_fields!(Channel { since, since_client_tick });
digest_fields!(Revive { target, channel });

impl HeroState {
    /// Returns what players see the hero doing.
    pub fn shown_activity(self) -> Activity {
        match self {
            Self::Playing(shown) | Self::Committing { shown, .. } | Self::Leaving { shown, .. } => shown,
            Self::Spectating(_) | Self::Gone(_) => Activity::Standing,
        }
    }

    /// Returns how the run ended, once that is committed.
    pub fn ending(self) -> Option<Ending> {
        match self {
            Self::Playing(_) | Self::Committing { .. } => None,
            Self::Leaving { ending, .. } => Some(ending),
            Self::Spectating(_) => Some(Ending::Died),
            Self::Gone(ending) => ending,
        }
    }

    /// Freezes the hero until its result is committed. An extraction in progress stays visible only if `ending` is
    /// `Extracted`.
    pub fn end_run(&mut self, ending: Ending) {
        if ending != Ending::Extracted {
            self.cancel_extraction();
        }
        *self = Self::Committing { ending, shown: self.shown_activity() };
    }

    /// Cancels an extraction in progress, and returns whether there was one.
    pub fn cancel_extraction(&mut self) -> bool {
        let is_extracting = matches!(self, Self::Playing(Activity::Extracting(_)));
        if is_extracting {
            *self = Self::Playing(Activity::Standing);
        }
        is_extracting
    }
}

impl Activity {
    pub fn extracting_since(self) -> Option<u32> {
        if let Self::Extracting(channel) = self { Some(channel.since) } else { None }
    }

    pub fn downed_since(self) -> Option<u32> {
        if let Self::Downed { since } = self { Some(since) } else { None }
    }
}

impl From<&RunOutcome> for Ending {
    fn from(outcome: &RunOutcome) -> Self {
        match outcome {
            RunOutcome::Extracted => Self::Extracted,
            RunOutcome::Died { .. } => Self::Died,
            RunOutcome::Withdrew | RunOutcome::Refunded => Self::Withdrew,
        }
    }
}

impl Channel {
    pub fn start(now: u32, client_tick: u32) -> Self {
        Self { since: now, since_client_tick: client_tick }
    }

    pub fn has_lasted(self, ticks: u32, now: u32, client_tick: u32) -> bool {
        now >= self.since + ticks && client_tick >= self.since_client_tick + ticks
    }
}

impl Digest for HeroState {
    fn add_to(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Playing(_) => hasher.number(0),
            Self::Committing { ending, .. } => hasher.number(1).number(ending as u8),
            Self::Leaving { until, .. } => hasher.number(2).number(until),
            Self::Spectating(seat) => hasher.number(3).number(seat.0),
            Self::Gone(_) => hasher.number(4),
        };
        self.ending().map(|ending| ending as u8).add_to(hasher);
        match self.shown_activity() {
            Activity::Standing => hasher.number(0),
            Activity::Extracting(channel) => hasher.number(1).number(channel.since).number(channel.since_client_tick),
            Activity::Downed { since } => hasher.number(2).number(since),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frozen_hero_is_shown_as_it_was_unless_its_extraction_failed() {
        let extracting = Activity::Extracting(Channel::start(5, 3));
        let downed = Activity::Downed { since: 5 };
        for (activity, ending, shown) in [
            (extracting, Ending::Extracted, extracting),
            (extracting, Ending::Died, Activity::Standing),
            (downed, Ending::Died, downed),
        ] {
            let mut state = HeroState::Playing(activity);
            state.end_run(ending);
            assert_eq!((state.shown_activity(), state.ending()), (shown, None));
        }
    }
}
