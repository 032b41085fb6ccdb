//! `Style`: the interface of one way to draw the world.

use protocol::{Archetype, ArchetypeId, Point, Terrain};

use crate::gfx::draw_list::WorldDrawList;
use crate::world::view::{TileRect, WorldView};

/// A way to draw the world. A style knows only what a [`WorldView`] tells it, so none can reveal more to the player
/// than another.
///
/// Only `enter_zone`, and `load_archetype` for a new archetype, may allocate.
pub trait Style {
    /// Prepares to draw a new map, and forgets the last one's archetypes and effects.
    fn enter_zone(&mut self, terrain: &Terrain);

    /// Prepares to draw an archetype. This is called for every entity of every snapshot, so most calls are repeats.
    fn load_archetype(&mut self, id: ArchetypeId, archetype: &Archetype);

    /// Follows the view's camera, and starts its new effects. This is called after each snapshot and once in each
    /// frame, drawn or not. Animate by `view.now_ms`, not by the number of calls.
    fn update(&mut self, view: &WorldView);

    /// Draws the view into `world`, which the caller has cleared.
    fn draw(&self, view: &WorldView, world: &mut WorldDrawList);

    /// Returns the screen position of a point that is `height` world units up a sprite that stands at `point`, as of
    /// the last `update`.
    fn project(&self, point: Point, height: i32) -> (i32, i32);

    /// Returns a rectangle that holds every tile on screen, as of the last `update`.
    fn tiles_in_view(&self) -> TileRect;

    /// Returns how far clockwise the world is turned on the screen, in 256ths of a turn. It is a multiple of 32, so
    /// that each direction of the D-pad is a direction in which a hero can walk.
    fn turn(&self) -> i32 {
        0
    }
}
