//! Validates the animals, and the rules for keeping them.

use std::collections::BTreeMap;

use crate::location::{Location, Validation};
use crate::stats::Stat;
use crate::tables::{ANIMALS, AnimalDef, MoveDef, MoveEffect, StableRules};

/// The highest value that content may give `StableRules::capacity`. A full stable then fits in the list of animals
/// that the server sends.
const MAX_CAPACITY: u8 = 60;

pub fn animals(file: Location, animals: &BTreeMap<String, AnimalDef>) -> Validation {
    file.require(animals.values().any(|def| def.weight > 0), "at least one animal needs a drop weight above 0")?;
    for (at, _, def) in file.entries(animals) {
        let has_stats = def.stats[Stat::Hp] > 0 && def.stats[Stat::Atk] > 0;
        at.key("stats").require(has_stats, "an animal needs some hp and some atk")?;
        if let Some(def) = &def.lead_move {
            lead_move(at.key("move"), def)?;
        }
    }
    Ok(())
}

fn lead_move(at: Location, def: &MoveDef) -> Validation {
    at.key("every").require((2..=8).contains(&def.every), "a move comes every 2 to 8 attacks")?;
    at.key("power").require((1..=1000).contains(&def.power), "a move's power is from 1 to 1000")?;
    match def.effect {
        MoveEffect::Flurry { hits } => at.key("does").require((2..=5).contains(&hits), "a flurry has 2 to 5 hits"),
        MoveEffect::Weaken { percent, .. } | MoveEffect::Cover { percent, .. } => {
            at.key("does").require(percent <= 100, "a blow can be cut by 100 percent at most")
        }
        _ => Ok(()),
    }
}

pub fn stable(at: Location, stable: &StableRules, animals: &BTreeMap<String, AnimalDef>) -> Validation {
    for (at, id) in at.key("starters").items(&stable.starters) {
        at.require_id(id, animals, ANIMALS.path)?;
    }
    at.key("stalls").require((4..=MAX_CAPACITY).contains(&stable.capacity), "a stable has 4 to 60 stalls")?;
    let is_in_range = stable.stat_percent.iter().all(|percent| (1..=1000).contains(percent));
    at.key("strength").require(is_in_range, "strength is from 1 to 1000")
}
