//! The schema of an ordinary enemy's trait in `tower_foes.toml`.

use protocol::{TraitCard, TraitKind};
use serde::Deserialize;

use super::battle_ticks::BattleTicks;

/// A rule that makes an ordinary Tower enemy need its own tactics, with the icon and text that players see.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TraitDef {
    pub name: String,
    pub icon: String,
    /// The text that explains the trait, and how to answer it.
    #[serde(rename = "words")]
    pub description: String,
    pub rule: TraitRule,
}

/// A trait's kind and parameters. `tower_foes.toml` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TraitRule {
    Armour { takes: u8, opens: BattleTicks },
    Mender { every: BattleTicks, heals: u8 },
    Riposte { percent: u16 },
    Fuse { every: BattleTicks, blast: u8 },
    Momentum { per_second: u8, most: u16 },
    Shatter { blast: u8 },
    Distant { takes: u8 },
    Feint,
    Stalker { percent: u16 },
    GuardBreaker { percent: u16 },
}

impl TraitDef {
    pub fn card(&self) -> TraitCard {
        let kind = match self.rule {
            TraitRule::Armour { .. } => TraitKind::Armour,
            TraitRule::Mender { .. } => TraitKind::Mender,
            TraitRule::Riposte { .. } => TraitKind::Riposte,
            TraitRule::Fuse { .. } => TraitKind::Fuse,
            TraitRule::Momentum { .. } => TraitKind::Momentum,
            TraitRule::Shatter { .. } => TraitKind::Shatter,
            TraitRule::Distant { .. } => TraitKind::Distant,
            TraitRule::Feint => TraitKind::Feint,
            TraitRule::Stalker { .. } => TraitKind::Stalker,
            TraitRule::GuardBreaker { .. } => TraitKind::GuardBreaker,
        };
        TraitCard { name: self.name.clone(), icon: self.icon.clone(), blurb: self.description.clone(), kind }
    }
}
