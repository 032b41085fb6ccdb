//! A player's state in a Tower battle: animals, cooldowns and supplies.

use std::collections::BTreeMap;

use protocol::{BattleAction, BattleEvent, BattlePlayerState, Cooldown, HitKind, Target};
use serde::{Deserialize, Serialize};

use super::status::{Buffs, percent_of};
use crate::content::{Content, MoveEffect, Stat, Stats, SupplyEffect};
use crate::core::digest::StateHasher;
use crate::progression::animal::Animal;
use crate::progression::armour::apply_armour;

/// A player's state on entering a floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerSetup {
    pub name: String,
    /// The team's animals, each with its missing health.
    pub animals: Vec<(Animal, u32)>,
    pub supplies: BTreeMap<String, u16>,
    /// Whether the character has lost to this hall's boss. It changes only the text that the player is sent.
    #[serde(default)]
    pub knows_answer: bool,
}

pub(super) type Events = Vec<BattleEvent>;

/// How the last Speed potion that the player drank shortens cooldowns while it lasts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpeedPotion {
    pub reduction_ticks: u32,
    pub min_cooldown_ticks: u32,
}

/// The rules of an animal's move, from its `MoveDef`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub every: u8,
    pub power: u16,
    pub effect: MoveEffect,
}

#[derive(Debug)]
pub(super) struct Player {
    pub seat: u8,
    pub stats: Vec<Stats>,
    /// Each animal's move.
    pub moves: Vec<Option<Move>>,
    pub buffs: Buffs,
    /// Whether a move has revived an animal, which it does once per battle.
    pub has_revived: bool,
    /// The part of the state that every player is sent. Its `status` is filled in from `buffs` when it is sent.
    pub state: BattlePlayerState,
    /// The tick on which each [`Cooldown`] ends.
    pub ready_ticks: [u32; 4],
    /// The input buffer: for each [`Cooldown`], an action that arrived slightly early.
    pub buffered: [Option<BattleAction>; 4],
    pub speed_potion: SpeedPotion,
    /// The count held of each supply, in the content's order.
    pub supplies: Vec<u16>,
}

impl Player {
    pub fn new(seat: u8, setup: &PlayerSetup, content: &Content) -> Self {
        let health = setup.animals.iter().map(|(animal, wounds)| animal.max_health(content).saturating_sub(*wounds));
        let lead_move = |(animal, _): &(Animal, u32)| {
            let def = content.animal_def(&animal.species).lead_move.as_ref()?;
            Some(Move { every: def.every, power: def.power, effect: def.effect })
        };
        let mut player = Self {
            seat,
            stats: setup.animals.iter().map(|(animal, _)| animal.stats(content)).collect(),
            moves: setup.animals.iter().map(lead_move).collect(),
            buffs: Buffs::default(),
            has_revived: false,
            state: BattlePlayerState {
                health: health.collect(),
                is_disconnected: true,
                ..BattlePlayerState::default()
            },
            ready_ticks: [0; 4],
            buffered: [None; 4],
            speed_potion: SpeedPotion::default(),
            supplies: content.tower.supply.iter().map(|it| *setup.supplies.get(&it.id).unwrap_or(&0)).collect(),
        };
        player.ensure_living_lead();
        player
    }

    pub fn living(&self) -> impl Iterator<Item = u8> {
        (0..).zip(&self.state.health).filter(|&(_, &health)| health > 0).map(|(animal, _)| animal)
    }

    pub fn is_alive(&self) -> bool {
        self.living().next().is_some()
    }

    pub fn max_health(&self, animal: u8) -> u32 {
        self.stats[usize::from(animal)][Stat::Hp].cast_unsigned()
    }

    pub fn missing_health(&self, animal: u8) -> u32 {
        self.max_health(animal) - self.state.health[usize::from(animal)]
    }

    /// Returns the living animal that has lost the largest share of its health, or `None` if none is hurt.
    pub fn most_hurt(&self) -> Option<u8> {
        let hurt = self.living().filter(|&animal| self.missing_health(animal) > 0);
        hurt.max_by_key(|&animal| {
            u64::from(self.missing_health(animal)) * 1_000_000 / u64::from(self.max_health(animal))
        })
    }

    /// Returns the share of the team's total health that it has lost, in percent.
    pub fn lost_health_percent(&self) -> u32 {
        let animals = || 0..self.stats.len() as u8;
        let lost: u32 = animals().map(|animal| self.missing_health(animal)).sum();
        lost * 100 / animals().map(|animal| self.max_health(animal)).sum::<u32>()
    }

    /// Returns the living animal that a move has made take every attack on the team.
    pub fn covering_animal(&self, now: u32) -> Option<u8> {
        self.living().find(|&animal| animal == self.buffs.covering_animal && self.buffs.cover.is_active(now))
    }

    pub fn first_dead(&self) -> Option<u8> {
        self.state.health.iter().position(|&health| health == 0).map(|animal| animal as u8)
    }

    pub fn lead_stats(&self) -> Stats {
        self.stats[usize::from(self.state.lead)]
    }

    pub fn total_attack(&self) -> u32 {
        self.living().map(|animal| self.stats[usize::from(animal)][Stat::Atk].cast_unsigned()).sum()
    }

    /// Returns the first tick on which `act` is allowed. An attack also waits for the guard to end.
    pub fn ready_tick(&self, act: BattleAction) -> u32 {
        match act.cooldown() {
            Some(Cooldown::Attack) => self.ready_ticks[Cooldown::Attack as usize].max(self.state.guard_until),
            Some(cooldown) => self.ready_ticks[cooldown as usize],
            None => 0,
        }
    }

