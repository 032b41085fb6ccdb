//! The schema of an animal's move in `animals.toml`, and its description for players.

use protocol::{MoveCard, MoveRole};
use serde::Deserialize;

use super::battle_ticks::BattleTicks;

/// A species' special attack, which replaces some of the team's attacks while that animal leads.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MoveDef {
    pub name: String,
    pub icon: String,
    /// The art name of the visual effect.
    #[serde(rename = "effect")]
    pub effect_art: String,
    pub sound: String,
    /// The move replaces one attack in this many.
    pub every: u8,
    /// The move's damage, as a percentage of an ordinary attack's.
    #[serde(default = "full_power")]
    pub power: u16,
    #[serde(rename = "does")]
    pub effect: MoveEffect,
}

fn full_power() -> u16 {
    100
}

/// What a move does besides its damage. `animals.toml` describes each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum MoveEffect {
    Evade,
    Grudge { most: u16 },
    Expose { percent: u8, lasts: BattleTicks },
    Flurry { hits: u8 },
    Feed { percent: u8 },
    Thorns { percent: u8, lasts: BattleTicks },
    Execute { below: u8, percent: u16 },
    Weaken { percent: u8, lasts: BattleTicks },
    Barrier { lasts: BattleTicks },
    Poison { percent: u8, lasts: BattleTicks },
    Recoil { percent: u8 },
    Ambush,
    Stun { lasts: BattleTicks },
    Rally { percent: u8, lasts: BattleTicks },
    Sweep,
    Cover { percent: u8, lasts: BattleTicks },
    Suppress { lasts: BattleTicks },
    Revive { percent: u8 },
    Burn { percent: u8, lasts: BattleTicks },
    Mend { percent: u8 },
}

impl MoveDef {
    pub fn card(&self) -> MoveCard {
        let suffix = match self.every {
            2 => "nd",
            3 => "rd",
            _ => "th",
        };
        let damage = if self.power == full_power() { String::new() } else { format!("deals {}% and ", self.power) };
        MoveCard {
            name: self.name.clone(),
            blurb: format!("Every {}{suffix} attack {damage}{}.", self.every, self.effect.describe()),
            icon: self.icon.clone(),
            effect: self.effect_art.clone(),
            sound: self.sound.clone(),
            every: self.every,
            role: self.effect.role(),
        }
    }
}

impl MoveEffect {
    fn role(self) -> MoveRole {
        match self {
            Self::Grudge { .. }
            | Self::Expose { .. }
            | Self::Flurry { .. }
            | Self::Execute { .. }
            | Self::Poison { .. }
            | Self::Recoil { .. }
            | Self::Ambush
            | Self::Suppress { .. } => MoveRole::Damage,
            Self::Sweep | Self::Burn { .. } => MoveRole::AreaDamage,
            Self::Weaken { .. } | Self::Stun { .. } => MoveRole::Control,
            Self::Evade | Self::Thorns { .. } | Self::Barrier { .. } | Self::Rally { .. } | Self::Cover { .. } => {
                MoveRole::Buff
            }
            Self::Feed { .. } | Self::Mend { .. } => MoveRole::Healing,
            Self::Revive { .. } => MoveRole::Revival,
        }
    }

    /// Returns the end of a sentence that starts "Every 3rd attack".
    fn describe(self) -> String {
        match self {
            Self::Evade => "makes the next blow at your team miss".into(),
            Self::Grudge { most } => format!("deals up to {most}% more, the more your team is hurt"),
            Self::Expose { percent, lasts } => format!("makes its target take {percent}% more for {lasts}"),
            Self::Flurry { hits } => format!("lands {hits} times"),
            Self::Feed { percent } => format!("heals the most hurt by {percent}% of its damage"),
            Self::Thorns { percent, lasts } => format!("answers each blow with {percent}% ATK for {lasts}"),
            Self::Execute { below, percent } => format!("deals {percent}% to a foe under {below}% HP"),
            Self::Weaken { percent, lasts } => format!("cuts its target's blows by {percent}% for {lasts}"),
            Self::Barrier { lasts } => format!("raises a barrier, which halves blows for {lasts}"),
            Self::Poison { lasts, .. } => format!("poisons for {lasts}. No foe can heal the victim"),
            Self::Recoil { percent } => format!("costs it {percent}% of its HP"),
            Self::Ambush => "is critical, unless the foe is winding up".into(),
            Self::Stun { lasts } => format!("stops a wind-up, and stuns for {lasts}"),
            Self::Rally { percent, lasts } => format!("gives the whole squad {percent}% more ATK for {lasts}"),
            Self::Sweep => "hits every foe".into(),
            Self::Cover { percent, lasts } => format!("draws all blows to it, {percent}% softer, for {lasts}"),
            Self::Suppress { lasts } => format!("stops the foe's trait for {lasts}"),
            Self::Revive { .. } => "raises the fallen, once a fight".into(),
            Self::Burn { lasts, .. } => format!("sets every foe alight for {lasts}"),
            Self::Mend { percent } => format!("heals the whole squad by {percent}%"),
        }
    }
}
