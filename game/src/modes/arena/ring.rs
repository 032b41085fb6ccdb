//! The closing ring: a circle around the centre of the map, outside which heroes take damage.

use protocol::{GameEvent, TILE, Tile};

use crate::content::{Stat, TICK_RATE};
use crate::mode::Effects;
use crate::modes::dungeon::world::World;

/// The radius at which the ring stops closing.
const MIN_RADIUS_TILES: u32 = 3;
/// The percentage of maximum health that a hero outside the ring loses per second.
const DAMAGE_PERCENT: i32 = 7;

#[derive(Clone, Copy)]
pub(super) struct Ring {
    /// The tick on which the ring starts to close.
    pub close_start_tick: u32,
}

impl Ring {
    /// Returns the ring's current radius. It starts at the distance to the map's furthest corner, and shrinks linearly
    /// to its minimum, which it reaches with a fifth of the match's time left.
    pub fn radius_tiles(self, world: &World) -> u8 {
        let level = &world.levels[0];
        let (width, height) = level.terrain.size();
        let corners =
            [(0, 0), (width, 0), (0, height), (width, height)].map(|(x, y)| Tile::new(x.into(), y.into()).centre());
        let furthest =
            corners.into_iter().map(|corner| (level.centre.distance(corner) / TILE) as u32).fold(0, u32::max);
        let shrinkage = furthest.min(u8::MAX.into()).saturating_sub(MIN_RADIUS_TILES);
        let closed_at = (world.rules.deadline * 4 / 5).max(self.close_start_tick + 1);
        let ticks_left = closed_at - world.sim.now.clamp(self.close_start_tick, closed_at);
        (MIN_RADIUS_TILES + shrinkage * ticks_left / (closed_at - self.close_start_tick)) as u8
    }

    /// Damages the heroes outside the ring, once per second until the deadline.
    pub fn damage_heroes(self, world: &mut World, effects: &mut Effects) {
        if !world.sim.now.is_multiple_of(TICK_RATE) || world.sim.now >= world.rules.deadline {
            return;
        }
        let radius = i32::from(self.radius_tiles(world)) * TILE;
        for hero in world.heroes.iter_mut().filter(|hero| hero.is_up()) {
            if !hero.body.position.within(world.levels[usize::from(hero.depth)].centre, radius) {
                let amount = (hero.stats[Stat::Hp] * DAMAGE_PERCENT / 100).max(1);
                hero.take_damage(amount, "The dark", effects);
                let hit = GameEvent::Hit {
                    target: hero.thing.id,
                    amount: amount as u16,
                    is_critical: false,
                    is_own_hit: false,
                };
                hero.send_event(hit, effects);
            }
        }
    }
}
