//! Tower combat rules: resolves players' actions and enemies' attacks.

mod blows;
mod moves;
mod traits;

use std::sync::Arc;

use protocol::{BattleAction, BattleEvent, Cooldown, GameEvent, HitKind, NoticeKind, Target};

use super::boss_mechanic::{ActOutcome, BossMechanic, ILLUSION_SLOTS, InstantKill, heal_boss};
use super::enemy::Enemy;
use super::floor::Floor;
use super::player::{Events, Player, PlayerSetup, SpeedPotion};
use super::status::percent_of;
use crate::content::{Content, MechanicKind, SupplyEffect, TowerEnemyDef};
use crate::core::digest::StateHasher;
use crate::core::rng::{Rng, RngStream, Seed};

/// The pause before a battle with no boss mechanic.
const INTERMISSION_TICKS: u32 = 10;
/// The pause before each boss mechanic and each new enemy trait, which gives players time to read its description.
const READING_INTERMISSION_TICKS: u32 = 35;
/// The delay from the end of an intermission to the first windup.
const FIRST_ATTACK_TICKS: u32 = 3;
/// The gap between successive enemies' first attacks.
const FIRST_ATTACK_GAP_TICKS: u32 = 11;

pub(super) struct Combat {
    pub content: Arc<Content>,
    pub now: u32,
    pub rng: Rng,
    pub players: Vec<Player>,
    names: Vec<String>,
    pub enemies: Vec<Enemy>,
    pub enemy_defs: Vec<Arc<TowerEnemyDef>>,
    /// The boss's current mechanic. Each mechanic is a phase that covers an equal share of the boss's health.
    pub mechanic: Option<BossMechanic>,
    pub phases_cleared: usize,
    /// The index of an enemy whose trait appears on no lower floor.
    pub new_trait: Option<u8>,
    /// The tick on which the pause before the fight, or before the boss's next mechanic, ends.
    pub resume_tick: u32,
    /// This tick's events, not yet broadcast.
    pub events: Events,
    /// This tick's notices, which are broadcast after its events.
    pub notices: Vec<GameEvent>,
}

impl Combat {
    pub fn new(seed: Seed, floor: Floor, squad: &[PlayerSetup], content: Arc<Content>) -> Self {
        let mut rng = Rng::new(seed, RngStream::Combat);
        let size = squad.len() as u32;
        let enemy_defs: Vec<_> = floor.pick_enemies(size, &content, &mut rng).into_iter().cloned().collect();
        let mut combat = Self {
            now: 0,
            rng,
            players: (0..).zip(squad).map(|(seat, member)| Player::new(seat, member, &content)).collect(),
            names: squad.iter().map(|member| member.name.clone()).collect(),
            enemies: enemy_defs
                .iter()
                .map(|def| Enemy::new(def, floor, size, enemy_defs.len() as u32, &content))
                .collect(),
            new_trait: enemy_defs.iter().position(|def| floor.introduces_trait(def, &content)).map(|index| index as u8),
            enemy_defs,
            mechanic: None,
            phases_cleared: 0,
            resume_tick: 0,
            events: Vec::new(),
            notices: Vec::new(),
            content,
        };
        combat.start_intermission();
        combat
    }

    /// Returns the number of enemy slots that players see. A boss with an illusion in any phase always has slots for
    /// its copies.
    pub fn slot_count(&self) -> u8 {
        let casts_illusions =
            self.enemy_defs[0].mechanics.iter().any(|it| matches!(it.kind, MechanicKind::Illusion { .. }));
        if casts_illusions { ILLUSION_SLOTS } else { self.enemies.len() as u8 }
    }

    /// Returns the index of the enemy that stands in `slot`, or whose copy does.
    pub fn enemy_in_slot(&self, slot: u8) -> usize {
        usize::from(slot).min(self.enemies.len() - 1)
    }

