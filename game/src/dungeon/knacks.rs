//! The stats that depend on the moment, and the little that they need to remember.

use super::fight::Blow;
use super::hero::Hero;
use super::rules::Stage;
use crate::content::TICK_RATE;
use crate::stats::{Stat, Stats};

const MOST_BLOCK: i32 = 50;

/// What a blow is about to land on.
#[derive(Clone, Copy)]
pub(super) struct Quarry {
    /// Now, and at most.
    pub health: (i32, i32),
    pub is_great: bool,
    pub is_ailing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Rebirth {
    #[default]
    Unused,
    /// It has happened, and has yet to be shown.
    Rising,
    Spent,
}

#[derive(Debug, Default, Hash)]
pub(super) struct Knacks {
    /// The last tick of the hero's clock on which it was moving, and was dodging.
    pub moved: u32,
    pub dodged: Option<u32>,
    /// Whether a potion's blast is due.
    pub has_drunk: bool,
    pub rebirth: Rebirth,
    /// Health drained and not yet regained, in hundredths.
    pub drained: i32,
    aegis_ready: u32,
}

impl Knacks {
    /// How much more damage this blow does, in percent.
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

    /// Whether a blow at the hero glances off. `seen` is the hero's clock.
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
