//! The client's view of the town or a dungeon: interpolates between server snapshots and predicts the player's hero.

mod camera;
#[path = "styles/tiled/entities.rs"]
mod entities;
mod feedback;
mod fog;
mod input_clock;
mod interpolation;
mod landmarks;
mod lights;
mod net_graph;
mod prediction;
#[path = "styles/tiled/ring.rs"]
mod ring;
#[path = "styles/tiled/sprites.rs"]
mod sprites;
#[path = "styles/tiled/tiles.rs"]
mod tiles;

use std::rc::Rc;

use protocol::{
    Archetype, ClientMessage, Controls, EnemyRank, MoveState, Point, Replica, Role, TILE, Thing, Visibility,
};

use self::camera::{Camera, to_pixels};
pub use self::entities::ping_art;
use self::entities::{EntityDrawer, draw_ping};
use self::feedback::Feedback;
use self::fog::Fog;
use self::interpolation::SnapshotBuffer;
pub use self::landmarks::Landmark;
use self::landmarks::Landmarks;
use self::net_graph::NetGraph;
use self::prediction::LocalPlayer;
use self::sprites::SpriteSetCache;
use self::tiles::Tileset;
use crate::audio::AudioQueue;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::WorldDrawList;
use crate::gfx::effects::Effects;
use crate::net::session::Session;
use crate::saves::Settings;
use crate::ui::{Painter, Toasts};

/// The distance within which a boss's health bar is shown and its music plays, in sub-pixels.
const BOSS_RANGE: i32 = 11 * TILE;

pub struct ClientWorld {
    atlas: Rc<Atlas>,
    /// The animation clock. It stops during a pause or hit stop.
    now_ms: u32,
    snapshots: SnapshotBuffer,
    player: LocalPlayer,
    camera: Camera,
    tileset: Tileset,
    sprite_sets: SpriteSetCache,
    fog: Fog,
    landmarks: Landmarks,
    effects: Effects,
    pub net_graph: NetGraph,
}

