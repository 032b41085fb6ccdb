//! Damage dealt by heroes: hits on enemies and rivals, on-hit effects, kills and their rewards.

use protocol::{Angle, NoticeKind, PIXEL, Point, Pose, Shape, StatusFlags, TILE};

use super::attack::{AttackSource, HeroAttack, KillReward};
use super::context::{CombatContext, DamageEvent};
use super::damage_roll::{DamageRoll, TargetInfo, roll_attack};
use super::status::duration_ticks;
use super::targets::{Target, TargetKind};
use crate::content::{Stat, StatusKind, TICK_RATE, Trigger};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::hero::boons::roll_curse;
use crate::modes::dungeon::level::hazards::Hazard;
use crate::modes::dungeon::level::loot::{DropOrigin, Seal};
use crate::modes::dungeon::level::visual_effects::Fx;
use crate::modes::dungeon::level::{Announcement, Level};
use crate::modes::dungeon::world::Rules;
use crate::progression::armour::apply_armour;
use crate::progression::codex::CodexSubject;

/// The percentage of an attack's damage that gets past an enemy's shield or ward.
const SHIELDED_DAMAGE_PERCENT: i32 = 20;
/// How far chain lightning jumps, in world units.
const CHAIN_RANGE: i32 = 3 * TILE;
/// The percentage of the hit's damage that chain lightning deals.
const CHAIN_PERCENT: i32 = 70;
/// The radius of the explosion (Burst stat) and the poison cloud (Contagion stat) around a kill, in world units.
const ON_KILL_RADIUS: i32 = 28 * PIXEL;
/// The delay between an exploding elite's death and its blast.
const DEATH_BLAST_DELAY_TICKS: u32 = TICK_RATE * 3 / 4;

