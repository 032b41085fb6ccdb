//! Animals, which a character frees in dungeons or wins as prizes, and keeps in a stable.

use serde::{Deserialize, Serialize};

use crate::progression::item::{ItemCard, Rarity, StatLine};

/// An animal's id, unique for the lifetime of the server's database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AnimalId(pub i64);

/// An animal in a character's stable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnimalCard {
    /// The animal's id.
    pub id: AnimalId,
    /// The species' display name.
    pub name: String,
    /// The sprite name.
    pub art: String,
    /// A description of the species' strengths.
    pub blurb: String,
    /// The animal's rarity.
    pub rarity: Rarity,
    /// The current level, and the maximum that it can be trained to.
    pub level: (u8, u8),
    /// The animal's stats, including its weapon.
    pub stats: Vec<StatLine>,
    /// The equipped weapon.
    pub weapon: Option<ItemCard>,
    /// The animal's index in the team, if it is in the team.
    pub team_slot: Option<u8>,
    /// The cost of the next level, in tokens. `None` at the maximum level.
    pub train_cost: Option<u32>,
    /// The tokens paid for releasing the animal.
    pub release_value: u32,
}

/// An animal or an item that has been won.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prize {
    /// The display name.
    pub name: String,
    /// The item's icon, or the animal's sprite name.
    pub art: String,
    /// The prize's rarity.
    pub rarity: Rarity,
    /// Whether the prize is an animal, which goes to the stable. An item goes to the stash.
    pub is_animal: bool,
    /// The display name of the prize's source.
    pub source: String,
}
