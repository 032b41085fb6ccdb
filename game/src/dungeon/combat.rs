//! Blows by and at a hero, each judged at the tick that the hero's player was looking at.

use protocol::{Angle, Cue, Move, PIXEL, Point, Pose, Shape, ThingId, aim};

use super::hero::Hero;
use super::level::Level;
use super::rules::{Rules, Stage};
use super::treasure::Spill;
use crate::content::{Strike, TICK_RATE};
use crate::mode::{Effects, Seat};
use crate::stats::Stat;

/// Smaller than the sprite, so that a near miss is a miss.
const HERO_RADIUS: i32 = 3 * PIXEL;
/// What a rival must hit: as wide as the sprite.
const RIVAL_RADIUS: i32 = 5 * PIXEL;
/// What killing a rival teaches.
const RIVAL_EXPERIENCE: u32 = 40;
/// Added to a target's radius, for the rounding of its place on the screen.
const LENIENCE: i32 = 2 * PIXEL;
/// After a hit, so that a pack cannot land all its blows at once.
const MERCY_TICKS: u32 = 10;
const BURN_TICKS: u32 = 3 * TICK_RATE;
const SLOW_TICKS: u32 = 3 * TICK_RATE;
const STUN_TICKS: u32 = TICK_RATE;

/// Damage that was dealt, to be told to whoever is near.
pub(super) struct Hit {
    pub depth: u8,
    pub at: Point,
    pub target: ThingId,
    pub amount: i32,
    pub critical: bool,
    pub by: Option<Seat>,
    /// What it earned, if it killed.
    pub experience: u32,
}

impl Hit {
    pub fn cue(&self, viewer: Seat) -> Cue {
        let amount = self.amount.min(u16::MAX.into()) as u16;
        Cue::Hit { target: self.target, amount, critical: self.critical, mine: self.by == Some(viewer) }
    }
}

#[derive(Clone, Copy)]
enum Victim {
    Enemy(usize),
    Rival(usize),
}

/// Something to hit, where the attacker's screen shows it.
#[derive(Clone, Copy)]
struct Target {
    victim: Victim,
    id: ThingId,
    position: Point,
    radius: i32,
}

