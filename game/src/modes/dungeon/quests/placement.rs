//! Places the targets of the heroes' goals on the first level.

use std::cmp::Reverse;
use std::sync::Arc;

use protocol::{Archetype, Glow, Point, Role, TILE, Thing, ThingId, Tile};

use super::tracker;
use crate::content::{EnemyDef, EnemyScaling, Goal};
use crate::core::rng::Rng;
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::hero::goals::GoalState;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::spawning::Spawn;
use crate::modes::dungeon::world::{Rules, SimContext, World};

const TARGET_GLOW: Glow = Glow { colour: [130, 104, 40], radius: 4, flicker: false };
/// How much stronger a named elite is than an ordinary one, in percent.
const NAMED_STRENGTH: EnemyScaling = EnemyScaling { health: 200, attack: 110 };
/// No target is placed this near to stairs, an exit or the vault's key, in world units.
const CLEARANCE: i32 = 2 * TILE;

/// Places what each hero's goals need, and starts the goals. Heroes with the same goal find it in the same place.
pub(crate) fn place_targets(World { rules, sim, levels, heroes, .. }: &mut World, rng: &mut Rng) {
    if heroes.iter().all(|hero| hero.goals.is_empty()) {
        return;
    }
    let level = &mut levels[0];
    let spots = remote_spots(level, rng);
    let mut placer = Placer { level, rules, sim, rng, spots, placed: Vec::new() };
    for hero in heroes {
        for goal in &mut hero.goals {
            goal.state = placer.start(&goal.def.goal).unwrap_or(GoalState::Lost);
        }
        Arc::make_mut(&mut hero.loadout).tracker_texts = hero.goals.iter().flat_map(tracker::texts).collect();
    }
}

/// Spawns an object or a prisoner.
pub(super) fn spawn_target(name: &str, art: &str, at: Point, sim: &mut SimContext) -> Thing {
    sim.spawn(Archetype { name: name.into(), glow: Some(TARGET_GLOW), ..Archetype::new(art, Role::QuestTarget) }, at)
}

/// Returns the centres of the ordinary rooms: first the half that is further from the spawns, in random order.
fn remote_spots(level: &Level, rng: &mut Rng) -> Vec<Tile> {
    let exits = level.exits.iter().map(|exit| exit.thing).chain(level.stairs);
    let taken: Vec<Point> = exits.chain(level.loot.pickups.iter().map(|it| it.0)).map(|it| it.position).collect();
    let mut spots: Vec<Tile> = level.plan.rooms.iter().filter(|it| it.is_open_ground).map(|it| it.centre).collect();
    spots.sort_by_key(|spot| {
        let is_taken = taken.iter().any(|at| at.within(spot.centre(), CLEARANCE));
        (is_taken, Reverse(level.spawns.iter().map(|spawn| spawn.distance(spot.centre())).min()))
    });
    let remote = spots.len() / 2;
    rng.shuffle(&mut spots[..remote]);
    spots
}

struct Placer<'a> {
    level: &'a mut Level,
    rules: &'a Rules,
    sim: &'a mut SimContext,
    rng: &'a mut Rng,
    spots: Vec<Tile>,
    placed: Vec<Placed>,
}

/// A goal whose room has been chosen, and its enemy if it has one.
struct Placed {
    goal: Goal,
    spot: Tile,
    enemy: Option<ThingId>,
}

impl Placer<'_> {
    /// Returns a goal's first state, or `None` if the content or the level lacks what it needs.
    fn start(&mut self, goal: &Goal) -> Option<GoalState> {
        Some(match goal {
            Goal::Extract => GoalState::Carrying,
            Goal::Kill(_) => GoalState::Counting(0),
            Goal::Boss(id) | Goal::Seal { boss: id, .. } => {
                let present = self.level.enemies.iter().find(|it| it.kind.is_boss() && it.kind.id == *id);
                match present {
                    Some(boss) => GoalState::Hunting { enemy: boss.thing.id, lair: boss.home.tile() },
                    None => self.place(goal).and_then(Placed::hunting)?,
                }
            }
            Goal::Hunt { .. } => self.place(goal).and_then(Placed::hunting)?,
            Goal::Fetch { name, art } | Goal::Escort { name, art } => {
                let spot = self.place(goal)?.spot;
                GoalState::Waiting(spawn_target(name, art, spot.centre(), self.sim))
            }
            Goal::Counter(_) => return None,
        })
    }

    /// Gives a goal a room and fills it with the goal's enemy or guards, unless an equal goal has one already.
    fn place(&mut self, goal: &Goal) -> Option<&Placed> {
        if let Some(index) = self.placed.iter().position(|placed| placed.goal == *goal) {
            return self.placed.get(index);
        }
        let spot = *self.spots.iter().cycle().nth(self.placed.len())?;
        let content = &self.rules.content;
        let enemy = match goal {
            Goal::Boss(id) | Goal::Seal { boss: id, .. } => {
                let spawn = Spawn { kind: content.bosses.get(id)?, at: spot.centre(), has_elite: false };
                self.level.spawn_enemy(spawn, self.rules, self.rng, self.sim);
                self.level.enemies.last().map(|boss| boss.thing.id)
            }
            Goal::Hunt { enemy, elite, name } => {
                let kind = match enemy {
                    Some(id) => content.enemies.get(id).cloned(),
                    None => self.level.pick_walker(self.rng),
                };
                Some(self.spawn_named(&kind?, elite.as_deref(), name, spot))
            }
            _ => {
                let spawn = Spawn { kind: &self.level.pick_walker(self.rng)?, at: spot.centre(), has_elite: true };
                self.level.spawn_pack(spawn, self.rules, self.rng, self.sim);
                None
            }
        };
        self.placed.push(Placed { goal: goal.clone(), spot, enemy });
        self.placed.last()
    }

    fn spawn_named(&mut self, kind: &Arc<EnemyDef>, elite: Option<&str>, name: &str, spot: Tile) -> ThingId {
        let elites = &self.rules.content.elites;
        let random = self.rng.pick(&Vec::from_iter(elites.values())).copied();
        let elite = elite.and_then(|id| elites.get(id)).or(random);
        let scaling = self.level.tuning.enemy_scaling.times(NAMED_STRENGTH);
        let mut enemy = Enemy::new(kind, elite, scaling, spot.centre(), self.sim);
        enemy.reveal();
        let plain = Archetype::clone(&self.sim.archetypes.archetypes()[usize::from(enemy.thing.archetype.0)]);
        enemy.thing.archetype =
            self.sim.archetypes.intern(Archetype { name: name.into(), glow: Some(TARGET_GLOW), ..plain });
        let id = enemy.thing.id;
        self.level.enemies.push(enemy);
        id
    }
}

impl Placed {
    fn hunting(&self) -> Option<GoalState> {
        Some(GoalState::Hunting { enemy: self.enemy?, lair: self.spot })
    }
}
