//! Validates the arena's content: Candy Cannon, chains and arena rulesets.

use std::ops::RangeInclusive;

use protocol::WinCondition;

use super::dungeon::{ROOMS_ACROSS, levels, strength};
use crate::location::{Location, Validation};
use crate::tables::{CandyRules, Chains, Choices, Deadline, LootRules, PORTALS, PortalTier, Ruleset};

/// The minimum telegraph time for a shot of the cannon.
const MIN_FLIGHT_MS: u32 = 400;

pub fn ruleset(file: Location, id: &str, ruleset: &Ruleset, portals: &[PortalTier], loot: &LootRules) -> Validation {
    let Some(arena) = &ruleset.arena else { return Ok(()) };
    file.require(id != CandyRules::ID, "the id \"candy\" is taken; give the file another name")?;
    let at = file.key("arena");
    let has_portal = portals.iter().any(|portal| portal.id == arena.portal);
    at.key("portal").require(has_portal, &format!("\"{}\" is not in {}", arena.portal, PORTALS.path))?;
    strength(at.key("strength"), arena.strength)?;
    map_size(at.key("rooms"), arena.rooms)?;
    if let Deadline::Minutes(minutes) = &arena.deadline {
        choices(at.key("deadline"), minutes, 1..=60)?;
    }
    if arena.win_condition == WinCondition::Survival {
        at.key("wins").require(ruleset.rivals, "survival needs rivals = true")?;
        at.key("recovers")
            .require(arena.self_revive_after.0 == 0, "survival needs recovers = 0, or no hero is ever eliminated")?;
    }
    at.key("truce").require(ruleset.rivals || arena.truce.0 == 0, "a truce needs rivals = true")?;
    let can_close = matches!(arena.deadline, Deadline::Minutes(_)) && ruleset.levels == 1;
    at.key("closes_from").require(
        arena.ring_closes_from.is_none() || can_close,
        "closes_from needs a deadline, and a dungeon of one level",
    )?;
    at.key("points").key("spilt").require(arena.points.dropped_percent <= 100, "a percentage is at most 100")?;
    at.key("kit")
        .key("potions")
        .require(arena.kit.potions <= loot.max_potions, "that is more potions than a belt holds")
}

pub fn candy(file: Location, rules: &CandyRules) -> Validation {
    choices(file.key("seconds"), &rules.seconds, 10..=3600)?;
    choices(file.key("volley_seconds"), &rules.volley_seconds, 1..=60)?;
    choices(file.key("shots"), &rules.shots, 0..=20)?;
    file.key("phase").require(!rules.phase.is_empty(), "there must be at least one phase")?;
    file.key("open_ground").require(rules.min_open_cells <= 100, "open ground is 100 cells at most")?;
    let cause = format!("a shot's flight is at least {MIN_FLIGHT_MS} ms");
    file.key("flight").require(rules.flight >= MIN_FLIGHT_MS.into(), &cause)
}

pub fn chains(file: Location, Chains { default, chain: chains }: &Chains) -> Validation {
    let has_default = chains.iter().any(|chain| chain.id == *default);
    file.key("usual").require(has_default, &format!("there is no chain \"{default}\""))?;
    for (at, chain) in file.key("chain").items(chains) {
        at.key("mean_seconds").require(chain.mean_seconds > 0, "mean_seconds is at least 1")?;
        levels(at.key("levels"), chain.levels)?;
        map_size(at.key("rooms"), chain.rooms)?;
    }
    Ok(())
}

fn choices(at: Location, Choices { default, options }: &Choices, range: RangeInclusive<u16>) -> Validation {
    at.require(options.contains(default), "`usual` must be one of the values in `from`")?;
    let cause = format!("each choice is from {} to {}", range.start(), range.end());
    at.require(options.iter().all(|value| range.contains(value)), &cause)
}

fn map_size(at: Location, rooms: [u8; 2]) -> Validation {
    at.require(rooms.iter().all(|side| ROOMS_ACROSS.contains(side)), "a map is 2 to 10 rooms across")
}
