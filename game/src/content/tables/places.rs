//! The schema of `biomes.toml`, `traps.toml`, `shrines.toml`, `portals.toml` and the rulesets.

use std::collections::BTreeMap;

use protocol::{Price, Rarity};
use serde::Deserialize;

use super::arena::ArenaRules;
use crate::content::units::{EnemyScaling, Length, Light, RollRange, StatusKind, Ticks};
use crate::progression::stats::Stats;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Biome {
    pub name: String,
    pub art: String,
    pub lore: String,
    pub music: String,
    pub boss: String,
    pub hazard: String,
    pub trap: String,
    pub breakable: String,
    /// The id of the enemy that may spawn in place of a chest.
    pub mimic: Option<String>,
    pub enemies: BTreeMap<String, u16>,
}

#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrapKind {
    pub name: String,
    pub art: String,
    pub effect: String,
    pub sound: String,
    pub glow: Option<Light>,
    /// Whether the trap is triggered by being stepped on. Otherwise it fires after every `rest`.
    #[serde(default)]
    pub pressed: bool,
    pub windup: Ticks,
    pub rest: Ticks,
    pub radius: Length,
    pub atk: u16,
    pub inflicts: Option<StatusKind>,
}

#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShrineKind {
    pub name: String,
    pub art: String,
    pub glow: Light,
    pub says: String,
    /// The healing, as a percentage of maximum health. A negative value damages, but never kills.
    #[serde(default)]
    pub heals: i8,
    #[serde(default)]
    pub stats: Stats,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Portals {
    pub portal: Vec<PortalTier>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PortalTier {
    pub id: String,
    pub name: String,
    pub art: String,
    pub blurb: String,
    pub cost: Option<Price>,
    pub minutes: u16,
    pub rulesets: Vec<String>,
    pub rooms: [u8; 2],
    pub packs: RollRange,
    pub strength: EnemyScaling,
    pub newcomers: Option<EnemyScaling>,
    pub riches: LootScale,
    pub luck: u8,
    pub elite_chance: u8,
    pub compactor_chance: u8,
    pub cage: CageOdds,
    pub boss_cores: u8,
    pub boss_unique_chance: u8,
    pub bot_items: RollRange,
    pub bot_gear: [u16; 5],
    pub par: ReferenceHero,
}

/// Multipliers for currency drops, in percent.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootScale {
    pub crux: u16,
    pub aether: u16,
}

/// The hero that a portal tier is balanced for, and the percentage of runs in which an average bot should extract with
/// it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReferenceHero {
    pub level: u8,
    /// The rarity of the hero's gear. `None` means the starter kit.
    pub gear: Option<Rarity>,
    pub potions: u8,
    pub extracts: RollRange,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruleset {
    pub name: String,
    pub blurb: String,
    pub rivals: bool,
    pub seats: u8,
    pub bots_fill_to: u8,
    #[serde(default = "four")]
    pub team_size: u8,
    #[serde(default)]
    pub friendly_fire: bool,
    #[serde(default)]
    pub extra_rooms: [u8; 2],
    #[serde(default = "super::one")]
    pub levels: u8,
    pub exits: u8,
    #[serde(default)]
    pub exits_open: Ticks,
    #[serde(default)]
    pub extraction: Ticks,
    #[serde(default)]
    pub downed: Ticks,
    #[serde(default)]
    pub worn_destroyed: u8,
    #[serde(default)]
    pub purse_lost: RollRange,
    #[serde(default)]
    pub corpses: CorpseRule,
    #[serde(default = "a_minute")]
    pub grace: Ticks,
    #[serde(default)]
    pub when_abandoned: DisconnectRule,
    pub arena: Option<ArenaRules>,
}

fn four() -> u8 {
    4
}

fn a_minute() -> Ticks {
    60_000.into()
}

impl Ruleset {
    /// Returns the map's size in rooms, as columns and rows.
    pub fn rooms(&self, portal: &PortalTier) -> [u8; 2] {
        [0, 1].map(|side| portal.rooms[side].saturating_add(self.extra_rooms[side]))
    }
}

/// Who may take a dead hero's items: a teammate, for their owner (`Rescue`), or anyone (`Plunder`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CorpseRule {
    Rescue,
    #[default]
    Plunder,
}

/// What happens to a hero that stays disconnected past the grace period.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DisconnectRule {
    Withdraw,
    #[default]
    Die,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CageOdds {
    pub chance: u8,
    pub rarity: [u16; 5],
}
