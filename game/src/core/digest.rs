//! The world-state hash that replays are checked against. It is the same on 32-bit and 64-bit targets.

use protocol::Point;

use super::rng::Rng;

const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Builds the digest of a world's state with FNV-1a. Every value has a fixed width and byte order, so the digest is the
/// same on every machine and with every compiler.
///
/// Feed it only what the rules decide. Text that a player reads must stay out, so that rewording it changes no digest.
pub(crate) struct StateHasher(u64);

impl StateHasher {
    pub fn new() -> Self {
        Self(FNV_OFFSET_BASIS)
    }

    pub fn number(&mut self, number: impl Into<i64>) -> &mut Self {
        self.bytes(&number.into().to_le_bytes())
    }

    /// Adds each of `numbers`, then how many there were. An `Option` counts as a list of none or one.
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = impl Into<i64>>) -> &mut Self {
        let mut count = 0;
        for number in numbers {
            self.number(number);
            count += 1;
        }
        self.count(count)
    }

    /// Adds a length or an index, as 64 bits on every target.
    pub fn count(&mut self, count: usize) -> &mut Self {
        self.bytes(&(count as u64).to_le_bytes())
    }

    pub fn point(&mut self, point: Point) -> &mut Self {
        self.number(point.x).number(point.y)
    }

    /// Adds a content id, such as an enemy's or an item base's.
    pub fn id(&mut self, id: &str) -> &mut Self {
        self.count(id.len()).bytes(id.as_bytes())
    }

    /// Adds the position of `rng` in its stream, so that an extra or missing roll changes the digest.
    pub fn rng(&mut self, rng: &Rng) -> &mut Self {
        self.bytes(&rng.position().to_le_bytes())
    }

    pub fn finish(&self) -> u64 {
        self.0
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME));
        self
    }
}
