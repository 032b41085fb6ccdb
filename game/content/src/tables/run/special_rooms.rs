//! The schema of `special_rooms.toml`: rooms with a purpose, and the offers that stand in them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::spec::FileSpec;
use crate::units::{Length, Light, RollRange};

pub(crate) const SPECIAL_ROOMS: FileSpec = FileSpec {
    presence_only: &["room/*/keeper"],
    ..FileSpec::new("content/special_rooms.toml", &["room/*/name|says", "offer/*/name|art|verb|text|sound|glow"])
};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpecialRooms {
    /// The percentage of a level's rooms that are special.
    pub share: u8,
    pub keg: KegRules,
    #[serde(rename = "room")]
    pub rooms: BTreeMap<String, Arc<SpecialRoomDef>>,
    #[serde(rename = "offer")]
    pub offers: BTreeMap<String, Arc<OfferDef>>,
}

/// A powder keg, which explodes shortly after it is hit.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KegRules {
    pub radius: Length,
    /// The base damage, which the portal's `strength.attack` scales.
    pub atk: u16,
}

/// What is put in an ordinary room template to make it special.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpecialRoomDef {
    pub name: String,
    /// The text shown to each hero who enters for the first time.
    #[serde(rename = "says")]
    pub announcement: String,
    pub weight: u16,
    #[serde(default)]
    pub entrance: Entrance,
    /// The number of enemy packs, as a percentage of an ordinary room's.
    #[serde(default)]
    pub packs: u8,
    #[serde(default)]
    pub elites: u8,
    /// The tier of each chest, before the portal's luck is added.
    #[serde(default)]
    pub chests: Vec<u8>,
    #[serde(default)]
    pub mimics: u8,
    #[serde(default)]
    pub traps: u8,
    #[serde(default)]
    pub kegs: u8,
    /// The ids of the room's offers.
    #[serde(default)]
    pub offers: Vec<String>,
    /// Whether accepting one of the offers withdraws the others.
    #[serde(default)]
    pub pick_one: bool,
    /// The art name of a character who stands by the offers.
    pub keeper: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entrance {
    #[default]
    Open,
    /// The room is a dead end, behind a door that a lever in another room opens.
    Lever,
    /// The room is a dead end, behind a cracked wall.
    Cracked,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OfferDef {
    /// The name in the prompt. An offer of goods is named after them instead.
    pub name: String,
    pub art: String,
    pub verb: String,
    /// The description of the reward. The game adds the price.
    #[serde(default)]
    pub text: String,
    pub sound: String,
    pub glow: Light,
    /// Whether each hero can accept the offer once. Otherwise only one hero can.
    #[serde(default)]
    pub each_hero: bool,
    /// Whether the room's enemies must be dead first.
    #[serde(default)]
    pub guarded: bool,
    #[serde(default)]
    pub price: OfferPrice,
    pub gives: OfferReward,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OfferPrice {
    /// The Crux, which the portal's `riches` scale.
    pub crux: u16,
    /// The health, as a percentage of the maximum.
    pub health: u8,
    /// Whether the hero takes a curse. The offer names which.
    pub curse: bool,
    /// A fight behind barred doors, which must be won before the reward is given.
    pub fight: Option<LockInDef>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockInDef {
    pub waves: u8,
    /// The number of enemy packs in each wave.
    pub packs: RollRange,
    /// The number of elites in the last wave.
    #[serde(default)]
    pub elites: u8,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OfferReward {
    pub boon: bool,
    /// The contents of a chest of this tier, before the portal's luck is added.
    pub chest: Option<u8>,
    /// The healing, as a percentage of maximum health.
    pub heal: u8,
    pub lifts_curses: bool,
    /// Whether the hero learns where the level's exits are.
    pub exits: bool,
    pub potion: bool,
    /// A random consumable, which is on display.
    pub consumable: bool,
    /// A random weapon with these rarity weights, which is on display.
    pub weapon: Option<[u16; 5]>,
}
