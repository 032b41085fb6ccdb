//! One level of a dungeon: its terrain and everything on it except the heroes, and the update of its enemies.

pub(crate) mod corpse;
pub(crate) mod hazards;
pub(crate) mod loot;
pub(crate) mod props;

use std::sync::Arc;

use protocol::{Angle, Archetype, Glow, Interaction, NoticeKind, Point, Role, SIGHT_RANGE, TILE, Terrain, Thing, Zone};

use super::level::hazards::Hazards;
use super::enemy::ai::{Perception, is_unaware, update_ai};
use super::enemy::attack::{AiAction, is_heal_target};
use super::enemy::flow_field::FlowField;
use super::enemy::{AiState, Enemy};
use super::level::loot::LevelLoot;
use super::level::props::Props;
use super::setup::{Rules, SimContext};
use crate::content::TICK_RATE;
use crate::mode::Seat;

/// The walking distance, in tiles, within which combat noise alerts an enemy.
const EARSHOT_STEPS: u16 = 7;

/// A message for the heroes in range of `at`.
#[derive(Hash)]
pub(crate) struct Announcement {
    pub at: Point,
    pub text: String,
    pub kind: NoticeKind,
}

#[derive(Hash)]
pub(crate) struct Level {
    pub zone: Arc<Zone>,
    pub terrain: Arc<Terrain>,
    /// The spawn points, indexed by team.
    pub spawns: Vec<Point>,
    /// The centre of the room nearest the middle of the map.
    pub centre: Point,
    pub exits: Vec<Thing>,
    pub stairs: Option<Thing>,
    pub enemies: Vec<Enemy>,
    pub loot: LevelLoot,
    pub props: Props,
    pub hazards: Hazards,
    /// The announcements made on this tick.
    pub announcements: Vec<Announcement>,
    flow_field: FlowField,
}

impl Level {
    pub fn new(zone: Zone, terrain: Terrain, spawns: Vec<Point>, centre: Point) -> Self {
        let terrain = Arc::new(terrain);
        Self {
            zone: Arc::new(zone),
            terrain: terrain.clone(),
            spawns,
            centre,
            exits: Vec::new(),
            stairs: None,
            enemies: Vec::new(),
            loot: LevelLoot::default(),
            props: Props::default(),
            hazards: Hazards::default(),
            announcements: Vec::new(),
            flow_field: FlowField::new(terrain, Vec::new()),
        }
    }

    /// Spawns the stairs, if there are any, at the first position, and an exit at each of the rest.
    pub fn add_stairs_and_exits(
        &mut self,
        mut positions: impl Iterator<Item = Point>,
        has_stairs: bool,
        sim: &mut SimContext,
    ) {
        self.stairs = has_stairs.then(|| positions.next()).flatten().map(|at| sim.spawn(stairs_archetype(), at));
        self.exits = positions.map(|at| sim.spawn(exit_archetype(false), at)).collect();
    }

    pub fn open_exits(&mut self, sim: &mut SimContext) {
        let archetype = sim.archetypes.intern(exit_archetype(true));
        self.exits.iter_mut().for_each(|exit| (exit.archetype, exit.pose_tick) = (archetype, sim.now));
    }

