//! Damage dealt by heroes: hit detection, damage rolls, on-hit effects, kills and their rewards.

use protocol::{Angle, GameEvent, NoticeKind, PIXEL, Point, Pose, Shape, TILE, ThingId};

use crate::modes::dungeon::level::hazards::Hazard;
use super::passives::TargetInfo;
use crate::content::{StatusKind, Strike, TICK_RATE};
use crate::mode::{Effects, Seat};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::loot::DropOrigin;
use crate::modes::dungeon::level::{Announcement, Level};
use crate::modes::dungeon::setup::{Rules, SimContext};
use crate::progression::codex::CodexSubject;
use crate::progression::stats::{Stat, apply_armour};

/// A hero's hitbox for attacks by rivals, which is as wide as the sprite.
const RIVAL_HITBOX_RADIUS: i32 = 5 * PIXEL;
const BREAKABLE_HITBOX_RADIUS: i32 = 5 * PIXEL;
pub(crate) const RIVAL_KILL_REWARD: KillReward = KillReward { experience: 40, cores: 0 };
/// The margin added to a target's radius, because its position on the screen is rounded.
const HITBOX_TOLERANCE: i32 = 2 * PIXEL;
/// The percentage of an attack's damage that gets past a shield.
const SHIELDED_DAMAGE_PERCENT: i32 = 20;
/// How far chain lightning jumps, in sub-pixels.
const CHAIN_RANGE: i32 = 3 * TILE;
/// The percentage of the hit's damage that chain lightning deals.
const CHAIN_PERCENT: i32 = 70;
/// The radius of the on-kill effects, Burst and Contagion, in sub-pixels.
const ON_KILL_RADIUS: i32 = 28 * PIXEL;
/// The delay between an exploding elite's death and its blast.
const DEATH_BLAST_DELAY_TICKS: u32 = TICK_RATE * 3 / 4;

/// A record of damage dealt, to be broadcast to nearby players.
#[derive(Clone, Copy)]
pub(crate) struct DamageEvent {
    pub depth: u8,
    pub at: Point,
    pub target: ThingId,
    pub amount: i32,
    pub critical: bool,
    pub attacker: Option<Seat>,
    /// The reward, if the damage killed its target.
    pub reward: KillReward,
    /// Whether this is a kill by damage over time that has yet to be credited to `attacker`.
    pub is_uncredited_kill: bool,
}

/// The reward that each hero of a team gets for a kill.
#[derive(Clone, Copy, Default)]
pub(crate) struct KillReward {
    pub experience: u32,
    pub cores: u8,
}

impl DamageEvent {
    /// Creates an event for damage to `hero`, with no attacker and no reward.
    pub fn on_hero(hero: &Hero, amount: i32) -> Self {
        let (depth, at, target) = (hero.depth, hero.body.position, hero.thing.id);
        Self {
            depth,
            at,
            target,
            amount,
            critical: false,
            attacker: None,
            reward: KillReward::default(),
            is_uncredited_kill: false,
        }
    }

    pub fn to_event(&self, viewer: Seat) -> GameEvent {
        let amount = self.amount.min(u16::MAX.into()) as u16;
        GameEvent::Hit { target: self.target, amount, critical: self.critical, mine: self.attacker == Some(viewer) }
    }
}

/// A hero's attack, before the hero's stats are applied.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Attack {
    /// The damage, as a percentage of ATK.
    pub power: i32,
    pub knockback: i32,
    pub stun_ticks: u32,
    pub inflicts: Option<StatusKind>,
    /// Whether the attack is an ability or a skill, which shields do not block.
    pub is_special: bool,
}

impl Attack {
    pub fn from_strike(strike: &Strike, is_special: bool) -> Self {
        let Strike { power, knockback, stun: stun_ticks, inflicts, .. } = *strike;
        Self { power: power.into(), knockback: knockback.0, stun_ticks: stun_ticks.0, inflicts, is_special }
    }
}

/// The kind of a target, with its index in the list of that kind.
#[derive(Clone, Copy)]
enum TargetKind {
    Enemy(usize),
    Rival(usize),
    Breakable(usize),
}

/// Something that can be hit, at the position where the attacker's screen shows it.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    kind: TargetKind,
    pub id: ThingId,
    pub position: Point,
    radius: i32,
    /// Whether auto-aim can choose this target, which it can if the player can see that it is hostile.
    pub is_aim_target: bool,
}

/// The context for one hero's combat on one tick.
pub(crate) struct CombatContext<'a> {
    pub hero: &'a mut Hero,
    /// The rivals on this level who are not downed. With friendly fire it includes teammates.
    pub rivals: Vec<&'a mut Hero>,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
    pub effects: &'a mut Effects,
    pub hits: &'a mut Vec<DamageEvent>,
}

