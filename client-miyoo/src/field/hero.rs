//! Client-side prediction and input buffering for the player's own hero.
//!
//! Inputs are sent once per tick, and frames fall between ticks. Each frame therefore draws the hero part of the way to
//! where the next input will take it, and presses accumulate in that input until it is sent.

use protocol::{Angle, Body, Controls, Input, Move, Point, Pose, Predictor, Replica, TILE, Thing, aim};

use super::input_clock::InputClock;

/// The time over which a server correction is smoothed.
const ERROR_MS: u32 = 100;
/// How long a move that is pressed before it is possible stays buffered.
const EAGER_MS: u32 = 130;
const STEP_MS: u32 = 240;
const MOVES: Controls = Controls(Controls::ATTACK.0 | Controls::DODGE.0 | Controls::SKILL.0 | Controls::ABILITY.0);
/// The controls that act on every tick that has them, so each press is sent only once.
const ERRANDS: Controls = Controls(Controls::POTION.0 | Controls::USE.0 | Controls::EXTRACT.0);

#[derive(Default)]
pub(super) struct Hero {
    predictor: Predictor,
    /// The controls given in this frame.
    asked: Controls,
    /// The controls accumulated for the next input.
    next: Controls,
    /// The last moves pressed, and their remaining buffer time in milliseconds.
    eager: (Controls, u32),
    clock: InputClock,
    /// The predicted movement state after the next input.
    ahead: Body,
    /// The move that the next input begins, if its start has already been shown.
    announced: Option<Move>,
    /// A move that was sent in this frame before its start could be shown.
    unannounced: Option<Move>,
    /// The offset of the last correction, and its remaining smoothing time in milliseconds.
    error: (Point, u32),
    pub is_leaving: bool,
    position: Point,
    angle: Angle,
    pose: Pose,
    pose_ms: u32,
}

impl Hero {
    pub fn body(&self) -> &Body {
        self.predictor.body()
    }

    pub fn unanswered(&self) -> usize {
        self.predictor.unanswered()
    }

    /// Returns the drawn position, in sub-pixels.
    pub fn position(&self) -> Point {
        self.position
    }

    pub fn arrive(&mut self, replica: &Replica) {
        self.predictor.restart(replica);
        let (predictor, body) = (std::mem::take(&mut self.predictor), *replica.body());
        let clock = self.clock;
        *self = Self { predictor, clock, ahead: body, position: body.position, angle: body.facing, ..Self::default() };
    }

    /// Reconciles the prediction with a new snapshot, and returns whether it had been wrong.
    pub fn reconcile(&mut self, replica: &Replica) -> bool {
        self.is_leaving = replica.thing(replica.status().me).is_none_or(|me| matches!(me.pose, Pose::Die | Pose::Open));
        if self.is_leaving {
            (self.next, self.eager) = Default::default();
        }
        let moved = self.predictor.reconcile(replica);
        if moved != Point::default() {
            let error = moved + self.hidden_error();
            self.error = (error, if error.within(Point::default(), 3 * TILE) { ERROR_MS } else { 0 });
        }
        moved != Point::default()
    }

    pub fn steer(&mut self, controls: Controls) {
        self.asked |= controls;
    }

    /// Advances the input buffer and the input clock by one frame. `render_tick` is the interpolation time after it.
    pub fn wait(&mut self, elapsed_ms: u32, ticks: f32, screen: f64) {
        if self.is_leaving {
            self.asked = Controls::NONE;
        }
        self.eager = match self.eager {
            _ if self.asked.has(MOVES) => (Controls(self.asked.0 & MOVES.0), EAGER_MS),
            (moves, left) if left > elapsed_ms => (moves, left - elapsed_ms),
            _ => (Controls::NONE, 0),
        };
        self.next |= self.asked | self.eager.0;
        self.clock.advance(ticks, screen);
    }

    /// Returns the next input to send, if one is due, and applies it to the prediction.
    pub fn next_input(&mut self, replica: &Replica) -> Option<Input> {
        let seen = self.clock.take_due()?;
        let begun = self.predictor.peek(self.next, replica).1;
        if self.announced.take() != begun {
            self.unannounced = begun.or(self.unannounced);
        }
        if begun.is_some() {
            self.eager = (Controls::NONE, 0);
        }
        let controls = std::mem::replace(&mut self.next, Controls(self.asked.0 & !ERRANDS.0));
        Some(self.predictor.play(controls, seen, replica))
    }

    /// Ends the frame's input and predicts the next one. Returns the move whose start should be shown in this frame.
    pub fn look_ahead(&mut self, replica: &Replica) -> Option<Move> {
        let begun;
        (self.ahead, begun) = self.predictor.peek(self.next, replica);
        self.asked = Controls::NONE;
        let is_new = std::mem::replace(&mut self.announced, begun) != begun;
        begun.filter(|_| is_new).or(self.unannounced.take())
    }

    /// Returns a move's direction, using the same auto-aim as the server.
    pub fn aim(&self, which: Move, replica: &Replica, foes: impl Iterator<Item = Point>) -> Angle {
        match which {
            Move::Attack | Move::Ability => {
                aim(&self.ahead, replica.loadout().actions[which as usize].reach.into(), foes)
            }
            Move::Dodge | Move::Skill => self.ahead.heading,
        }
    }

    /// Updates the drawn position, pose and angle.
    pub fn show(&mut self, elapsed_ms: u32, begun: Option<(Move, Angle)>, is_hurt: bool) {
        self.error.1 = self.error.1.saturating_sub(elapsed_ms);
        let from = self.body().position;
        let (way, part) = (self.ahead.position - from, (self.clock.between() * 256.0) as i32);
        self.position = from + Point::new(way.x * part / 256, way.y * part / 256) - self.hidden_error();

        let is_free = self.ahead.current().is_none();
        let pose = if is_hurt && is_free { Pose::Hurt } else { self.ahead.pose(way != Point::default()) };
        self.pose_ms = if pose != self.pose || begun.is_some() { 0 } else { self.pose_ms.wrapping_add(elapsed_ms) };
        self.pose = pose;
        self.angle = begun.map_or(if is_free { self.ahead.facing } else { self.angle }, |(_, angle)| angle);
    }

    /// Whether the walk animation reached a footstep in this frame.
    pub fn has_stepped(&self, elapsed_ms: u32) -> bool {
        self.pose == Pose::Walk && (self.pose_ms + STEP_MS / 2) % STEP_MS < elapsed_ms
    }

    /// Returns the server's hero with the predicted position, angle and pose, and the pose's age. The server's death
    /// and extraction poses are kept, since only the server ends a run.
    pub fn dress(&self, thing: &Thing, age_ms: u32) -> (Thing, u32) {
        let (pose, age_ms) =
            if matches!(thing.pose, Pose::Die | Pose::Open) { (thing.pose, age_ms) } else { (self.pose, self.pose_ms) };
        (Thing { position: self.position, angle: self.angle, pose, ..*thing }, age_ms)
    }

    fn hidden_error(&self) -> Point {
        let (Point { x, y }, left) = (self.error.0, self.error.1 as i32);
        Point::new(x * left / ERROR_MS as i32, y * left / ERROR_MS as i32)
    }
}
