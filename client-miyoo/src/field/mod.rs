//! The client's view of the town or a dungeon: interpolates between server snapshots and predicts the player's hero.

mod actors;
mod camera;
mod costume;
mod feedback;
mod fog;
mod ground;
mod hero;
mod input_clock;
mod lag;
mod landmarks;
mod lights;
mod ring;
mod timeline;

use std::rc::Rc;

use protocol::{Body, ClientMessage, Controls, Figure, Point, Rank, Replica, Role, Sight, TILE, Thing};

pub use self::actors::ping_art;
use self::actors::{Actor, draw_ping};
use self::camera::{Camera, pixel};
use self::costume::Wardrobe;
use self::feedback::Feedback;
use self::fog::Fog;
use self::ground::Tileset;
use self::hero::Hero;
use self::lag::LagGraph;
pub use self::landmarks::Landmark;
use self::landmarks::Landmarks;
use self::timeline::Timeline;
use crate::art::Atlas;
use crate::audio::Soundtrack;
use crate::effects::Effects;
use crate::saves::Settings;
use crate::scene::World;
use crate::session::Session;
use crate::ui::{Painter, Toasts};

/// The distance within which a boss's health bar is shown and its music plays, in sub-pixels.
const BOSS_RANGE: i32 = 11 * TILE;

pub struct Field {
    atlas: Rc<Atlas>,
    /// The animation clock. It stops during a pause or hit stop.
    now: u32,
    timeline: Timeline,
    hero: Hero,
    camera: Camera,
    tileset: Tileset,
    wardrobe: Wardrobe,
    fog: Fog,
    landmarks: Landmarks,
    effects: Effects,
    pub lag: LagGraph,
}

