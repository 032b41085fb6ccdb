//! Animals, which fight a character's Tower battles. They are freed in dungeons or won as prizes, and kept in a stable.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::progression::item::{ItemCard, Rarity, StatLine};

/// An animal's id, unique for the lifetime of the server's database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AnimalId(pub i64);

/// An animal in a character's stable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnimalCard {
    /// The id by which Tower requests name the animal.
    pub id: AnimalId,
    /// The species' display name.
    pub name: String,
    /// The name of the animal's sprite.
    pub art: String,
    /// A description of the species' strengths.
    pub blurb: String,
    /// The move that the animal uses while it leads, if its species has one.
    pub lead_move: Option<MoveCard>,
    /// The animal's rarity.
    pub rarity: Rarity,
    /// The current level, and the maximum that it can be trained to.
    pub level: Gauge<u8>,
    /// The animal's stats, including its weapon.
    pub stats: Vec<StatLine>,
    /// The weapon that the animal holds, if any.
    pub weapon: Option<ItemCard>,
    /// The animal's index in the team that fights in the Tower. `None` if it is not in that team.
    pub team_slot: Option<u8>,
    /// The cost of training the next level, in Tower Tokens. `None` at the maximum level.
    pub train_cost: Option<u32>,
    /// The Tower Tokens that the player receives for releasing the animal.
    pub release_value: u32,
}

/// A species' special attack, which replaces some of its team's attacks while the animal leads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveCard {
    /// The move's display name.
    pub name: String,
    /// A description of when the move is used, and of what it does.
    pub blurb: String,
    /// The art name of the move's icon.
    pub icon: String,
    /// The art name of the move's visual effect.
    pub effect: String,
    /// The name of the move's sound.
    pub sound: String,
    /// The move replaces one attack in this many.
    pub every: u8,
    /// What the move is for.
    pub role: MoveRole,
}

/// What a move is for, which also says where its effect is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MoveRole {
    /// Hurts one enemy.
    Damage,
    /// Hurts every enemy.
    AreaDamage,
    /// Hinders one enemy's attacks.
    Control,
    /// Protects or strengthens the team.
    Buff,
    /// Restores health.
    Healing,
    /// Raises a fallen animal.
    Revival,
}

/// An animal or an item that has been won.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prize {
    /// The item's or animal's display name.
    pub name: String,
    /// The item's icon, or the animal's sprite name.
    pub art: String,
    /// The prize's rarity.
    pub rarity: Rarity,
    /// Whether the prize is an animal, which goes to the stable. An item goes to the stash.
    pub is_animal: bool,
    /// The display name of where the prize came from, such as a crate.
    pub source: String,
}
