//! What an enemy's AI can read and change on one tick.

use protocol::{Angle, Point, Shape, TILE, Terrain};

use super::Enemy;
use super::flow_field::FlowField;
use crate::modes::dungeon::level::hazards::Hazards;
use crate::modes::dungeon::level::visual_effects::VisualEffects;
use crate::modes::dungeon::world::SimContext;

pub(crate) struct AiContext<'a> {
    pub enemy: &'a mut Enemy,
    pub perception: Perception<'a>,
    pub hazards: &'a mut Hazards,
    pub visuals: &'a mut VisualEffects,
    pub sim: &'a mut SimContext,
}

/// What an enemy knows about the world on one tick.
pub(crate) struct Perception<'a> {
    pub terrain: &'a Terrain,
    /// The walking distance to the nearest hero, up to the maximum length of a chase.
    pub flow_field: &'a FlowField,
    /// The position of the nearest hero in line of sight, or else of the nearest hero. It may be any nearby hero if the
    /// enemy is too far from all of them to notice one.
    pub target: Point,
    /// The other enemies: those before this one in the level's list, and those after it.
    pub allies: [&'a [Enemy]; 2],
}

impl Perception<'_> {
    /// Returns the direction of the next step from `here` towards the target.
    pub fn approach_angle(&self, here: Point) -> Angle {
        // An enemy that is close to its target walks straight at it, which avoids computing the expensive flow field.
        let next = (!here.within(self.target, TILE * 3 / 2)).then(|| self.flow_field.next_step(here.tile()));
        here.angle_to(next.flatten().map_or(self.target, |next| next.centre()))
    }

    pub fn allies(&self) -> impl Iterator<Item = &Enemy> {
        self.allies.iter().copied().flatten().filter(|other| other.is_alive())
    }
}

/// An enemy's action that the level must apply, because it affects other enemies or is announced to players.
pub(crate) enum AiAction {
    Summon { enemy_id: String, spots: Vec<Point> },
    Heal { shape: Shape, percent: u8 },
    Ward { shape: Shape, until: u32 },
    Announce(String),
}
