//! Blows between heroes and enemies, each judged at the tick that the hero's player was looking at.

use protocol::{Angle, Cue, Move, PIXEL, Point, Pose, Shape, ThingId, aim};

use super::hero::Hero;
use super::level::Level;
use super::rules::{Rules, Stage};
use super::treasure::Spill;
use crate::content::{Strike, TICK_RATE};
use crate::mode::Effects;
use crate::stats::Stat;

/// Smaller than the sprite, so that a near miss is a miss.
const HERO_RADIUS: i32 = 3 * PIXEL;
/// Added to an enemy's radius, for the rounding of its place on the screen.
const LENIENCE: i32 = 2 * PIXEL;
/// After a hit, so that a pack cannot land all its blows at once.
const MERCY_TICKS: u32 = 10;
const BURN_TICKS: u32 = 3 * TICK_RATE;
const SLOW_TICKS: u32 = 3 * TICK_RATE;
const STUN_TICKS: u32 = TICK_RATE;

/// Damage that was dealt, to be told to whoever is near.
pub(super) struct Hit {
    pub at: Point,
    pub target: ThingId,
    pub amount: i32,
    pub critical: bool,
    pub by: Option<ThingId>,
}

impl Hit {
    pub fn cue(&self, viewer: ThingId) -> Cue {
        let amount = self.amount.min(u16::MAX.into()) as u16;
        Cue::Hit { target: self.target, amount, critical: self.critical, mine: self.by == Some(viewer) }
    }
}

/// One hero's part in the fighting on one tick.
pub(super) struct Fight<'a> {
    pub hero: &'a mut Hero,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub stage: &'a mut Stage,
    pub effects: &'a mut Effects,
    pub hits: &'a mut Vec<Hit>,
}

