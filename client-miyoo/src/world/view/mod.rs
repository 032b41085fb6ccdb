//! `WorldView`: everything that the player can see of the world in one frame, for a style to draw.
//!
//! Every position, length and height is in world units, of which a tile has `protocol::TILE`. The view borrows the
//! world's state, so making one copies almost nothing.

mod effect;
mod entity;
mod light;

use protocol::{
    ArchetypeId, Move, Ping, Point, Pose, Replica, Role, SceneryProp, TILE, Terrain, Thing, Tile, TownScenery,
    Visibility, VisibilityMap,
};

pub use self::effect::{EffectKind, VisualEffect};
pub use self::entity::{Entity, Telegraph};
pub use self::light::PointLight;
pub use super::camera::{Camera, TileRect};
pub use super::pets::Pet;
use super::state::WorldState;
pub use crate::gfx::effects::{FloatingNumber, Particle};

pub struct WorldView<'a> {
    /// The animation clock. It stops during a pause or hit stop.
    pub now_ms: u32,
    pub camera: Camera,
    /// The position of the player's hero.
    pub hero: Point,
    pub terrain: &'a Terrain,
    /// Which tiles are visible, remembered or hidden. A style must draw nothing of a hidden one.
    pub visibility: &'a VisibilityMap,
    /// Whether the zone has fog of war.
    pub has_fog: bool,
    /// The RGB light that falls everywhere. 128 leaves art at its original brightness.
    pub ambient: [u8; 3],
    /// The props that this player's story has added to the town. They stand in front of the map's own.
    pub scenery: &'a [SceneryProp],
    pub pings: &'a [Ping],
    pub ring: Option<Ring>,
    pub particles: &'a [Particle],
    /// The floating numbers. The HUD draws them, through the style's projection.
    pub numbers: &'a [FloatingNumber],
    /// The effects that have begun since the last `Style::update`. A style receives each of them only once.
    pub new_effects: &'a [VisualEffect],
    shows_flashes: bool,
    state: &'a WorldState,
    replica: &'a Replica,
}

/// A shrinking circle that heroes must stay inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ring {
    pub centre: Point,
    pub radius: i32,
}

impl<'a> WorldView<'a> {
    pub(super) fn new(state: &'a WorldState, replica: &'a Replica) -> Self {
        let run = replica.status().run.as_ref();
        let ring = run.and_then(|run| {
            let contest = run.contest?;
            Some(Ring { centre: contest.goal?.centre(), radius: i32::from(contest.ring_radius?) * TILE })
        });
        Self {
            now_ms: state.now_ms,
            camera: state.camera,
            hero: state.player.position(),
            terrain: replica.terrain(),
            visibility: replica.visibility(),
            has_fog: replica.zone().is_dark,
            ambient: replica.zone().ambient,
            scenery: &[],
            pings: run.map(|run| &run.pings[..]).unwrap_or_default(),
            ring,
            particles: state.effects.particles(),
            numbers: state.effects.numbers(),
            new_effects: &state.new_effects,
            shows_flashes: true,
            state,
            replica,
        }
    }

    /// Sets whether entities flash when they are hit.
    pub(super) fn with_flashes(self, shows_flashes: bool) -> Self {
        Self { shows_flashes, ..self }
    }

    /// Adds a player's own props to the town, and its ambient light.
    pub(super) fn with_scenery(self, scenery: Option<&'a TownScenery>) -> Self {
        let Some(TownScenery { props, ambient }) = scenery else { return self };
        Self { scenery: props, ambient: ambient.unwrap_or(self.ambient), ..self }
    }

    /// Returns the entities that the fog does not hide, in order of id.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'a>> + use<'a> {
        let &Self { state, replica, shows_flashes, .. } = self;
        let tick_ms = 1000.0 / f32::from(replica.zone().tick_rate.max(1));
        state.visible_things(replica).map(move |(thing, archetype)| {
            let is_me = thing.id == replica.status().me;
            let pose_ms = (state.snapshots.ticks_since(thing.pose_tick) * tick_ms) as u32;
            let (thing, pose_ms) =
                if is_me { state.player.apply_prediction(thing, pose_ms) } else { (*thing, pose_ms) };
            let follows_me = archetype.role == Role::AreaEffect { follows: Some(replica.status().me) };
            let thing = if follows_me { Thing { position: state.player.position(), ..thing } } else { thing };
            let flash = if shows_flashes { state.effects.flash_colour(thing.id) } else { None };
            Entity { thing, archetype, is_me, pose_ms, flash, tick_ms }
        })
    }

    /// Returns the pets of the heroes in view, each with its art name.
    pub fn pets(&self) -> impl Iterator<Item = (&'a Pet, &'a str)> + use<'a> {
        let replica = self.replica;
        let art = |pet: &Pet| Some(replica.archetype(replica.thing(pet.owner)?.archetype)?.pet.as_str());
        self.state.pets.as_slice().iter().filter_map(move |pet| Some((pet, art(pet).filter(|art| !art.is_empty())?)))
    }

    /// Returns how clear of fog a tile is, from 0 (hidden) to 255 (clear). The value is kept up to date only for tiles
    /// in or near `Style::tiles_in_view`.
    #[inline]
    pub fn brightness(&self, tile: Tile) -> u8 {
        if self.has_fog { self.state.fog.brightness(self.terrain, tile) } else { u8::MAX }
    }

    /// Returns the light that a tile emits, unless the tile is hidden. `Entity::lights` has the other lights.
    pub fn tile_light(&self, tile: Tile) -> Option<PointLight> {
        let light = PointLight::on_tile(tile, self.terrain.kind(tile).glow?);
        (self.visibility.get(tile) != Visibility::Hidden).then_some(light)
    }

    /// Returns the art name of the visual effect for one of the hero's moves.
    pub fn move_effect_art(&self, which: Move) -> &'a str {
        &self.replica.loadout().actions[which as usize].effect
    }

    /// Returns the art name of an archetype's weapon trail.
    pub fn trail_art(&self, archetype: ArchetypeId) -> Option<&'a str> {
        Some(&self.replica.archetype(archetype)?.trail)
    }

    /// Returns the art name of the visual effect for an archetype's pose, if it has one.
    pub fn pose_effect_art(&self, archetype: ArchetypeId, pose: Pose) -> Option<&'a str> {
        let effects = &self.replica.archetype(archetype)?.effects;
        effects.iter().find(|(other, _)| *other == pose).map(|(_, art)| art.as_str())
    }
}
