//! Casts spells: those of abilities, of boons when their events occur, and of consumables.

use protocol::{Angle, Move, NoticeKind, Point, SIGHT_RANGE, auto_aim};

use super::area_effect::AreaEffect;
use super::attack::{AttackSource, HeroAttack};
use super::context::CombatContext;
use super::status::flag_of;
use crate::content::{CAST_RANGE, RecallDef, Spell, SpellOrigin, Stat, TICK_RATE, Trigger};
use crate::mode::{Commit, Effect};
use crate::modes::dungeon::hero::{Activity, Channel, HeroState, Recall};
use crate::progression::pouch;

/// The most area effects that one hero has at once. A new one replaces the oldest.
const MAX_AREAS: usize = 12;
/// How long an ambusher that a map has exposed is stunned.
const EXPOSED_STUN_TICKS: u32 = 2 * TICK_RATE;

impl CombatContext<'_> {
    /// Casts a spell. `target` is the position of the enemy that caused it, if one did.
    pub(super) fn cast(&mut self, spell: &Spell, source: AttackSource, target: Option<Point>) {
        let here = self.hero.body.position;
        let origin = match spell.at {
            SpellOrigin::Hero => here,
            SpellOrigin::Target => target.unwrap_or_else(|| self.landing_spot(here, self.spell_aim(here), CAST_RANGE)),
        };
        self.level.visuals.spawn_if_any(&spell.effect, &spell.sound, origin, self.sim);
        if let Some(strike) = &spell.strike {
            self.launch(strike, HeroAttack::from_strike(strike, source), origin, self.spell_aim(origin));
        }
        if let Some(area) = &spell.area {
            let areas = &mut self.hero.attacks.areas;
            if areas.len() == MAX_AREAS {
                areas.remove(0);
            }
            areas.push(AreaEffect::new(area, source, origin, self.hero.thing.id, self.sim));
        }
        self.apply_to_hero(spell);
        if spell.charts {
            self.chart_level();
        }
    }

    /// Casts the spells of the boons whose events have occurred. Events that they cause wait for the next tick.
    pub fn trigger_boons(&mut self) {
        let now = self.sim.now;
        let boons = &self.hero.build.boons;
        let is_combat_due = boons.held.iter().any(|it| it.def.trigger == Some(Trigger::Combat) && now >= it.ready_at);
        if is_combat_due && self.aim_targets(self.hero.body.position, CAST_RANGE).next().is_some() {
            self.hero.build.boons.notify(Trigger::Combat);
        }
        for event in std::mem::take(&mut self.hero.build.boons.events) {
            for index in 0..self.hero.build.boons.held.len() {
                let boon = &mut self.hero.build.boons.held[index];
                let applies = boon.def.trigger == Some(event.trigger)
                    && now >= boon.ready_at
                    && boon.def.against.is_none_or(|status| event.statuses.has(flag_of(status)));
                if applies && (boon.def.chance >= 100 || self.sim.combat_rng.percent(boon.def.chance.into())) {
                    boon.ready_at = now + boon.def.cooldown.0;
                    let def = boon.def.clone();
                    self.cast(&def.spell, AttackSource::Boon, event.target);
                }
            }
        }
    }

    /// Uses the consumable that the player has asked for, if the hero has one.
    pub fn use_queued_consumable(&mut self) {
        let content = &self.rules.content;
        let Some(number) = self.hero.attacks.queued_consumable.take() else { return };
        let Some((id, kind)) = pouch::kind(number, content).filter(|(id, _)| self.hero.inventory.pouch.count(id) > 0)
        else {
            return;
        };
        if let Some(refusal) = self.refusal_of(&kind.spell) {
            return self.hero.notify(refusal, NoticeKind::Refusal, None, self.effects);
        }
        if let Some(recall) = kind.spell.recall {
            self.begin_recall(number, recall);
        } else {
            self.hero.inventory.pouch.take(id);
            if self.hero.inventory.pouch_brought.take(id) && !self.hero.player.is_bot {
                self.effects.push((self.hero.seat, Effect::Commit(Commit::ConsumableSpent(id.into()))));
            }
            self.hero.update_build_card(content);
        }
        self.cast(&kind.spell, AttackSource::Special, None);
    }

    /// Returns why a consumable's spell would be wasted now, if it would.
    fn refusal_of(&self, spell: &Spell) -> Option<&'static str> {
        if spell.charts && self.hero.exploration.is_charted {
            Some("You have mapped this level.")
        } else if spell.recall.is_some() && self.sim.now < self.rules.ruleset.exits_open.0 {
            Some("It is dull until the exits wake.")
        } else if spell.recall.is_some() && self.hero.state != HeroState::Playing(Activity::Standing) {
            Some("You are already extracting.")
        } else {
            None
        }
    }

    fn begin_recall(&mut self, consumable: u16, def: RecallDef) {
        self.hero.recall = Some(Recall { consumable, ticks: def.takes.0, toll_percent: def.toll });
        self.hero.state = HeroState::Playing(Activity::Extracting(Channel::start(self.sim.now, self.hero.client_tick)));
    }

    /// Returns the direction of the target that the hero is facing, or else of the nearest, or else the hero's facing.
    fn spell_aim(&self, origin: Point) -> Angle {
        let body = &self.hero.body;
        let targets = || self.aim_targets(origin, CAST_RANGE);
        let ahead = auto_aim(body, CAST_RANGE, targets());
        if origin == body.position && targets().any(|target| origin.angle_to(target) == ahead) {
            return ahead;
        }
        targets().min_by_key(|&target| origin.distance(target)).map_or(body.facing, |target| origin.angle_to(target))
    }

    fn apply_to_hero(&mut self, spell: &Spell) {
        let hero = &mut *self.hero;
        let now = self.sim.now;
        let max_health = hero.stats[Stat::Hp];
        hero.change_health_by_percent(spell.heal.into(), self.effects);
        if let Some(barrier) = spell.barrier {
            hero.vitals.raise_barrier(max_health * i32::from(barrier.percent) / 100, now + barrier.lasts.0);
        }
        if let Some(buff) = spell.buff {
            hero.add_buff(buff, now);
        }
        hero.body.sprint_ticks = hero.body.sprint_ticks.max(spell.sprint.0 as u8);
        if spell.hide.0 > 0 {
            hero.vitals.hidden_until = hero.vitals.hidden_until.max(Some(now + spell.hide.0));
        }
        let refresh = spell.refresh;
        for (which, percent) in
            [(Move::Dodge, refresh.dodge), (Move::Skill, refresh.skill), (Move::Ability, refresh.ability)]
        {
            hero.refresh_move(which, percent.into());
        }
    }

    fn chart_level(&mut self) {
        self.hero.exploration.is_charted = true;
        for exit in &self.level.exits {
            self.hero.exploration.find_exit(exit.thing.position.tile());
        }
        for index in self.enemies_near(self.hero.body.position, SIGHT_RANGE) {
            let enemy = &mut self.level.enemies[index];
            if enemy.is_hiding() {
                enemy.reveal();
                enemy.stagger(Angle::EAST, 0, EXPOSED_STUN_TICKS, self.sim.now);
            }
        }
    }
}
