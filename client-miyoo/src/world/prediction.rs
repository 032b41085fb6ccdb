//! Client-side prediction and input buffering for the player's own hero.
//!
//! Inputs are sent once per tick, and frames fall between ticks. Each frame therefore draws the hero part of the way to
//! where the next input will take it, and presses accumulate in that input until it is sent.

use protocol::{Angle, Controls, Input, Move, MoveState, Point, Pose, Predictor, Replica, TILE, Thing, auto_aim};

use super::input_clock::InputClock;

/// The time over which a server correction is smoothed.
const ERROR_SMOOTHING_MS: u32 = 100;
/// A server correction longer than this is shown at once instead of smoothed, in world units.
const MAX_SMOOTHED_ERROR: i32 = 3 * TILE;
/// How long a pressed move is remembered if it cannot begin yet.
const INPUT_BUFFER_MS: u32 = 130;
const FOOTSTEP_MS: u32 = 240;
const MOVES: Controls = Controls::ATTACK.union(Controls::DODGE).union(Controls::SKILL).union(Controls::ABILITY);
/// The controls that the server acts on in every input that has them, so each press must be sent only once.
const ONE_SHOT_CONTROLS: Controls = Controls::POTION.union(Controls::USE).union(Controls::EXTRACT);

/// The last moves pressed, which are repeated until one begins or their time runs out.
#[derive(Default)]
struct InputBuffer {
    moves: Controls,
    left_ms: u32,
}

/// A server correction that is being smoothed out.
#[derive(Default)]
struct Correction {
    offset: Point,
    left_ms: u32,
}

impl Correction {
    /// Returns the part of the offset that has not been shown yet.
    fn remaining(&self) -> Point {
        let scale = |length: i32| length * self.left_ms as i32 / ERROR_SMOOTHING_MS as i32;
        Point::new(scale(self.offset.x), scale(self.offset.y))
    }
}

#[derive(Default)]
pub(super) struct LocalPlayer {
    predictor: Predictor,
    /// The controls given in this frame.
    frame_controls: Controls,
    /// The controls accumulated for the next input.
    next_controls: Controls,
    input_buffer: InputBuffer,
    clock: InputClock,
    /// The predicted movement state after the next input.
    next_state: MoveState,
    /// The move that the next input begins, if its start has already been shown.
    shown_move: Option<Move>,
    /// A move whose input was sent in this frame, before the start of the move could be shown.
    unshown_move: Option<Move>,
    correction: Correction,
    is_uncontrollable: bool,
    position: Point,
    angle: Angle,
    pose: Pose,
    pose_ms: u32,
}

impl LocalPlayer {
    pub fn body(&self) -> &MoveState {
        self.predictor.body()
    }

    pub fn unacked_inputs(&self) -> usize {
        self.predictor.unacked_inputs()
    }

    pub fn is_uncontrollable(&self) -> bool {
        self.is_uncontrollable
    }

    /// Returns the drawn position.
    pub fn position(&self) -> Point {
        self.position
    }

    pub fn enter_zone(&mut self, replica: &Replica) {
        self.predictor.reset(replica);
        let body = *replica.body();
        *self = Self {
            predictor: std::mem::take(&mut self.predictor),
            clock: self.clock,
            next_state: body,
            position: body.position,
            angle: body.facing,
            ..Self::default()
        };
    }

    /// Reconciles the prediction with a new snapshot, and returns whether it had been wrong.
    pub fn reconcile(&mut self, replica: &Replica) -> bool {
        self.is_uncontrollable =
            replica.thing(replica.status().me).is_none_or(|me| matches!(me.pose, Pose::Die | Pose::Open));
        if self.is_uncontrollable {
            self.next_controls = Controls::NONE;
            self.input_buffer = InputBuffer::default();
        }
        let moved = self.predictor.reconcile(replica);
        if moved == Point::default() {
            return false;
        }
        let offset = moved + self.correction.remaining();
        let left_ms = if offset.within(Point::default(), MAX_SMOOTHED_ERROR) { ERROR_SMOOTHING_MS } else { 0 };
        self.correction = Correction { offset, left_ms };
        true
    }

    pub fn add_controls(&mut self, controls: Controls) {
        self.frame_controls |= controls;
    }

