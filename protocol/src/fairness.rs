//! How a match's seed is drawn, so that a player can check that the server did not choose it. `docs/arena.md` says
//! what that proves.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// One dungeon run, Tower battle or arena match, for as long as the server's database lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunId(pub i64);

/// What the server binds itself to before any player adds to the seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pledge {
    /// Which match.
    pub run: RunId,
    /// As shown.
    pub title: String,
    /// Everyone in it, by seat.
    pub roster: Vec<String>,
    /// [`Draw::pledge`].
    pub hash: [u8; 32],
}

/// All that went into a seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    /// The server's, kept until the match has ended.
    pub secret: [u8; 32],
    /// By seat. A bot has none, nor has a player who did not answer in time.
    pub values: Vec<Option<[u8; 32]>>,
}

impl Draw {
    /// The SHA-256 of `blackthorn pledge`, the secret, and each name followed by a zero byte.
    pub fn pledge(&self, roster: &[String]) -> [u8; 32] {
        let hash = Sha256::new().chain_update(b"blackthorn pledge").chain_update(self.secret);
        roster.iter().fold(hash, |hash, name| hash.chain_update(name).chain_update([0])).finalize().into()
    }

    /// The SHA-256 of `blackthorn seed`, the secret, and for each seat a one byte and its value, or a zero byte.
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
        let draw = Draw { secret: [1; 32], values: vec![Some([2; 32]), None] };
        let hashes = [draw.pledge(&["Ash".into(), "Rue (bot)".into()]), draw.seed()];
        insta::assert_snapshot!(hashes.map(hex::encode).join("\n"));
    }
}
