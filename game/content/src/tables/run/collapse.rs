//! The schema of `collapse.toml` and `hunters.toml`: how a portal's dungeon gets worse, and richer, over time.

use protocol::CollapseSchedule;
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::tables::enemies::enemy_file;
use crate::tables::loot::DropTable;
use crate::units::{EnemyScaling, Length, RollRange, Ticks};

pub(crate) const COLLAPSE: FileSpec = FileSpec::new("content/collapse.toml", &["stage/says|art"]);
pub(crate) const HUNTERS: FileSpec = enemy_file("content/hunters.toml");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CollapseRules {
    #[serde(rename = "stage")]
    pub stages: [StageDef; CollapseSchedule::STAGES],
    pub hunter: HunterRules,
    pub cave_ins: CaveInRules,
    pub exits: ExitRules,
}

impl CollapseRules {
    /// Returns a stage's definition, or `None` for stage 0, which is the time before the first.
    pub fn stage(&self, stage: u8) -> Option<&StageDef> {
        self.stages.get(usize::from(stage).checked_sub(1)?)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageDef {
    /// The percentage of the portal's clock after which the stage begins.
    pub from: u8,
    /// The text announced when the stage begins.
    #[serde(rename = "says")]
    pub announcement: String,
    /// The multiplier for currency that drops during the stage, in percent.
    pub riches: u16,
    /// The time between patrols, for each team.
    pub patrol_every: Ticks,
    /// Scales the enemies that appear during the stage, other than the hunter.
    pub strength: EnemyScaling,
    pub patrol_packs: RollRange,
    /// The chance that a patrol is led by an elite, in percent.
    pub elite_chance: u8,
    /// The time between refills of a cleared room.
    pub refill_every: Ticks,
    /// The mean time between rocks that fall near each hero.
    pub rock_every: Option<Ticks>,
    /// The number of chests that this stage unseals, for every 20 rooms.
    pub chests: u8,
    /// The tier of those chests, before the portal's luck is added.
    pub chest_tier: u8,
    /// The art name of their seal.
    #[serde(rename = "art")]
    pub seal_art: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HunterRules {
    /// How long after a hero has been hidden the hunter finds its trail again.
    pub loses_trail: Ticks,
    pub drops: DropTable,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaveInRules {
    /// How long an area is marked before it falls.
    pub warning: Ticks,
    /// The percentage of the rooms that fall before the last stage.
    pub outer_rooms: u8,
    pub rock_radius: Length,
    pub rock_windup: Ticks,
    /// A falling rock's base damage, which the portal's `strength.attack` scales.
    pub rock_atk: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExitRules {
    /// The chance that an exit wants a key, a toll or a lever, in percent. One exit on each level never does.
    pub lock_chance: u8,
    /// The toll in Crux, which the portal's `riches` scale.
    pub toll: u16,
    /// The number of enemy packs that an extraction draws, before the first stage and in each stage.
    pub wave_packs: [u8; CollapseSchedule::STAGES + 1],
    /// The minimum time between two waves at one exit.
    pub wave_rest: Ticks,
}
