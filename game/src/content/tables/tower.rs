//! The schema of `animals.toml`, `tower.toml` and `tower_foes.toml`.

use protocol::Counter;
use serde::Deserialize;

use crate::content::units::Tenths;
use crate::stats::Stats;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Breed {
    pub name: String,
    pub art: String,
    pub blurb: String,
    pub stats: Stats,
    pub weight: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerRules {
    pub music: TowerMusic,
    pub landing: Scene,
    pub exchange: Exchange,
    pub satchel: u8,
    pub stable: StableRules,
    pub fight: FightRules,
    pub growth: Growth,
    pub drops: RareDrops,
    pub hall: [Hall; 10],
    pub supply: Vec<Supply>,
    #[serde(rename = "crate")]
    pub crates: Vec<Crate>,
}

impl TowerRules {
    pub fn crate_of(&self, id: &str) -> Option<&Crate> {
        self.crates.iter().find(|kind| kind.id == id)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerMusic {
    pub rest: String,
    pub fight: String,
    pub boss: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    pub name: String,
    pub art: String,
    #[serde(default)]
    pub mote: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub crux: u16,
    pub tokens: u16,
}

/// The rules for keeping and training animals. Arrays of five are indexed by rarity.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StableRules {
    pub starters: [String; 3],
    pub stalls: u8,
    pub strength: [u16; 5],
    pub top_level: [u8; 5],
    pub a_level: u8,
    pub a_weapon_point: u8,
    pub training: [u16; 2],
    pub release: [u16; 5],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FightRules {
    pub attack: Tenths,
    pub defend: Tenths,
    pub heal: Tenths,
    #[serde(rename = "use")]
    pub supply: Tenths,
    pub guard: Tenths,
    pub guarded: u8,
    pub fury: u8,
    pub patience: Tenths,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    pub health: [u16; 2],
    pub attack: [u16; 2],
    pub attack_a_player: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RareDrops {
    pub chance: u8,
    pub boss_chance: u8,
    pub rarity: [u16; 5],
}

/// A group of ten floors with the same scenery and enemies, ending in a boss.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hall {
    pub scene: Scene,
    pub enemies: Vec<String>,
    pub midway: Vec<String>,
    pub boss: String,
    pub bonus: u32,
    pub crates: Vec<String>,
    pub hint: String,
    pub advice: String,
    pub buy: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Supply {
    pub id: String,
    pub name: String,
    pub icon: String,
    pub price: u16,
    pub does: Remedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Remedy {
    /// Restores up to this much health.
    Heal(u16),
    Barrier(Tenths),
    /// Revives an animal with this percentage of its health.
    Raise(u8),
    Counter(Counter),
    Speed {
        lasts: Tenths,
        by: Tenths,
        least: Tenths,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crate {
    pub id: String,
    pub name: String,
    pub art: String,
    pub odds: [u8; 5],
    pub animal: u8,
    pub exclusive: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerFoe {
    pub name: String,
    pub art: String,
    pub hp: u16,
    pub atk: u16,
    pub windup: Tenths,
    pub rest: Tenths,
    /// The enrage timer, if it differs from the default in `FightRules`.
    pub patience: Option<Tenths>,
    #[serde(default, rename = "riddle")]
    pub riddles: Vec<RiddleRules>,
}

/// A boss mechanic (a "riddle" in the content), with the icon and text that players see.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RiddleRules {
    pub icon: String,
    pub words: String,
    pub rule: Mechanic,
}

/// A boss mechanic's kind and parameters. `tower_foes.toml` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Mechanic {
    Gaze { countdown: Tenths },
    Hearing,
    Mark { crushes: u8, blocked: u8 },
    Shame { rage: Tenths },
    Lag { least: u16, step: u16, most: u16, wait: Tenths },
    Mirror { open: Tenths, shut: Tenths, backlash: u8 },
    Illusion { every: Tenths, backlash: u8 },
    Strings { open: Tenths, shut: Tenths, backlash: u8 },
    Regrowth { every: Tenths, heals: u8, burst: u8, broken: Tenths },
}
