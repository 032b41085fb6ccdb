//! Burns, poisons, slows and stuns, on heroes and enemies alike.

use protocol::Marks;

use crate::content::{Ailment, TICK_RATE};

/// How many doses of poison add up.
const MOST_DOSES: i32 = 3;

impl Ailment {
    /// How long it lasts on an enemy.
    pub(super) fn ticks(self) -> u32 {
        TICK_RATE * [3, 6, 3, 1][self as usize]
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Ailments {
    /// By [`Ailment`].
    until: [u32; 4],
    /// The damage of one lick of fire, and of one throb of poison.
    burn: i32,
    poison: i32,
}

impl Ailments {
    /// `force` is the ATK behind it.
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

    /// What they take on this tick: fire twice a second, and poison once. Armour is no help.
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
