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
    /// The entry fee for each character. `None` means that entry is free.
    pub cost: Option<CurrencyAmount>,
    /// The id of the quest that opens the portal. With none, it is open from the start.
    pub after: Option<String>,
    /// The id of the only biome that the portal leads to. No portal without this key leads there.
    pub biome: Option<String>,
    /// The run's time limit. A hero who is still in the dungeon then dies.
    pub minutes: u16,
    /// The ids of the rulesets that players can choose for this portal.
    pub rulesets: Vec<String>,
    /// The map's size in rooms, as columns and rows, before the ruleset's `extra_rooms` are added.
    pub rooms: [u8; 2],
    /// The number of enemy packs per room. A room near a spawn gets half the minimum, and a spawn room gets none.
    pub packs: RollRange,
    pub strength: EnemyScaling,
    /// A further multiplier for `strength`, in a run without rivals whose human players are all at level 1. It fades
    /// over the next levels.
    #[serde(rename = "newcomers")]
    pub newcomer_scaling: Option<EnemyScaling>,
    #[serde(rename = "riches")]
    pub loot_scale: LootScale,
    /// The number of tiers by which each chest is raised, up to the tier below the boss's chest.
    #[serde(rename = "luck")]
    pub chest_tier_bonus: u8,
    /// The extra level that a stair leads down to, if the portal has one.
    pub stair: Option<DeepLevel>,
    /// The chance that an enemy pack has an elite, in percent. Packs near a spawn never have one.
    pub elite_chance: u8,
    /// The chance that a level has a Dungeon Compactor (where heroes sell items), in percent.
    pub compactor_chance: u8,
    /// The odds of a caged animal, which a hero can free and keep.
    pub cage: CageOdds,
    /// The number of Aether Cores given to each hero of the team that kills the boss.
    pub boss_cores: u8,
    /// The chance that the boss's chest holds an extra, unique item, in percent.
    pub boss_unique_chance: u8,
    /// The number of items rolled for a bot's gear. A later item replaces an earlier one in the same slot.
    pub bot_items: RollRange,
    /// The rarity weights of a bot's gear, from common to legendary.
    pub bot_gear: [u16; 5],
    /// The hero that balance simulations use for this tier. Bots in real runs also start with its `potions`.
    #[serde(rename = "par")]
    pub reference_hero: ReferenceHero,
}

/// How the level below a portal's stair differs from the one above.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeepLevel {
    /// A further multiplier for the portal's `strength`.
    pub strength: EnemyScaling,
    /// A further multiplier for the portal's `riches`, in percent.
    pub riches: u16,
    /// The number of tiers added to the portal's `luck`.
    pub luck: u8,
}

/// Multipliers for currency drops, in percent.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootScale {
    pub crux: u16,
    pub aether: u16,
}

/// The hero that a portal tier is balanced for. `extraction_target` is the range for the percentage of runs that a bot
/// playing this hero should leave alive.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReferenceHero {
    pub level: u8,
    /// The rarity of the hero's gear. `None` means the starter kit.
    pub gear: Option<Rarity>,
    pub potions: u8,
    #[serde(rename = "extracts")]
    pub extraction_target: RollRange,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CageOdds {
    /// The chance that a level has a caged animal, in percent.
    pub chance: u8,
    /// The weights of the animal's rarity, from common to legendary.
    pub rarity: [u16; 5],
}
