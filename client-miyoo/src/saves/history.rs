//! The match history (`history.json`): each match's commit-reveal record, and whether the server's seed was fair.

use protocol::{Draw, Pledge, PublicKey, RunId};
use serde::{Deserialize, Serialize};

const MOST_KEPT: usize = 100;

/// The result of checking a match's revealed secret against the server's pledge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seal {
    /// The secret has not been revealed.
    Waiting,
    Fair,
    CalledOff,
    /// The secret matched the pledge, but the seed was made without this device's contribution.
    LeftOut,
    Broken,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub server: PublicKey,
    pub run: i64,
    pub title: String,
    pub roster: Vec<String>,
    #[serde(with = "hex::serde")]
    pub pledge: [u8; 32],
    /// This device's contribution to the seed.
    #[serde(with = "hex::serde")]
    pub value: [u8; 32],
    pub seal: Seal,
    /// The match's seed in hex, once it is known.
    pub seed: Option<String>,
}

/// The matches that this device has played, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History(Vec<Entry>);

impl History {
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// Records a pledge and returns the contribution to send: `fresh`, or the earlier one if this pledge is a repeat.
    pub fn answer(
        &mut self,
        server: PublicKey,
        Pledge { run, title, roster, hash }: Pledge,
        fresh: [u8; 32],
    ) -> [u8; 32] {
        match self.waiting_mut(server, run) {
            Some(entry) if entry.pledge == hash && entry.roster == roster => return entry.value,
            // The earlier match will never be revealed, because its run id has been reused.
            Some(entry) => entry.seal = Seal::CalledOff,
            None => {}
        }
        if self.0.len() >= MOST_KEPT {
            self.0.remove(self.0.iter().rposition(|entry| entry.seal == Seal::Fair).unwrap_or(MOST_KEPT - 1));
        }
        let entry =
            Entry { server, run: run.0, title, roster, pledge: hash, value: fresh, seal: Seal::Waiting, seed: None };
        self.0.insert(0, entry);
        fresh
    }

    pub fn waiting(&self, server: PublicKey) -> impl Iterator<Item = RunId> {
        self.0.iter().filter(move |it| it.server == server && it.seal == Seal::Waiting).map(|it| RunId(it.run))
    }

    /// Checks a reveal against its pledge and records the result. Returns the entry, or `None` if none was waiting.
    pub fn check(&mut self, server: PublicKey, run: RunId, draw: &Draw, is_aborted: bool) -> Option<&Entry> {
        let entry = self.waiting_mut(server, run)?;
        entry.seal = match () {
            () if draw.pledge(&entry.roster) != entry.pledge => Seal::Broken,
            () if is_aborted => Seal::CalledOff,
            () if draw.values.contains(&Some(entry.value)) => Seal::Fair,
            () => Seal::LeftOut,
        };
        entry.seed = (!draw.values.is_empty()).then(|| hex::encode(draw.seed()));
        Some(entry)
    }

    /// Marks as aborted a match that the server no longer knows.
    pub fn call_off(&mut self, server: PublicKey, run: RunId) {
        if let Some(entry) = self.waiting_mut(server, run) {
            entry.seal = Seal::CalledOff;
        }
    }

    /// Returns this history merged with the changes that `theirs` has made since `base`.
    pub(super) fn merged(&self, base: &Self, theirs: &Self) -> Self {
        let mut entries = super::merge::lists(&base.0, &self.0, &theirs.0);
        // New entries sort before those in `base`, ours first and then theirs.
        entries.sort_by_key(|entry| base.0.iter().position(|old| old.pledge == entry.pledge));
        entries.truncate(MOST_KEPT);
        Self(entries)
    }

    fn waiting_mut(&mut self, server: PublicKey, run: RunId) -> Option<&mut Entry> {
        self.0.iter_mut().find(|it| it.server == server && it.run == run.0 && it.seal == Seal::Waiting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SERVER: PublicKey = PublicKey([9; 32]);

    fn pledge(run: i64, secret: u8) -> Pledge {
        let (roster, draw) = (vec!["Wren".to_owned()], Draw { secret: [secret; 32], values: Vec::new() });
        Pledge { run: RunId(run), title: "Race".into(), hash: draw.pledge(&roster), roster }
    }

    #[test]
    fn a_reveal_is_held_against_the_pledge_and_the_devices_own_value() {
        let cases = [
            (1, Some(2), false),
            (3, Some(2), false),
            (1, Some(4), false),
            (1, None, false),
            (1, None, true),
            (3, None, true),
        ];
        let seals = cases.map(|(secret, value, is_aborted)| {
            let mut history = History::default();
            history.answer(SERVER, pledge(7, 1), [2; 32]);
            let draw = Draw { secret: [secret; 32], values: vec![value.map(|value| [value; 32])] };
            history.check(SERVER, RunId(7), &draw, is_aborted).unwrap().seal
        });
        assert_eq!(seals, [Seal::Fair, Seal::Broken, Seal::LeftOut, Seal::LeftOut, Seal::CalledOff, Seal::Broken]);
    }

    #[test]
    fn a_value_is_used_for_one_pledge_and_fair_matches_make_room_first() {
        let mut history = History::default();
        let values =
            [(1, 2), (1, 3), (5, 4)].map(|(secret, fresh)| history.answer(SERVER, pledge(0, secret), [fresh; 32])[0]);
        assert_eq!(values, [2, 2, 4]);
        for run in 1..300 {
            history.answer(SERVER, pledge(run, 1), [2; 32]);
            history.check(SERVER, RunId(run), &Draw { secret: [1; 32], values: vec![Some([2; 32])] }, false);
        }
        let oldest: Vec<Seal> = history.entries()[MOST_KEPT - 3..].iter().map(|entry| entry.seal).collect();
        assert_eq!(oldest, [Seal::Fair, Seal::Waiting, Seal::CalledOff]);
    }
}