impl CombatContext<'_> {
    /// Returns everything that the hero can hit, with enemies and rivals rewound to its client tick. A rival who had
    /// i-frames on that tick is left out.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        let (client_tick, now) = (self.hero.client_tick, self.sim.now);
        let enemies = self.level.enemies.iter().enumerate().filter(|(_, enemy)| enemy.health > 0);
        let enemies = enemies.map(move |(index, enemy)| Target {
            kind: TargetKind::Enemy(index),
            id: enemy.thing.id,
            position: enemy.position_at(client_tick, now),
            radius: enemy.kind.radius.0,
            is_aim_target: !enemy.is_hiding(),
        });
        let rivals = self.rivals.iter().enumerate().filter_map(move |(index, rival)| {
            let (kind, position) = (TargetKind::Rival(index), rival.hittable_position(client_tick, now)?);
            Some(Target {
                kind,
                id: rival.thing.id,
                position,
                radius: RIVAL_HITBOX_RADIUS,
                is_aim_target: rival.team != self.hero.team,
            })
        });
        let breakables = self.level.props.breakables.iter().enumerate().filter(|(_, thing)| thing.pose != Pose::Die);
        enemies.chain(rivals).chain(breakables.map(|(index, thing)| Target {
            kind: TargetKind::Breakable(index),
            id: thing.id,
            position: thing.position,
            radius: BREAKABLE_HITBOX_RADIUS,
            is_aim_target: false,
        }))
    }

    /// Returns the targets that a shape at `origin` touches, except those that are `excluded` or behind a wall.
    pub fn targets_in_hitbox(&self, shape: Shape, origin: Point, angle: Angle, excluded: &[ThingId]) -> Vec<Target> {
        let is_hit = |target: &Target| {
            shape.touches(origin, angle, target.position, target.radius + HITBOX_TOLERANCE)
                && !excluded.contains(&target.id)
                && self.level.terrain.in_sight(origin.tile(), target.position.tile())
        };
        self.targets().filter(is_hit).collect()
    }

    /// Applies an attack to a target. `from` is the attack's origin, which sets the direction of knockback.
    pub fn apply_hit(&mut self, attack: Attack, target: Target, from: Point) {
        self.level.make_noise(self.hero.body.position);
        match target.kind {
            TargetKind::Enemy(index) => self.hit_enemy(attack, index, from.angle_to(target.position)),
            TargetKind::Rival(index) => self.hit_rival(attack, index),
            TargetKind::Breakable(index) => {
                let (thing, rules) = (&mut self.level.props.breakables[index], self.rules);
                (thing.pose, thing.pose_tick) = (Pose::Die, self.sim.now);
                let drop_origin = DropOrigin { from: thing.position, terrain: &self.level.terrain, rules };
                self.level.loot.roll_drops(&rules.content.loot.breakable, drop_origin, self.sim);
            }
        }
    }

    /// Subtracts health from an enemy, ignoring armour. Does nothing if an earlier hit has already killed it.
    pub fn damage_enemy(&mut self, index: usize, amount: i32, critical: bool) {
        let enemy = &mut self.level.enemies[index];
        if enemy.health <= 0 {
            return;
        }
        enemy.health -= amount;
        enemy.reveal();
        enemy.alert();
        let (depth, at, target, is_killed) =
            (self.level.zone.depth, enemy.thing.position, enemy.thing.id, enemy.health <= 0);
        let reward = if is_killed { kill_reward(enemy, self.rules) } else { KillReward::default() };
        let attacker = Some(self.hero.seat);
        self.hits.push(DamageEvent {
            depth,
            at,
            target,
            amount,
            critical,
            attacker,
            reward,
            is_uncredited_kill: false,
        });
        if is_killed {
            self.kill_enemy(index, reward);
        }
    }

    /// Returns the indices of the living enemies within `range` of `centre` and in line of sight of it.
    pub fn enemies_near(&self, centre: Point, range: i32) -> Vec<usize> {
        let is_near = |enemy: &Enemy| {
            let at = enemy.thing.position;
            enemy.health > 0
                && centre.within(at, range + enemy.kind.radius.0)
                && self.level.terrain.in_sight(centre.tile(), at.tile())
        };
        (0..self.level.enemies.len()).filter(|&index| is_near(&self.level.enemies[index])).collect()
    }

    pub fn apply_enemy_status(&mut self, index: usize, status: StatusKind) {
        let enemy = &mut self.level.enemies[index];
        enemy.statuses.apply(status, self.hero.stats[Stat::Atk], status.duration_ticks(), self.sim.now);
        if matches!(status, StatusKind::Burn | StatusKind::Poison) {
            enemy.dot_source = Some(self.hero.seat);
        }
    }

    /// Returns the damage scaled by a random 90 to 110 percent.
    pub fn roll_variance(&mut self, raw_damage: i32) -> i32 {
        (raw_damage * self.sim.combat_rng.between(90, 110) + 50) / 100
    }

    /// Rolls an attack, and returns its damage, whether it is critical, and the status effects that it applies. The
    /// same random numbers are drawn whatever the hero's stats, so that a stat has no side effect on other rolls.
    fn roll_attack(&mut self, attack: Attack, target_info: TargetInfo) -> (i32, bool, Vec<StatusKind>) {
        let (stats, bonus) =
            (&self.hero.stats, self.hero.passives.damage_bonus_percent(self.hero, attack, target_info));
        let chances = [Stat::Burn, Stat::Poison, Stat::Chill, Stat::Stun].map(|stat| stats[stat]);
        let statuses =
            [StatusKind::Burn, StatusKind::Poison, StatusKind::Slow, StatusKind::Stun].into_iter().zip(chances);
        let statuses =
            statuses.filter(|&(it, chance)| self.sim.combat_rng.percent(chance) || attack.inflicts == Some(it));
        let statuses = statuses.map(|(status, _)| status).collect();
        let critical = self.sim.combat_rng.percent(stats[Stat::Crit]);
        let percent = i64::from(100 + bonus) * i64::from(if critical { 200 + stats[Stat::Ferocity] } else { 100 });
        let raw_damage = (i64::from(stats[Stat::Atk]) * i64::from(attack.power) * percent + 500_000) / 1_000_000;
        (self.roll_variance(raw_damage.clamp(1, 1_000_000) as i32), critical, statuses)
    }

    /// Applies an attack to a rival. There is no knockback or stun, so that no player can take control away from
    /// another.
    fn hit_rival(&mut self, attack: Attack, index: usize) {
        let rival = &*self.rivals[index];
        let health = (rival.health, rival.stats[Stat::Hp]);
        let (raw_damage, critical, statuses) = self.roll_attack(
            attack,
            TargetInfo { health, is_major: true, has_status: rival.statuses.any(rival.client_tick) },
        );
        let rival = &mut *self.rivals[index];
        if rival.passives.blocks(&rival.stats, rival.client_tick, self.sim) {
            return self.level.hazards.spawn_effect("fx.block", "block", rival.body.position, self.sim);
        }
        let share = i32::from(self.hero.class.against_rivals);
        let (amount, was_alive) = (apply_armour(raw_damage * share / 100, rival.stats[Stat::Def]), rival.health > 0);
        rival.take_damage(amount, &self.hero.name, self.effects);
        for status in statuses.into_iter().filter(|&status| status != StatusKind::Stun) {
            rival.apply_status(
                status,
                self.hero.stats[Stat::Atk] * share / 100,
                (&self.hero.name, Some(self.hero.seat)),
            );
        }
        let is_killed = was_alive && rival.health <= 0;
        let reward = if is_killed { RIVAL_KILL_REWARD } else { KillReward::default() };
        self.hits.push(DamageEvent {
            critical,
            attacker: Some(self.hero.seat),
            reward,
            ..DamageEvent::on_hero(rival, amount)
        });
        self.hero.apply_lifesteal(amount, self.effects);
        if is_killed {
            self.hero.credit_kill(reward, &self.rules.content, self.effects);
        }
    }

    fn hit_enemy(&mut self, attack: Attack, index: usize, away: Angle) {
        let (enemy, now) = (&self.level.enemies[index], self.sim.now);
        let (at, id, defence) = (enemy.thing.position, enemy.thing.id, enemy.defence);
        if enemy.health <= 0 {
            return;
        }
        let is_shielded = enemy.shield_blocks(away.turned(128)) && !attack.is_special;
        let is_major = enemy.elite.is_some() || enemy.kind.is_boss();
        let target_info =
            TargetInfo { health: (enemy.health, enemy.max_health), is_major, has_status: enemy.statuses.any(now) };
        let (raw_damage, critical, statuses) = self.roll_attack(attack, target_info);
        let (stats, chains) = (self.hero.stats, self.sim.combat_rng.percent(self.hero.stats[Stat::Chain]));
        if is_shielded {
            self.level.hazards.spawn_effect("fx.block", "block", at, self.sim);
            return self.damage_enemy(index, apply_armour(raw_damage * SHIELDED_DAMAGE_PERCENT / 100, defence), false);
        }

        let stun_ticks = attack.stun_ticks.max(if statuses.contains(&StatusKind::Stun) {
            StatusKind::Stun.duration_ticks()
        } else {
            0
        });
        statuses
            .into_iter()
            .filter(|&status| status != StatusKind::Stun)
            .for_each(|it| self.apply_enemy_status(index, it));
        let enemy = &mut self.level.enemies[index];
        enemy.reveal();
        if enemy.stagger(away, attack.knockback * (100 + stats[Stat::Shove]).max(0) / 100, stun_ticks, now) {
            self.level.hazards.cancel(id, now);
        }
        let amount = apply_armour(raw_damage, defence);
        self.damage_enemy(index, amount, critical);
        self.hero.apply_lifesteal(amount, self.effects);
        if stats[Stat::Echo] > 0 {
            self.damage_enemy(index, (amount * stats[Stat::Echo] / 100).max(1), false);
        }
        let near = if chains { self.enemies_near(at, CHAIN_RANGE) } else { Vec::new() };
        let position = |other: usize| self.level.enemies[other].thing.position;
        if let Some(other) = near.into_iter().filter(|&it| it != index).min_by_key(|&it| at.distance(position(it))) {
            self.level.hazards.spawn_effect("fx.zap", "zap", position(other), self.sim);
            self.damage_enemy(other, (amount * CHAIN_PERCENT / 100).max(1), false);
        }
    }

    fn kill_enemy(&mut self, index: usize, reward: KillReward) {
        let (Level { enemies, hazards, loot, terrain, announcements, .. }, rules) = (&mut *self.level, self.rules);
        let (id, now, loot_tables) = (enemies[index].thing.id, self.sim.now, &rules.content.loot);
        for enemy in enemies.iter_mut().filter(|it| it.is_alive() && (it.thing.id == id || it.summoner == Some(id))) {
            enemy.die(now);
            hazards.cancel(enemy.thing.id, now);
        }
        let Enemy { kind, elite, summoner, attack: raw_damage, thing, .. } = &enemies[index];
        let at = thing.position;
        if let Some(radius) = elite.as_ref().and_then(|elite| elite.blast) {
            let blast = Hazard::stationary(
                Shape::Circle { radius: radius.0 },
                at,
                now + DEATH_BLAST_DELAY_TICKS,
                *raw_damage,
                &kind.name,
            );
            hazards.schedule(blast, "fx.blast", "burst", self.sim);
        }
        if kind.is_boss() {
            loot.unseal();
            announcements.push(Announcement { at, text: format!("{} is slain!", kind.name), kind: NoticeKind::Silent });
        }
        let kill_count = self.hero.encounters.entry((CodexSubject::Enemy, kind.id.clone())).or_default();
        if summoner.is_none() {
            *kill_count += 1;
            let drops = if kind.is_boss() {
                &loot_tables.boss
            } else if elite.is_some() {
                &loot_tables.elite
            } else {
                &loot_tables.enemy
            };
            loot.roll_drops(drops, DropOrigin { from: at, terrain, rules }, self.sim);
            self.hero.credit_kill(reward, &rules.content, self.effects);
        }
        self.apply_on_kill_effects(at);
    }

    /// Applies Contagion and Burst to the enemies around a kill.
    fn apply_on_kill_effects(&mut self, at: Point) {
        let (stats, infects) = (self.hero.stats, self.sim.combat_rng.percent(self.hero.stats[Stat::Contagion]));
        if infects {
            self.level.hazards.spawn_effect("fx.spores", "", at, self.sim);
            self.enemies_near(at, ON_KILL_RADIUS)
                .into_iter()
                .for_each(|other| self.apply_enemy_status(other, StatusKind::Poison));
        }
        if stats[Stat::Burst] > 0 {
            self.level.hazards.spawn_effect("fx.blast", "burst", at, self.sim);
            let amount = (stats[Stat::Atk] * stats[Stat::Burst] / 100).max(1);
            self.enemies_near(at, ON_KILL_RADIUS).into_iter().for_each(|other| self.damage_enemy(other, amount, false));
        }
    }
}

fn kill_reward(enemy: &Enemy, rules: &Rules) -> KillReward {
    let health_percent =
        if enemy.summoner.is_some() { 0 } else { enemy.elite.as_ref().map_or(100, |elite| elite.health) };
    let percent = u64::from(rules.portal.strength.health) * u64::from(health_percent);
    KillReward {
        experience: (u64::from(enemy.kind.experience) * percent / 10_000) as u32,
        cores: if enemy.kind.is_boss() { rules.portal.boss_cores } else { 0 },
    }
}
