//! Server-side fog of war. In a PvP ruleset (`rivals = true`), a player is sent only what is in line of sight or
//! earshot, so that a modified client cannot see through walls. This covers enemies, loot and effects too, because they
//! reveal where a rival is.

use std::sync::Arc;

use protocol::{Archetype, EnemyRank, Point, Role, TILE, Terrain, Thing, Tile};

use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::Rules;

/// A telegraph that covers ground within this distance of the hero is sent, wherever its origin is.
const TELEGRAPH_RANGE: i32 = 4 * TILE;

/// The visibility tests for one hero's viewpoint.
#[derive(Clone, Copy)]
pub(crate) struct FogOfWar<'a> {
    terrain: &'a Terrain,
    viewpoint: Point,
}

impl<'a> FogOfWar<'a> {
    /// Returns the hero's fog of war. There is none in a co-op ruleset (`rivals = false`), or on a level whose whole
    /// map is shown from the start.
    pub fn for_hero(viewpoint: &Hero, level: &'a Level, rules: &Rules) -> Option<Self> {
        (rules.ruleset.rivals && level.zone.is_dark)
            .then(|| Self { terrain: &level.terrain, viewpoint: viewpoint.body.position })
    }

    pub fn hides_point(self, spot: Point) -> bool {
        !self.terrain.in_sight_or_earshot(self.viewpoint.tile(), spot.tile())
    }

    /// Returns whether a thing other than a hero is hidden. Exits, stairs and warnings of cave-ins never are, because
    /// a hero's life depends on them. Nor is a boss, so that its health bar and music continue while it is behind a
    /// pillar.
    pub fn hides_thing(self, thing: &Thing, archetypes: &[Arc<Archetype>]) -> bool {
        self.hides_point(thing.position)
            && match archetypes[usize::from(thing.archetype.0)].role {
                Role::Exit
                | Role::Stairs
                | Role::CaveIn(_)
                | Role::Guide
                | Role::Enemy { rank: EnemyRank::Boss { .. }, .. } => false,
                Role::Telegraph { shape, .. } => {
                    !shape.touches(thing.position, thing.angle, self.viewpoint, TELEGRAPH_RANGE)
                }
                _ => true,
            }
    }

    /// Returns whether a rival is hidden. A rival is sent from one tile before it comes into sight, so that the client
    /// has a position to interpolate from.
    pub fn hides_rival(self, rival: &Hero, now: u32) -> bool {
        let terrain = self.terrain;
        let viewpoint = self.viewpoint.tile();
        let spot = rival.thing.position.tile();
        let neighbours = |tile: Tile| tile.around(1).filter(|&near| !terrain.is_wall(near));
        let is_heard = now < rival.pvp.audible_until && terrain.in_earshot(viewpoint, spot);
        !(is_heard
            || terrain.in_sight(viewpoint, spot)
            || neighbours(spot).any(|near| terrain.in_sight(viewpoint, near))
            || neighbours(viewpoint).any(|near| terrain.in_sight(near, spot)))
    }
}