    pub fn slot_of(&self, enemy: usize) -> u8 {
        self.mechanic
            .as_ref()
            .filter(|_| self.slot_count() == ILLUSION_SLOTS)
            .map_or(enemy as u8, BossMechanic::real_slot)
    }

    pub fn cooldown_ticks(&self, player: &Player, which: Cooldown) -> u32 {
        let percent = self.mechanic.as_ref().map_or(100, |mechanic| mechanic.cooldown_percent(player));
        player.cooldown_ticks(which, percent, self.now, &self.content)
    }

    /// Returns whether the squad won, or `None` while both sides are alive.
    pub fn has_won(&self) -> Option<bool> {
        let is_won = self.enemies.iter().all(|enemy| enemy.health == 0);
        (is_won || !self.players.iter().any(Player::is_alive)).then_some(is_won)
    }

    /// Performs an action whose cooldown has ended. Returns whether it was valid; an invalid action costs nothing.
    pub fn apply_action(&mut self, actor: usize, act: BattleAction) -> bool {
        let Some(cooldown) = act.cooldown() else {
            let player = &mut self.players[actor];
            let Some(lead) = player.living().find(|&animal| BattleAction::Lead(animal) == act) else { return false };
            player.state.lead = lead;
            return true;
        };
        if self.has_won().is_some() || !self.is_valid_action(actor, act) {
            return false;
        }
        let effect = if let BattleAction::Use { supply, .. } = act { self.supply_effect(actor, supply) } else { None };
        let is_potion = matches!(effect, Some(SupplyEffect::Counter(_) | SupplyEffect::Speed { .. }));
        let outcome = match &mut self.mechanic {
            Some(mechanic) if self.now >= self.resume_tick && self.players[actor].is_alive() => {
                mechanic.resolve_action(act, is_potion, &self.players[actor], self.now)
            }
            _ => ActOutcome::Allowed,
        };
        self.events.push(BattleEvent::Acted(actor as u8, act));
        match (outcome, act) {
            (ActOutcome::NoEffect, _) => {}
            (ActOutcome::Fatal(cause), _) => self.kill_player(actor, cause),
            (ActOutcome::Backlash(percent), _) => {
                self.players[actor].damage_percent(percent, HitKind::Penalty, &mut self.events)
            }
            (ActOutcome::Redirected(percent), BattleAction::Attack(_)) => {
                let alive: Vec<usize> = (0..self.players.len()).filter(|&it| self.players[it].is_alive()).collect();
                let victim = self.rng.pick(&alive).copied().unwrap_or(actor);
                self.players[victim].damage_percent(percent, HitKind::Penalty, &mut self.events);
            }
            (_, BattleAction::Attack(slot)) => self.attack(actor, self.enemy_in_slot(slot)),
            (_, BattleAction::Defend) => {
                self.players[actor].state.guard_until = self.now + self.content.tower.fight.guard.0
            }
            (_, BattleAction::Heal(target)) => {
                self.heal(actor, target.into(), matches!(outcome, ActOutcome::Redirected(_)))
            }
            (_, BattleAction::Use { supply, player }) => self.use_supply(actor, supply, player.into()),
            (_, BattleAction::Lead(_)) => {}
        }
        self.players[actor].ready_ticks[cooldown as usize] =
            self.now + self.cooldown_ticks(&self.players[actor], cooldown);
        true
    }