    /// Alerts the idle enemies in earshot of a hero who is fighting at `noise`. Bosses ignore noise.
    pub fn make_noise(&mut self, noise: Point) {
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.state == AiState::Idle && !enemy.kind.is_boss()) {
            let position = enemy.thing.position;
            let near = position.within(noise, i32::from(EARSHOT_STEPS) * TILE);
            if near && self.flow_field.distances().distance(position.tile()).is_some_and(|steps| steps <= EARSHOT_STEPS)
            {
                enemy.alert();
            }
        }
    }

    /// Updates each enemy and trap that is near one of `heroes`. The rest are skipped.
    pub fn update_enemies(&mut self, heroes: &[Point], rules: &Rules, sim: &mut SimContext) {
        if !heroes.iter().map(|hero| hero.tile()).eq(self.flow_field.hero_tiles.iter().copied()) {
            self.flow_field = FlowField::new(self.terrain.clone(), heroes.iter().map(|hero| hero.tile()).collect());
        }
        let mut active = Vec::new();
        for index in 0..self.enemies.len() {
            let (before, rest) = self.enemies.split_at_mut(index);
            let Some((enemy, after)) = rest.split_first_mut() else { break };
            let here = enemy.thing.position;
            let mut near = heroes.iter().copied().filter(|&hero| here.within(hero, SIGHT_RANGE));
            let target_priority =
                |hero: &Point| (!self.terrain.in_sight(here.tile(), hero.tile()), here.distance(*hero));
            // Line-of-sight tests are expensive, and most enemies are too far away to notice a hero, so for them any
            // target will do.
            let target = match is_unaware(enemy, heroes) {
                true => near.next(),
                false => near.min_by(|first, second| target_priority(first).cmp(&target_priority(second))),
            };
            let Some(target) = target else {
                enemy.drop_aggro();
                continue;
            };
            let perception =
                Perception { terrain: &self.terrain, flow_field: &self.flow_field, target, allies: [before, after] };
            let action = update_ai(enemy, &perception, &mut self.hazards, sim);
            if enemy.is_alive() && enemy.state != AiState::Idle {
                active.push(index);
            }
            action.into_iter().for_each(|action| self.apply_ai_action(action, index, rules, sim));
        }
        self.separate(&active);
        self.kill_spent_bombers(sim.now);
        self.props.trigger_traps(heroes, rules.portal.strength.attack.into(), &mut self.hazards, sim);
    }

    pub fn end_tick(&mut self, now: u32) {
        self.enemies.retain(|enemy| !enemy.should_despawn(now));
        self.enemies.iter_mut().for_each(|enemy| enemy.end_tick(now));
        self.hazards.expire(now);
        self.announcements.clear();
    }

    /// Returns the level's things as `seat` sees them.
    pub fn things(&self, seat: Seat, now: u32) -> impl Iterator<Item = Thing> {
        let exits = self.exits.iter().chain(&self.stairs).copied();
        let enemies = self.enemies.iter().map(|enemy| enemy.thing);
        exits.chain(enemies).chain(self.loot.things()).chain(self.props.things(seat)).chain(self.hazards.things(now))
    }

    fn apply_ai_action(&mut self, action: AiAction, actor: usize, rules: &Rules, sim: &mut SimContext) {
        let Thing { id, position: at, .. } = self.enemies[actor].thing;
        match action {
            AiAction::Announce(text) => self.announcements.push(Announcement { at, text, kind: NoticeKind::BossRoar }),
            AiAction::Heal { shape, percent } => {
                for ally in self.enemies.iter_mut().filter(|other| is_heal_target(other, at, shape)) {
                    let healed = ally.health + ally.max_health * i32::from(percent) / 100;
                    ally.health = healed.min(ally.max_health);
                    self.hazards.spawn_effect("fx.mend", "", ally.thing.position, sim);
                }
            }
            AiAction::Summon { enemy_id, spots } => {
                for spot in spots {
                    let mut minion = Enemy::new(&rules.content.enemies[&enemy_id], None, rules.strength, spot, sim);
                    minion.reveal();
                    (minion.summoner, minion.attack_ready_at) = (Some(id), sim.now + TICK_RATE / 2);
                    minion.alert();
                    self.enemies.push(minion);
                }
            }
        }
    }

    /// Pushes overlapping enemies apart. Only chasing enemies move, so that an attacker stays aligned with its
    /// telegraph.
    fn separate(&mut self, active: &[usize]) {
        for &index in active {
            let enemy = &self.enemies[index];
            if !matches!(enemy.state, AiState::Chasing { .. }) || enemy.kind.is_boss() {
                continue;
            }
            let (here, spacing) = (enemy.thing.position, 2 * enemy.kind.radius.0);
            let mut others =
                active.iter().filter(|&&other| other != index).map(|&other| self.enemies[other].thing.position);
            if let Some(other) = others.find(|&other| here.within(other, spacing)) {
                let away = if here == other { Angle((index * 53) as u8) } else { other.angle_to(here) };
                self.enemies[index].move_by(away.vector(14), &self.terrain);
            }
        }
    }

    /// Kills the bombers that have exploded, which leaves them with no health. Each shows its blast for three ticks,
    /// and drops nothing.
    fn kill_spent_bombers(&mut self, now: u32) {
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.is_alive() && enemy.health <= 0) {
            if now >= enemy.thing.pose_tick + 3 {
                enemy.die(now);
            }
        }
    }
}

fn exit_archetype(open: bool) -> Archetype {
    let colour = if open { [40, 130, 160] } else { [20, 44, 64] };
    Archetype {
        name: "Exit".into(),
        glow: Some(Glow { colour, radius: if open { 5 } else { 3 }, flicker: false }),
        ..Archetype::new(if open { "exit.open" } else { "exit.closed" }, Role::Exit)
    }
}

fn stairs_archetype() -> Archetype {
    Archetype {
        name: "Stairs".into(),
        interaction: Some(("Descend".into(), Interaction::Activate)),
        ..Archetype::new("stairs", Role::Stairs)
    }
}