impl ClientWorld {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        Self {
            atlas,
            now_ms: 0,
            snapshots: SnapshotBuffer::default(),
            player: LocalPlayer::default(),
            camera: Camera::default(),
            tileset: Tileset::default(),
            sprite_sets: SpriteSetCache::default(),
            fog: Fog::default(),
            landmarks: Landmarks::default(),
            effects: Effects::default(),
            net_graph: NetGraph::default(),
        }
    }

    /// Returns the hero's predicted movement state.
    pub fn body(&self) -> &MoveState {
        self.player.body()
    }

    /// Returns the hero's drawn position, which is between two ticks and includes error smoothing.
    pub fn drawn_at(&self) -> Point {
        self.player.position()
    }

    /// Whether the player cannot control the hero, who is downed, dead or extracting through an exit.
    pub fn is_leaving(&self) -> bool {
        self.player.is_leaving
    }

    /// Returns the number of unacknowledged inputs, which is the round-trip time in ticks.
    pub fn unacked_inputs(&self) -> usize {
        self.player.unacked_inputs()
    }

    /// Returns the tick that is being drawn.
    pub fn tick(&self) -> u32 {
        self.snapshots.tick()
    }

    /// Adds to the hero's controls for this frame.
    pub fn add_controls(&mut self, controls: Controls) {
        self.player.add_controls(controls);
    }

    /// Returns the entities that the fog does not hide, at their interpolated positions.
    pub fn visible<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = (&'a Thing, &'a Archetype)> {
        self.snapshots.shown().iter().filter_map(|thing| {
            let archetype = replica.archetype(thing.archetype)?;
            let min_visibility = match archetype.role {
                Role::Chest | Role::Exit | Role::Stairs | Role::Loot(_) | Role::Pickup | Role::Corpse => {
                    Visibility::Remembered
                }
                Role::Trap | Role::Breakable | Role::Shrine | Role::Gate | Role::Fixture | Role::Cage => {
                    Visibility::Remembered
                }
                // A telegraph is shown even if the attack comes from out of sight.
                Role::Telegraph { .. } => Visibility::Hidden,
                _ => Visibility::Visible,
            };
            (replica.visibility().get(thing.position.tile()) >= min_visibility).then_some((thing, archetype))
        })
    }

    /// Returns the drawn positions of the visible, living enemies and rivals.
    pub fn enemy_positions<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = Point> {
        self.visible(replica).filter(|(thing, archetype)| thing.is_hostile(archetype)).map(|(thing, _)| thing.position)
    }

    pub fn landmarks(&self) -> impl Iterator<Item = (Landmark, Point)> {
        self.landmarks.all().map(|(_, landmark, at)| (landmark, at))
    }

    /// Returns the nearby living boss, if one has been seen, with its name and music.
    pub fn boss<'a>(&self, replica: &'a Replica) -> Option<(&'a Thing, &'a str, &'a str)> {
        let is_nearby_boss = |&(_, landmark, at): &(_, _, Point)| {
            landmark == Landmark::Boss && at.within(replica.body().position, BOSS_RANGE)
        };
        let thing = replica.thing(self.landmarks.all().find(is_nearby_boss)?.0)?;
        let Archetype { name, role: Role::Enemy { rank: EnemyRank::Boss { music }, .. }, .. } =
            replica.archetype(thing.archetype)?
        else {
            return None;
        };
        Some((thing, name, music))
    }

    /// Converts a world position to screen pixels.
    pub fn to_screen(&self, point: Point) -> (i32, i32) {
        self.camera.to_screen(to_pixels(point))
    }

    /// Handles a snapshot that has just been applied to `replica`.
    pub fn on_snapshot(&mut self, replica: &Replica, sound: &mut AudioQueue, toasts: &mut Toasts) {
        if replica.just_entered_zone() {
            self.tileset = Tileset::new(replica.terrain(), &self.atlas);
            (self.snapshots, self.sprite_sets, self.effects, self.camera, self.landmarks) = Default::default();
            self.fog = Fog::new(replica.terrain());
            self.player.enter_zone(replica);
        }
        self.sprite_sets.load_missing(replica, &self.atlas);
        self.snapshots.record(replica);
        self.landmarks.update(replica);
        if self.player.reconcile(replica) && !self.player.is_leaving {
            self.net_graph.record_correction();
        }
        let (atlas, hero) = (&self.atlas, self.focus(replica));
        let mut feedback = Feedback { replica, atlas, hero, effects: &mut self.effects, sound };
        for event in replica.events() {
            feedback.on_event(event, self.snapshots.shown(), toasts);
        }
    }

    /// Advances the view by one frame, and sends the inputs that are due.
    pub fn update(&mut self, elapsed_ms: u32, session: &mut Session, settings: &Settings, sound: &mut AudioQueue) {
        if session.is_paused() {
            return self.update_paused(elapsed_ms, &session.replica);
        }
        let ticks = elapsed_ms as f32 * f32::from(session.replica.zone().tick_rate) / 1000.0;
        self.snapshots.advance(ticks);
        let round_trip_ms = 1000 * self.unacked_inputs() as u32 / u32::from(session.replica.zone().tick_rate.max(1));
        self.net_graph.record_frame(elapsed_ms, round_trip_ms, self.snapshots.is_starved());
        if session.is_live() {
            self.player.advance(elapsed_ms, ticks, self.snapshots.time());
            while let Some(input) = self.player.next_input(&session.replica) {
                session.send(&ClientMessage::Input(input));
            }
        }
        let replica = &session.replica;
        let begun = self.player.predict_next(replica);
        let aimed = begun.map(|begun| (begun, self.player.aim(begun, replica, self.enemy_positions(replica))));
        let is_hit_stopped = self.effects.update_hit_stop(elapsed_ms) && begun.is_none();
        if !is_hit_stopped {
            self.now_ms = self.now_ms.wrapping_add(elapsed_ms);
            self.snapshots.interpolate();
            self.player.update_visuals(elapsed_ms, aimed, self.effects.is_hero_hurt());
            self.effects.update(elapsed_ms);
            let (atlas, hero) = (&self.atlas, self.focus(replica));
            let mut feedback = Feedback { replica, atlas, hero, effects: &mut self.effects, sound };
            aimed.into_iter().for_each(|(begun, angle)| feedback.on_own_move(begun, angle));
            if self.player.has_stepped(elapsed_ms) {
                feedback.on_footstep();
            }
            for (before, thing) in self.snapshots.changes() {
                match before {
                    Some(before) => feedback.on_change(before, thing),
                    None => feedback.on_appear(thing),
                }
            }
        }
        let shake = if settings.shake { self.effects.shake_offset() } else { (0, 0) };
        self.camera.follow(self.camera_target(replica), shake, elapsed_ms, replica);
        self.fog.update(elapsed_ms, self.camera.top_left(), replica);
    }

    /// Positions everything without advancing time, and updates the fog. This is needed because a resumed run is paused
    /// before its first frame.
    fn update_paused(&mut self, elapsed_ms: u32, replica: &Replica) {
        self.snapshots.interpolate();
        self.camera.follow(self.camera_target(replica), (0, 0), 0, replica);
        self.fog.update(elapsed_ms, self.camera.top_left(), replica);
    }

    /// Returns the point that the camera follows. It leans towards a boss, whose head would otherwise be off screen.
    fn camera_target(&self, replica: &Replica) -> Point {
        let hero = self.focus(replica);
        let lean =
            self.boss(replica).map_or(Point::default(), |(boss, ..)| boss.position - hero - Point::new(0, 2 * TILE));
        hero + Point::new(lean.x / 4, lean.y / 4)
    }

    pub fn draw(&self, world: &mut WorldDrawList, replica: &Replica, settings: &Settings) {
        (world.camera, world.ambient) = (self.camera.top_left(), Some(replica.zone().ambient));
        self.tileset.draw(world, replica, self.now_ms);
        self.fog.draw(world, replica);
        let tick_ms = 1000.0 / f32::from(replica.zone().tick_rate.max(1));
        for (thing, archetype) in self.visible(replica) {
            let age_ms = (self.snapshots.ticks_since(thing.pose_tick) * tick_ms) as u32;
            let (thing, age_ms) = if thing.id == replica.status().me {
                self.player.apply_prediction(thing, age_ms)
            } else {
                (*thing, age_ms)
            };
            let flash = self.effects.flash_colour(thing.id).filter(|_| settings.flashes);
            if let Some(sprite_set) = self.sprite_sets.get(thing.archetype) {
                let is_me = thing.id == replica.status().me;
                EntityDrawer { thing, archetype, sprite_set, is_me, age_ms, tick_ms, flash, now_ms: self.now_ms }
                    .draw(world, &self.atlas);
            }
        }
        replica
            .status()
            .run
            .iter()
            .flat_map(|run| &run.pings)
            .for_each(|ping| draw_ping(world, ping, &self.atlas, self.now_ms));
        ring::draw(world, replica, self.player.position(), &self.atlas, self.now_ms);
        self.effects.draw(world, to_pixels(self.player.position()));
    }

    /// Draws the floating numbers for damage and pickups.
    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui, self.camera.top_left());
    }

    /// Returns the drawn position of the player's hero, or of the teammate being spectated.
    fn focus(&self, replica: &Replica) -> Point {
        let watched = replica.status().run.as_ref().and_then(|run| run.spectating);
        let watched = watched.and_then(|id| self.snapshots.shown().iter().find(|thing| thing.id == id));
        watched.map_or(self.player.position(), |thing| thing.position)
    }
}
