//! The shape of each content file. The files under `assets/content` say what the fields mean.

use std::collections::BTreeMap;

use protocol::{Move, Price, Slot};
use serde::Deserialize;

use super::units::{Area, Length, Light, Speed, Spread, Ticks};
use crate::stats::{Stat, Stats};

#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub name: String,
    pub blurb: String,
    pub looks: [String; 4],
    pub kit: Vec<String>,
    pub walk: Speed,
    pub stats: Stats,
    pub growth: Stats,
    attack: Action,
    dodge: Action,
    skill: Action,
    ability: Action,
}

impl Class {
    pub fn action(&self, which: Move) -> &Action {
        match which {
            Move::Skill => &self.skill,
            Move::Dodge => &self.dodge,
            Move::Ability => &self.ability,
            Move::Attack => &self.attack,
        }
    }
}

#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub name: String,
    #[serde(default)]
    pub icon: String,
    pub effect: String,
    pub sound: String,
    pub lasts: Ticks,
    pub cooldown: Ticks,
    pub speed: Speed,
    pub strike: Option<Strike>,
}

#[derive(Clone, Copy, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strike {
    /// Percent of ATK.
    pub power: u16,
    pub shape: Area,
    pub knockback: Length,
    #[serde(default)]
    pub stun: Ticks,
}

#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Species {
    pub name: String,
    pub art: String,
    pub behaviour: Behaviour,
    pub stats: Stats,
    pub speed: Speed,
    pub radius: Length,
    pub pack: Spread,
    pub experience: u16,
    pub range: Length,
    pub windup: Ticks,
    pub recovery: Ticks,
    pub shape: Area,
    pub glow: Option<Light>,
    pub sounds: Voice,
}

#[derive(Debug, Hash, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Behaviour {
    /// Walks up and swings.
    Chaser,
    /// Rushes down a lane.
    Charger { speed: Speed },
    /// Keeps its distance and shoots.
    Archer { missile: String, speed: Speed },
    /// Keeps its distance and curses the ground under and around its target.
    Caster { circles: u8, effect: String },
    /// Runs up and bursts.
    Bomber { effect: String },
    /// Weaves in, bites, and darts off.
    Swarm,
}

#[derive(Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Voice {
    pub windup: String,
    pub attack: String,
    pub die: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Biome {
    pub name: String,
    pub music: String,
    pub enemies: BTreeMap<String, u16>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Portals {
    pub portal: Vec<PortalTier>,
}

#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PortalTier {
    pub id: String,
    pub name: String,
    pub art: String,
    pub blurb: String,
    pub cost: Option<Price>,
    pub minutes: u16,
    pub rulesets: Vec<String>,
    pub rooms: [u8; 2],
    pub packs: Spread,
    pub strength: u16,
    pub riches: u16,
    pub luck: u8,
    pub bot_items: Spread,
    pub bot_gear: [u16; 5],
}

#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruleset {
    pub name: String,
    pub blurb: String,
    pub rivals: bool,
    pub seats: u8,
    pub bots_fill_to: u8,
    pub extra_rooms: [u8; 2],
    pub levels: u8,
    pub exits: u8,
    pub exits_open: Ticks,
    pub extraction: Ticks,
    pub downed: Ticks,
    pub worn_destroyed: u8,
    pub purse_lost: Spread,
    pub corpses: Corpses,
    pub grace: Ticks,
    pub when_abandoned: Abandoned,
}

impl Ruleset {
    /// The columns and rows of a map behind `portal`.
    pub fn rooms(&self, portal: &PortalTier) -> [u8; 2] {
        [0, 1].map(|side| portal.rooms[side].saturating_add(self.extra_rooms[side]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Corpses {
    Rescue,
    Plunder,
}

#[derive(Clone, Copy, Debug, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Abandoned {
    Withdraw,
    Die,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemBase {
    pub name: String,
    pub icon: String,
    pub slot: Slot,
    pub stats: Stats,
    pub weight: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Affix {
    pub name: String,
    pub stat: Stat,
    pub roll: Spread,
    pub slots: Vec<Slot>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootRules {
    pub bag: u8,
    pub stash: u16,
    pub belt: u8,
    pub potion_heals: u8,
    pub potion_cooldown: Ticks,
    pub enemy: EnemyDrops,
    pub chest: [ChestLook; 8],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnemyDrops {
    pub crux_chance: u8,
    pub crux: Spread,
    pub aether_chance: u8,
    pub potion_chance: u8,
    pub item_chance: u8,
    pub rarity: [u16; 5],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChestLook {
    pub name: String,
    pub art: String,
    pub weight: u16,
    pub items: Spread,
    pub crux: Spread,
    pub aether: Spread,
    pub potion_chance: u8,
    pub rarity: [u16; 5],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Town {
    pub name: String,
    pub music: Vec<String>,
    pub places: BTreeMap<String, Place>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub name: String,
    #[serde(default)]
    pub art: String,
    pub verb: String,
    pub screen: Option<String>,
    #[serde(default)]
    pub lines: Vec<String>,
}
