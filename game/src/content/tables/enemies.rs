//! `enemies.toml`, `bosses.toml` and `elites.toml`.

use std::hash::{Hash, Hasher};

use serde::Deserialize;

use super::{all, one};
use crate::content::units::{Ailment, Area, Length, Light, Speed, Spread, Ticks};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Species {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub art: String,
    pub lore: String,
    #[serde(default)]
    pub stance: Stance,
    pub stats: Build,
    pub speed: Speed,
    pub radius: Length,
    #[serde(default = "alone")]
    pub pack: Spread,
    pub experience: u16,
    pub glow: Option<Light>,
    pub sounds: Voice,
    /// Used in turn.
    #[serde(rename = "attack")]
    pub attacks: Vec<Attack>,
    /// What it turns into as its health falls. To have any is to be a boss.
    #[serde(default, rename = "phase")]
    pub phases: Vec<Phase>,
}

impl Species {
    pub fn is_boss(&self) -> bool {
        !self.phases.is_empty()
    }

    /// What sets it apart, in a word or two.
    pub fn behaviour(&self) -> &'static str {
        match (self.stance, &self.attacks[0].deed) {
            _ if self.is_boss() => "boss",
            (Stance::Flighty, _) => "swarm",
            (Stance::Shield, _) => "shield bearer",
            (Stance::Ambush, _) => "ambusher",
            (Stance::Rooted, _) => "turret",
            (_, Deed::Swing) => "chaser",
            (_, Deed::Charge { .. }) => "charger",
            (_, Deed::Shoot { .. }) => "archer",
            (_, Deed::Curse { .. }) => "caster",
            (_, Deed::Burst) => "bomber",
            (_, Deed::Leap) => "leaper",
            (_, Deed::Summon { .. }) => "summoner",
            (_, Deed::Mend { .. }) => "healer",
        }
    }

    pub fn every_attack(&self) -> impl Iterator<Item = &Attack> {
        self.attacks.iter().chain(self.phases.iter().flat_map(|phase| &phase.attacks))
    }
}

/// A world's digest needs only which one it is: the content has a digest of its own.
impl Hash for Species {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

fn alone() -> Spread {
    Spread(1, 1)
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    pub hp: u16,
    pub atk: u16,
    #[serde(default)]
    pub def: u16,
}

/// How an enemy carries itself between attacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    /// Closes in.
    #[default]
    Bold,
    /// Keeps its distance.
    Shy,
    /// Weaves in, bites, and darts off.
    Flighty,
    /// Closes in behind a shield, which it lowers to strike.
    Shield,
    /// Lies disguised until a hero comes near.
    Ambush,
    /// Never moves.
    Rooted,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attack {
    pub deed: Deed,
    pub range: Length,
    pub windup: Ticks,
    pub recovery: Ticks,
    pub shape: Area,
    /// Percent of ATK.
    #[serde(default = "all")]
    pub power: u16,
    pub inflicts: Option<Ailment>,
    /// Shown and heard where it lands.
    pub effect: Option<String>,
    pub sound: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Deed {
    /// Hits its shape.
    Swing,
    /// Rushes down its lane.
    Charge { speed: Speed },
    /// Sends missiles down its lane, and down others `degrees` apart.
    Shoot {
        missile: String,
        speed: Speed,
        #[serde(default = "one")]
        count: u8,
        #[serde(default)]
        degrees: u8,
    },
    /// Hits the ground under its target, and round it or in a `line` towards it.
    Curse {
        circles: u8,
        #[serde(default)]
        line: bool,
    },
    /// Hits its shape, and dies of it.
    Burst,
    /// Jumps onto its target.
    Leap,
    /// Calls up others, until it has `count`.
    Summon { enemy: String, count: u8 },
    /// Heals the other enemies in its shape.
    Mend { percent: u8 },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// The percentage of its health at which this begins.
    pub below: u8,
    pub cry: String,
    #[serde(default = "all")]
    pub pace: u16,
    #[serde(rename = "attack")]
    pub attacks: Vec<Attack>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Voice {
    pub windup: String,
    pub attack: String,
    pub die: String,
}

/// What makes an enemy an elite. Figures are percentages of its kind's.
#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Elite {
    pub name: String,
    pub art: String,
    pub lore: String,
    pub health: u16,
    pub attack: u16,
    /// Of its walk, and of how soon it attacks again.
    #[serde(default = "all")]
    pub pace: u16,
    /// Added to its DEF.
    #[serde(default)]
    pub def: u16,
    /// Of its health, regained each second.
    #[serde(default)]
    pub mends: u8,
    pub inflicts: Option<Ailment>,
    /// The radius of the blast that follows its death.
    pub blast: Option<Length>,
}