impl Field {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        Self {
            atlas,
            now: 0,
            timeline: Timeline::default(),
            hero: Hero::default(),
            camera: Camera::default(),
            tileset: Tileset::default(),
            wardrobe: Wardrobe::default(),
            fog: Fog::default(),
            landmarks: Landmarks::default(),
            effects: Effects::default(),
            lag: LagGraph::default(),
        }
    }

    /// Returns the hero's predicted movement state.
    pub fn body(&self) -> &Body {
        self.hero.body()
    }

    /// Returns the hero's drawn position, which is between two ticks and includes error smoothing.
    pub fn drawn_at(&self) -> Point {
        self.hero.position()
    }

    /// Whether the player cannot control the hero, who is downed, dead or extracting through an exit.
    pub fn is_leaving(&self) -> bool {
        self.hero.is_leaving
    }

    /// Returns the number of unacknowledged inputs, which is the round-trip time in ticks.
    pub fn unanswered(&self) -> usize {
        self.hero.unanswered()
    }

    /// Returns the tick that is being drawn.
    pub fn tick(&self) -> u32 {
        self.timeline.tick()
    }

    /// Adds to the hero's controls for this frame.
    pub fn steer(&mut self, controls: Controls) {
        self.hero.steer(controls);
    }

    /// Returns the entities that the fog does not hide, at their interpolated positions.
    pub fn visible<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = (&'a Thing, &'a Figure)> {
        self.timeline.shown().iter().filter_map(|thing| {
            let figure = replica.figure(thing.figure)?;
            let needs = match figure.role {
                Role::Chest | Role::Exit | Role::Stairs | Role::Loot(_) | Role::Pickup | Role::Corpse => {
                    Sight::Remembered
                }
                Role::Trap | Role::Breakable | Role::Shrine | Role::Gate | Role::Fixture | Role::Cage => {
                    Sight::Remembered
                }
                // A telegraph is shown even if the attack comes from out of sight.
                Role::Warning { .. } => Sight::Hidden,
                _ => Sight::Visible,
            };
            (replica.chart().sight(thing.position.tile()) >= needs).then_some((thing, figure))
        })
    }

    /// Returns the drawn positions of the visible, living enemies and rivals.
    pub fn foes<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = Point> {
        self.visible(replica).filter(|(thing, figure)| thing.is_hostile(figure)).map(|(thing, _)| thing.position)
    }

    pub fn landmarks(&self) -> impl Iterator<Item = (Landmark, Point)> {
        self.landmarks.all().map(|(_, landmark, at)| (landmark, at))
    }

    /// Returns the nearby living boss, if one has been seen, with its name and music.
    pub fn boss<'a>(&self, replica: &'a Replica) -> Option<(&'a Thing, &'a str, &'a str)> {
        let is_it = |&(_, landmark, at): &(_, _, Point)| {
            landmark == Landmark::Boss && at.within(replica.body().position, BOSS_RANGE)
        };
        let thing = replica.thing(self.landmarks.all().find(is_it)?.0)?;
        let Figure { name, role: Role::Foe { rank: Rank::Boss { music }, .. }, .. } = replica.figure(thing.figure)?
        else {
            return None;
        };
        Some((thing, name, music))
    }

    /// Converts a world position to screen pixels.
    pub fn on_screen(&self, point: Point) -> (i32, i32) {
        self.camera.on_screen(pixel(point))
    }

    /// Handles a snapshot that has just been applied to `replica`.
    pub fn hear(&mut self, replica: &Replica, sound: &mut Soundtrack, toasts: &mut Toasts) {
        if replica.just_arrived() {
            self.tileset = Tileset::new(replica.terrain(), &self.atlas);
            (self.timeline, self.wardrobe, self.effects, self.camera, self.landmarks) = Default::default();
            self.fog = Fog::new(replica.terrain());
            self.hero.arrive(replica);
        }
        self.wardrobe.fit(replica, &self.atlas);
        self.timeline.record(replica);
        self.landmarks.survey(replica);
        if self.hero.reconcile(replica) && !self.hero.is_leaving {
            self.lag.note_correction();
        }
        let (atlas, hero) = (&self.atlas, self.focus(replica));
        let mut feedback = Feedback { replica, atlas, hero, effects: &mut self.effects, sound };
        for cue in replica.cues() {
            feedback.cue(cue, self.timeline.shown(), toasts);
        }
    }

    /// Advances the view by one frame, and sends the inputs that are due.
    pub fn update(&mut self, elapsed_ms: u32, session: &mut Session, settings: &Settings, sound: &mut Soundtrack) {
        if session.is_paused() {
            return self.show_frozen(elapsed_ms, &session.replica);
        }
        let ticks = elapsed_ms as f32 * f32::from(session.replica.zone().tick_rate) / 1000.0;
        self.timeline.advance(ticks);
        let round_trip_ms = 1000 * self.unanswered() as u32 / u32::from(session.replica.zone().tick_rate.max(1));
        self.lag.note_frame(elapsed_ms, round_trip_ms, self.timeline.is_starved());
        if session.is_live() {
            self.hero.wait(elapsed_ms, ticks, self.timeline.time());
            while let Some(input) = self.hero.next_input(&session.replica) {
                session.send(&ClientMessage::Input(input));
            }
        }
        let replica = &session.replica;
        let begun = self.hero.look_ahead(replica);
        let aimed = begun.map(|begun| (begun, self.hero.aim(begun, replica, self.foes(replica))));
        let is_stopped = self.effects.hold_picture(elapsed_ms) && begun.is_none();
        if !is_stopped {
            self.now = self.now.wrapping_add(elapsed_ms);
            self.timeline.show();
            self.hero.show(elapsed_ms, aimed, self.effects.is_hero_hurt());
            self.effects.update(elapsed_ms);
            let (atlas, hero) = (&self.atlas, self.focus(replica));
            let mut feedback = Feedback { replica, atlas, hero, effects: &mut self.effects, sound };
            aimed.into_iter().for_each(|(begun, angle)| feedback.own_move(begun, angle));
            if self.hero.has_stepped(elapsed_ms) {
                feedback.footstep();
            }
            for (before, thing) in self.timeline.changes() {
                match before {
                    Some(before) => feedback.change(before, thing),
                    None => feedback.appearance(thing),
                }
            }
        }
        let shake = if settings.shake { self.effects.shake() } else { (0, 0) };
        self.camera.follow(self.camera_target(replica), shake, elapsed_ms, replica);
        self.fog.update(elapsed_ms, self.camera.corner(), replica);
    }

    /// Positions everything without advancing time, and updates the fog. This is needed because a resumed run is paused
    /// before its first frame.
    fn show_frozen(&mut self, elapsed_ms: u32, replica: &Replica) {
        self.timeline.show();
        self.camera.follow(self.camera_target(replica), (0, 0), 0, replica);
        self.fog.update(elapsed_ms, self.camera.corner(), replica);
    }

    /// Returns the point that the camera follows. It leans towards a boss, whose head would otherwise be off screen.
    fn camera_target(&self, replica: &Replica) -> Point {
        let hero = self.focus(replica);
        let lean =
            self.boss(replica).map_or(Point::default(), |(boss, ..)| boss.position - hero - Point::new(0, 2 * TILE));
        hero + Point::new(lean.x / 4, lean.y / 4)
    }

    pub fn draw(&self, world: &mut World, replica: &Replica, settings: &Settings) {
        (world.camera, world.ambient) = (self.camera.corner(), Some(replica.zone().ambient));
        self.tileset.draw(world, replica, self.now);
        self.fog.draw(world, replica);
        let tick_ms = 1000.0 / f32::from(replica.zone().tick_rate.max(1));
        for (thing, figure) in self.visible(replica) {
            let age_ms = (self.timeline.since(thing.since) * tick_ms) as u32;
            let (thing, age_ms) =
                if thing.id == replica.status().me { self.hero.dress(thing, age_ms) } else { (*thing, age_ms) };
            let flash = self.effects.flash(thing.id).filter(|_| settings.flashes);
            if let Some(costume) = self.wardrobe.of(thing.figure) {
                let is_me = thing.id == replica.status().me;
                Actor { thing, figure, costume, is_me, age_ms, tick_ms, flash, now: self.now }.draw(world, &self.atlas);
            }
        }
        replica
            .status()
            .run
            .iter()
            .flat_map(|run| &run.pings)
            .for_each(|ping| draw_ping(world, ping, &self.atlas, self.now));
        ring::draw(world, replica, self.hero.position(), &self.atlas, self.now);
        self.effects.draw(world, pixel(self.hero.position()));
    }

    /// Draws the floating numbers for damage and pickups.
    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui, self.camera.corner());
    }

    /// Returns the drawn position of the player's hero, or of the teammate being spectated.
    fn focus(&self, replica: &Replica) -> Point {
        let watched = replica.status().run.as_ref().and_then(|run| run.watching);
        let watched = watched.and_then(|id| self.timeline.shown().iter().find(|thing| thing.id == id));
        watched.map_or(self.hero.position(), |thing| thing.position)
    }
}
