//! The town or a dungeon on the client: interpolates between server snapshots and predicts the player's hero.
//!
//! Each frame becomes a [`WorldView`] in world units, which a [`Style`] turns into the draw list.

mod camera;
mod feedback;
mod fog;
mod input_clock;
mod interpolation;
mod landmarks;
mod net_graph;
mod noise;
mod pets;
mod prediction;
mod state;
pub mod styles;
pub mod view;

use protocol::{Angle, Archetype, Controls, MoveState, Point, Replica, Thing, TownScenery};

use self::feedback::Feedback;
pub use self::landmarks::{Landmark, ping_art};
use self::net_graph::NetGraph;
use self::state::WorldState;
use self::styles::Style;
use self::view::WorldView;
use crate::audio::AudioQueue;
use crate::gfx::draw_list::WorldDrawList;
use crate::gfx::effects::draw_numbers;
use crate::net::session::Session;
use crate::saves::Settings;
use crate::ui::{Painter, Toasts};

/// The time between two tremors under a cave-in's warning.
const TREMOR_INTERVAL_MS: u32 = 2400;

pub struct ClientWorld {
    state: WorldState,
    style: Box<dyn Style>,
    pub net_graph: NetGraph,
}

impl ClientWorld {
    pub fn new(style: Box<dyn Style>) -> Self {
        Self { state: WorldState::default(), style, net_graph: NetGraph::default() }
    }

    /// Changes how the world is drawn, from the next frame on.
    pub fn set_style(&mut self, style: Box<dyn Style>, replica: &Replica) {
        self.style = style;
        self.style.enter_zone(replica.terrain());
        self.load_archetypes(replica);
        self.update_style(replica);
        // The new style may show tiles whose fog has not been kept up to date.
        self.state.fog.settle(&self.style.tiles_in_view(), replica);
    }

    /// Returns whether the world is drawn turned, so that north is not up.
    pub fn is_turned(&self) -> bool {
        self.style.turn() != 0
    }

    /// Returns the direction on the D-pad that moves the hero along `angle`.
    pub fn to_screen_angle(&self, angle: Angle) -> Angle {
        angle.turned(self.style.turn())
    }

    /// Converts controls whose directions are the screen's, as the D-pad's are, to the world's directions.
    pub fn to_world_controls(&self, controls: Controls) -> Controls {
        controls.turned(-self.style.turn())
    }

    /// Undoes [`Self::to_world_controls`].
    pub fn to_screen_controls(&self, controls: Controls) -> Controls {
        controls.turned(self.style.turn())
    }

    /// Returns the hero's predicted movement state.
    pub fn body(&self) -> &MoveState {
        self.state.player.body()
    }

    /// Returns the hero's drawn position, which is between two ticks and includes error smoothing.
    pub fn drawn_position(&self) -> Point {
        self.state.player.position()
    }

    /// Whether the player cannot control the hero, who is downed, dead or already extracted from the run.
    pub fn is_uncontrollable(&self) -> bool {
        self.state.player.is_uncontrollable()
    }

    /// Returns the number of unacknowledged inputs, which is the round-trip time in ticks.
    pub fn unacked_inputs(&self) -> usize {
        self.state.player.unacked_inputs()
    }

    /// Returns the tick that is being drawn.
    pub fn tick(&self) -> u32 {
        self.state.snapshots.shown_tick()
    }

    /// Adds to the hero's controls for this frame.
    pub fn add_controls(&mut self, controls: Controls) {
        self.state.player.add_controls(controls);
    }

    /// Returns the entities that the fog does not hide, at their interpolated positions.
    pub fn visible_things<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = (&'a Thing, &'a Archetype)> {
        self.state.visible_things(replica)
    }

    /// Returns the drawn positions of the visible, living enemies and rivals.
    pub fn enemy_positions<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = Point> {
        self.state.enemy_positions(replica)
    }

    pub fn landmarks(&self) -> impl Iterator<Item = (Landmark, Point)> {
        self.state.landmarks.all().map(|(_, landmark, at)| (landmark, at))
    }

