//! The client's own hero, run ahead of the server.

use std::collections::VecDeque;

use crate::geometry::Point;
use crate::message::Input;
use crate::movement::{Body, Controls, Move};
use crate::replica::Replica;

/// Two seconds of inputs. Older ones would be dropped by the server anyway.
const MOST_PENDING: usize = 60;

/// Numbers a client's inputs, plays them at once, and plays them again over each word from the server.
#[derive(Clone, Debug, Default)]
pub struct Predictor {
    body: Body,
    next: u16,
    pending: VecDeque<Controls>,
}

impl Predictor {
    /// The hero after every input so far.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// How many inputs the server has not answered: the round trip, in ticks.
    pub fn unanswered(&self) -> usize {
        self.pending.len()
    }

    /// What [`Predictor::play`] would make of `controls`, for drawing between two ticks.
    pub fn peek(&self, controls: Controls, replica: &Replica) -> (Body, Option<Move>) {
        let mut body = self.body;
        let begun = body.step(controls, &replica.loadout().tuning, replica.terrain());
        (body, begun)
    }

    /// Plays one tick and returns the input to send. `seen` is the tick of the world that is on the screen.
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

    /// Starts again from the server's hero, and returns how far that moved ours.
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

    /// Forgets the inputs of another place or connection.
    pub fn restart(&mut self, replica: &Replica) {
        self.pending.clear();
        self.body = *replica.body();
    }
}
