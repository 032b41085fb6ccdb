//! Validates what happens in a portal run: the collapse, special rooms and modifiers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::dungeon::strength;
use super::enemies::{EnemyTable, windup};
use crate::location::{Location, Validation};
use crate::maps::Tileset;
use crate::tables::{Biome, CollapseRules, HUNTERS, ModifierDef, SPECIAL_ROOMS, SpecialRooms};
use crate::units::Ticks;

const MIN_INTERVAL_MS: u32 = 500;
const MAX_PACKS: u16 = 8;
const PACKS_RULE: &str = "at most 8 packs come at once";
const TIER_RULE: &str = "a chest's tier is from 0 to 7";

pub fn collapse(file: Location, rules: &CollapseRules) -> Validation {
    let mut previous = 0;
    for (at, stage) in file.key("stage").items(&rules.stages) {
        let cause = "each stage begins after the one before, and before 100";
        at.key("from").require((previous + 1..100).contains(&stage.from), cause)?;
        previous = stage.from;
        interval(at.key("patrol_every"), stage.patrol_every)?;
        interval(at.key("refill_every"), stage.refill_every)?;
        if let Some(ticks) = stage.rock_every {
            interval(at.key("rock_every"), ticks)?;
        }
        at.key("patrol_packs").require(stage.patrol_packs.1 <= MAX_PACKS, PACKS_RULE)?;
        let is_positive = stage.strength.health > 0 && stage.strength.attack > 0;
        at.key("strength").require(is_positive, "health and attack are at least 1")?;
        at.key("chest_tier").require(stage.chest_tier <= 7, TIER_RULE)?;
    }
    let at = file.key("cave_ins");
    let is_fair = (Ticks::from(10_000)..=60_000.into()).contains(&rules.cave_ins.warning);
    at.key("warning").require(is_fair, "a warning lasts from 10,000 to 60,000 ms")?;
    at.key("outer_rooms").require(rules.cave_ins.outer_rooms <= 100, "a percentage is at most 100")?;
    windup(at.key("rock_windup"), "cave_ins", rules.cave_ins.rock_windup)?;
    let is_bounded = rules.exits.wave_packs.iter().all(|&packs| u16::from(packs) <= MAX_PACKS);
    file.key("exits").key("wave_packs").require(is_bounded, PACKS_RULE)?;
    interval(file.key("exits").key("wave_rest"), rules.exits.wave_rest)
}

pub fn biome_hunters(file: Location, biomes: &BTreeMap<String, (Biome, Tileset)>, hunters: &EnemyTable) -> Validation {
    for (at, _, (biome, _)) in file.entries(biomes) {
        if let Some(hunter) = &biome.hunter {
            at.key("hunter").require_id(hunter, hunters, HUNTERS.path)?;
        }
    }
    Ok(())
}

pub fn special_rooms(file: Location, table: &SpecialRooms) -> Validation {
    file.key("share").require(table.share <= 100, "a percentage is at most 100")?;
    for (at, _, room) in file.key("room").entries(&table.rooms) {
        for (at, id) in at.key("offers").items(&room.offers) {
            at.require_id(id, &table.offers, SPECIAL_ROOMS.path)?;
        }
        at.key("chests").require(room.chests.iter().all(|&tier| tier <= 7), TIER_RULE)?;
        at.key("elites").require(u16::from(room.elites) <= MAX_PACKS, PACKS_RULE)?;
    }
    for (at, _, offer) in file.key("offer").entries(&table.offers) {
        at.key("price").require(offer.price.health < 100, "a price in health is under 100")?;
        at.key("gives").require(offer.gives.chest.is_none_or(|tier| tier <= 7), TIER_RULE)?;
        let is_single = offer.gives.weapon.is_some() || offer.price.fight.is_some();
        at.key("each_hero").require(!(offer.each_hero && is_single), "a weapon or a fight is for one hero only")?;
        if let Some(fight) = offer.price.fight {
            at.key("price").require(fight.packs.1.max(fight.elites.into()) <= MAX_PACKS, PACKS_RULE)?;
        }
    }
    Ok(())
}

pub fn modifiers(file: Location, modifiers: &BTreeMap<String, Arc<ModifierDef>>) -> Validation {
    for (at, _, modifier) in file.entries(modifiers) {
        if let Some(scaling) = modifier.strength {
            strength(at.key("strength"), scaling)?;
        }
        at.key("packs").require(u16::from(modifier.packs) <= MAX_PACKS, PACKS_RULE)?;
        at.key("clock").require((25..=200).contains(&modifier.clock), "a clock is from 25 to 200")?;
        at.key("light").require(modifier.light <= 100, "a percentage is at most 100")?;
        at.key("exits").require(modifier.exits != Some(0), "a level has at least 1 exit")?;
        at.key("exits_open").require(modifier.exits_open <= 60, "the exits open by 60 % of the clock")?;
    }
    Ok(())
}

fn interval(at: Location, ticks: Ticks) -> Validation {
    at.require(ticks >= MIN_INTERVAL_MS.into(), &format!("an interval is at least {MIN_INTERVAL_MS} ms"))
}