    /// Runs one tick of the boss mechanic and the enemies' attacks.
    pub fn update_enemies(&mut self) {
        if self.now < self.resume_tick || self.has_won().is_some() {
            return;
        }
        let health_cap = self.phase_health(self.phases_cleared);
        if let Some(mechanic) = &mut self.mechanic {
            let boss = &mut self.enemies[0];
            for victim in
                mechanic.update(self.now, boss, health_cap, &mut self.players, &mut self.rng, &mut self.events)
            {
                self.kill_player(victim.into(), InstantKill::Gaze);
            }
        }
        if self.now == self.enrage_tick() && self.mechanic.as_ref().and_then(BossMechanic::marked_seat).is_none() {
            self.notify("The fight drags on, and the blows grow heavier.".into(), NoticeKind::BossRoar);
        }
        for enemy in 0..self.enemies.len() {
            self.apply_damage_over_time(enemy);
            self.update_trait(enemy);
            let marked = self.mechanic.as_ref().and_then(BossMechanic::marked_seat);
            if let Some(attack) = self.enemies[enemy].update(self.now, &self.players, marked, &mut self.rng) {
                self.resolve_enemy_attack(enemy, attack);
            }
        }
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        hasher.number(self.now).rng(&self.rng).count(self.phases_cleared).number(self.resume_tick);
        for player in &self.players {
            player.digest(hasher);
        }
        for enemy in &self.enemies {
            enemy.digest(hasher);
        }
        if let Some(mechanic) = &self.mechanic {
            mechanic.digest(hasher);
        }
    }

    fn is_valid_action(&self, actor: usize, act: BattleAction) -> bool {
        let me = &self.players[actor];
        let is_fighting = self.now >= self.resume_tick;
        let other = |seat: u8| self.players.get(usize::from(seat));
        match act {
            BattleAction::Attack(slot) => {
                is_fighting
                    && me.is_alive()
                    && slot < self.slot_count()
                    && self.enemies[self.enemy_in_slot(slot)].health > 0
            }
            BattleAction::Defend => is_fighting && me.is_alive(),
            BattleAction::Heal(target) => {
                other(target).and_then(Player::most_hurt).is_some() && me.best_orb(0, &self.content).is_some()
            }
            BattleAction::Use { supply, player } => match self.supply_effect(actor, supply) {
                None | Some(SupplyEffect::Heal(_)) => false,
                Some(SupplyEffect::Revive(_)) => other(player).and_then(Player::first_dead).is_some(),
                Some(SupplyEffect::Counter(counter)) => !me.state.counter_potions.contains(&counter),
                Some(SupplyEffect::Barrier(_) | SupplyEffect::Speed { .. }) => me.is_alive(),
            },
            BattleAction::Lead(_) => true,
        }
    }

    /// Returns a supply's effect, if the player has any left.
    fn supply_effect(&self, actor: usize, supply: u8) -> Option<SupplyEffect> {
        let left = *self.players[actor].supplies.get(usize::from(supply))?;
        (left > 0).then(|| self.content.tower.supply[usize::from(supply)].effect)
    }

    /// Deals damage from the player `source` to a living enemy, and returns it as the enemy's trait and debuffs changed
    /// it.
    fn damage_enemy(&mut self, source: usize, target: usize, damage: u32, kind: HitKind) -> u32 {
        let min_health = self.phase_health(self.phases_cleared + 1);
        let enemy = &mut self.enemies[target];
        let resisted_percent = enemy.resisted_percent(self.now);
        let exposed = percent_of(damage, 100 + enemy.debuffs.exposed.strength(self.now));
        let damage = percent_of(exposed, resisted_percent.unwrap_or(100)).max(1);
        let kind = if kind == HitKind::Normal && resisted_percent.is_some() { HitKind::Guarded } else { kind };
        enemy.health = enemy.health.saturating_sub(damage).max(min_health);
        self.events.push(BattleEvent::Hurt(Target::Enemy(target as u8), damage, kind));
        if enemy.health == 0 {
            enemy.attack = None;
            self.trigger_death_trait(target, source);
        } else if enemy.health == min_health {
            self.phases_cleared += 1;
            self.start_intermission();
        } else if let Some(mechanic) = &mut self.mechanic
            && mechanic.record_damage(damage, enemy, self.now)
        {
            self.notify("Its regrowth is broken!".into(), NoticeKind::Shatter);
        }
        damage
    }

    fn apply_damage_over_time(&mut self, enemy: usize) {
        let debuffs = &self.enemies[enemy].debuffs;
        for effect in [debuffs.poison, debuffs.burn] {
            if let Some(damage) = effect.due(self.now)
                && self.enemies[enemy].health > 0
                && self.now >= self.resume_tick
            {
                self.damage_enemy(effect.source.into(), enemy, damage, HitKind::Indirect);
            }
        }
    }

