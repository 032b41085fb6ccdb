//! The deterministic random number generator: a seed gives the same rolls on every machine and in every release.

use rand::rngs::ChaCha8Rng;
use rand::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::content::RollRange;

/// The seed that determines all randomness in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub [u8; 32]);

impl Seed {
    /// Returns a one-way hash of this seed. The server picks a match's teams and bots before it may reveal its secret
    /// seed, so it picks them from this hash, which gives nothing of the secret away.
    pub fn hashed(self) -> Self {
        Self(Sha256::new().chain_update(b"blackthorn muster").chain_update(self.0).finalize().into())
    }

    /// Returns a seed that differs for each `salt`.
    pub fn salted(mut self, salt: i64) -> Self {
        for (byte, mask) in self.0[8..].iter_mut().zip(salt.to_le_bytes()) {
            *byte ^= mask;
        }
        self
    }

    /// Returns the seed for the bot in `seat`.
    pub(crate) fn for_seat(self, seat: u8) -> Self {
        Self(self.0.map(|byte| byte ^ seat))
    }
}

impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        let mut bytes = [0; 32];
        bytes[..8].copy_from_slice(&number.to_le_bytes());
        Self(bytes)
    }
}

/// An independent random stream. Each system has its own, so that a change to the AI alters neither the map nor the
/// loot.
#[derive(Clone, Copy, Debug)]
pub enum RngStream {
    Map,
    Loot,
    Ai,
    Combat,
    Bot,
    Roster,
    Town,
    Cage,
    Deadline,
    Collapse,
    Boon,
    Boss,
    Quest,
}

/// A seeded ChaCha8 generator. It samples ranges itself, because `rand` has changed its sampling between releases.
#[derive(Debug)]
pub struct Rng(ChaCha8Rng);

impl Rng {
    pub fn new(seed: Seed, stream: RngStream) -> Self {
        let mut generator = ChaCha8Rng::from_seed(seed.0);
        generator.set_stream(stream as u64);
        Self(generator)
    }

    /// Returns a number in `0..bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// Returns a number in `min..=max`.
    pub fn between(&mut self, min: i32, max: i32) -> i32 {
        min + self.below((max - min + 1) as u32) as i32
    }

    /// Returns true with a probability of `chance` percent.
    pub fn percent(&mut self, chance: i32) -> bool {
        (self.below(100) as i32) < chance
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len() as u32) as usize)
    }

    /// Picks one of `choices` with a probability proportional to its weight. Returns `None` if all weights are zero.
    pub fn weighted<T>(&mut self, mut choices: impl Iterator<Item = (T, u16)> + Clone) -> Option<T> {
        let mut roll = self.below(choices.clone().map(|(_, weight)| u32::from(weight)).sum());
        choices.find_map(|(choice, weight)| match roll.checked_sub(weight.into()) {
            Some(rest) => {
                roll = rest;
                None
            }
            None => Some(choice),
        })
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }

    /// Returns a number within `range`, which includes both its ends.
    pub fn roll(&mut self, range: RollRange) -> u32 {
        self.between(range.0.into(), range.1.into()) as u32
    }

    /// Returns a new generator that is seeded from this one.
    pub(crate) fn fork(&mut self) -> Self {
        let mut seed = [0; 32];
        self.0.fill_bytes(&mut seed);
        Self(ChaCha8Rng::from_seed(seed))
    }

    /// Returns the number of 32-bit words that have been drawn.
    pub(crate) fn position(&self) -> u128 {
        self.0.get_word_pos()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rolls_of_a_seed_never_change() {
        let rolls = |stream| {
            let mut rng = Rng::new(Seed::from(7), stream);
            let mut items = [1, 2, 3, 4, 5];
            rng.shuffle(&mut items);
            let weighted = rng.weighted([('a', 1), ('b', 0), ('c', 9)].into_iter());
            format!("{items:?} {} {} {weighted:?}", rng.below(1000), rng.between(-5, 5))
        };
        insta::assert_snapshot!([RngStream::Map, RngStream::Loot].map(rolls).join("\n"));
    }
}
