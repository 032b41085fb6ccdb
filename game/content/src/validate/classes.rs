//! Validates the hero classes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::actions::action;
use crate::location::{Location, Validation};
use crate::stats::Stat;
use crate::tables::{Class, ITEMS, ItemBase, WEAPONS, Weapons};

pub fn classes(
    file: Location,
    classes: &BTreeMap<String, Arc<Class>>,
    bases: &BTreeMap<String, ItemBase>,
    weapons: &Weapons,
) -> Validation {
    file.require(!classes.is_empty(), "there must be at least one class")?;
    for (at, _, class) in file.entries(classes) {
        let mut slots = BTreeSet::new();
        for (at, id) in at.key("kit").items(&class.kit) {
            let base = at.require_id(id, bases, ITEMS.path)?;
            at.require(slots.insert(base.slot), "a kit has at most one item for each slot")?;
        }
        at.key("stats").require(class.stats[Stat::Hp] > 0, "a class needs some hp")?;
        for (at, id) in at.key("favours").items(&class.favours) {
            at.require_id(id, &weapons.families, WEAPONS.path)?;
        }
        let Class { attack, dodge, skill, ability, .. } = &**class;
        for (key, def) in [("attack", attack), ("dodge", dodge), ("skill", skill), ("ability", ability)] {
            action(at.key(key), def)?;
        }
        for (at, id, def) in at.key("abilities").entries(&class.abilities) {
            at.require(!id.is_empty(), "an ability needs an id")?;
            action(at, def)?;
        }
    }
    Ok(())
}
