//! Damage dealt by heroes: hit detection, damage rolls, on-hit effects, kills and their rewards.

use protocol::{Angle, Cue, PIXEL, Point, Pose, Shape, TILE, ThingId};

use super::danger::Hazard;
use super::enemy::Enemy;
use super::hero::Hero;
use super::knacks::Quarry;
use super::level::{Level, News};
use super::rules::{Rules, Stage};
use super::treasure::Spill;
use crate::codex::Subject;
use crate::content::{Ailment, Strike, TICK_RATE};
use crate::mode::{Effects, Seat};
use crate::stats::{Stat, soften};

/// A hero's hitbox for attacks by rivals, which is as wide as the sprite.
const RIVAL_RADIUS: i32 = 5 * PIXEL;
const BREAKABLE_RADIUS: i32 = 5 * PIXEL;
pub(super) const FOR_A_RIVAL: Earnings = Earnings { experience: 40, cores: 0 };
/// The margin added to a target's radius, because its position on the screen is rounded.
const LENIENCE: i32 = 2 * PIXEL;
/// The percentage of an attack's damage that gets past a shield.
const PAST_SHIELD_PERCENT: i32 = 20;
/// How far chain lightning jumps, in sub-pixels.
const CHAIN_RANGE: i32 = 3 * TILE;
/// The percentage of the hit's damage that chain lightning deals.
const CHAIN_PERCENT: i32 = 70;
/// The radius of the on-kill effects, Burst and Contagion, in sub-pixels.
const SPREAD: i32 = 28 * PIXEL;
/// The delay between an exploding elite's death and its blast.
const FUSE_TICKS: u32 = TICK_RATE * 3 / 4;

/// A record of damage dealt, to be broadcast to nearby players.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub depth: u8,
    pub at: Point,
    pub target: ThingId,
    pub amount: i32,
    pub critical: bool,
    pub by: Option<Seat>,
    /// The reward, if the damage killed its target.
    pub earnings: Earnings,
    /// Whether this is a kill by damage over time that has yet to be credited to `attacker`.
    pub is_uncredited_kill: bool,
}

/// The reward that each hero of a team gets for a kill.
#[derive(Clone, Copy, Default)]
pub(super) struct Earnings {
    pub experience: u32,
    pub cores: u8,
}

impl Hit {
    /// Creates an event for damage to `hero`, with no attacker and no reward.
    pub fn on(hero: &Hero, amount: i32) -> Self {
        let (depth, at, target) = (hero.depth, hero.body.position, hero.thing.id);
        Self {
            depth,
            at,
            target,
            amount,
            critical: false,
            by: None,
            earnings: Earnings::default(),
            is_uncredited_kill: false,
        }
    }

    pub fn cue(&self, viewer: Seat) -> Cue {
        let amount = self.amount.min(u16::MAX.into()) as u16;
        Cue::Hit { target: self.target, amount, critical: self.critical, mine: self.by == Some(viewer) }
    }
}

/// A hero's attack, before the hero's stats are applied.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(super) struct Blow {
    /// The damage, as a percentage of ATK.
    pub power: i32,
    pub knockback: i32,
    pub stun: u32,
    pub inflicts: Option<Ailment>,
    /// Whether the attack is an ability or a skill, which shields do not block.
    pub is_special: bool,
}

impl Blow {
    pub fn of(strike: &Strike, is_special: bool) -> Self {
        let Strike { power, knockback, stun, inflicts, .. } = *strike;
        Self { power: power.into(), knockback: knockback.0, stun: stun.0, inflicts, is_special }
    }
}

/// The kind of a target, with its index in the list of that kind.
#[derive(Clone, Copy)]
enum Victim {
    Enemy(usize),
    Rival(usize),
    Breakable(usize),
}

/// Something that can be hit, at the position where the attacker's screen shows it.
#[derive(Clone, Copy)]
pub(super) struct Target {
    victim: Victim,
    pub id: ThingId,
    pub position: Point,
    radius: i32,
    /// Whether auto-aim can choose this target, which it can if the player can see that it is hostile.
    pub draws_aim: bool,
}

