//! Validates the arena's content: Candy Cannon, chains and arena rulesets.

use protocol::WinCondition;

use super::{Entry, ValidationResult};
use crate::content::*;

pub(super) fn check(content: &Content, sources: &Sources) -> ValidationResult {
    let file = |file| Entry { sources, file, heading: String::new() };
    validate_candy(&content.candy, &file(CANDY))?;
    let Chains { usual, chain } = &content.chains;
    file(CHAINS).require(chain.iter().any(|it| it.id == *usual), "usual", &format!("there is no chain \"{usual}\""))?;
    for Chain { id, mean_seconds, levels, rooms, .. } in chain {
        let entry = Entry { sources, file: CHAINS, heading: format!("id = \"{id}\"") };
        entry.require(*mean_seconds > 0, "mean_seconds", "a mean time is at least 1")?;
        entry.require((1..=16).contains(levels), "levels", "a dungeon has 1 to 16 levels")?;
        validate_map_size(*rooms, &entry)?;
    }
    Ok(())
}

pub(super) fn validate_ruleset(id: &str, ruleset: &Ruleset, entry: &Entry, content: &Content) -> ValidationResult {
    let Some(arena) = &ruleset.arena else { return Ok(()) };
    entry.require(id != CandyRules::ID, "", "the id \"candy\" is taken; give the file another name")?;
    let (portal, strength) = (&arena.portal, [arena.strength.health, arena.strength.attack]);
    entry.require(content.portal(portal).is_some(), "portal", &format!("\"{portal}\" is not in {PORTALS}"))?;
    entry.require(
        strength.iter().all(|percent| (1..=2000).contains(percent)),
        "strength",
        "strength is from 1 to 2000",
    )?;
    validate_map_size(arena.rooms, entry)?;
    if let Deadline::Minutes(minutes) = &arena.deadline {
        validate_choices(minutes, 1..=60, "deadline", entry)?;
    }
    let needs_rivals = matches!(arena.wins, WinCondition::Survival);
    entry.require(ruleset.rivals || !needs_rivals, "wins", "survival needs rivals = true")?;
    entry.require(!needs_rivals || arena.recovers.0 == 0, "recovers", "nobody can be outlived who always recovers")?;
    entry.require(ruleset.rivals || arena.truce.0 == 0, "truce", "a truce needs rivals = true")?;
    let has_time_limit = matches!(arena.deadline, Deadline::Minutes(_));
    entry.require(
        arena.closes_from.is_none() || has_time_limit && ruleset.levels == 1,
        "closes_from",
        "only one level with a clock can close in",
    )?;
    entry.require(arena.points.spilt <= 100, "spilt", "a share is at most 100")?;
    entry.require(arena.kit.potions <= content.loot.belt, "potions", "that is more potions than a belt holds")
}

fn validate_candy(rules: &CandyRules, entry: &Entry) -> ValidationResult {
    validate_choices(&rules.seconds, 10..=3600, "seconds", entry)?;
    validate_choices(&rules.volley_seconds, 1..=60, "volley_seconds", entry)?;
    validate_choices(&rules.shots, 0..=20, "shots", entry)?;
    entry.require(!rules.phase.is_empty(), "phase", "there must be at least one phase")?;
    entry.require(rules.open_ground <= 100, "open_ground", "open ground is 100 cells at most")?;
    entry.require(rules.flight >= 400.into(), "flight", "a shot is announced for at least 400")
}

fn validate_choices(
    Choices { usual, from }: &Choices,
    range: std::ops::RangeInclusive<u16>,
    key: &str,
    entry: &Entry,
) -> ValidationResult {
    entry.require(from.contains(usual), key, "the usual value must be one of those to choose from")?;
    let cause = format!("each choice is from {} to {}", range.start(), range.end());
    entry.require(from.iter().all(|value| range.contains(value)), key, &cause)
}

fn validate_map_size(rooms: [u8; 2], entry: &Entry) -> ValidationResult {
    entry.require(rooms.iter().all(|side| (2..=10).contains(side)), "rooms", "a map is 2 to 10 rooms across")
}
