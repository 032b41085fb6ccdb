//! How a player leaves an arena match: with a place and a little Crux, once those are stored.

use protocol::Podium;

use crate::content::TICK_RATE;
use crate::mode::{Effect, Effects, Placing, Seat};

/// How long the end is shown.
pub(crate) const CURTAIN: u32 = 2 * TICK_RATE;

/// One seat's line of the result.
pub(crate) struct Standing {
    pub name: String,
    pub place: u8,
    pub score: String,
}

pub(crate) fn ordinal(place: u8) -> String {
    format!("{place}{}", ["st", "nd", "rd", "th"][usize::from(place.clamp(1, 4)) - 1])
}

/// `standings` are by seat. A `heading` is for a player who is not judged by place, and has lost unless it is changed.
pub(crate) fn placing(
    game: &str,
    seat: Seat,
    mut standings: Vec<Standing>,
    heading: Option<&str>,
    crux: u32,
    seconds: u32,
) -> Placing {
    let place = standings[seat.index()].place;
    let by_place = || if place == 1 { "You win!".into() } else { format!("{} place", ordinal(place)) };
    standings.sort_by_key(|standing| standing.place);
    let rows = standings.into_iter().map(|Standing { name, place, score }| (place, name, score)).collect();
    let (is_won, heading) = (heading.is_none() && place == 1, heading.map_or_else(by_place, Into::into));
    Placing { podium: Podium { game: game.into(), heading, is_won, rows }, crux, seconds }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Bot,
    Playing,
    Settling,
    Gone,
}

/// How far each seat is on its way out.
#[derive(Debug, Hash)]
pub(crate) struct Departures(Vec<Step>);

impl Departures {
    pub fn new(is_a_person: impl Iterator<Item = bool>) -> Self {
        Self(is_a_person.map(|is_a_person| if is_a_person { Step::Playing } else { Step::Bot }).collect())
    }

    /// Asks the store to record a person's result, unless it has been asked before.
    pub fn settle(&mut self, seat: Seat, placing: Placing, effects: &mut Effects) {
        if self.is_playing(seat) {
            self.0[seat.index()] = Step::Settling;
            effects.push((seat, Effect::Place(Box::new(placing))));
        }
    }

    /// Once it has.
    pub fn release(&mut self, seat: Seat, effects: &mut Effects) {
        if let Some(step @ Step::Settling) = self.0.get_mut(seat.index()) {
            *step = Step::Gone;
            effects.push((seat, Effect::Release));
        }
    }

    pub fn is_playing(&self, seat: Seat) -> bool {
        self.0.get(seat.index()) == Some(&Step::Playing)
    }

    pub fn has_left(&self, seat: Seat) -> bool {
        self.0.get(seat.index()) == Some(&Step::Gone)
    }

    /// The people who are still playing.
    pub fn present(&self) -> impl Iterator<Item = Seat> {
        (0..self.0.len() as u8).map(Seat).filter(|&seat| self.is_playing(seat))
    }

    pub fn are_done(&self) -> bool {
        self.0.iter().all(|step| matches!(step, Step::Bot | Step::Gone))
    }
}