    /// Returns the nearby living boss, if one has been seen, with its name and music.
    pub fn boss<'a>(&self, replica: &'a Replica) -> Option<(&'a Thing, &'a str, &'a str)> {
        self.state.boss(replica)
    }

    /// Returns the screen position of a point that is `height` world units above the ground.
    pub fn project(&self, point: Point, height: i32) -> (i32, i32) {
        self.style.project(point, height)
    }

    /// Returns the screen position of a point on the ground, in the current style.
    pub fn to_screen(&self, point: Point) -> (i32, i32) {
        self.style.project(point, 0)
    }

    /// Handles a snapshot that has just been applied to `replica`.
    pub fn on_snapshot(&mut self, replica: &Replica, sound: &mut AudioQueue, toasts: &mut Toasts) {
        if replica.just_entered_zone() {
            self.state.enter_zone(replica);
            self.style.enter_zone(replica.terrain());
        }
        self.load_archetypes(replica);
        self.state.snapshots.record(replica);
        self.state.landmarks.update(replica);
        let was_mispredicted = self.state.player.reconcile(replica);
        if was_mispredicted && !self.is_uncontrollable() {
            self.net_graph.record_correction();
        }
        let mut feedback = Feedback::new(&mut self.state, replica, sound);
        for event in replica.events() {
            feedback.on_event(event, toasts);
        }
        self.update_style(replica);
    }

    /// Advances the world by one frame, and sends the inputs that are due.
    pub fn update(&mut self, elapsed_ms: u32, session: &mut Session, settings: &Settings, sound: &mut AudioQueue) {
        if session.is_paused() {
            return self.update_paused(elapsed_ms, session.replica());
        }
        let tick_rate = session.replica().zone().tick_rate;
        let ticks = elapsed_ms as f32 * f32::from(tick_rate) / 1000.0;
        self.state.snapshots.advance(ticks);
        let round_trip_ms = 1000 * self.unacked_inputs() as u32 / u32::from(tick_rate.max(1));
        self.net_graph.record_frame(elapsed_ms, round_trip_ms, self.state.snapshots.is_starved());
        if session.can_send_input() {
            self.state.player.advance(elapsed_ms, ticks, self.state.snapshots.render_tick());
            while let Some(input) = self.state.player.next_input(session.replica()) {
                session.send_input(input);
            }
        }

        let replica = session.replica();
        self.animate(elapsed_ms, replica, sound);
        let shake = if settings.shake { self.state.effects.roll_shake() } else { Point::default() };
        self.move_camera(elapsed_ms, shake, replica);
        self.state.fog.update(elapsed_ms, &self.style.tiles_in_view(), replica);
    }

    pub fn draw(
        &self,
        world: &mut WorldDrawList,
        replica: &Replica,
        scenery: Option<&TownScenery>,
        settings: &Settings,
    ) {
        let view = WorldView::new(&self.state, replica).with_flashes(settings.flashes);
        self.style.draw(&view.with_scenery(scenery), world);
    }

    /// Draws the floating numbers for damage, healing and pickups.
    pub fn draw_numbers(&self, ui: &mut Painter) {
        draw_numbers(ui, self.state.effects.numbers(), |point, height| self.style.project(point, height));
    }

    /// Positions everything without advancing time, and updates the fog. This is needed because a resumed run is paused
    /// before its first frame.
    fn update_paused(&mut self, elapsed_ms: u32, replica: &Replica) {
        self.state.snapshots.interpolate();
        self.move_camera(0, Point::default(), replica);
        self.state.fog.update(elapsed_ms, &self.style.tiles_in_view(), replica);
    }

    /// Moves the entities and effects on by one frame, and plays the feedback for what changed. A hit stop (a brief
    /// freeze on impact) skips this, except on a frame in which the player begins a move.
    fn animate(&mut self, elapsed_ms: u32, replica: &Replica, sound: &mut AudioQueue) {
        let state = &mut self.state;
        let begun = state.player.predict_next(replica);
        let aimed = begun.map(|which| (which, state.player.aim(which, replica, state.enemy_positions(replica))));
        let is_hit_stopped = state.effects.update_hit_stop(elapsed_ms);
        if is_hit_stopped && begun.is_none() {
            return;
        }
        state.now_ms = state.now_ms.wrapping_add(elapsed_ms);
        state.snapshots.interpolate();
        state.player.update_visuals(elapsed_ms, aimed, state.effects.is_hero_hurt());
        state.effects.update(elapsed_ms);
        state.update_pets(replica, elapsed_ms);

        let has_stepped = state.player.has_stepped(elapsed_ms);
        let is_tremor_due = state.now_ms % TREMOR_INTERVAL_MS < elapsed_ms
            && replica.cave_in_tick(state.focus(replica).tile()).is_some();
        let mut feedback = Feedback::new(state, replica, sound);
        if is_tremor_due {
            feedback.on_tremor();
        }
        if let Some((which, angle)) = aimed {
            feedback.on_own_move(which, angle);
        }
        if has_stepped {
            feedback.on_footstep();
        }
        feedback.on_entities_interpolated();
    }

    fn move_camera(&mut self, elapsed_ms: u32, shake: Point, replica: &Replica) {
        let target = self.state.camera_target(replica);
        self.state.camera.follow(target, shake, elapsed_ms);
        self.update_style(replica);
    }

    fn load_archetypes(&mut self, replica: &Replica) {
        for thing in replica.things() {
            if let Some(archetype) = replica.archetype(thing.archetype) {
                self.style.load_archetype(thing.archetype, archetype);
            }
        }
    }

    fn update_style(&mut self, replica: &Replica) {
        self.style.update(&WorldView::new(&self.state, replica));
        self.state.new_effects.clear();
    }
}

#[cfg(test)]
mod tests;
