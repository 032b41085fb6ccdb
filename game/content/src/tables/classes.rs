//! The schema of `classes.toml`: hero classes, their actions and their perks.

use std::collections::BTreeMap;

use protocol::{Move, Shape};
use serde::Deserialize;

use super::defaults::{default_count, default_percent};
use crate::spec::FileSpec;
use crate::stats::Stats;
use crate::units::{HitArea, Length, Speed, StatusKind, Ticks};

/// `order` is not listed as cosmetic, because it decides which class is first, and a character whose class was removed
/// plays as that one.
pub(crate) const CLASSES: FileSpec = FileSpec::new(
    "content/classes.toml",
    &[
        "*/name|blurb|looks",
        "*/attack|dodge|skill|ability/name|icon|effect|sound",
        "*/attack|dodge|skill|ability/strike/lands/afar/effect",
        "*/attack|dodge|skill|ability/strike/lands/shot/missile",
        "*/attack|dodge|skill|ability/strike/lands/shot/splash/effect",
        "*/perks/*/name",
    ],
);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub name: String,
    pub blurb: String,
    /// The class's position on the character creation screen.
    #[serde(default)]
    pub order: u8,
    /// The art names of the appearances that a player can choose from.
    pub looks: [String; 4],
    /// The ids of the item bases in the free starter kit.
    pub kit: Vec<String>,
    pub walk: Speed,
    /// The stats at level 1, without gear or perks.
    pub stats: Stats,
    /// The stats gained per ten levels. A tenth of them is added at each level.
    pub growth: Stats,
    /// The multiplier for the class's damage to other heroes, in percent.
    #[serde(default = "default_percent", rename = "against_rivals")]
    pub pvp_damage_percent: u16,
    attack: ActionDef,
    dodge: ActionDef,
    /// The class's special dash. Like `dodge`, it moves the hero in a fixed direction.
    skill: ActionDef,
    /// The class's special action that is not a dash.
    ability: ActionDef,
    #[serde(default)]
    pub perks: BTreeMap<String, Perk>,
}

impl Class {
    pub fn action(&self, which: Move) -> &ActionDef {
        match which {
            Move::Skill => &self.skill,
            Move::Dodge => &self.dodge,
            Move::Ability => &self.ability,
            Move::Attack => &self.attack,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionDef {
    pub name: String,
    #[serde(default)]
    pub icon: String,
    /// The visual effect shown when the hero performs the action.
    pub effect: String,
    pub sound: String,
    /// The action's duration. 0 disables the action.
    #[serde(rename = "lasts")]
    pub duration: Ticks,
    /// The time from the action's start until it can start again.
    pub cooldown: Ticks,
    /// The hero's movement speed during the action.
    pub speed: Speed,
    pub strike: Option<Strike>,
}

/// The damaging part of an action.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strike {
    /// The damage, as a percentage of ATK.
    pub power: u16,
    pub shape: HitArea,
    pub knockback: Length,
    #[serde(default)]
    pub stun: Ticks,
    pub inflicts: Option<StatusKind>,
    #[serde(default, rename = "lands")]
    pub delivery: Delivery,
}

impl Strike {
    /// Returns the maximum range from the hero, in world units. `bonus` is the hero's Reach stat, in percent.
    pub fn reach(&self, bonus: i32) -> i32 {
        match (&self.delivery, self.shape.with_reach_bonus(bonus)) {
            (Delivery::AtTarget { range, .. }, _) => range.0,
            (_, Shape::Circle { radius } | Shape::Cone { radius, .. } | Shape::Lane { length: radius, .. }) => radius,
        }
    }
}

/// Where a strike lands.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Delivery {
    /// At the hero's position when the move begins.
    #[default]
    #[serde(rename = "here")]
    AtHero,
    /// Along the hero's whole path.
    #[serde(rename = "along")]
    AlongPath,
    /// On the nearest target in the aimed direction, or on the ground ahead if none is in range.
    #[serde(rename = "afar")]
    AtTarget { range: Length, effect: String },
    /// On whatever its projectiles hit. The strike's `shape`, which must be a lane, is their path.
    Shot(ProjectileDef),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectileDef {
    /// The projectile's art name.
    #[serde(rename = "missile")]
    pub art: String,
    pub speed: Speed,
    #[serde(default = "default_count")]
    pub count: u8,
    /// The angle between adjacent projectiles.
    pub degrees: u8,
    #[serde(default)]
    pub pierces: bool,
    /// The area hit at the point where the projectile stops, if it has one.
    pub splash: Option<Splash>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Splash {
    pub radius: Length,
    /// The visual effect shown where the projectile stops.
    pub effect: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Perk {
    /// The character level that unlocks the perk. A character can choose one of the perks for each level.
    pub level: u8,
    pub name: String,
    pub stats: Stats,
}
