//! The schema of `consumables.toml`: what a hero carries to use once, besides potions.

use std::collections::BTreeMap;

use protocol::ConsumableUse;
use serde::Deserialize;

use super::actions::Spell;
use crate::spec::FileSpec;

pub(crate) const CONSUMABLES: FileSpec =
    FileSpec { actions: &["kind/*"], ..FileSpec::new("content/consumables.toml", &["kind/*/text"]) };

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Consumables {
    /// The most consumables that a character can have, of all kinds together.
    #[serde(rename = "pouch")]
    pub pouch_size: u8,
    /// The chance that a chest holds a consumable, in percent.
    pub chest_chance: u8,
    #[serde(rename = "kind")]
    pub kinds: BTreeMap<String, ConsumableDef>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConsumableDef {
    pub name: String,
    pub icon: String,
    pub text: String,
    /// When bots use the consumable.
    #[serde(rename = "for")]
    pub usage: ConsumableUse,
    /// The trader's price, in Crux.
    pub price: u16,
    /// The relative chance that a consumable found in a dungeon is this one.
    pub weight: u16,
    pub spell: Spell,
}
