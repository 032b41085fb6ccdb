//! The match history (`history.json`): each match's commit-reveal record, and whether the server's seed was fair.

use protocol::{Pledge, PublicKey, RunId, SeedReveal};
use serde::{Deserialize, Serialize};

const MAX_ENTRIES: usize = 100;

/// The result of checking a match's revealed secret against the server's pledge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FairnessStatus {
    /// The secret has not been revealed.
    Waiting,
    Fair,
    #[serde(rename = "called_off")]
    Aborted,
    /// The secret matched the pledge, but the seed was made without this device's contribution.
    LeftOut,
    /// The revealed secret does not match the pledge.
    Broken,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryEntry {
    pub server: PublicKey,
    pub run: i64,
    pub title: String,
    pub roster: Vec<String>,
    #[serde(with = "hex::serde")]
    pub pledge: [u8; 32],
    /// This device's contribution to the seed.
    #[serde(with = "hex::serde")]
    #[serde(rename = "value")]
    pub contribution: [u8; 32],
    #[serde(rename = "seal")]
    pub fairness: FairnessStatus,
    /// The match's seed in hex, once it is known.
    pub seed: Option<String>,
}

/// The matches that this device has played, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History(Vec<HistoryEntry>);

impl History {
    pub fn entries(&self) -> &[HistoryEntry] {
        &self.0
    }

    /// Records a pledge and returns the contribution to send: `new_contribution`, or the earlier one if this pledge is
    /// a repeat.
    pub fn record_pledge(
        &mut self,
        server: PublicKey,
        Pledge { run, title, roster, hash }: Pledge,
        new_contribution: [u8; 32],
    ) -> [u8; 32] {
        match self.find_unrevealed(server, run) {
            Some(entry) if entry.pledge == hash && entry.roster == roster => return entry.contribution,
            // The earlier match will never be revealed, because its run id has been reused.
            Some(entry) => entry.fairness = FairnessStatus::Aborted,
            None => {}
        }
        if self.0.len() >= MAX_ENTRIES {
            self.0.remove(
                self.0.iter().rposition(|entry| entry.fairness == FairnessStatus::Fair).unwrap_or(MAX_ENTRIES - 1),
            );
        }
        let entry = HistoryEntry {
            server,
            run: run.0,
            title,
            roster,
            pledge: hash,
            contribution: new_contribution,
            fairness: FairnessStatus::Waiting,
            seed: None,
        };
        self.0.insert(0, entry);
        new_contribution
    }

    pub fn unrevealed_runs(&self, server: PublicKey) -> impl Iterator<Item = RunId> {
        self.0
            .iter()
            .filter(move |it| it.server == server && it.fairness == FairnessStatus::Waiting)
            .map(|it| RunId(it.run))
    }

    /// Checks a reveal against its pledge and records the result. Returns the entry, or `None` if none was waiting.
    pub fn verify_reveal(
        &mut self,
        server: PublicKey,
        run: RunId,
        reveal: &SeedReveal,
        is_aborted: bool,
    ) -> Option<&HistoryEntry> {
        let entry = self.find_unrevealed(server, run)?;
        entry.fairness = if reveal.pledge_hash(&entry.roster) != entry.pledge {
            FairnessStatus::Broken
        } else if is_aborted {
            FairnessStatus::Aborted
        } else if reveal.values.contains(&Some(entry.contribution)) {
            FairnessStatus::Fair
        } else {
            FairnessStatus::LeftOut
        };
        entry.seed = (!reveal.values.is_empty()).then(|| hex::encode(reveal.seed()));
        Some(entry)
    }

    /// Marks as aborted a match that the server no longer knows.
    pub fn mark_aborted(&mut self, server: PublicKey, run: RunId) {
        if let Some(entry) = self.find_unrevealed(server, run) {
            entry.fairness = FairnessStatus::Aborted;
        }
    }

    /// Returns this history merged with the changes that `theirs` has made since `base`, cut to `MAX_ENTRIES`.
    pub(super) fn merged(&self, base: &Self, theirs: &Self) -> Self {
        let mut entries = super::merge::lists(&base.0, &self.0, &theirs.0);
        // New entries sort before those in `base`, ours first and then theirs.
        entries.sort_by_key(|entry| base.0.iter().position(|old| old.pledge == entry.pledge));
        entries.truncate(MAX_ENTRIES);
        Self(entries)
    }

    fn find_unrevealed(&mut self, server: PublicKey, run: RunId) -> Option<&mut HistoryEntry> {
        self.0.iter_mut().find(|it| it.server == server && it.run == run.0 && it.fairness == FairnessStatus::Waiting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SERVER: PublicKey = PublicKey([9; 32]);

    fn pledge(run: i64, secret: u8) -> Pledge {
        let roster = vec!["Wren".to_owned()];
        let reveal = SeedReveal { secret: [secret; 32], values: Vec::new() };
        Pledge { run: RunId(run), title: "Race".into(), hash: reveal.pledge_hash(&roster), roster }
    }

    #[test]
    fn a_reveal_is_checked_against_the_pledge_and_the_devices_own_value() {
        let cases = [
            (1, Some(2), false),
            (3, Some(2), false),
            (1, Some(4), false),
            (1, None, false),
            (1, None, true),
            (3, None, true),
        ];
        let statuses = cases.map(|(secret, value, is_aborted)| {
            let mut history = History::default();
            history.record_pledge(SERVER, pledge(7, 1), [2; 32]);
            let reveal = SeedReveal { secret: [secret; 32], values: vec![value.map(|value| [value; 32])] };
            history.verify_reveal(SERVER, RunId(7), &reveal, is_aborted).unwrap().fairness
        });
        assert_eq!(
            statuses,
            [
                FairnessStatus::Fair,
                FairnessStatus::Broken,
                FairnessStatus::LeftOut,
                FairnessStatus::LeftOut,
                FairnessStatus::Aborted,
                FairnessStatus::Broken
            ]
        );
    }

    #[test]
    fn a_value_is_used_for_one_pledge_and_fair_matches_are_evicted_first() {
        let mut history = History::default();
        let values = [(1, 2), (1, 3), (5, 4)].map(|(secret, new_contribution)| {
            history.record_pledge(SERVER, pledge(0, secret), [new_contribution; 32])[0]
        });
        assert_eq!(values, [2, 2, 4]);
        for run in 1..300 {
            history.record_pledge(SERVER, pledge(run, 1), [2; 32]);
            history.verify_reveal(
                SERVER,
                RunId(run),
                &SeedReveal { secret: [1; 32], values: vec![Some([2; 32])] },
                false,
            );
        }
        let oldest: Vec<FairnessStatus> =
            history.entries()[MAX_ENTRIES - 3..].iter().map(|entry| entry.fairness).collect();
        assert_eq!(oldest, [FairnessStatus::Fair, FairnessStatus::Waiting, FairnessStatus::Aborted]);
    }
}
