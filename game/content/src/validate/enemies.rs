//! Validates the tables of a dungeon's enemies, bosses, elites and traps.

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::PIXEL;

use crate::location::{Location, Validation};
use crate::tables::{AttackDef, AttackKind, ENEMIES, EliteDef, EnemyDef, Split, Stance, TrapDef};
use crate::units::{HitArea, TICK_RATE, Ticks};

/// The minimum telegraph time for every enemy attack and trap.
const MIN_WINDUP_MS: u32 = 400;
/// The maximum duration of a burrow, a pool, a ward or a sweep.
const MAX_LASTS_MS: u32 = 10_000;
/// A beam that turns faster than this could jump over a hero between two ticks.
const MAX_SWEEP_DEGREES_PER_TICK: u32 = 5;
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
        at.key("splits").require(def.splits.is_none(), "a boss cannot split")?;
        enemy(at, def, enemies)?;
    }
    Ok(())
}

pub fn hunters(file: Location, hunters: &EnemyTable, enemies: &EnemyTable) -> Validation {
    file.require(!hunters.is_empty(), "there must be at least one hunter")?;
    for (at, _, def) in file.entries(hunters) {
        at.require(!def.is_boss(), PHASE_RULE)?;
        at.key("splits").require(def.splits.is_none(), "a hunter cannot split")?;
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
    if let Some(def) = &def.splits {
        split(at.key("splits"), def, enemies)?;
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

fn split(at: Location, split: &Split, enemies: &EnemyTable) -> Validation {
    at.key("count").require((1..=4).contains(&split.count), "an enemy splits into 1 to 4 pieces")?;
    let at = at.key("enemy");
    let piece = at.require_id(&split.enemy, enemies, ENEMIES.path)?;
    at.require(piece.splits.is_none() && !summons(piece), "a piece must not split or summon")
}

fn summons(enemy: &EnemyDef) -> bool {
    enemy.all_attacks().any(|attack| matches!(attack.kind, AttackKind::Summon { .. }))
}

fn duration(at: Location, lasts: Ticks) -> Validation {
    let is_in_range = (Ticks(1)..=MAX_LASTS_MS.into()).contains(&lasts);
    at.require(is_in_range, &format!("`lasts` is at least one tick, and at most {MAX_LASTS_MS} ms"))
}

fn attacks(at: Location, attacks: &[AttackDef], attacker: &EnemyDef, enemies: &EnemyTable) -> Validation {
    at.require(!attacks.is_empty(), "an enemy, and each of its phases, has at least one attack")?;
    for (at, attack) in at.items(attacks) {
        let at = at.key("deed");
        let has_lane = matches!(attack.shape, HitArea::Lane { .. });
        let has_circle = matches!(attack.shape, HitArea::Circle { .. });
        let can_move = attacker.stance != Stance::Rooted;
        match &attack.kind {
            AttackKind::Charge { .. } => {
                let can_charge = has_lane && can_move;
                at.require(can_charge, "a charge needs a lane for its shape, and a stance other than \"rooted\"")?;
            }
            AttackKind::Leap => at.require(has_circle, "a leap lands in a circle")?,
            AttackKind::Burst => at.require(!attacker.is_boss(), "a boss cannot burst")?,
            AttackKind::Shoot { .. } => at.require(has_lane, "a shot has a lane for its shape")?,
            AttackKind::Summon { enemy, .. } => {
                let at = at.key("summon").key("enemy");
                let minion = at.require_id(enemy, enemies, ENEMIES.path)?;
                at.require(!summons(minion), "what is summoned must not summon")?;
            }
            AttackKind::Burrow { lasts, .. } => {
                let rule = "a burrow needs a circle for its shape, and a stance other than \"rooted\"";
                at.require(has_circle && can_move, rule)?;
                duration(at, *lasts)?;
            }
            AttackKind::Blink => {
                at.require(can_move, "a blink needs a stance other than \"rooted\"")?;
                let reaches = attack.shape.reach() >= attacker.radius.0 + AttackKind::BLINK_GAP;
                let gap = AttackKind::BLINK_GAP / PIXEL;
                at.require(reaches, &format!("a blink's shape must reach {gap} pixels past the enemy's radius"))?;
            }
            AttackKind::Hook { .. } => {
                at.require(has_lane, "a hook has a lane for its shape")?;
                let has_range = attack.range.0 > attacker.radius.0 + AttackKind::MIN_HOOK_RANGE;
                let least = AttackKind::MIN_HOOK_RANGE / PIXEL;
                at.require(has_range, &format!("a hook's range must be over {least} pixels past the enemy's radius"))?;
            }
            AttackKind::Pool { count, lasts, .. } => {
                at.require(has_circle, "a pool has a circle for its shape")?;
                at.require((1..=6).contains(count), "an attack leaves 1 to 6 pools")?;
                duration(at, *lasts)?;
            }
            AttackKind::Ward { lasts } => {
                at.require(has_circle, "a ward has a circle for its shape")?;
                duration(at, *lasts)?;
            }
            AttackKind::Sweep { degrees, lasts, .. } => {
                at.require(has_lane, "a sweep has a lane for its shape")?;
                at.require((1..=180).contains(degrees), "a sweep turns through 1 to 180 degrees")?;
                duration(at, *lasts)?;
                let is_slow = u32::from(*degrees) <= MAX_SWEEP_DEGREES_PER_TICK * lasts.0;
                let fastest = MAX_SWEEP_DEGREES_PER_TICK * TICK_RATE;
                at.require(is_slow, &format!("a sweep turns at most {fastest} degrees per second"))?;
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
