//! Validates the hero classes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use protocol::Move;

use crate::location::{Location, Validation};
use crate::stats::Stat;
use crate::tables::{Class, Delivery, ITEMS, ItemBase};
use crate::units::HitArea;

pub fn classes(
    file: Location,
    classes: &BTreeMap<String, Arc<Class>>,
    bases: &BTreeMap<String, ItemBase>,
) -> Validation {
    file.require(!classes.is_empty(), "there must be at least one class")?;
    for (at, _, class) in file.entries(classes) {
        let mut slots = BTreeSet::new();
        for (at, id) in at.key("kit").items(&class.kit) {
            let base = at.require_id(id, bases, ITEMS.path)?;
            at.require(slots.insert(base.slot), "a kit has at most one item for each slot")?;
        }
        at.key("stats").require(class.stats[Stat::Hp] > 0, "a class needs some hp")?;
        for which in Move::ALL {
            if let Some(strike) = &class.action(which).strike
                && let Delivery::Shot(projectile) = &strike.delivery
            {
                let is_valid = matches!(strike.shape, HitArea::Lane { .. }) && projectile.speed.0 > 0;
                let at = at.key(action_key(which)).key("strike").key("lands");
                at.require(is_valid, "a shot needs a speed, and a lane for its shape")?;
            }
        }
    }
    Ok(())
}

fn action_key(which: Move) -> &'static str {
    match which {
        Move::Attack => "attack",
        Move::Dodge => "dodge",
        Move::Skill => "skill",
        Move::Ability => "ability",
    }
}
