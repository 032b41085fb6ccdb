//! Validates the animals, and the rules for keeping them.

use std::collections::BTreeMap;

use crate::location::{Location, Validation};
use crate::stats::Stat;
use crate::tables::{ANIMALS, AnimalDef, StableRules};

/// The highest value that content may give `StableRules::capacity`. A full stable then fits in the list of animals
/// that the server sends.
const MAX_CAPACITY: u8 = 60;

pub fn animals(file: Location, animals: &BTreeMap<String, AnimalDef>) -> Validation {
    file.require(animals.values().any(|def| def.weight > 0), "at least one animal needs a drop weight above 0")?;
    for (at, _, def) in file.entries(animals) {
        let has_stats = def.stats[Stat::Hp] > 0 && def.stats[Stat::Atk] > 0;
        at.key("stats").require(has_stats, "an animal needs some hp and some atk")?;
    }
    Ok(())
}

pub fn stable(at: Location, stable: &StableRules, animals: &BTreeMap<String, AnimalDef>) -> Validation {
    for (at, id) in at.key("starters").items(&stable.starters) {
        at.require_id(id, animals, ANIMALS.path)?;
    }
    at.key("stalls").require((4..=MAX_CAPACITY).contains(&stable.capacity), "a stable has 4 to 60 stalls")?;
    let is_in_range = stable.stat_percent.iter().all(|percent| (1..=1000).contains(percent));
    at.key("strength").require(is_in_range, "strength is from 1 to 1000")
}
