//! The schema of `classes.toml`: hero classes and their perks.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::defaults::default_percent;
use super::run::ActionDef;
use crate::spec::FileSpec;
use crate::stats::Stats;
use crate::units::Speed;

/// `order` is not listed as cosmetic, because it decides which class is first, and a character whose class was removed
/// plays as that one.
pub(crate) const CLASSES: FileSpec = FileSpec {
    actions: &["*/attack|dodge|skill|ability", "*/abilities/*"],
    ..FileSpec::new("content/classes.toml", &["*/name|blurb|looks", "*/perks/*/name"])
};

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
    /// The ids of the weapon families with which the class deals more damage.
    #[serde(default)]
    pub favours: Vec<String>,
    /// The attack of a hero whose weapon has no family, or who has no weapon.
    pub attack: Arc<ActionDef>,
    pub dodge: Arc<ActionDef>,
    /// The class's special dash. Like `dodge`, it moves the hero in a fixed direction.
    pub skill: Arc<ActionDef>,
    /// The special action that a new character has.
    pub ability: Arc<ActionDef>,
    /// The abilities that a character can choose in place of `ability`.
    #[serde(default)]
    pub abilities: BTreeMap<String, Arc<ActionDef>>,
    #[serde(default)]
    pub perks: BTreeMap<String, Perk>,
}

impl Class {
    /// Returns every ability with its id, in order of level. The id of the first is empty.
    pub fn all_abilities(&self) -> Vec<(&str, &Arc<ActionDef>)> {
        let mut abilities: Vec<_> = self.abilities.iter().map(|(id, ability)| (id.as_str(), ability)).collect();
        abilities.sort_by_key(|(_, ability)| ability.level);
        abilities.insert(0, ("", &self.ability));
        abilities
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Perk {
    /// The character level that unlocks the perk. A character can choose one of the perks for each level.
    pub level: u8,
    pub name: String,
    pub stats: Stats,
}
