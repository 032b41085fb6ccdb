//! `Scoreboard`: each seat's score in a dungeon contest, and the places of the teams.

use std::cmp::Reverse;

use crate::core::digest::StateHasher;
use crate::mode::Seat;
use crate::modes::dungeon::world::{Digest, digest_fields};

/// A score that orders by `value`, where greater is better. Of two equal values, the one reached first is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub value: u64,
    reached_at: Reverse<u32>,
}

struct Entry {
    team: u8,
    score: Score,
}

pub(super) struct Scoreboard {
    /// The entries, indexed by seat.
    entries: Vec<Entry>,
    /// Whether a team scores the sum of its members' scores. Otherwise it scores its best member's.
    sums_teams: bool,
}

digest_fields!(Entry { team, score });
digest_fields!(Scoreboard { entries, sums_teams });

impl Digest for Score {
    fn add_to(&self, hasher: &mut StateHasher) {
        (self.value, self.reached_at.0).add_to(hasher);
    }
}

impl Scoreboard {
    /// Creates a scoreboard from the team of each seat.
    pub fn new(teams: impl Iterator<Item = u8>, sums_teams: bool) -> Self {
        Self { entries: teams.map(|team| Entry { team, score: Score::default() }).collect(), sums_teams }
    }

    pub fn set(&mut self, seat: Seat, value: u64, now: u32) {
        let score = &mut self.entries[seat.index()].score;
        if score.value != value {
            *score = Score { value, reached_at: Reverse(now) };
        }
    }

    pub fn score(&self, seat: Seat) -> Score {
        self.entries[seat.index()].score
    }

    pub fn team_score(&self, team: u8) -> Score {
        let members = self.entries.iter().filter(|entry| entry.team == team).map(|entry| entry.score);
        if self.sums_teams {
            members.fold(Score::default(), |sum, member| Score {
                value: sum.value + member.value,
                reached_at: sum.reached_at.min(member.reached_at),
            })
        } else {
            members.max().unwrap_or_default()
        }
    }

    /// Returns a team's place, from 1. Teams share a place only if they reached the same score on the same tick.
    pub fn place(&self, team: u8) -> u8 {
        let score = self.team_score(team);
        let teams = (0..self.entries.len() as u8).filter(|&team| self.entries.iter().any(|entry| entry.team == team));
        1 + teams.filter(|&other| self.team_score(other) > score).count() as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_scores_its_sum_or_its_best_and_the_earlier_score_wins_a_tie() {
        let places = |sums_teams| {
            let mut scoreboard = Scoreboard::new([0, 0, 1, 2].into_iter(), sums_teams);
            for (seat, value, now) in [(0, 3, 1), (1, 3, 1), (2, 5, 3), (3, 5, 2), (3, 5, 4)] {
                scoreboard.set(Seat(seat), value, now);
            }
            [0, 1, 2].map(|team| scoreboard.place(team))
        };
        assert_eq!((places(true), places(false)), ([1, 3, 2], [3, 2, 1]));
    }
}
