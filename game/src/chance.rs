//! Randomness that is the same on every machine and in every release.

use std::hash::{Hash, Hasher};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Everything random about one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seed(pub [u8; 32]);

impl Seed {
    /// Another, from which this one cannot be worked out. What is settled before a pledge is drawn from that.
    pub fn veiled(self) -> Self {
        Self(Sha256::new().chain_update(b"blackthorn muster").chain_update(self.0).finalize().into())
    }

    /// One for the bot in a seat.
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

/// One use of chance. Each has dice of its own, so that a change to the AI moves no wall and no drop.
#[derive(Clone, Copy, Debug)]
pub enum Stream {
    Map,
    Loot,
    Ai,
    Combat,
    Bot,
    Muster,
    Town,
    Cage,
    Deadline,
}

/// A generator. It samples ranges itself, because `rand` has changed how it does so between releases.
#[derive(Clone, Debug)]
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: Seed, stream: Stream) -> Self {
        let mut generator = ChaCha8Rng::from_seed(seed.0);
        generator.set_stream(stream as u64);
        Self(generator)
    }

    /// A number from 0 up to, but not including, `bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// A number from `least` to `most`, both included.
    pub fn between(&mut self, least: i32, most: i32) -> i32 {
        least + self.below((most - least + 1) as u32) as i32
    }

    pub fn percent(&mut self, chance: i32) -> bool {
        (self.below(100) as i32) < chance
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len() as u32) as usize)
    }

    /// One of `choices`, each as likely as its weight. `None` if nothing has any.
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

    pub fn shuffle<T>(&mut self, deck: &mut [T]) {
        for last in (1..deck.len()).rev() {
            deck.swap(last, self.below(last as u32 + 1) as usize);
        }
    }
}

impl Hash for Dice {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.get_word_pos().hash(hasher);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rolls_of_a_seed_never_change() {
        let rolls = |stream| {
            let mut dice = Dice::new(Seed::from(7), stream);
            let mut deck = [1, 2, 3, 4, 5];
            dice.shuffle(&mut deck);
            let weighted = dice.weighted([('a', 1), ('b', 0), ('c', 9)].into_iter());
            format!("{deck:?} {} {} {weighted:?}", dice.below(1000), dice.between(-5, 5))
        };
        insta::assert_snapshot!([Stream::Map, Stream::Loot].map(rolls).join("\n"));
    }
}
