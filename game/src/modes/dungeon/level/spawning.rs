//! Spawns enemies on a level, one at a time or in packs.

use std::sync::Arc;

use protocol::{Angle, Point, TILE};

use super::Level;
use super::floor_plan::RoomPlan;
use super::visual_effects::Fx;
use crate::content::{EnemyDef, Stance, TICK_RATE};
use crate::core::rng::Rng;
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::world::{Rules, SimContext};

/// The [`Angle`] from one member of an enemy pack to the next around their spawn point, in 256ths of a turn.
const PACK_ANGLE_STEP: u32 = 75;
/// Half the width and height of a player's screen, in tiles.
const HALF_SCREEN_TILES: (i32, i32) = (10, 8);
/// How long the enemies of a wave wait before their first attack.
const WAVE_DELAY_TICKS: u32 = TICK_RATE;

impl Level {
    /// Returns the rooms in which enemies can appear unnoticed: open ground that is off the screen of every one of
    /// `heroes`, and is not about to cave in.
    pub fn unseen_rooms<'a>(&'a self, heroes: &'a [Point], now: u32) -> impl Iterator<Item = &'a RoomPlan> {
        self.plan.rooms.iter().filter(move |room| {
            let watched = room.area.grown(HALF_SCREEN_TILES.0, HALF_SCREEN_TILES.1);
            room.is_open_ground
                && !heroes.iter().any(|hero| watched.contains(hero.tile()))
                && !self.cave_ins.as_ref().is_some_and(|cave_ins| cave_ins.is_unsafe(room.centre, now))
        })
    }

    /// Picks one of the biome's enemies by its spawn weight.
    pub fn pick_enemy(&self, rng: &mut Rng) -> Option<Arc<EnemyDef>> {
        rng.weighted(self.spawn_table.iter().cloned())
    }

    /// Picks one of the biome's enemies that can patrol or join a wave: one that neither hides nor is rooted.
    pub fn pick_walker(&self, rng: &mut Rng) -> Option<Arc<EnemyDef>> {
        let walkers =
            self.spawn_table.iter().filter(|(kind, _)| !matches!(kind.stance, Stance::Ambush | Stance::Rooted));
        rng.weighted(walkers.cloned())
    }

    pub fn spawn_enemy(&mut self, spawn: Spawn, rules: &Rules, rng: &mut Rng, sim: &mut SimContext) {
        let elites: Vec<_> = rules.content.elites.values().collect();
        let elite = rng.pick(&elites).copied().filter(|_| spawn.has_elite);
        let stage = rules.content.collapse.stage(rules.stage(sim.now));
        let scaling = stage.map_or(self.tuning.enemy_scaling, |stage| self.tuning.enemy_scaling.times(stage.strength));
        self.enemies.push(Enemy::new(spawn.kind, elite, scaling, spawn.at, sim));
    }

    /// Spawns a pack of one kind, and returns its members.
    pub fn spawn_pack(&mut self, spawn: Spawn, rules: &Rules, rng: &mut Rng, sim: &mut SimContext) -> &mut [Enemy] {
        let first = self.enemies.len();
        for member in 0..rng.roll(spawn.kind.pack) {
            let at = spawn.at + Angle((member * PACK_ANGLE_STEP) as u8).vector(TILE / 6);
            self.spawn_enemy(Spawn { at, has_elite: spawn.has_elite && member == 0, ..spawn }, rules, rng, sim);
        }
        &mut self.enemies[first..]
    }

    /// Summons a pack of a wave, in plain view and already alert. Returns its members.
    pub fn summon_pack(&mut self, at: Point, has_elite: bool, rules: &Rules, sim: &mut SimContext) -> &[Enemy] {
        let mut rng = sim.ai_rng.fork();
        let Some(kind) = self.pick_walker(&mut rng) else { return &[] };
        self.visuals.spawn_effect(Fx::new("fx.summon", "summon"), at, sim);
        let ready_at = sim.now + WAVE_DELAY_TICKS;
        let pack = self.spawn_pack(Spawn { kind: &kind, at, has_elite }, rules, &mut rng, sim);
        for enemy in pack.iter_mut() {
            enemy.alert();
            enemy.attack_ready_at = ready_at;
        }
        pack
    }
}

/// What to spawn, and where.
#[derive(Clone, Copy)]
pub(crate) struct Spawn<'a> {
    pub kind: &'a Arc<EnemyDef>,
    pub at: Point,
    /// Whether the enemy, or the first of the pack, is an elite.
    pub has_elite: bool,
}
