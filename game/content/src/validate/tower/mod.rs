//! Validates the Tower's content: supplies, crates, halls and enemies.

pub mod animals;

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::{MAX_BATTLE_ENEMIES, Slot};

use crate::location::{Location, Validation};
use crate::tables::{BattleTicks, Hall, ItemBase, MechanicKind, TOWER_FOES, TowerEnemyDef, TowerRules};

/// The maximum number of kinds of supply. This and `MAX_CRATES` keep the Tower's lists short enough to send and show.
const MAX_SUPPLIES: usize = 24;
const MAX_CRATES: usize = 6;
const MAX_GUARD_MS: u32 = 5000;
const MIN_WINDUP_MS: u32 = 600;

type EnemyTable = BTreeMap<String, Arc<TowerEnemyDef>>;

pub fn rules(file: Location, rules: &TowerRules, enemies: &EnemyTable) -> Validation {
    file.key("exchange").require(rules.exchange.crux > 0, "the exchange's crux must be at least 1")?;
    let is_brief = rules.fight.guard.0 <= BattleTicks::from(MAX_GUARD_MS).0;
    file.key("fight").key("guard").require(is_brief, &format!("a guard lasts at most {MAX_GUARD_MS} ms"))?;
    file.key("supply").require(rules.supply.len() <= MAX_SUPPLIES, "the shop has 24 supplies at most")?;
    file.key("crate").require(rules.crates.len() <= MAX_CRATES, "there are 6 crates at most")?;

    let mut supplies = BTreeMap::new();
    for (at, supply) in file.key("supply").items(&rules.supply) {
        let is_new = supplies.insert(supply.id.clone(), supply).is_none();
        at.key("id").require(is_new, "two supplies have the same id")?;
    }
    let mut crates = BTreeMap::new();
    for (at, kind) in file.key("crate").items(&rules.crates) {
        let is_new = crates.insert(kind.id.clone(), kind).is_none();
        at.key("id").require(is_new, "two crates have the same id")?;
        let total: u32 = kind.odds.map(u32::from).iter().sum();
        at.key("odds").require(total == 100, "the odds must add up to 100")?;
    }
    for (at, hall) in file.key("hall").items(&rules.hall) {
        hall_enemies(at, hall, enemies)?;
        formations(at.key("formations"), &hall.formations, enemies)?;
        for (at, id) in at.key("midway").items(&hall.midway_crates).chain(at.key("crates").items(&hall.crates)) {
            at.require_id(id, &crates, "the crates")?;
        }
        for (at, id) in at.key("buy").items(&hall.recommended_supplies) {
            at.require_id(id, &supplies, "the supplies")?;
        }
        at.key("bonus").require(hall.bonus <= 1_000_000_000, "a bonus is 1000000000 at most")?;
    }
    Ok(())
}

pub fn enemies(file: Location, enemies: &EnemyTable) -> Validation {
    for (at, _, enemy) in file.entries(enemies) {
        at.key("hp").require(enemy.hp > 0, "a foe needs some hp")?;
        let is_slow_enough = enemy.windup.0 >= BattleTicks::from(MIN_WINDUP_MS).0;
        at.key("windup").require(is_slow_enough, &format!("a windup in the Tower is at least {MIN_WINDUP_MS} ms"))?;
        at.key("riddle").require(enemy.mechanics.len() <= 20, "a boss has 20 riddles at most")?;
        if enemy.enemy_trait.is_some() {
            at.key("trait").require(enemy.mechanics.is_empty(), "a boss has riddles, and cannot have a trait")?;
        }
        for (at, mechanic) in at.key("riddle").items(&enemy.mechanics) {
            if let MechanicKind::Lag { min_percent, max_percent, .. } = mechanic.kind {
                at.key("rule")
                    .require(min_percent <= max_percent, "a lag's `least` must not be greater than its `most`")?;
            }
        }
    }
    Ok(())
}

/// Checks that at least one weapon has a drop `weight` above 0. A floor's rare drop is always a weapon, and rolling it
/// would otherwise panic.
pub fn weapons(file: Location, bases: &BTreeMap<String, ItemBase>) -> Validation {
    let has_weapons = bases.values().any(|base| base.slot == Slot::Weapon && base.weight > 0);
    file.require(has_weapons, "at least one weapon needs a drop weight above 0")
}

fn hall_enemies(at: Location, hall: &Hall, enemies: &EnemyTable) -> Validation {
    at.key("enemies").require(!hall.enemies.is_empty(), "a hall has at least one enemy")?;
    for (at, id) in at.key("enemies").items(&hall.enemies).chain([(at.key("boss"), &hall.boss)]) {
        let is_boss = !at.require_id(id, enemies, TOWER_FOES.path)?.mechanics.is_empty();
        at.require(
            is_boss == (*id == hall.boss),
            "a hall's boss needs a riddle, and its other enemies must have none",
        )?;
    }
    Ok(())
}

fn formations(at: Location, formations: &[Vec<String>], enemies: &EnemyTable) -> Validation {
    at.require(matches!(formations.len(), 0 | 8), "a hall has 8 formations, for its floors 2 to 9")?;
    for (at, formation) in at.items(formations) {
        at.require((1..=MAX_BATTLE_ENEMIES).contains(&formation.len()), "a formation has 1 to 4 enemies")?;
        for (at, id) in at.items(formation) {
            let is_boss = !at.require_id(id, enemies, TOWER_FOES.path)?.mechanics.is_empty();
            at.require(!is_boss, "a formation cannot hold a boss")?;
        }
    }
    Ok(())
}