/// One hero's part in the fighting on one tick.
pub(super) struct Fight<'a> {
    pub hero: &'a mut Hero,
    /// Those on this level who are on their feet.
    pub rivals: Vec<&'a mut Hero>,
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
        let (origin, reach) = (self.hero.body.position, i32::from(self.hero.loadout.tuning.attack_reach));
        let angle = aim(&self.hero.body, reach, self.targets().map(|target| target.position));
        let is_struck = |target: &Target| {
            Shape::from(strike.shape).touches(origin, angle, target.position, target.radius + LENIENCE)
                && !self.hero.struck.contains(&target.id)
                && self.level.terrain.in_sight(origin.tile(), target.position.tile())
        };
        let struck: Vec<Target> = self.targets().filter(is_struck).collect();
        if !struck.is_empty() {
            self.level.make_noise(origin);
        }
        for Target { victim, id, position, .. } in struck {
            self.hero.struck.push(id);
            match victim {
                Victim::Enemy(index) => self.land(strike, index, origin.angle_to(position)),
                Victim::Rival(index) => self.land_on_rival(strike, index),
            }
        }
    }

    /// Judges the hazards of the ticks after `judged`, up to the one that the hero's player now sees.
    pub fn suffer(&mut self, judged: u32) {
        let (position, bit) = (self.hero.body.position, 1 << self.hero.seat.0);
        let (first, seen, terrain) =
            ((judged + 1).max(self.hero.untouchable_until), self.hero.seen, &self.level.terrain);
        let hazard = self.level.dangers.hazards.iter_mut().find(|hazard| {
            hazard.struck & bit == 0
                && (hazard.ticks.0.max(first)..=hazard.ticks.1.min(seen)).map(|tick| hazard.position(tick)).any(|at| {
                    hazard.shape.touches(at, hazard.angle, position, HERO_RADIUS)
                        && terrain.in_sight(at.tile(), position.tile())
                })
        });
        let Some(hazard) = hazard else { return };
        hazard.struck |= bit;
        if hazard.missile.is_some() {
            hazard.ticks.1 = hazard.ticks.1.min(seen);
        }
        let (force, killer, wielder) = (hazard.force, hazard.killer.clone(), hazard.wielder);

        let amount = self.hero.stats.soften(self.vary(force));
        self.hero.hurt(amount, &killer, self.effects);
        self.hero.untouchable_until = seen + MERCY_TICKS;
        let (depth, target) = (self.hero.depth, self.hero.thing.id);
        self.hits.push(Hit { depth, at: position, target, amount, critical: false, by: None, experience: 0 });
        let attacker = self.level.enemies.iter().position(|enemy| Some(enemy.thing.id) == wielder && enemy.is_alive());
        if let Some(index) = attacker.filter(|_| self.hero.stats[Stat::Thorns] > 0) {
            self.wound(index, self.hero.stats[Stat::Thorns], false);
        }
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

    /// A rival is hit unless the attacker's screen showed it rolling.
    fn targets(&self) -> impl Iterator<Item = Target> {
        let (seen, now) = (self.hero.seen, self.stage.now);
        let enemies = self.level.enemies.iter().enumerate().filter(|(_, enemy)| enemy.is_alive());
        let enemies = enemies.map(move |(index, enemy)| Target {
            victim: Victim::Enemy(index),
            id: enemy.thing.id,
            position: enemy.position_at(seen, now),
            radius: enemy.species.radius.0,
        });
        enemies.chain(self.rivals.iter().enumerate().filter_map(move |(index, rival)| {
            let position = rival.exposed_at(seen, now)?;
            Some(Target { victim: Victim::Rival(index), id: rival.thing.id, position, radius: RIVAL_RADIUS })
        }))
    }

    /// The force of one of the hero's blows, and whether it is critical.
    fn swing(&mut self, strike: Strike) -> (i32, bool) {
        let critical = self.stage.combat.percent(self.hero.stats[Stat::Crit]);
        let force = self.vary(self.hero.stats[Stat::Atk] * i32::from(strike.power) / 100);
        (if critical { 2 * force } else { force }, critical)
    }

    /// It neither shoves nor stuns: a player's own hero is never taken out of their hands.
    fn land_on_rival(&mut self, strike: Strike, index: usize) {
        let (force, critical) = self.swing(strike);
        let rival = &mut *self.rivals[index];
        let (amount, was_alive) = (rival.stats.soften(force), rival.health > 0);
        rival.hurt(amount, &self.hero.name, self.effects);
        let experience = if was_alive && rival.health <= 0 { RIVAL_EXPERIENCE } else { 0 };
        let (depth, at, target) = (rival.depth, rival.body.position, rival.thing.id);
        self.hits.push(Hit { depth, at, target, amount, critical, by: Some(self.hero.seat), experience });
        if experience > 0 {
            self.hero.credit_kill(experience, &self.rules.content, self.effects);
        }
    }

    fn land(&mut self, strike: Strike, index: usize, away: Angle) {
        let (stats, now, (force, critical)) = (self.hero.stats, self.stage.now, self.swing(strike));
        let [burns, chills, stuns] =
            [Stat::Burn, Stat::Chill, Stat::Stun].map(|stat| self.stage.combat.percent(stats[stat]));
        let enemy = &mut self.level.enemies[index];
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
        let worth = u32::from(enemy.species.experience) * u32::from(self.rules.portal.strength) / 100;
        let (depth, experience) = (self.hero.depth, if enemy.health <= 0 { worth } else { 0 });
        self.hits.push(Hit { depth, at, target, amount, critical, by: Some(self.hero.seat), experience });
        if enemy.health <= 0 {
            enemy.die(self.stage.now);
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
