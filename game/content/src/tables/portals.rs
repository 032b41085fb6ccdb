//! The schema of `portals.toml`.

use protocol::{CurrencyAmount, Rarity};
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::units::{EnemyScaling, RollRange};

pub(crate) const PORTALS: FileSpec = FileSpec::new("content/portals.toml", &["portal/name|art|blurb"]);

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
    pub cost: Option<CurrencyAmount>,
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

/// The hero that a portal tier is balanced for. `extracts` is the target range for the percentage of runs that a bot
/// playing this hero leaves alive.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReferenceHero {
    pub level: u8,
    /// The rarity of the hero's gear. `None` means the starter kit.
    pub gear: Option<Rarity>,
    pub potions: u8,
    pub extracts: RollRange,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CageOdds {
    pub chance: u8,
    pub rarity: [u16; 5],
}
