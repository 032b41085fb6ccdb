//! Passive stats that depend on the situation (conditional damage bonuses, blocking, rebirth), and their state.

use super::fight::Blow;
use super::hero::Hero;
use super::rules::Stage;
use crate::content::TICK_RATE;
use crate::stats::{Stat, Stats};

const MOST_BLOCK: i32 = 50;

/// The facts about a target that conditional damage bonuses depend on.
#[derive(Clone, Copy)]
pub(super) struct Quarry {
    /// The target's health: (current, maximum).
    pub health: (i32, i32),
    /// Whether the target is an elite, a boss or a rival.
    pub is_great: bool,
    pub is_ailing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Rebirth {
    #[default]
    Unused,
    /// The rebirth has happened, but its effect and i-frames have not started yet.
    Rising,
    Spent,
}

#[derive(Debug, Default, Hash)]
pub(super) struct Knacks {
    /// The last client tick on which the hero moved.
    pub moved: u32,
    /// The last client tick on which the hero was dodging.
    pub dodged: Option<u32>,
    pub has_drunk: bool,
    pub rebirth: Rebirth,
    /// Lifesteal that has not been applied yet, in hundredths of a health point.
    pub drained: i32,
    aegis_ready: u32,
}

impl Knacks {
    /// Returns the sum of the conditional damage bonuses that apply to this attack.
    pub fn bonus(&self, hero: &Hero, blow: Blow, quarry: Quarry) -> i32 {
        let ((health, most), stats, now) = (quarry.health, &hero.stats, hero.seen);
        let conditions = [
            (Stat::Execute, 3 * health <= most),
            (Stat::Opener, health == most),
            (Stat::Slayer, quarry.is_great),
            (Stat::Torment, quarry.is_ailing),
            (Stat::Fury, 2 * hero.health <= stats[Stat::Hp]),
            (Stat::Riposte, self.dodged.is_some_and(|tick| now <= tick + TICK_RATE)),
            (Stat::Poise, now >= self.moved + TICK_RATE),
            (Stat::Might, blow.is_special),
        ];
        let avarice = stats[Stat::Avarice].min((hero.gear.crux / 10).cast_signed());
        conditions.into_iter().filter(|&(_, holds)| holds).map(|(stat, _)| stats[stat]).sum::<i32>() + avarice
    }

    /// Returns whether the hero blocks an incoming hit, by its Block chance or by Aegis, which then goes on cooldown.
    pub fn turns_aside(&mut self, stats: &Stats, seen: u32, stage: &mut Stage) -> bool {
        if stage.combat.percent(stats[Stat::Block].min(MOST_BLOCK)) {
            return true;
        }
        let is_ready = stats[Stat::Aegis] > 0 && seen >= self.aegis_ready;
        if is_ready {
            self.aegis_ready = seen + 60 * TICK_RATE / stats[Stat::Aegis].cast_unsigned();
        }
        is_ready
    }
}
