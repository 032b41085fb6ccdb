//! A match of Candy Cannon Survival, as one player sees it. Moments are given as ticks, of which there are 30 a second.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Cells, Pace, Runner};
use crate::list::List;

/// What stays the same throughout a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandyCard {
    /// Each player's name and art.
    pub players: Vec<(String, String)>,
    /// This player's place among them.
    pub me: u8,
    /// When play starts, and when it ends.
    pub span: (u32, u32),
    /// The names of its equal parts.
    pub phases: Vec<String>,
    /// For the step.
    pub pace: Pace,
    /// The ticks that the smack bar takes to fill.
    pub refill: u32,
    /// The ticks from a shot's warning to its landing.
    pub flight: u32,
    /// What plays.
    pub music: String,
}

/// One player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Contestant {
    /// Where they are.
    pub runner: Runner,
    /// Their points.
    pub score: u32,
    /// From 1. No two share one.
    pub place: u8,
    /// Whether they will smack whoever comes beside them.
    pub is_charged: bool,
    /// Whether they have left, and are no longer on the grid.
    pub is_out: bool,
}

/// Candy on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shot {
    /// The top left of what it covers.
    pub corner: Cell,
    /// Columns and rows.
    pub size: (i8, i8),
    /// When.
    pub lands: u32,
}

impl Shot {
    /// What it covers.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.size.1).flat_map(move |down| (0..self.size.0).map(move |across| self.corner.offset(across, down)))
    }
}

/// What only its player is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hand {
    /// The colours to collect, by rows.
    pub pattern: [u8; 9],
    /// A bit for each of those that has been.
    pub filled: u16,
    /// When the smack bar is full.
    pub smack: u32,
    /// When a trap lets go.
    pub free: u32,
}

impl Hand {
    /// The first place in the pattern that a tile of this colour would fill.
    pub fn fit(&self, colour: u8) -> Option<usize> {
        (0..self.pattern.len()).find(|&place| self.pattern[place] == colour && self.filled >> place & 1 == 0)
    }
}

/// What changes from tick to tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandyState {
    /// Ticks since the match was called.
    pub tick: u32,
    /// By [`CandyCard::players`].
    pub players: List<Contestant>,
    /// Those whose warnings show.
    pub shots: List<Shot>,
    /// This player's.
    pub hand: Hand,
}

/// One player's window on a match after one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CandyView {
    /// What does not change.
    pub card: Arc<CandyCard>,
    /// The candy.
    pub sticky: Cells,
    /// The tiles to collect, each with its colour, from 0 to 3.
    pub sweets: List<(Cell, u8)>,
    /// The rest.
    pub state: CandyState,
}

impl CandyView {
    /// The cells of the other players.
    pub fn occupied(&self) -> Cells {
        let others = (0..=u8::MAX).zip(&self.state.players).filter(|(place, it)| *place != self.card.me && !it.is_out);
        others.map(|(_, other)| other.runner.cell).collect()
    }

    /// This player.
    pub fn me(&self) -> Option<&Contestant> {
        self.state.players.get(usize::from(self.card.me))
    }
}

/// A [`CandyView`], less the parts that are as they were.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandySnapshot {
    card: Option<CandyCard>,
    sticky: Option<Cells>,
    sweets: Option<List<(Cell, u8)>>,
    state: CandyState,
}

impl CandySnapshot {
    /// For a player who was last sent `before`.
    pub fn new(before: Option<&CandyView>, view: &CandyView) -> Self {
        Self {
            card: before.is_none().then(|| (*view.card).clone()),
            sticky: before.is_none_or(|it| it.sticky != view.sticky).then_some(view.sticky),
            sweets: before.is_none_or(|it| it.sweets != view.sweets).then(|| view.sweets.clone()),
            state: view.state.clone(),
        }
    }

    /// `None` if it needs a view `before` it, and there is none.
    pub fn apply(self, before: Option<&CandyView>) -> Option<CandyView> {
        Some(CandyView {
            card: self.card.map(Arc::new).or_else(|| before.map(|it| it.card.clone()))?,
            sticky: self.sticky.or(before.map(|it| it.sticky))?,
            sweets: self.sweets.or_else(|| before.map(|it| it.sweets.clone()))?,
            state: self.state,
        })
    }
}

/// A moment of a match. A number is a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mishap {
    /// Took a tile.
    Collected(u8),
    /// Finished a pattern, for this many points.
    Finished(u8, u16),
    /// A shot has landed.
    Landed(Shot),
    /// The first has hit the second, who stood here.
    Smacked(u8, u8, Cell),
    /// Both smacked at once.
    Clashed(u8, u8),
}
