//! Validates the tables of a dungeon's enemies, bosses, elites and traps.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::location::{Location, Validation};
use crate::tables::{AttackDef, AttackKind, ENEMIES, EliteDef, EnemyDef, Stance, TrapDef};
use crate::units::{HitArea, Ticks};

/// The minimum telegraph time for every enemy attack and trap.
const MIN_WINDUP_MS: u32 = 400;
const PHASE_RULE: &str = "a boss has at least one phase, and no other enemy has any";

pub type EnemyTable = BTreeMap<String, Arc<EnemyDef>>;

pub fn enemies(file: Location, enemies: &EnemyTable) -> Validation {
    for (at, _, def) in file.entries(enemies) {
        at.require(!def.is_boss(), PHASE_RULE)?;
        enemy(at, def, enemies)?;
    }
    Ok(())
}

pub fn bosses(file: Location, bosses: &EnemyTable, enemies: &EnemyTable) -> Validation {
    for (at, _, def) in file.entries(bosses) {
        at.require(def.is_boss(), PHASE_RULE)?;
        enemy(at, def, enemies)?;
    }
    Ok(())
}

pub fn hunters(file: Location, hunters: &EnemyTable, enemies: &EnemyTable) -> Validation {
    file.require(!hunters.is_empty(), "there must be at least one hunter")?;
    for (at, _, def) in file.entries(hunters) {
        at.require(!def.is_boss(), PHASE_RULE)?;
        let can_walk = !matches!(def.stance, Stance::Rooted | Stance::Ambush);
        at.key("stance").require(can_walk, "a hunter cannot be rooted or an ambusher")?;
        enemy(at, def, enemies)?;
    }
    Ok(())
}

pub fn elites(file: Location, elites: &BTreeMap<String, Arc<EliteDef>>) -> Validation {
    for (at, _, elite) in file.entries(elites) {
        at.key("pace").require(elite.speed_percent > 0, "a pace is at least 1")?;
    }
    Ok(())
}

pub fn traps(file: Location, traps: &BTreeMap<String, Arc<TrapDef>>) -> Validation {
    for (at, id, trap) in file.entries(traps) {
        windup(at, id, trap.windup)?;
    }
    Ok(())
}

fn enemy(at: Location, def: &EnemyDef, enemies: &EnemyTable) -> Validation {
    at.key("pack").require(def.pack.1 <= 8, "a pack is at most 8")?;
    for attack in def.all_attacks() {
        windup(at, &def.id, attack.windup)?;
    }
    attacks(at.key("attack"), &def.attacks, def, enemies)?;
    let mut previous = None;
    for (at, phase) in at.key("phase").items(&def.phases) {
        at.key("pace").require(phase.speed_percent > 0, "a pace is at least 1")?;
        let is_lower = previous.is_none_or(|previous| phase.health_percent < previous);
        at.key("below").require(is_lower, "each phase begins below the one before")?;
        attacks(at.key("attack"), &phase.attacks, def, enemies)?;
        previous = Some(phase.health_percent);
    }
    Ok(())
}

fn attacks(at: Location, attacks: &[AttackDef], attacker: &EnemyDef, enemies: &EnemyTable) -> Validation {
    at.require(!attacks.is_empty(), "an enemy, and each of its phases, has at least one attack")?;
    for (at, attack) in at.items(attacks) {
        let at = at.key("deed");
        let has_lane = matches!(attack.shape, HitArea::Lane { .. });
        match &attack.kind {
            AttackKind::Charge { .. } => {
                let can_charge = has_lane && attacker.stance != Stance::Rooted;
                at.require(can_charge, "a charge needs a lane for its shape, and a stance other than \"rooted\"")?;
            }
            AttackKind::Leap => {
                at.require(matches!(attack.shape, HitArea::Circle { .. }), "a leap lands in a circle")?
            }
            AttackKind::Burst => at.require(!attacker.is_boss(), "a boss cannot burst")?,
            AttackKind::Shoot { .. } => at.require(has_lane, "a shot has a lane for its shape")?,
            AttackKind::Summon { enemy, .. } => {
                let at = at.key("summon").key("enemy");
                let minion = at.require_id(enemy, enemies, ENEMIES.path)?;
                let summons = minion.all_attacks().any(|attack| matches!(attack.kind, AttackKind::Summon { .. }));
                at.require(!summons, "what is summoned must not summon")?;
            }
            AttackKind::Swing | AttackKind::GroundCircles { .. } | AttackKind::Heal { .. } => {}
        }
    }
    Ok(())
}

pub(super) fn windup(entry: Location, id: &str, windup: Ticks) -> Validation {
    entry
        .require(windup >= MIN_WINDUP_MS.into(), &format!("every windup of [{id}] must be at least {MIN_WINDUP_MS} ms"))
}