impl Fight<'_> {
    /// Lands the hero's move: an attack or ability as it begins, a skill all along its path.
    pub fn attack(&mut self, begun: Option<Move>) {
        if begun.is_some() {
            self.hero.struck.clear();
        }
        let Some(which) = begun.or(self.hero.body.current().filter(|&current| current == Move::Skill)) else { return };
        let Some(strike) = self.hero.class.action(which).strike else { return };
        let (origin, seen, now) = (self.hero.body.position, self.hero.seen, self.stage.now);
        let Level { enemies, terrain, .. } = &*self.level;
        let targets = || {
            let alive = enemies.iter().enumerate().filter(|(_, enemy)| enemy.is_alive());
            alive.map(|(index, enemy)| (index, enemy, enemy.position_at(seen, now)))
        };
        let reach = i32::from(self.hero.loadout.tuning.attack_reach);
        let angle = aim(&self.hero.body, reach, targets().map(|(_, _, position)| position));
        let victims: Vec<(usize, Angle)> = targets()
            .filter(|(_, enemy, position)| {
                Shape::from(strike.shape).touches(origin, angle, *position, enemy.species.radius.0 + LENIENCE)
                    && !self.hero.struck.contains(&enemy.thing.id)
                    && terrain.in_sight(origin.tile(), position.tile())
            })
            .map(|(index, _, position)| (index, origin.angle_to(position)))
            .collect();
        if !victims.is_empty() {
            self.level.make_noise(origin);
        }
        victims.into_iter().for_each(|(index, away)| self.land(strike, index, away));
    }

    /// Judges the hazards of the ticks after `judged`, up to the one that the hero's player now sees.
    /// Returns the killer's name if one was fatal.
    pub fn suffer(&mut self, judged: u32) -> Option<String> {
        let (now, position, bit) = (self.stage.now, self.hero.body.position, 1 << self.hero.seat.0);
        if now < self.hero.untouchable_until {
            return None;
        }
        let (seen, terrain) = (self.hero.seen, &self.level.terrain);
        let hazard = self.level.dangers.hazards.iter_mut().find(|hazard| {
            hazard.struck & bit == 0
                && (hazard.ticks.0.max(judged + 1)..=hazard.ticks.1.min(seen)).map(|tick| hazard.position(tick)).any(
                    |at| {
                        hazard.shape.touches(at, hazard.angle, position, HERO_RADIUS)
                            && terrain.in_sight(at.tile(), position.tile())
                    },
                )
        })?;
        hazard.struck |= bit;
        if hazard.missile.is_some() {
            hazard.ticks.1 = hazard.ticks.1.min(seen);
        }
        let (force, killer, wielder) = (hazard.force, hazard.killer.clone(), hazard.wielder);

        let amount = self.hero.stats.soften(self.vary(force));
        self.hero.health -= amount;
        self.hero.untouchable_until = now + MERCY_TICKS;
        self.hits.push(Hit { at: position, target: self.hero.thing.id, amount, critical: false, by: None });
        if self.hero.extracting_since.take().is_some() {
            self.hero.notify("Extraction interrupted!", "menu_deny", None, self.effects);
        }
        let attacker = self.level.enemies.iter().position(|enemy| Some(enemy.thing.id) == wielder && enemy.is_alive());
        if let Some(index) = attacker.filter(|_| self.hero.stats[Stat::Thorns] > 0) {
            self.wound(index, self.hero.stats[Stat::Thorns], false);
        }
        (self.hero.health <= 0).then_some(killer)
    }

    /// Twice a second, hurts the enemies that this hero has set alight.
    pub fn burn(&mut self) {
        let now = self.stage.now;
        for index in 0..self.level.enemies.len() {
            let burning = &mut self.level.enemies[index].burning;
            burning.take_if(|&mut (until, _)| now > until);
            if burning.is_some_and(|(_, by)| by == self.hero.seat) && now.is_multiple_of(TICK_RATE / 2) {
                self.wound(index, (self.hero.stats[Stat::Atk] / 5).max(1), false);
            }
        }
    }

    fn land(&mut self, strike: Strike, index: usize, away: Angle) {
        let (stats, now) = (self.hero.stats, self.stage.now);
        let [critical, burns, chills, stuns] =
            [Stat::Crit, Stat::Burn, Stat::Chill, Stat::Stun].map(|stat| self.stage.combat.percent(stats[stat]));
        let force = self.vary(stats[Stat::Atk] * i32::from(strike.power) / 100) * if critical { 2 } else { 1 };

        let enemy = &mut self.level.enemies[index];
        self.hero.struck.push(enemy.thing.id);
        if burns {
            enemy.burning = Some((now + BURN_TICKS, self.hero.seat));
        }
        if chills {
            enemy.slowed_until = now + SLOW_TICKS;
        }
        if enemy.stagger(away, strike.knockback.0, strike.stun.0.max(if stuns { STUN_TICKS } else { 0 }), now) {
            self.level.dangers.call_off(enemy.thing.id, now);
        }
        let amount = enemy.stats.soften(force);
        self.wound(index, amount, critical);
    }

    fn wound(&mut self, index: usize, amount: i32, critical: bool) {
        let enemy = &mut self.level.enemies[index];
        let (at, target) = (enemy.thing.position, enemy.thing.id);
        enemy.health -= amount;
        self.hits.push(Hit { at, target, amount, critical, by: Some(self.hero.thing.id) });
        if enemy.health <= 0 {
            enemy.die(self.stage.now);
            let experience = u32::from(enemy.species.experience) * u32::from(self.rules.portal.strength) / 100;
            self.hero.credit_kill(experience, &self.rules.content, self.effects);
            self.level.dangers.call_off(target, self.stage.now);
            let spill = Spill { from: at, terrain: &self.level.terrain, rules: self.rules };
            self.level.treasure.drop_from_enemy(spill, self.stage);
        }
    }

    fn vary(&mut self, force: i32) -> i32 {
        (force * self.stage.combat.between(90, 110) + 50) / 100
    }
}

/// A bomber has no health once it has burst. It shows the burst for a moment, then falls, and drops nothing.
pub(super) fn bury_spent(level: &mut Level, now: u32) {
    for enemy in level.enemies.iter_mut().filter(|enemy| enemy.is_alive() && enemy.health <= 0) {
        if enemy.thing.pose != Pose::Attack || now >= enemy.thing.since + 3 {
            enemy.die(now);
        }
    }
}