    /// Returns the length in ticks of a cooldown that starts now, scaled by `percent` and shortened by any active Speed
    /// potion.
    pub fn cooldown_ticks(&self, which: Cooldown, percent: u16, now: u32, content: &Content) -> u32 {
        let rules = &content.tower.fight;
        let base_ticks = [rules.attack, rules.defend, rules.heal, rules.supply][which as usize].0;
        let ticks = base_ticks * u32::from(percent) / 100;
        if now < self.state.speed_until {
            ticks.saturating_sub(self.speed_potion.reduction_ticks).max(self.speed_potion.min_cooldown_ticks.min(ticks))
        } else {
            ticks
        }
    }

    /// Picks the weakest held healing orb that restores at least `wounds` health, or else the strongest. Returns its
    /// supply index and healing.
    pub fn best_orb(&self, wounds: u32, content: &Content) -> Option<(usize, u32)> {
        let held = content.tower.supply.iter().enumerate().filter(|&(index, _)| self.supplies[index] > 0);
        let orbs = held.filter_map(|(index, supply)| match supply.effect {
            SupplyEffect::Heal(max_heal) => Some((index, u32::from(max_heal))),
            _ => None,
        });
        orbs.min_by_key(|&(_, max_heal)| (max_heal < wounds, max_heal.abs_diff(wounds)))
    }

    /// Applies an ordinary enemy attack. Armour, a guard and a barrier each reduce the damage. `guard_percent` is the
    /// share that gets through the player's guard, if one applies.
    pub fn take_hit(&mut self, animal: u8, base_damage: u32, guard_percent: Option<u8>, now: u32, events: &mut Events) {
        let has_barrier = now < self.state.barrier_until;
        let armoured =
            apply_armour(base_damage.cast_signed(), self.stats[usize::from(animal)][Stat::Def]).cast_unsigned();
        let damage = percent_of(armoured, guard_percent.unwrap_or(100));
        let impact = if guard_percent.is_some() || has_barrier { HitKind::Guarded } else { HitKind::Normal };
        self.take_damage(animal, (damage >> u32::from(has_barrier)).max(1), impact, events);
    }

    /// Damages each living animal by this percentage of its maximum health.
    pub fn damage_percent(&mut self, percent: u8, impact: HitKind, events: &mut Events) {
        for animal in self.living().collect::<Vec<_>>() {
            self.take_damage(animal, (self.max_health(animal) * u32::from(percent)).div_ceil(100), impact, events);
        }
    }

    pub fn take_damage(&mut self, animal: u8, damage: u32, impact: HitKind, events: &mut Events) {
        let health = &mut self.state.health[usize::from(animal)];
        *health = health.saturating_sub(damage);
        events.push(BattleEvent::Hurt(Target::Animal { player: self.seat, animal }, damage, impact));
        self.ensure_living_lead();
    }

    /// Heals an animal, unless it has fallen.
    pub fn heal(&mut self, animal: u8, max_heal: u32, events: &mut Events) {
        if self.state.health[usize::from(animal)] > 0 {
            self.restore_health(animal, max_heal, events);
        }
    }

    fn restore_health(&mut self, animal: u8, max_heal: u32, events: &mut Events) {
        let amount = max_heal.min(self.missing_health(animal));
        self.state.health[usize::from(animal)] += amount;
        if amount > 0 {
            events.push(BattleEvent::Healed(Target::Animal { player: self.seat, animal }, amount));
        }
    }

    pub fn revive(&mut self, animal: u8, percent: u8, events: &mut Events) {
        events.push(BattleEvent::Revived(Target::Animal { player: self.seat, animal }));
        self.restore_health(animal, revived_health(self.max_health(animal), percent), events);
        self.ensure_living_lead();
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        let Self {
            seat: _,
            stats: _,
            moves: _,
            buffs,
            has_revived,
            state,
            ready_ticks,
            buffered,
            speed_potion: haste,
            supplies,
        } = self;
        hasher.numbers(state.health.iter().copied()).number(state.lead).number(state.is_disconnected);
        hasher.number(state.charge).number(*has_revived);
        buffs.digest(hasher);
        hasher.numbers([state.guard_until, state.barrier_until, state.speed_until]);
        hasher.numbers(state.counter_potions.iter().map(|&potion| potion as u8));
        hasher.numbers(*ready_ticks).numbers(supplies.iter().copied());
        hasher.number(haste.reduction_ticks).number(haste.min_cooldown_ticks);
        // Each buffer holds one kind of action, so only its targets are needed.
        for act in buffered {
            match *act {
                None => hasher.number(false),
                Some(BattleAction::Defend) => hasher.number(true),
                Some(BattleAction::Attack(target) | BattleAction::Heal(target) | BattleAction::Lead(target)) => {
                    hasher.number(true).number(target)
                }
                Some(BattleAction::Use { supply, player }) => hasher.number(true).number(supply).number(player),
            };
        }
    }

    fn ensure_living_lead(&mut self) {
        let lead = self.state.lead;
        self.state.lead = self.living().min_by_key(|&animal| animal != lead).unwrap_or(lead);
    }
}

/// Returns the health with which an animal is revived.
fn revived_health(max_health: u32, percent: u8) -> u32 {
    percent_of(max_health, percent).clamp(1, max_health)
}

/// Returns an animal's missing health after a supply is used on it between battles, or `None` if that would do nothing.
pub fn wounds_after_supply(effect: SupplyEffect, max_health: u32, wounds: u32) -> Option<u32> {
    match effect {
        SupplyEffect::Heal(max_heal) if (1..max_health).contains(&wounds) => {
            Some(wounds.saturating_sub(max_heal.into()))
        }
        SupplyEffect::Revive(percent) if wounds >= max_health => Some(max_health - revived_health(max_health, percent)),
        _ => None,
    }
}