    /// Uses a healing orb on the most hurt animal of the player `target`. If a boss mechanic has redirected the heal,
    /// the orb heals the boss instead.
    fn heal(&mut self, actor: usize, target: usize, is_redirected: bool) {
        let Some(animal) = self.players[target].most_hurt() else { return };
        let wounds = self.players[target].missing_health(animal);
        let Some((orb, max_heal)) = self.players[actor].best_orb(wounds, &self.content) else { return };
        self.players[actor].supplies[orb] -= 1;
        if is_redirected {
            let health_cap = self.phase_health(self.phases_cleared);
            heal_boss(&mut self.enemies[0], health_cap, max_heal, &mut self.events);
        } else {
            self.players[target].heal(animal, max_heal, &mut self.events);
        }
    }

    fn use_supply(&mut self, actor: usize, supply: u8, target: usize) {
        let Some(effect) = self.supply_effect(actor, supply) else { return };
        let me = &mut self.players[actor];
        me.supplies[usize::from(supply)] -= 1;
        // The duration of a potion or barrier used in an intermission starts when combat resumes.
        let from = |until: u32| until.max(self.now).max(self.resume_tick);
        match effect {
            SupplyEffect::Heal(_) => {}
            SupplyEffect::Barrier(lasts) => me.state.barrier_until = from(me.state.barrier_until) + lasts.0,
            SupplyEffect::Counter(counter) => me.state.counter_potions.push(counter),
            SupplyEffect::Speed { lasts, by, least } => {
                me.state.speed_until = from(me.state.speed_until) + lasts.0;
                me.speed_potion = SpeedPotion { reduction_ticks: by.0, min_cooldown_ticks: least.0 };
            }
            SupplyEffect::Revive(percent) => {
                let target = &mut self.players[target];
                if let Some(animal) = target.first_dead() {
                    target.revive(animal, percent, &mut self.events);
                }
            }
        }
    }

    fn kill_player(&mut self, victim: usize, cause: InstantKill) {
        self.players[victim].damage_percent(100, HitKind::Penalty, &mut self.events);
        self.notify(cause.notice(&self.names[victim]), NoticeKind::Smite);
    }

    fn notify(&mut self, text: String, kind: NoticeKind) {
        self.notices.push(GameEvent::Notice { text, kind, rarity: None });
    }

    /// Pauses the enemies briefly, and starts the next boss mechanic, if any.
    fn start_intermission(&mut self) {
        let next = self.enemy_defs[0].mechanics.get(self.phases_cleared);
        self.resume_tick = self.now
            + if next.is_some() || self.new_trait.is_some() { READING_INTERMISSION_TICKS } else { INTERMISSION_TICKS };
        self.mechanic = None;
        if let Some(next) = next {
            self.mechanic = Some(BossMechanic::new(next.kind, self.resume_tick, &self.players, &mut self.rng));
        }
        for (nth, enemy) in (0..).zip(&mut self.enemies) {
            enemy.reset(self.resume_tick, FIRST_ATTACK_TICKS + nth * FIRST_ATTACK_GAP_TICKS);
        }
    }

    /// Returns the boss's health once this many phases are cleared. A floor with no boss has one phase, which ends at 0
    /// health.
    fn phase_health(&self, phases_cleared: usize) -> u32 {
        let phase_count = self.enemy_defs[0].mechanics.len().max(1);
        self.enemies[0].max_health * phase_count.saturating_sub(phases_cleared) as u32 / phase_count as u32
    }

    /// Returns the tick after which enemy damage keeps rising, so that healing alone cannot win a battle.
    fn enrage_tick(&self) -> u32 {
        self.enemy_defs[0].enrage_after.unwrap_or(self.content.tower.fight.enrage_after).0
    }
}
