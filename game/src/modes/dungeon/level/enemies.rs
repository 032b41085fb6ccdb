//! Updates a level's enemies as a group: whom each targets, noise, summons, heals and wards, and keeping them apart.

use protocol::{Angle, NoticeKind, Point, SIGHT_RANGE, TILE, Thing, ThingId};

use super::visual_effects::Fx;
use super::{Announcement, Level};
use crate::content::TICK_RATE;
use crate::modes::dungeon::enemy::ai::{follow_route, is_unaware, update_ai};
use crate::modes::dungeon::enemy::attacks::{is_heal_target, is_ward_target};
use crate::modes::dungeon::enemy::context::{AiAction, AiContext, Perception};
use crate::modes::dungeon::enemy::{AiState, Enemy, Ward};
use crate::modes::dungeon::world::{Rules, SimContext};

/// The walking distance, in tiles, within which combat noise alerts an enemy.
const EARSHOT_STEPS: u16 = 7;
/// How long a minion waits before its first attack.
const MINION_DELAY_TICKS: u32 = TICK_RATE / 2;
/// The speed at which overlapping enemies move apart, in world units per tick.
const SEPARATION_SPEED: i32 = 14;
/// An enemy at exactly the same position as another moves away in the direction of its index times this [`Angle`], in
/// 256ths of a turn.
const SEPARATION_ANGLE_STEP: usize = 53;
/// How long an enemy that has blown itself up stays in its attack pose before it dies.
const BOMBER_BLAST_TICKS: u32 = 3;

impl Level {
    /// Alerts the idle enemies in earshot of a hero who is fighting at `noise`. Bosses ignore noise.
    pub fn make_noise(&mut self, noise: Point) {
        for enemy in self.enemies.iter_mut().filter(|enemy| matches!(enemy.state, AiState::Idle)) {
            let position = enemy.thing.position;
            let near = position.within(noise, i32::from(EARSHOT_STEPS) * TILE) && !enemy.kind.is_boss();
            if near && self.flow_field.distance(position.tile()).is_some_and(|steps| steps <= EARSHOT_STEPS) {
                enemy.alert();
            }
        }
    }

    /// Makes every enemy idle. Call it in place of `update_enemies` while no hero is up on the level.
    pub fn calm_enemies(&mut self) {
        for enemy in &mut self.enemies {
            enemy.drop_aggro();
            // A hero who is downed may still be looking at it.
            enemy.set_in_range(true);
        }
    }

    /// Updates each enemy and trap that is near one of `heroes`. Enemies notice only the `unhidden` ones. Any other
    /// enemy drops its aggro, and only walks its route if it has one.
    pub fn update_enemies(&mut self, heroes: &[Point], unhidden: &[Point], rules: &Rules, sim: &mut SimContext) {
        self.flow_field.update(&self.terrain, heroes);
        let mut active = Vec::new();
        for index in 0..self.enemies.len() {
            let (before, rest) = self.enemies.split_at_mut(index);
            let Some((enemy, after)) = rest.split_first_mut() else { break };
            let here = enemy.thing.position;
            let is_in_range = heroes.iter().any(|&hero| here.within(hero, SIGHT_RANGE));
            enemy.set_in_range(is_in_range);
            let heroes = if !is_in_range {
                &[]
            } else if enemy.is_mid_action() {
                heroes
            } else {
                unhidden
            };
            let mut near = heroes.iter().copied().filter(|&hero| here.within(hero, SIGHT_RANGE));
            let target_priority =
                |hero: &Point| (!self.terrain.in_sight(here.tile(), hero.tile()), here.distance(*hero));
            // Line-of-sight tests are expensive, and most enemies are too far away to notice a hero, so for them any
            // target will do.
            let target = if is_unaware(enemy, heroes) {
                near.next()
            } else {
                near.min_by(|first, second| target_priority(first).cmp(&target_priority(second)))
            };
            let Some(target) = target else {
                enemy.drop_aggro();
                if matches!(enemy.state, AiState::Idle) {
                    follow_route(enemy, &self.terrain, sim.now);
                }
                continue;
            };
            let perception =
                Perception { terrain: &self.terrain, flow_field: &self.flow_field, target, allies: [before, after] };
            let action = update_ai(&mut AiContext {
                enemy,
                perception,
                hazards: &mut self.hazards,
                visuals: &mut self.visuals,
                sim,
            });
            if !matches!(enemy.state, AiState::Idle | AiState::Dead) {
                active.push(index);
            }
            if let Some(action) = action {
                self.apply_ai_action(action, index, rules, sim);
            }
        }
        self.separate(&active);
        self.kill_spent_bombers(sim.now);
        let chasers: Vec<Point> = active.iter().map(|&index| self.enemies[index].thing.position).collect();
        self.props.trigger_traps(
            heroes,
            &chasers,
            self.tuning.enemy_scaling,
            &mut self.hazards,
            &mut self.visuals,
            sim,
        );
        self.explode_kegs(rules, sim);
    }

