//! Arena results: builds each player's results table, and lets the player leave once the store has committed the
//! result.

use protocol::{Podium, PodiumRow};

use super::ArenaResult;
use crate::content::TICK_RATE;
use crate::core::digest::StateHasher;
use crate::mode::{Commit, Effect, Effects, Seat};

/// How long the end of a match stays on screen.
pub(crate) const END_SCREEN_TICKS: u32 = 2 * TICK_RATE;

fn ordinal(place: u8) -> String {
    format!("{place}{}", ["st", "nd", "rd", "th"][usize::from(place.clamp(1, 4)) - 1])
}

/// Builds the result for `seat`. `rows` is indexed by seat.
///
/// With no `heading`, the result is headed by the player's place, and first place is a win. With a `heading`, it is not
/// marked as a win, whatever the place.
pub(crate) fn build_result(
    game: &str,
    seat: Seat,
    mut rows: Vec<PodiumRow>,
    heading: Option<&str>,
    crux: u32,
    seconds: u32,
) -> ArenaResult {
    let place = rows[seat.index()].place;
    let by_place = || if place == 1 { "You win!".into() } else { format!("{} place", ordinal(place)) };
    rows.sort_by_key(|row| row.place);
    let is_won = heading.is_none() && place == 1;
    let heading = heading.map_or_else(by_place, Into::into);
    ArenaResult { podium: Podium { game: game.into(), heading, is_won, rows }, crux, seconds, was_slain: false }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SeatState {
    Bot,
    Playing,
    Committing,
    Left,
}

/// Tracks each seat from playing, through the commit of its result, to having left.
#[derive(Debug)]
pub(crate) struct ResultTracker(Vec<SeatState>);

impl ResultTracker {
    pub fn new(is_human: impl Iterator<Item = bool>) -> Self {
        Self(is_human.map(|is_human| if is_human { SeatState::Playing } else { SeatState::Bot }).collect())
    }

    /// Asks the store to commit a human's result. Does nothing if that was already requested.
    pub fn request_commit(&mut self, seat: Seat, result: ArenaResult, effects: &mut Effects) {
        if self.is_playing(seat) {
            self.0[seat.index()] = SeatState::Committing;
            effects.push((seat, Effect::Commit(Commit::Arena(Box::new(result)))));
        }
    }

    /// Lets a player leave the instance. Call it when the store confirms the commit of their result.
    pub fn release(&mut self, seat: Seat, effects: &mut Effects) {
        if let Some(state @ SeatState::Committing) = self.0.get_mut(seat.index()) {
            *state = SeatState::Left;
            effects.push((seat, Effect::Release));
        }
    }

    pub fn is_playing(&self, seat: Seat) -> bool {
        self.0.get(seat.index()) == Some(&SeatState::Playing)
    }

    pub fn has_left(&self, seat: Seat) -> bool {
        self.0.get(seat.index()) == Some(&SeatState::Left)
    }

    /// Returns the seats of the humans who are still playing.
    pub fn playing_seats(&self) -> impl Iterator<Item = Seat> {
        (0..self.0.len() as u8).map(Seat).filter(|&seat| self.is_playing(seat))
    }

    /// Adds each seat's state to a digest.
    pub fn add_to(&self, hasher: &mut StateHasher) {
        for &state in &self.0 {
            hasher.number(state as u8);
        }
    }

    /// Returns whether every human has left.
    pub fn is_done(&self) -> bool {
        self.0.iter().all(|state| matches!(state, SeatState::Bot | SeatState::Left))
    }
}
