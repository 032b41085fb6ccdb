//! The world-state hash that replays are checked against. It is the same on 32-bit and 64-bit targets.

use std::hash::{Hash, Hasher};

pub(crate) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    value.hash(&mut hasher);
    hasher.finish()
}

/// FNV-1a. Every target is little-endian, so only lengths and enum tags need widening.
struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_i64(number as i64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Builds the digest of a world's state with FNV-1a. The bytes are fixed here, so the digest is the same on every
/// machine and with every compiler.
///
/// Feed it only what the rules decide. Text that a player reads must stay out, so that rewording it changes no digest.
pub(crate) struct StateHasher(u64);

impl StateHasher {
    pub fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub fn number(&mut self, number: impl Into<i64>) -> &mut Self {
        self.bytes(&number.into().to_le_bytes())
    }

    /// Adds a list of numbers, or an optional one, with its length.
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = impl Into<i64>>) -> &mut Self {
        let mut count = 0;
        for number in numbers {
            self.number(number);
            count += 1;
        }
        self.count(count)
    }

    /// Adds the length of a list, or a place in one.
    pub fn count(&mut self, count: usize) -> &mut Self {
        self.bytes(&(count as u64).to_le_bytes())
    }

    pub fn point(&mut self, point: protocol::Point) -> &mut Self {
        self.number(point.x).number(point.y)
    }

    /// Adds the id of something in the content.
    pub fn id(&mut self, id: &str) -> &mut Self {
        self.count(id.len()).bytes(id.as_bytes())
    }

    /// Adds how far `rng` has advanced, which differs after any roll that was made in only one of two worlds.
    pub fn rng(&mut self, rng: &super::rng::Rng) -> &mut Self {
        self.bytes(&rng.position().to_le_bytes())
    }

    pub fn finish(&self) -> u64 {
        self.0
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        self
    }
}
