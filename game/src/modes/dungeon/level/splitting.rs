//! Splitting: the smaller enemies that a splitter becomes when it is killed.

use protocol::{Angle, PIXEL};

use super::Level;
use crate::content::TICK_RATE;
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::world::{Rules, SimContext};

/// How far the pieces are thrown, in world units.
const SCATTER_DISTANCE: i32 = 20 * PIXEL;
/// How long the pieces wait before they wind up their first attack.
const PIECE_DELAY_TICKS: u32 = TICK_RATE * 2 / 3;

impl Level {
    /// Spawns the pieces of the enemy at `index`, which has just been killed, if it is a splitter. They are minions, so
    /// they give no reward. The pieces of a summoned splitter belong to its summoner.
    pub fn split_enemy(&mut self, index: usize, rules: &Rules, sim: &mut SimContext) {
        let Enemy { kind, summoner, thing, .. } = &self.enemies[index];
        let Some(split) = &kind.splits else { return };
        let piece_kind = &rules.content.enemies[&split.enemy];
        let count = i32::from(split.count);
        let parent = *thing;
        let summoner = summoner.unwrap_or(parent.id);
        let first_direction = Angle(sim.ai_rng.below(256) as u8);
        for nth in 0..count {
            let mut piece = Enemy::minion(piece_kind, summoner, self.tuning.enemy_scaling, parent.position, sim);
            piece.attack_ready_at = sim.now + PIECE_DELAY_TICKS;
            piece.stagger(first_direction.turned(nth * 256 / count), SCATTER_DISTANCE, 0, sim.now);
            for lock_in in self.lock_ins.iter_mut().filter(|lock_in| lock_in.enemies.contains(&parent.id)) {
                lock_in.enemies.push(piece.thing.id);
            }
            self.enemies.push(piece);
        }
    }
}