    /// Ends the wards that the enemy `warder` has cast, if any. Call it when that enemy is hurt.
    pub fn break_wards(&mut self, warder: ThingId, sim: &mut SimContext) {
        let mut fx = Fx::new("fx.block", "shatter");
        for ally in &mut self.enemies {
            if ally.ward.take_if(|ward| ward.warder == warder).is_some() {
                self.visuals.spawn_effect(fx, ally.thing.position, sim);
                fx.sound = None;
            }
        }
    }

    fn apply_ai_action(&mut self, action: AiAction, actor: usize, rules: &Rules, sim: &mut SimContext) {
        let Thing { id, position: at, .. } = self.enemies[actor].thing;
        match action {
            AiAction::Announce(text) => self.announcements.push(Announcement { at, text, kind: NoticeKind::BossRoar }),
            AiAction::Heal { shape, percent } => {
                for ally in self.enemies.iter_mut().filter(|other| is_heal_target(other, at, shape)) {
                    let healed = ally.health + ally.max_health * i32::from(percent) / 100;
                    ally.health = healed.min(ally.max_health);
                    self.visuals.spawn_effect(Fx::silent("fx.mend"), ally.thing.position, sim);
                }
            }
            AiAction::Ward { shape, until } => {
                for ally in self.enemies.iter_mut().filter(|other| is_ward_target(other, at, shape, &self.terrain)) {
                    ally.ward = Some(Ward { warder: id, until });
                    self.visuals.spawn_effect(Fx::silent("fx.shield"), ally.thing.position, sim);
                }
            }
            AiAction::Summon { enemy_id, spots } => {
                for spot in spots {
                    let mut minion =
                        Enemy::minion(&rules.content.enemies[&enemy_id], id, self.tuning.enemy_scaling, spot, sim);
                    minion.attack_ready_at = sim.now + MINION_DELAY_TICKS;
                    self.enemies.push(minion);
                }
            }
        }
    }

    /// Pushes overlapping enemies apart. Only chasing enemies move, so that an attacker stays aligned with its
    /// telegraph. Bosses are never pushed.
    fn separate(&mut self, active: &[usize]) {
        for &index in active {
            let enemy = &self.enemies[index];
            if !matches!(enemy.state, AiState::Chasing { .. }) || enemy.kind.is_boss() {
                continue;
            }
            let here = enemy.thing.position;
            let spacing = 2 * enemy.kind.radius.0;
            let mut others =
                active.iter().filter(|&&other| other != index).map(|&other| self.enemies[other].thing.position);
            if let Some(other) = others.find(|&other| here.within(other, spacing)) {
                let away =
                    if here == other { Angle((index * SEPARATION_ANGLE_STEP) as u8) } else { other.angle_to(here) };
                self.enemies[index].move_by(away.vector(SEPARATION_SPEED), &self.terrain);
            }
        }
    }

    /// Kills the enemies that have blown themselves up, which are those still alive with no health. They drop nothing.
    fn kill_spent_bombers(&mut self, now: u32) {
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.is_alive() && enemy.health <= 0) {
            if now >= enemy.thing.pose_tick + BOMBER_BLAST_TICKS {
                enemy.die(now);
            }
        }
    }
}
