//! Commit-reveal seeding, which lets a player check that the server did not choose a match's seed. `docs/arena.md`
//! explains what this proves.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The id of a dungeon run, Tower battle or arena match, unique for the lifetime of the server's database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunId(pub i64);

/// The commit step of commit-reveal: the server sends it before any player contributes to the seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pledge {
    /// The match's id.
    pub run: RunId,
    /// The match's display name.
    pub title: String,
    /// The name of every participant, in seat order.
    pub roster: Vec<String>,
    /// The commitment, from [`SeedReveal::pledge_hash`].
    pub hash: [u8; 32],
}

/// The reveal step of commit-reveal: every input to a match's seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedReveal {
    /// The server's secret, withheld until the match has ended.
    pub secret: [u8; 32],
    /// Each seat's contribution. `None` for a bot, or a player who did not answer in time.
    pub values: Vec<Option<[u8; 32]>>,
}

impl SeedReveal {
    /// Returns the SHA-256 of the text "blackthorn pledge", the secret, and each name followed by a zero byte.
    pub fn pledge_hash(&self, roster: &[String]) -> [u8; 32] {
        let hash = Sha256::new().chain_update(b"blackthorn pledge").chain_update(self.secret);
        roster.iter().fold(hash, |hash, name| hash.chain_update(name).chain_update([0])).finalize().into()
    }

    /// Returns the SHA-256 of the text "blackthorn seed", the secret, and for each seat either the byte 1 and its
    /// contribution, or the byte 0 if it has none.
    pub fn seed(&self) -> [u8; 32] {
        let hash = Sha256::new().chain_update(b"blackthorn seed").chain_update(self.secret);
        let add = |hash: Sha256, value: &Option<[u8; 32]>| match value {
            Some(value) => hash.chain_update([1]).chain_update(value),
            None => hash.chain_update([0]),
        };
        self.values.iter().fold(hash, add).finalize().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hashes_never_change() {
        let reveal = SeedReveal { secret: [1; 32], values: vec![Some([2; 32]), None] };
        let hashes = [reveal.pledge_hash(&["Ash".into(), "Rue (bot)".into()]), reveal.seed()];
        insta::assert_snapshot!(hashes.map(hex::encode).join("\n"));
    }
}
