//! Among rivals, a player is sent only what is in line of sight or earshot, so that a modified client cannot see
//! through walls. That goes for enemies, loot and effects too, since what they do shows where a rival is.

use protocol::{Point, Rank, Role, TILE, Terrain, Thing, Tile};

use super::hero::Hero;
use super::level::Level;
use super::rules::Rules;

/// A warning that covers ground this near is sent, wherever it starts.
const WARNING_RANGE: i32 = 4 * TILE;

/// What is hidden from one hero.
#[derive(Clone, Copy)]
pub(super) struct FogOfWar<'a> {
    terrain: &'a Terrain,
    eye: Point,
}

impl<'a> FogOfWar<'a> {
    /// There is none without rivals, nor on a charted level, where the client draws everything.
    pub fn round(eye: &Hero, level: &'a Level, rules: &Rules) -> Option<Self> {
        (rules.ruleset.rivals && level.zone.dark).then(|| Self { terrain: &level.terrain, eye: eye.body.position })
    }

    pub fn hides_spot(self, spot: Point) -> bool {
        !self.terrain.in_sight_or_earshot(self.eye.tile(), spot.tile())
    }

    /// For anything but a hero. No rival changes the ways out, and a boss's bar and music outlast a pillar.
    pub fn hides_thing(self, thing: &Thing, role: &Role) -> bool {
        match *role {
            Role::Exit | Role::Stairs | Role::Foe { rank: Rank::Boss { .. }, .. } => false,
            Role::Warning { shape, .. } if shape.touches(thing.position, thing.angle, self.eye, WARNING_RANGE) => false,
            _ => self.hides_spot(thing.position),
        }
    }

    /// A rival is sent from one tile before it comes into sight, so that the client has a place to interpolate from.
    pub fn hides_rival(self, rival: &Hero, now: u32) -> bool {
        let (terrain, eye, spot) = (self.terrain, self.eye.tile(), rival.thing.position.tile());
        let steps_from = |tile: Tile| tile.around(1).filter(|&near| !terrain.kind(near).wall);
        let is_heard = now < rival.heard_until && terrain.in_earshot(eye, spot);
        !(is_heard
            || terrain.in_sight(eye, spot)
            || steps_from(spot).any(|near| terrain.in_sight(eye, near))
            || steps_from(eye).any(|near| terrain.in_sight(near, spot)))
    }
}
