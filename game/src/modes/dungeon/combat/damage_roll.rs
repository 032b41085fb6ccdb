//! The rolls of a hero's attack: status effects, critical hits and variance, with the bonuses that apply.

use super::attack::{AttackSource, HeroAttack};
use crate::content::{Stat, StatusKind, TICK_RATE};
use crate::core::rng::Rng;
use crate::modes::dungeon::hero::Hero;

/// Each status effect, with the stat that is its chance per hit.
const STATUS_CHANCES: [(StatusKind, Stat); 4] = [
    (StatusKind::Burn, Stat::Burn),
    (StatusKind::Poison, Stat::Poison),
    (StatusKind::Slow, Stat::Chill),
    (StatusKind::Stun, Stat::Stun),
];
/// The Crux that a hero must find in the run for each 1% of bonus damage from the Avarice stat. The stat's value caps
/// the bonus.
const CRUX_PER_AVARICE_PERCENT: u32 = 10;

/// The facts about a target that conditional damage bonuses depend on.
#[derive(Clone, Copy)]
pub(super) struct TargetInfo {
    pub health: i32,
    pub max_health: i32,
    /// Whether the target is an elite, a boss or a rival.
    pub is_major: bool,
    pub has_status: bool,
}

pub(super) struct DamageRoll {
    /// The damage before armour.
    pub raw_damage: i32,
    pub critical: bool,
    pub statuses: Vec<StatusKind>,
}

/// Rolls an attack. The same random numbers are drawn whatever the hero's stats, so that a stat has no side effect on
/// other rolls.
pub(super) fn roll_attack(hero: &Hero, attack: HeroAttack, target: TargetInfo, rng: &mut Rng) -> DamageRoll {
    let stats = &hero.stats;
    let mut statuses = Vec::new();
    for (status, chance) in STATUS_CHANCES {
        if rng.percent(stats[chance]) && attack.source != AttackSource::Boon || attack.inflicts == Some(status) {
            statuses.push(status);
        }
    }
    let critical = rng.percent(stats[Stat::Crit]);
    let critical_percent = if critical { 200 + stats[Stat::Ferocity] } else { 100 };
    let percent = i64::from(100 + bonus_percent(hero, attack, target)) * i64::from(critical_percent);
    let damage = (i64::from(stats[Stat::Atk]) * i64::from(attack.atk_percent) * percent + 500_000) / 1_000_000;
    DamageRoll { raw_damage: roll_variance(damage.clamp(1, 1_000_000) as i32, rng), critical, statuses }
}

/// Returns the damage scaled by a random 90 to 110 percent.
pub(super) fn roll_variance(damage: i32, rng: &mut Rng) -> i32 {
    (damage * rng.between(90, 110) + 50) / 100
}

/// Returns the sum of the conditional damage bonuses that apply to this attack.
fn bonus_percent(hero: &Hero, attack: HeroAttack, target: TargetInfo) -> i32 {
    let Hero { stats, passives, client_tick, .. } = hero;
    let conditions = [
        (Stat::Execute, 3 * target.health <= target.max_health),
        (Stat::Opener, target.health == target.max_health),
        (Stat::Slayer, target.is_major),
        (Stat::Torment, target.has_status),
        (Stat::Fury, 2 * hero.vitals.health <= stats[Stat::Hp]),
        (Stat::Riposte, passives.last_dodged_at.is_some_and(|tick| *client_tick <= tick + TICK_RATE)),
        (Stat::Poise, *client_tick >= passives.last_moved_at + TICK_RATE),
        (Stat::Might, attack.source == AttackSource::Special),
    ];
    let avarice = stats[Stat::Avarice].min((hero.inventory.crux / CRUX_PER_AVARICE_PERCENT).cast_signed());
    conditions.into_iter().filter(|&(_, holds)| holds).map(|(stat, _)| stats[stat]).sum::<i32>() + avarice
}
