//! A player's state in a Tower battle: animals, cooldowns and supplies.

use std::collections::BTreeMap;

use protocol::{Act, Cooldown, Fighters, Happening, Impact, Target};
use serde::{Deserialize, Serialize};

use crate::animal::Animal;
use crate::content::{Content, Remedy};
use crate::stats::{Stat, Stats, soften};

/// A player's state on entering a floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Challenger {
    pub name: String,
    /// The team's animals, each with its missing health.
    pub animals: Vec<(Animal, u32)>,
    pub supplies: BTreeMap<String, u16>,
}

pub(super) type News = Vec<Happening>;

#[derive(Debug, Hash)]
pub(super) struct Player {
    pub place: u8,
    pub stats: Vec<Stats>,
    /// The part of the state that every player is sent.
    pub shown: Fighters,
    /// The tick on which each [`Cooldown`] ends.
    pub ready: [u32; 4],
    /// The input buffer: for each [`Cooldown`], an action that arrived slightly early.
    pub eager: [Option<Act>; 4],
    /// The Speed potion's effect, in ticks: the cooldown reduction and the minimum cooldown.
    pub haste: (u32, u32),
    /// The count held of each supply, in the content's order.
    pub supplies: Vec<u16>,
}

impl Player {
    pub fn new(place: u8, challenger: &Challenger, content: &Content) -> Self {
        let health = challenger.animals.iter().map(|(animal, wounds)| animal.health(content).saturating_sub(*wounds));
        let mut player = Self {
            place,
            stats: challenger.animals.iter().map(|(animal, _)| animal.stats(content)).collect(),
            shown: Fighters { health: health.collect(), is_away: true, ..Fighters::default() },
            ready: [0; 4],
            eager: [None; 4],
            haste: (0, 0),
            supplies: content.tower.supply.iter().map(|it| *challenger.supplies.get(&it.id).unwrap_or(&0)).collect(),
        };
        player.keep_a_living_lead();
        player
    }

    pub fn living(&self) -> impl Iterator<Item = u8> {
        (0..).zip(&self.shown.health).filter(|&(_, &health)| health > 0).map(|(animal, _)| animal)
    }

    pub fn is_standing(&self) -> bool {
        self.living().next().is_some()
    }

    pub fn most_health(&self, animal: u8) -> u32 {
        self.stats[usize::from(animal)][Stat::Hp].cast_unsigned()
    }

    pub fn wounds(&self, animal: u8) -> u32 {
        self.most_health(animal) - self.shown.health[usize::from(animal)]
    }

    /// Returns the living animal that has lost the largest share of its health, or `None` if none is hurt.
    pub fn most_hurt(&self) -> Option<u8> {
        let hurt = self.living().filter(|&animal| self.wounds(animal) > 0);
        hurt.max_by_key(|&animal| u64::from(self.wounds(animal)) * 1_000_000 / u64::from(self.most_health(animal)))
    }

    pub fn first_fallen(&self) -> Option<u8> {
        self.shown.health.iter().position(|&health| health == 0).map(|animal| animal as u8)
    }

    pub fn lead(&self) -> Stats {
        self.stats[usize::from(self.shown.lead)]
    }

    pub fn force(&self) -> u32 {
        self.living().map(|animal| self.stats[usize::from(animal)][Stat::Atk].cast_unsigned()).sum()
    }

    /// Returns the first tick on which `act` is allowed. An attack also waits for the guard to end.
    pub fn ready_for(&self, act: Act) -> u32 {
        match act.cooldown() {
            Some(Cooldown::Attack) => self.ready[Cooldown::Attack as usize].max(self.shown.guard),
            Some(cooldown) => self.ready[cooldown as usize],
            None => 0,
        }
    }

    /// Returns the length in ticks of a cooldown that starts now, scaled by `percent` and shortened by Speed.
    pub fn cooldown(&self, which: Cooldown, stretch: u16, now: u32, content: &Content) -> u32 {
        let rules = &content.tower.fight;
        let usual = [rules.attack, rules.defend, rules.heal, rules.supply][which as usize].0;
        let (ticks, (by, least)) = (usual * u32::from(stretch) / 100, self.haste);
        if now < self.shown.speed { ticks.saturating_sub(by).max(least.min(ticks)) } else { ticks }
    }

    /// Picks the smallest held orb that heals all of `wounds`, or else the largest. Returns its supply index and
    /// healing.
    pub fn best_orb(&self, wounds: u32, content: &Content) -> Option<(usize, u32)> {
        let held = content.tower.supply.iter().enumerate().filter(|&(place, _)| self.supplies[place] > 0);
        let orbs = held.filter_map(|(place, supply)| match supply.does {
            Remedy::Heal(most) => Some((place, u32::from(most))),
            _ => None,
        });
        orbs.min_by_key(|&(_, most)| (most < wounds, most.abs_diff(wounds)))
    }

    /// Applies an ordinary enemy attack. Armour, a guard and a barrier each reduce the damage.
    pub fn suffer(&mut self, animal: u8, force: u32, now: u32, content: &Content, news: &mut News) {
        let (guards, has_barrier) = (now < self.shown.guard, now < self.shown.barrier);
        let mut damage = soften(force.cast_signed(), self.stats[usize::from(animal)][Stat::Def]).cast_unsigned();
        if guards {
            damage = damage * u32::from(content.tower.fight.guarded) / 100;
        }
        let impact = if guards || has_barrier { Impact::Guarded } else { Impact::Plain };
        self.hurt(animal, (damage >> u32::from(has_barrier)).max(1), impact, news);
    }

    /// Damages each living animal by this percentage of its maximum health.
    pub fn ravage(&mut self, percent: u8, impact: Impact, news: &mut News) {
        for animal in self.living().collect::<Vec<_>>() {
            self.hurt(animal, (self.most_health(animal) * u32::from(percent)).div_ceil(100), impact, news);
        }
    }

    pub fn hurt(&mut self, animal: u8, damage: u32, impact: Impact, news: &mut News) {
        let health = &mut self.shown.health[usize::from(animal)];
        *health = health.saturating_sub(damage);
        news.push(Happening::Hurt(Target::Animal(self.place, animal), damage, impact));
        self.keep_a_living_lead();
    }

    pub fn heal(&mut self, animal: u8, most: u32, news: &mut News) {
        let amount = most.min(self.wounds(animal));
        self.shown.health[usize::from(animal)] += amount;
        news.extend((amount > 0).then_some(Happening::Healed(Target::Animal(self.place, animal), amount)));
    }

    pub fn raise(&mut self, animal: u8, percent: u8, news: &mut News) {
        news.push(Happening::Raised(Target::Animal(self.place, animal)));
        self.heal(animal, (self.most_health(animal) * u32::from(percent) / 100).max(1), news);
        self.keep_a_living_lead();
    }

    fn keep_a_living_lead(&mut self) {
        let lead = self.shown.lead;
        self.shown.lead = self.living().min_by_key(|&animal| animal != lead).unwrap_or(lead);
    }
}