impl CombatContext<'_> {
    /// Applies an attack to a target. `from` is the attack's origin, which sets the direction of knockback.
    pub(super) fn apply_hit(&mut self, attack: HeroAttack, target: Target, from: Point) {
        self.level.make_noise(self.hero.body.position);
        match target.kind {
            TargetKind::Enemy(index) => self.hit_enemy(attack, index, from.angle_to(target.position)),
            TargetKind::Rival(index) => self.hit_rival(attack, index),
            TargetKind::Breakable(index) => {
                let thing = &mut self.level.props.breakables[index];
                let rules = self.rules;
                thing.pose = Pose::Die;
                thing.pose_tick = self.sim.now;
                let drop_origin = DropOrigin { from: thing.position, terrain: &self.level.terrain, rules };
                self.level.loot.roll_drops(&rules.content.loot.breakable, drop_origin, self.sim);
            }
            TargetKind::Keg(index) => self.level.light_keg(index, self.rules, self.sim),
            TargetKind::CrackedWall(index) => self.level.doors.break_wall(index, &mut self.level.terrain, self.sim.now),
        }
    }

    /// Subtracts health from an enemy, ignoring armour, then alerts it or kills it, and records the hit. Does nothing
    /// if an earlier hit has already killed it.
    pub fn damage_enemy(&mut self, index: usize, amount: i32, critical: bool) {
        let enemy = &mut self.level.enemies[index];
        if enemy.health <= 0 {
            return;
        }
        enemy.health -= amount;
        enemy.reveal();
        enemy.alert();
        let id = enemy.thing.id;
        let is_killed = enemy.health <= 0;
        let reward = if is_killed { kill_reward(enemy, self.rules) } else { KillReward::default() };
        self.hits.push(DamageEvent {
            depth: self.level.zone.depth,
            at: enemy.thing.position,
            target: id,
            amount,
            critical,
            attacker: Some(self.hero.seat),
            reward,
            is_uncredited_kill: false,
        });
        self.level.break_wards(id, self.sim);
        if is_killed {
            self.kill_enemy(index, reward);
        }
    }

    pub fn apply_enemy_status(&mut self, index: usize, status: StatusKind) {
        let enemy = &mut self.level.enemies[index];
        enemy.statuses.apply(status, self.hero.stats[Stat::Atk], duration_ticks(status), self.sim.now);
        if matches!(status, StatusKind::Burn | StatusKind::Poison) {
            enemy.dot_source = Some(self.hero.seat);
        }
    }

    /// Applies an attack to a rival. There is no knockback or stun, so that no player can take control away from
    /// another.
    fn hit_rival(&mut self, attack: HeroAttack, index: usize) {
        let rival = &mut *self.rivals[index];
        let target = TargetInfo {
            health: rival.vitals.health,
            max_health: rival.stats[Stat::Hp],
            is_major: true,
            has_status: rival.vitals.statuses.has_any(rival.client_tick),
        };
        let DamageRoll { raw_damage, critical, statuses } =
            roll_attack(self.hero, attack, target, &mut self.sim.combat_rng);
        if rival.passives.try_block(&rival.stats, rival.client_tick, self.sim) {
            return self.level.visuals.spawn_effect(Fx::new("fx.block", "block"), rival.body.position, self.sim);
        }
        let share = i32::from(self.hero.build.class.pvp_damage_percent);
        let amount = apply_armour(raw_damage * share / 100, rival.stats[Stat::Def]);
        let was_alive = rival.vitals.health > 0;
        rival.take_damage(amount, &self.hero.player.name, self.effects);
        for status in statuses.into_iter().filter(|&status| status != StatusKind::Stun) {
            rival.apply_status(
                status,
                self.hero.stats[Stat::Atk] * share / 100,
                &self.hero.player.name,
                Some(self.hero.seat),
            );
        }
        let is_killed = was_alive && rival.vitals.health <= 0;
        let reward = if is_killed { KillReward::RIVAL } else { KillReward::default() };
        self.hits.push(DamageEvent {
            critical,
            attacker: Some(self.hero.seat),
            reward,
            ..DamageEvent::on_hero(rival, amount)
        });
        if attack.source != AttackSource::Boon {
            rival.build.boons.notify(Trigger::Hurt);
        }
        let (at, flags) = (rival.body.position, rival.thing.flags);
        self.notify_boons_of_hit(attack, critical, at, flags);
        self.hero.apply_lifesteal(amount, self.effects);
        if is_killed {
            self.hero.record.rivals += 1;
            self.hero.credit_kill(reward, &self.rules.content, self.effects);
        }
    }

    fn hit_enemy(&mut self, attack: HeroAttack, index: usize, away: Angle) {
        let enemy = &self.level.enemies[index];
        let now = self.sim.now;
        let at = enemy.thing.position;
        let id = enemy.thing.id;
        let defence = enemy.defence;
        if enemy.health <= 0 {
            return;
        }
        let is_shielded =
            enemy.ward.is_some() || enemy.shield_blocks(away.turned(128)) && attack.source == AttackSource::Weapon;
        let flags = enemy.statuses.flags(now);
        let target = TargetInfo {
            health: enemy.health,
            max_health: enemy.max_health,
            is_major: enemy.elite.is_some() || enemy.kind.is_boss(),
            has_status: enemy.statuses.has_any(now),
        };
        let DamageRoll { raw_damage, critical, statuses } =
            roll_attack(self.hero, attack, target, &mut self.sim.combat_rng);
        let stats = self.hero.stats;
        let chains = self.sim.combat_rng.percent(stats[Stat::Chain]);
        if is_shielded {
            self.level.visuals.spawn_effect(Fx::new("fx.block", "block"), at, self.sim);
            return self.damage_enemy(index, apply_armour(raw_damage * SHIELDED_DAMAGE_PERCENT / 100, defence), false);
        }

        let mut stun_ticks = attack.stun_ticks;
        for status in statuses {
            if status == StatusKind::Stun {
                stun_ticks = stun_ticks.max(duration_ticks(status));
            } else {
                self.apply_enemy_status(index, status);
            }
        }
        let enemy = &mut self.level.enemies[index];
        enemy.reveal();
        if enemy.stagger(away, attack.knockback * (100 + stats[Stat::Shove]).max(0) / 100, stun_ticks, now) {
            self.level.hazards.cancel(id, now);
        }
        let amount = apply_armour(raw_damage, defence);
        self.notify_boons_of_hit(attack, critical, at, flags);
        self.damage_enemy(index, amount, critical);
        self.hero.apply_lifesteal(amount, self.effects);
        if stats[Stat::Echo] > 0 {
            self.damage_enemy(index, (amount * stats[Stat::Echo] / 100).max(1), false);
        }
        let near = if chains { self.enemies_near(at, CHAIN_RANGE) } else { Vec::new() };
        let position = |other: usize| self.level.enemies[other].thing.position;
        if let Some(other) = near.into_iter().filter(|&it| it != index).min_by_key(|&it| at.distance(position(it))) {
            self.level.visuals.spawn_effect(Fx::new("fx.zap", "zap"), position(other), self.sim);
            self.damage_enemy(other, (amount * CHAIN_PERCENT / 100).max(1), false);
        }
    }

    /// Tells the hero's boons of a hit on a target at `at`, which had these status effects before it.
    fn notify_boons_of_hit(&mut self, attack: HeroAttack, is_critical: bool, at: Point, statuses: StatusFlags) {
        if attack.source == AttackSource::Boon {
            return;
        }
        self.hero.build.boons.notify_about(Trigger::Hit, at, statuses);
        if is_critical {
            self.hero.build.boons.notify_about(Trigger::Critical, at, statuses);
        }
    }

    fn kill_enemy(&mut self, index: usize, reward: KillReward) {
        let Level { enemies, hazards, visuals, loot, terrain, announcements, .. } = &mut *self.level;
        let rules = self.rules;
        let id = enemies[index].thing.id;
        let now = self.sim.now;
        let loot_tables = &rules.content.loot;
        let statuses = enemies[index].statuses.flags(now);
        for enemy in enemies.iter_mut().filter(|it| it.is_alive() && (it.thing.id == id || it.summoner == Some(id))) {
            enemy.die(now);
            hazards.cancel(enemy.thing.id, now);
        }
        let Enemy { kind, elite, summoner, attack: raw_damage, thing, is_hunter, .. } = &enemies[index];
        let at = thing.position;
        if let Some(radius) = elite.as_ref().and_then(|elite| elite.blast_radius) {
            let blast = Hazard::stationary(
                Shape::Circle { radius: radius.0 },
                at,
                now + DEATH_BLAST_DELAY_TICKS,
                *raw_damage,
                &kind.name,
            );
            hazards.schedule(blast, Fx::new("fx.blast", "burst"), visuals, self.sim);
        }
        if kind.is_boss() {
            loot.unseal(Seal::Boss, visuals, self.sim);
        }
        if kind.is_boss() || *is_hunter {
            let text = kind.defeat.clone().unwrap_or_else(|| format!("{} is slain!", kind.name));
            announcements.push(Announcement { at, text, kind: NoticeKind::Silent });
        }
        let kill_count = self.hero.record.encounters.entry((CodexSubject::Enemy, kind.id.clone())).or_default();
        if summoner.is_none() {
            *kill_count += 1;
            let drops = if kind.is_boss() {
                &loot_tables.boss
            } else if *is_hunter {
                &rules.content.collapse.hunter.drops
            } else if elite.is_some() {
                &loot_tables.elite
            } else {
                &loot_tables.enemy
            };
            let drop_origin = DropOrigin { from: at, terrain, rules };
            loot.roll_drops(drops, drop_origin, self.sim);
            if kind.is_boss() {
                loot.roll_boss_unique(&kind.id, drop_origin, self.sim);
            }
            self.hero.record.elites += u32::from(elite.is_some());
            self.hero.credit_kill(reward, &rules.content, self.effects);
            self.hero.build.boons.notify_about(Trigger::Kill, at, statuses);
        }
        if *is_hunter && self.hero.is_playing() {
            self.hero.curse(roll_curse(&rules.content.boons, &mut self.sim.boon_rng), &rules.content, self.effects);
        }
        self.apply_on_kill_effects(at);
        self.level.split_enemy(index, rules, self.sim);
    }

    /// Poisons (Contagion stat) and damages (Burst stat) the enemies around a kill.
    fn apply_on_kill_effects(&mut self, at: Point) {
        let stats = self.hero.stats;
        let infects = self.sim.combat_rng.percent(stats[Stat::Contagion]);
        if infects {
            self.level.visuals.spawn_effect(Fx::silent("fx.spores"), at, self.sim);
            for other in self.enemies_near(at, ON_KILL_RADIUS) {
                self.apply_enemy_status(other, StatusKind::Poison);
            }
        }
        if stats[Stat::Burst] > 0 {
            self.level.visuals.spawn_effect(Fx::new("fx.blast", "burst"), at, self.sim);
            let amount = (stats[Stat::Atk] * stats[Stat::Burst] / 100).max(1);
            for other in self.enemies_near(at, ON_KILL_RADIUS) {
                self.damage_enemy(other, amount, false);
            }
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
        has_boon: rules.has_extras && (enemy.elite.is_some() || enemy.is_hunter || enemy.kind.is_boss()),
    }
}
