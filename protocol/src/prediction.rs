//! Client-side prediction and server reconciliation of the player's own hero.

use std::collections::VecDeque;

use crate::geometry::Point;
use crate::message::Input;
use crate::movement::{Body, Controls, Move};
use crate::replica::Replica;

/// Two seconds of inputs. The server would drop older ones anyway.
const MOST_PENDING: usize = 60;

/// Numbers a client's inputs, applies them at once, and replays the unacknowledged ones on top of each snapshot.
#[derive(Clone, Debug, Default)]
pub struct Predictor {
    body: Body,
    next: u16,
    pending: VecDeque<Controls>,
}

impl Predictor {
    /// Returns the predicted movement state, after every input so far.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Returns the number of unacknowledged inputs, which is the round-trip time in ticks.
    pub fn unanswered(&self) -> usize {
        self.pending.len()
    }

    /// Returns the result that [`Predictor::predict`] would have, without applying it. Used to draw between two ticks.
    pub fn peek(&self, controls: Controls, replica: &Replica) -> (Body, Option<Move>) {
        let mut body = self.body;
        let begun = body.step(controls, &replica.loadout().tuning, replica.terrain());
        (body, begun)
    }

    /// Predicts one tick and returns the input to send. `client_tick` is the world tick that is on screen.
    pub fn play(&mut self, controls: Controls, seen: u32, replica: &Replica) -> Input {
        self.body = self.peek(controls, replica).0;
        if self.pending.len() == MOST_PENDING {
            self.pending.pop_front();
        }
        self.pending.push_back(controls);
        let number = self.next;
        self.next = number.wrapping_add(1);
        Input { number, controls, seen, received: replica.received() }
    }

    /// Replays the unacknowledged inputs from the server's state, and returns the correction to the predicted position.
    pub fn reconcile(&mut self, replica: &Replica) -> Point {
        if let Some(answered) = replica.answered() {
            let unanswered = usize::from(self.next.wrapping_sub(answered).wrapping_sub(1));
            self.pending.drain(..self.pending.len().saturating_sub(unanswered));
        }
        let guess = std::mem::replace(&mut self.body, *replica.body());
        for &controls in &self.pending {
            self.body.step(controls, &replica.loadout().tuning, replica.terrain());
        }
        self.body.position - guess.position
    }

    /// Discards the pending inputs and takes the server's state. Call it on a new zone or connection.
    pub fn restart(&mut self, replica: &Replica) {
        self.pending.clear();
        self.body = *replica.body();
    }
}