/// The context for one hero's combat on one tick.
pub(super) struct Fight<'a> {
    pub hero: &'a mut Hero,
    /// The rivals on this level who are not downed. With friendly fire it includes teammates.
    pub rivals: Vec<&'a mut Hero>,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub stage: &'a mut Stage,
    pub effects: &'a mut Effects,
    pub hits: &'a mut Vec<Hit>,
}

impl Fight<'_> {
    /// Returns everything that the hero can hit, with enemies and rivals rewound to its client tick. A rival who had
    /// i-frames on that tick is left out.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        let (seen, now) = (self.hero.seen, self.stage.now);
        let enemies = self.level.enemies.iter().enumerate().filter(|(_, enemy)| enemy.health > 0);
        let enemies = enemies.map(move |(index, enemy)| Target {
            victim: Victim::Enemy(index),
            id: enemy.thing.id,
            position: enemy.position_at(seen, now),
            radius: enemy.species.radius.0,
            draws_aim: !enemy.is_hiding(),
        });
        let rivals = self.rivals.iter().enumerate().filter_map(move |(index, rival)| {
            let (victim, position) = (Victim::Rival(index), rival.exposed_at(seen, now)?);
            Some(Target {
                victim,
                id: rival.thing.id,
                position,
                radius: RIVAL_RADIUS,
                draws_aim: rival.team != self.hero.team,
            })
        });
        let breakables = self.level.fixtures.breakables.iter().enumerate().filter(|(_, thing)| thing.pose != Pose::Die);
        enemies.chain(rivals).chain(breakables.map(|(index, thing)| Target {
            victim: Victim::Breakable(index),
            id: thing.id,
            position: thing.position,
            radius: BREAKABLE_RADIUS,
            draws_aim: false,
        }))
    }

    /// Returns the targets that a shape at `origin` touches, except those that are `excluded` or behind a wall.
    pub fn covered(&self, shape: Shape, origin: Point, angle: Angle, spared: &[ThingId]) -> Vec<Target> {
        let is_covered = |target: &Target| {
            shape.touches(origin, angle, target.position, target.radius + LENIENCE)
                && !spared.contains(&target.id)
                && self.level.terrain.in_sight(origin.tile(), target.position.tile())
        };
        self.targets().filter(is_covered).collect()
    }

    /// Applies an attack to a target. `from` is the attack's origin, which sets the direction of knockback.
    pub fn land(&mut self, blow: Blow, target: Target, from: Point) {
        self.level.make_noise(self.hero.body.position);
        match target.victim {
            Victim::Enemy(index) => self.land_on_enemy(blow, index, from.angle_to(target.position)),
            Victim::Rival(index) => self.land_on_rival(blow, index),
            Victim::Breakable(index) => {
                let (thing, rules) = (&mut self.level.fixtures.breakables[index], self.rules);
                (thing.pose, thing.since) = (Pose::Die, self.stage.now);
                let spill = Spill { from: thing.position, terrain: &self.level.terrain, rules };
                self.level.treasure.drop(&rules.content.loot.breakable, spill, self.stage);
            }
        }
    }

    /// Subtracts health from an enemy, ignoring armour. Does nothing if an earlier hit has already killed it.
    pub fn wound(&mut self, index: usize, amount: i32, critical: bool) {
        let enemy = &mut self.level.enemies[index];
        if enemy.health <= 0 {
            return;
        }
        enemy.health -= amount;
        enemy.reveal();
        enemy.alert();
        let (depth, at, target, is_slain) =
            (self.level.zone.depth, enemy.thing.position, enemy.thing.id, enemy.health <= 0);
        let earnings = if is_slain { worth(enemy, self.rules) } else { Earnings::default() };
        let by = Some(self.hero.seat);
        self.hits.push(Hit { depth, at, target, amount, critical, by, earnings, is_uncredited_kill: false });
        if is_slain {
            self.slay(index, earnings);
        }
    }

    /// Returns the indices of the living enemies within `range` of `centre` and in line of sight of it.
    pub fn enemies_near(&self, centre: Point, range: i32) -> Vec<usize> {
        let is_near = |enemy: &Enemy| {
            let at = enemy.thing.position;
            enemy.health > 0
                && centre.within(at, range + enemy.species.radius.0)
                && self.level.terrain.in_sight(centre.tile(), at.tile())
        };
        (0..self.level.enemies.len()).filter(|&index| is_near(&self.level.enemies[index])).collect()
    }

    pub fn afflict(&mut self, index: usize, ailment: Ailment) {
        let enemy = &mut self.level.enemies[index];
        enemy.ailments.inflict(ailment, self.hero.stats[Stat::Atk], ailment.ticks(), self.stage.now);
        if matches!(ailment, Ailment::Burn | Ailment::Poison) {
            enemy.tormentor = Some(self.hero.seat);
        }
    }

    /// Returns the damage scaled by a random 90 to 110 percent.
    pub fn vary(&mut self, force: i32) -> i32 {
        (force * self.stage.combat.between(90, 110) + 50) / 100
    }

    /// Rolls an attack, and returns its damage, whether it is critical, and the status effects that it applies. The
    /// same random numbers are drawn whatever the hero's stats, so that a stat has no side effect on other rolls.
    fn swing(&mut self, blow: Blow, quarry: Quarry) -> (i32, bool, Vec<Ailment>) {
        let (stats, bonus) = (&self.hero.stats, self.hero.knacks.bonus(self.hero, blow, quarry));
        let chances = [Stat::Burn, Stat::Poison, Stat::Chill, Stat::Stun].map(|stat| stats[stat]);
        let ailments = [Ailment::Burn, Ailment::Poison, Ailment::Slow, Ailment::Stun].into_iter().zip(chances);
        let ailments = ailments.filter(|&(it, chance)| self.stage.combat.percent(chance) || blow.inflicts == Some(it));
        let ailments = ailments.map(|(ailment, _)| ailment).collect();
        let critical = self.stage.combat.percent(stats[Stat::Crit]);
        let percent = i64::from(100 + bonus) * i64::from(if critical { 200 + stats[Stat::Ferocity] } else { 100 });
        let force = (i64::from(stats[Stat::Atk]) * i64::from(blow.power) * percent + 500_000) / 1_000_000;
        (self.vary(force.clamp(1, 1_000_000) as i32), critical, ailments)
    }

    /// Applies an attack to a rival. There is no knockback or stun, so that no player can take control away from
    /// another.
    fn land_on_rival(&mut self, blow: Blow, index: usize) {
        let rival = &*self.rivals[index];
        let health = (rival.health, rival.stats[Stat::Hp]);
        let (force, critical, ailments) =
            self.swing(blow, Quarry { health, is_great: true, is_ailing: rival.ailments.any(rival.seen) });
        let rival = &mut *self.rivals[index];
        if rival.knacks.turns_aside(&rival.stats, rival.seen, self.stage) {
            return self.level.dangers.show("fx.block", "block", rival.body.position, self.stage);
        }
        let share = i32::from(self.hero.class.against_rivals);
        let (amount, was_alive) = (soften(force * share / 100, rival.stats[Stat::Def]), rival.health > 0);
        rival.hurt(amount, &self.hero.name, self.effects);
        for ailment in ailments.into_iter().filter(|&ailment| ailment != Ailment::Stun) {
            rival.afflict(ailment, self.hero.stats[Stat::Atk] * share / 100, (&self.hero.name, Some(self.hero.seat)));
        }
        let is_slain = was_alive && rival.health <= 0;
        let earnings = if is_slain { FOR_A_RIVAL } else { Earnings::default() };
        self.hits.push(Hit { critical, by: Some(self.hero.seat), earnings, ..Hit::on(rival, amount) });
        self.hero.drain(amount, self.effects);
        if is_slain {
            self.hero.credit_kill(earnings, &self.rules.content, self.effects);
        }
    }

    fn land_on_enemy(&mut self, blow: Blow, index: usize, away: Angle) {
        let (enemy, now) = (&self.level.enemies[index], self.stage.now);
        let (at, id, defence) = (enemy.thing.position, enemy.thing.id, enemy.defence);
        if enemy.health <= 0 {
            return;
        }
        let is_guarded = enemy.guards(away.turned(128)) && !blow.is_special;
        let is_great = enemy.elite.is_some() || enemy.species.is_boss();
        let quarry = Quarry { health: (enemy.health, enemy.most_health), is_great, is_ailing: enemy.ailments.any(now) };
        let (force, critical, ailments) = self.swing(blow, quarry);
        let (stats, chains) = (self.hero.stats, self.stage.combat.percent(self.hero.stats[Stat::Chain]));
        if is_guarded {
            self.level.dangers.show("fx.block", "block", at, self.stage);
            return self.wound(index, soften(force * PAST_SHIELD_PERCENT / 100, defence), false);
        }

        let stun = blow.stun.max(if ailments.contains(&Ailment::Stun) { Ailment::Stun.ticks() } else { 0 });
        ailments.into_iter().filter(|&ailment| ailment != Ailment::Stun).for_each(|it| self.afflict(index, it));
        let enemy = &mut self.level.enemies[index];
        enemy.reveal();
        if enemy.stagger(away, blow.knockback * (100 + stats[Stat::Shove]).max(0) / 100, stun, now) {
            self.level.dangers.call_off(id, now);
        }
        let amount = soften(force, defence);
        self.wound(index, amount, critical);
        self.hero.drain(amount, self.effects);
        if stats[Stat::Echo] > 0 {
            self.wound(index, (amount * stats[Stat::Echo] / 100).max(1), false);
        }
        let near = if chains { self.enemies_near(at, CHAIN_RANGE) } else { Vec::new() };
        let position = |other: usize| self.level.enemies[other].thing.position;
        if let Some(other) = near.into_iter().filter(|&it| it != index).min_by_key(|&it| at.distance(position(it))) {
            self.level.dangers.show("fx.zap", "zap", position(other), self.stage);
            self.wound(other, (amount * CHAIN_PERCENT / 100).max(1), false);
        }
    }

    fn slay(&mut self, index: usize, earnings: Earnings) {
        let (Level { enemies, dangers, treasure, terrain, news, .. }, rules) = (&mut *self.level, self.rules);
        let (id, now, loot) = (enemies[index].thing.id, self.stage.now, &rules.content.loot);
        for enemy in enemies.iter_mut().filter(|it| it.is_alive() && (it.thing.id == id || it.master == Some(id))) {
            enemy.die(now);
            dangers.call_off(enemy.thing.id, now);
        }
        let Enemy { species, elite, master, force, thing, .. } = &enemies[index];
        let at = thing.position;
        if let Some(radius) = elite.as_ref().and_then(|elite| elite.blast) {
            let blast = Hazard::blow(Shape::Circle { radius: radius.0 }, at, now + FUSE_TICKS, *force, &species.name);
            dangers.fuse(blast, "fx.blast", "burst", self.stage);
        }
        if species.is_boss() {
            treasure.unseal();
            news.push(News { at, text: format!("{} is slain!", species.name), sound: "" });
        }
        let slain = self.hero.met.entry((Subject::Foe, species.id.clone())).or_default();
        if master.is_none() {
            *slain += 1;
            let drops = if species.is_boss() {
                &loot.boss
            } else if elite.is_some() {
                &loot.elite
            } else {
                &loot.enemy
            };
            treasure.drop(drops, Spill { from: at, terrain, rules }, self.stage);
            self.hero.credit_kill(earnings, &rules.content, self.effects);
        }
        self.spread(at);
    }

    /// Applies Contagion and Burst to the enemies around a kill.
    fn spread(&mut self, at: Point) {
        let (stats, infects) = (self.hero.stats, self.stage.combat.percent(self.hero.stats[Stat::Contagion]));
        if infects {
            self.level.dangers.show("fx.spores", "", at, self.stage);
            self.enemies_near(at, SPREAD).into_iter().for_each(|other| self.afflict(other, Ailment::Poison));
        }
        if stats[Stat::Burst] > 0 {
            self.level.dangers.show("fx.blast", "burst", at, self.stage);
            let amount = (stats[Stat::Atk] * stats[Stat::Burst] / 100).max(1);
            self.enemies_near(at, SPREAD).into_iter().for_each(|other| self.wound(other, amount, false));
        }
    }
}

fn worth(enemy: &Enemy, rules: &Rules) -> Earnings {
    let greatness = if enemy.master.is_some() { 0 } else { enemy.elite.as_ref().map_or(100, |elite| elite.health) };
    let percent = u64::from(rules.portal.strength.health) * u64::from(greatness);
    Earnings {
        experience: (u64::from(enemy.species.experience) * percent / 10_000) as u32,
        cores: if enemy.species.is_boss() { rules.portal.boss_cores } else { 0 },
    }
}
