//! Client-side prediction and server reconciliation of the player's own hero.

use std::collections::VecDeque;

use crate::message::Input;
use crate::snapshot::replica::Replica;
use crate::world::controls::Controls;
use crate::world::geometry::Point;
use crate::world::movement::{Move, MoveState};

/// The maximum number of unacknowledged inputs kept for replay: two seconds' worth. The server would drop older ones
/// anyway.
const MAX_PENDING_INPUTS: usize = 60;

/// Numbers a client's inputs, applies them at once, and replays the unacknowledged ones on top of each snapshot.
#[derive(Clone, Debug, Default)]
pub struct Predictor {
    body: MoveState,
    next_sequence: u8,
    pending: VecDeque<Controls>,
}

impl Predictor {
    /// Returns the predicted movement state, after every input so far.
    pub fn body(&self) -> &MoveState {
        &self.body
    }

    /// Returns the number of unacknowledged inputs, which is roughly the round-trip time in ticks.
    pub fn unacked_inputs(&self) -> usize {
        self.pending.len()
    }

    /// Returns the result that [`Predictor::predict`] would have, without applying it. Used to draw between two ticks.
    pub fn peek(&self, controls: Controls, replica: &Replica) -> (MoveState, Option<Move>) {
        let mut body = self.body;
        let started = body.step_among(replica.blockers(), controls, &replica.loadout().move_config, replica.terrain());
        (body, started)
    }

    /// Predicts one tick and returns the input to send. `client_tick` is the world tick that is on screen.
    pub fn predict(&mut self, controls: Controls, client_tick: u32, replica: &Replica) -> Input {
        self.body = self.peek(controls, replica).0;
        if self.pending.len() == MAX_PENDING_INPUTS {
            self.pending.pop_front();
        }
        self.pending.push_back(controls);
        let sequence = self.next_sequence;
        self.next_sequence = sequence.wrapping_add(1);
        Input { sequence, controls, client_tick: client_tick as u8, snapshots_received: replica.snapshots_received() }
    }

    /// Replays the unacknowledged inputs from the server's state, and returns the correction to the predicted position.
    pub fn reconcile(&mut self, replica: &Replica) -> Point {
        if let Some(acked_input) = replica.acked_input() {
            let unacked_inputs = usize::from(self.next_sequence.wrapping_sub(acked_input).wrapping_sub(1));
            self.pending.drain(..self.pending.len().saturating_sub(unacked_inputs));
        }
        let predicted = std::mem::replace(&mut self.body, *replica.body());
        for &controls in &self.pending {
            self.body.step_among(replica.blockers(), controls, &replica.loadout().move_config, replica.terrain());
        }
        self.body.position - predicted.position
    }

    /// Discards the pending inputs and takes the server's state. Call it on a new zone or connection.
    pub fn reset(&mut self, replica: &Replica) {
        self.pending.clear();
        self.body = *replica.body();
    }
}
