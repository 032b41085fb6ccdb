//! The schema of `boons.toml`: the boons and curses that last for one run.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::actions::Spell;
use crate::spec::FileSpec;
use crate::stats::Stats;
use crate::tables::defaults::default_percent;
use crate::units::{Colour, StatusKind, Ticks};

pub(crate) const BOONS: FileSpec = FileSpec {
    actions: &["boon/*"],
    ..FileSpec::new("content/boons.toml", &["family/*/name|icon|colour", "boon|curse/*/name|text"])
};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boons {
    /// The number of boons of one family that gives the family's `bonus`.
    pub set_size: u8,
    #[serde(rename = "family")]
    pub families: BTreeMap<String, BoonFamily>,
    #[serde(rename = "boon")]
    pub boons: BTreeMap<String, Arc<BoonDef>>,
    #[serde(rename = "curse")]
    pub curses: BTreeMap<String, CurseDef>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoonFamily {
    pub name: String,
    pub icon: String,
    pub colour: Colour,
    pub bonus: Stats,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoonDef {
    pub name: String,
    pub icon: String,
    pub text: String,
    pub family: String,
    /// The id of a second family. The boon is then offered only to a hero who has a boon of each.
    #[serde(rename = "with")]
    pub second_family: Option<String>,
    #[serde(default)]
    pub stats: Stats,
    /// The event that casts `spell`.
    #[serde(rename = "on")]
    pub trigger: Option<Trigger>,
    /// The status effect that the enemy of a `Hit`, `Critical` or `Kill` must have.
    pub against: Option<StatusKind>,
    /// The chance that the trigger casts the spell, in percent.
    #[serde(default = "default_percent")]
    pub chance: u16,
    /// The minimum time between casts.
    #[serde(default)]
    pub cooldown: Ticks,
    #[serde(default)]
    pub spell: Spell,
}

/// An event in a fight that can cast a boon's spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    /// The hero begins a weapon attack, which may be a finisher.
    Attack,
    Finisher,
    Dodge,
    Skill,
    Ability,
    /// A weapon, a skill or an ability hits.
    Hit,
    Critical,
    Kill,
    /// A dodge or a skill carries the hero through an attack unhurt.
    Evade,
    Hurt,
    Potion,
    /// An enemy is in range. The boon's cooldown sets the pace.
    Combat,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CurseDef {
    pub name: String,
    pub stats: Stats,
}
