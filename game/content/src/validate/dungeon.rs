//! Validates what a dungeon is generated from: biomes, portals and rulesets.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::enemies::EnemyTable;
use crate::location::{Location, Validation};
use crate::maps::Tileset;
use crate::tables::{BOSSES, Biome, ENEMIES, PortalTier, RULESETS, Ruleset, TRAPS, TrapDef};
use crate::units::EnemyScaling;

/// The allowed number of rooms along each side of a map.
pub(super) const ROOMS_ACROSS: RangeInclusive<u8> = 2..=10;

pub fn biomes(
    file: Location,
    biomes: &BTreeMap<String, (Biome, Tileset)>,
    enemies: &EnemyTable,
    bosses: &EnemyTable,
    traps: &BTreeMap<String, Arc<TrapDef>>,
) -> Validation {
    file.require(!biomes.is_empty(), "there must be at least one biome")?;
    for (at, _, (biome, _)) in file.entries(biomes) {
        for (at, id, _) in at.key("enemies").entries(&biome.enemies) {
            at.require_id(id, enemies, ENEMIES.path)?;
        }
        if let Some(mimic) = &biome.mimic {
            at.key("mimic").require_id(mimic, enemies, ENEMIES.path)?;
        }
        at.key("boss").require_id(&biome.boss, bosses, BOSSES.path)?;
        if let Some(boss) = &biome.second_boss {
            at.key("second_boss").require_id(boss, bosses, BOSSES.path)?;
        }
        at.key("hazard").require_id(&biome.hazard, traps, TRAPS.path)?;
        at.key("trap").require_id(&biome.trap, traps, TRAPS.path)?;
    }
    Ok(())
}

pub fn portals(file: Location, portals: &[PortalTier], rulesets: &BTreeMap<String, Ruleset>) -> Validation {
    file.require(!portals.is_empty(), "there must be at least one portal")?;
    file.require(portals.len() <= 32, "there are at most 32 portals")?;
    for (at, portal) in file.split_items("portal", portals) {
        let is_unique = portals.iter().filter(|other| other.id == portal.id).count() == 1;
        at.key("id").require(is_unique, &format!("two portals have the id \"{}\"", portal.id))?;
        at.key("rulesets").require((1..=16).contains(&portal.rulesets.len()), "a portal has 1 to 16 rulesets")?;
        for (id_at, id) in at.key("rulesets").items(&portal.rulesets) {
            let ruleset = id_at.require_id(id, rulesets, RULESETS.path)?;
            id_at.require(ruleset.is_for_portals(), &format!("\"{id}\" is for the arena"))?;
            let fits = ruleset.map_size(portal).iter().all(|side| ROOMS_ACROSS.contains(side));
            at.key("rooms").require(fits, "a map is 2 to 10 rooms across, with its ruleset's extra rooms")?;
        }
        strength(at.key("strength"), portal.strength)?;
        if let Some(stair) = portal.stair {
            strength(at.key("stair").key("strength"), stair.strength)?;
        }
        let is_easier = portal.newcomer_scaling.is_none_or(|newcomers| is_within(newcomers, 1..=100));
        at.key("newcomers").require(is_easier, "each value of newcomers is a percentage from 1 to 100")?;
    }
    Ok(())
}

pub fn ruleset(file: Location, ruleset: &Ruleset) -> Validation {
    let seats = if ruleset.rivals { 2..=8 } else { 1..=4 };
    file.key("seats").require(seats.contains(&ruleset.seats), "a run has 1 to 4 seats, or 2 to 8 with rivals")?;
    file.key("bots_fill_to").require(ruleset.bots_fill_to <= ruleset.seats, "bots cannot fill more than the seats")?;
    levels(file.key("levels"), ruleset.levels)?;
    if ruleset.needs_exits() {
        file.key("exits").require((1..=3).contains(&ruleset.exits), "a level has 1 to 3 exits")?;
    } else {
        file.key("exits").require(ruleset.exits == 0, "a contest that is not won by leaving has 0 exits")?;
    }
    let team_size = file.key("team_size");
    team_size.require((1..=4).contains(&ruleset.team_size), "a team has 1 to 4 heroes")?;
    team_size.require(
        ruleset.team_size == 4 || !ruleset.is_for_portals(),
        "a portal's ruleset needs team_size = 4, so that a party is not split",
    )?;
    file.key("worn_destroyed").require(ruleset.worn_destroyed <= 100, "a percentage is at most 100")?;
    file.key("purse_lost").require(ruleset.purse_lost.1 <= 100, "a percentage is at most 100")
}

pub(super) fn levels(at: Location, levels: u8) -> Validation {
    at.require((1..=16).contains(&levels), "a dungeon has 1 to 16 levels")
}

pub(super) fn strength(at: Location, strength: EnemyScaling) -> Validation {
    at.require(is_within(strength, 1..=2000), "strength is from 1 to 2000")
}

fn is_within(scaling: EnemyScaling, percent: RangeInclusive<u16>) -> bool {
    percent.contains(&scaling.health) && percent.contains(&scaling.attack)
}