    /// Advances the input buffer and the input clock by one frame. `render_tick` is the render clock's time at the end
    /// of that frame.
    pub fn advance(&mut self, elapsed_ms: u32, ticks: f32, render_tick: f64) {
        if self.is_uncontrollable {
            self.frame_controls = Controls::NONE;
        }
        if self.frame_controls.has(MOVES) {
            self.input_buffer = InputBuffer { moves: self.frame_controls & MOVES, left_ms: INPUT_BUFFER_MS };
        } else if self.input_buffer.left_ms > elapsed_ms {
            self.input_buffer.left_ms -= elapsed_ms;
        } else {
            self.input_buffer = InputBuffer::default();
        }
        self.next_controls |= self.frame_controls | self.input_buffer.moves;
        self.clock.advance(ticks, render_tick);
    }

    /// Returns the next input to send, if one is due, and applies it to the prediction.
    pub fn next_input(&mut self, replica: &Replica) -> Option<Input> {
        let client_tick = self.clock.take_due()?;
        let (_, begun) = self.predictor.peek(self.next_controls, replica);
        if self.shown_move.take() != begun {
            self.unshown_move = begun.or(self.unshown_move);
        }
        if begun.is_some() {
            self.input_buffer = InputBuffer::default();
        }
        let controls = std::mem::replace(&mut self.next_controls, self.frame_controls - ONE_SHOT_CONTROLS);
        Some(self.predictor.predict(controls, client_tick, replica))
    }

    /// Predicts where the next input will take the hero, and clears this frame's controls. Returns the move whose start
    /// should be shown in this frame.
    pub fn predict_next(&mut self, replica: &Replica) -> Option<Move> {
        let (next_state, begun) = self.predictor.peek(self.next_controls, replica);
        self.next_state = next_state;
        self.frame_controls = Controls::NONE;
        let is_new = self.shown_move != begun;
        self.shown_move = begun;
        let unshown = self.unshown_move.take();
        begun.filter(|_| is_new).or(unshown)
    }

    /// Returns a move's direction, using the same auto-aim as the server.
    pub fn aim(&self, which: Move, replica: &Replica, enemies: impl Iterator<Item = Point>) -> Angle {
        match which {
            Move::Attack | Move::Finisher | Move::Ability => {
                auto_aim(&self.next_state, replica.loadout().actions[which as usize].reach.into(), enemies)
            }
            Move::Dodge | Move::Skill => self.next_state.dash_direction,
        }
    }

    /// Updates the drawn position, pose and angle.
    pub fn update_visuals(&mut self, elapsed_ms: u32, begun: Option<(Move, Angle)>, is_hurt: bool) {
        self.correction.left_ms = self.correction.left_ms.saturating_sub(elapsed_ms);
        let from = self.body().position;
        let delta = self.next_state.position - from;
        let fraction = (self.clock.tick_fraction() * 256.0) as i32;
        let travelled = Point::new(delta.x * fraction / 256, delta.y * fraction / 256);
        self.position = from + travelled - self.correction.remaining();

        let is_free = self.next_state.current_move().is_none();
        let pose = if is_hurt && is_free { Pose::Hurt } else { self.next_state.pose(delta != Point::default()) };
        self.pose_ms = if pose != self.pose || begun.is_some() { 0 } else { self.pose_ms.wrapping_add(elapsed_ms) };
        self.pose = pose;
        if let Some((_, angle)) = begun {
            self.angle = angle;
        } else if is_free {
            self.angle = self.next_state.facing;
        }
    }

    /// Whether the walk animation reached a footstep in this frame.
    pub fn has_stepped(&self, elapsed_ms: u32) -> bool {
        self.pose == Pose::Walk && (self.pose_ms + FOOTSTEP_MS / 2) % FOOTSTEP_MS < elapsed_ms
    }

    /// Returns the server's hero with the predicted position, angle and pose, and the pose's age. The server's death
    /// and extraction poses are kept, since only the server ends a run.
    pub fn apply_prediction(&self, thing: &Thing, age_ms: u32) -> (Thing, u32) {
        let (pose, age_ms) =
            if matches!(thing.pose, Pose::Die | Pose::Open) { (thing.pose, age_ms) } else { (self.pose, self.pose_ms) };
        (Thing { position: self.position, angle: self.angle, pose, ..*thing }, age_ms)
    }
}
