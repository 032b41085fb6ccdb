//! Status effects on heroes and enemies: burn, poison, slow and stun.

use protocol::Marks;

use crate::content::{Ailment, TICK_RATE};

const MOST_DOSES: i32 = 3;

impl Ailment {
    /// Returns how long the effect lasts on an enemy.
    pub(super) fn ticks(self) -> u32 {
        TICK_RATE * [3, 6, 3, 1][self as usize]
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Ailments {
    /// The tick on which each effect ends, indexed by its kind.
    until: [u32; 4],
    /// The damage of each burn tick.
    burn: i32,
    /// The damage of each poison tick, for all stacks together.
    poison: i32,
}

impl Ailments {
    /// Applies an effect for `ticks`. `attack` is the ATK of its source, which sets the damage over time.
    pub fn inflict(&mut self, ailment: Ailment, force: i32, ticks: u32, now: u32) {
        let dose = (force / 8).max(1);
        match ailment {
            Ailment::Burn => self.burn = (force / 5).max(1),
            Ailment::Poison if self.has(ailment, now) => self.poison = (self.poison + dose).min(MOST_DOSES * dose),
            Ailment::Poison => self.poison = dose,
            Ailment::Slow | Ailment::Stun => {}
        }
        self.until[ailment as usize] = self.until[ailment as usize].max(now + ticks);
    }

    pub fn cure(&mut self, ailment: Ailment) {
        self.until[ailment as usize] = 0;
    }

    pub fn has(&self, ailment: Ailment, now: u32) -> bool {
        now < self.until[ailment as usize]
    }

    pub fn any(&self, now: u32) -> bool {
        self.until.iter().any(|&until| now < until)
    }

    /// Returns the damage over time on this tick: burn twice per second, poison once per second. It ignores armour.
    pub fn damage(&self, now: u32) -> i32 {
        let bite =
            |ailment, every, amount| if self.has(ailment, now) && now.is_multiple_of(every) { amount } else { 0 };
        bite(Ailment::Burn, TICK_RATE / 2, self.burn) + bite(Ailment::Poison, TICK_RATE, self.poison)
    }

    pub fn marks(&self, now: u32) -> Marks {
        Marks::default()
            .with(Marks::BURNING, self.has(Ailment::Burn, now))
            .with(Marks::POISONED, self.has(Ailment::Poison, now))
            .with(Marks::SLOWED, self.has(Ailment::Slow, now))
            .with(Marks::STUNNED, self.has(Ailment::Stun, now))
    }
}
