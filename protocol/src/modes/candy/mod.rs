//! Candy Cannon Survival's state, snapshots and events, for one player. Times are ticks, at 30 per second.

pub(crate) mod grid;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::modes::candy::grid::{CandyTuning, Cell, CellSet, Runner};
use crate::net::pooled_vec::PooledVec;
use crate::tick_span::TickSpan;

/// The fixed description of a player in a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandyPlayerCard {
    /// The player's name.
    pub name: String,
    /// The art name of the player's appearance.
    pub art: String,
}

/// The fixed data of a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandyCard {
    /// The players in the match.
    pub players: Vec<CandyPlayerCard>,
    /// The receiving player's index in `players`.
    pub me: u8,
    /// The ticks on which play starts and ends.
    pub span: TickSpan,
    /// The names of the match's phases, which are of equal length.
    pub phases: Vec<String>,
    /// The constants that the client needs to predict its own movement.
    pub tuning: CandyTuning,
    /// The cooldown of a smack (a melee shove), in ticks.
    pub smack_recharge_ticks: u32,
    /// The ticks from the appearance of a shot's warning marker to its landing.
    pub flight_ticks: u32,
    /// The music track's name.
    pub music: String,
}

/// One player's public state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CandyPlayerState {
    /// The player's movement state.
    pub runner: Runner,
    /// The player's points.
    pub score: u32,
    /// The player's rank by score, from 1. There are no ties.
    pub place: u8,
    /// Whether the player's smack (a melee shove) is charged, and will hit anyone who becomes adjacent.
    pub is_charged: bool,
    /// Whether the player has left the match, and is no longer on the grid.
    pub has_left: bool,
}

/// A sweet on the grid, which a player can collect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sweet {
    /// The cell that the sweet lies on.
    pub cell: Cell,
    /// The sweet's colour, from 0 to 3.
    pub colour: u8,
}

/// A cannon shot in flight, which covers an area in sticky candy when it lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shot {
    /// The top-left cell of the area that it will cover.
    pub top_left: Cell,
    /// The area's size, in columns and rows.
    pub size: (i8, i8),
    /// The tick on which the shot lands.
    pub land_tick: u32,
}

impl Shot {
    /// Returns the cells that the shot will cover.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.size.1).flat_map(move |down| (0..self.size.0).map(move |across| self.top_left.offset(across, down)))
    }
}

/// The state that is sent only to the player who owns it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CandyPrivateState {
    /// The 3×3 pattern of colours to collect, row by row. Each is a [`Sweet::colour`], from 0 to 3.
    pub pattern: [u8; 9],
    /// The slots of `pattern` that are filled: bit `n`, counted from the lowest, is set if `pattern[n]` is.
    pub filled_mask: u16,
    /// The tick from which the player can smack (shove another player) again.
    pub smack_ready_tick: u32,
    /// The tick on which a trapped player is released.
    pub trapped_until: u32,
}

impl CandyPrivateState {
    /// Returns the first empty slot of the pattern that has this colour.
    pub fn slot_for(&self, colour: u8) -> Option<usize> {
        (0..self.pattern.len()).find(|&index| self.pattern[index] == colour && self.filled_mask >> index & 1 == 0)
    }
}

/// The part of a match's state that changes every tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandyState {
    /// Ticks since the match was created, including the countdown.
    pub tick: u32,
    /// The players' states, in the order of [`CandyCard::players`].
    pub players: PooledVec<CandyPlayerState>,
    /// The shots in flight, whose landing areas are marked.
    pub shots: PooledVec<Shot>,
    /// The receiving player's private state.
    pub private: CandyPrivateState,
}

/// One player's view of a match after one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CandyView {
    /// The match's fixed data.
    pub card: Arc<CandyCard>,
    /// The cells that are covered in sticky candy.
    pub sticky: CellSet,
    /// The sweets that players can collect.
    pub sweets: PooledVec<Sweet>,
    /// The state that changes every tick.
    pub state: CandyState,
}

impl CandyView {
    /// Returns the cells that the other players occupy.
    pub fn occupied(&self) -> CellSet {
        let others =
            (0..=u8::MAX).zip(&self.state.players).filter(|(index, it)| *index != self.card.me && !it.has_left);
        others.map(|(_, other)| other.runner.cell).collect()
    }

    /// Returns the receiving player's state.
    pub fn me(&self) -> Option<&CandyPlayerState> {
        self.state.players.get(usize::from(self.card.me))
    }
}

/// A [`CandyView`] without the parts that have not changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandySnapshot {
    card: Option<CandyCard>,
    sticky: Option<CellSet>,
    sweets: Option<PooledVec<Sweet>>,
    state: CandyState,
}

impl CandySnapshot {
    /// Encodes `view` for a player who was last sent `before`.
    pub fn new(before: Option<&CandyView>, view: &CandyView) -> Self {
        Self {
            card: before.is_none().then(|| (*view.card).clone()),
            sticky: before.is_none_or(|it| it.sticky != view.sticky).then_some(view.sticky),
            sweets: before.is_none_or(|it| it.sweets != view.sweets).then(|| view.sweets.clone()),
            state: view.state.clone(),
        }
    }

    /// Rebuilds the view. Returns `None` if the snapshot needs a previous view and `before` is `None`.
    pub fn apply(self, before: Option<&CandyView>) -> Option<CandyView> {
        Some(CandyView {
            card: self.card.map(Arc::new).or_else(|| before.map(|it| it.card.clone()))?,
            sticky: self.sticky.or(before.map(|it| it.sticky))?,
            sweets: self.sweets.or_else(|| before.map(|it| it.sweets.clone()))?,
            state: self.state,
        })
    }
}

/// An event in a match, for the client to animate. Players are indices into [`CandyCard::players`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CandyEvent {
    /// The player with this index collected a sweet.
    Collected(u8),
    /// A player completed their pattern of sweets.
    PatternCompleted {
        /// The player's index.
        player: u8,
        /// The points that the pattern scored.
        points: u16,
    },
    /// A cannon shot landed, and covered its area in sticky candy.
    Landed(Shot),
    /// One player smacked (shoved) another.
    Smacked {
        /// The index of the player who smacked.
        attacker: u8,
        /// The index of the player who was smacked.
        victim: u8,
        /// The cell that the victim was on.
        cell: Cell,
    },
    /// Two players smacked each other at about the same time, which stuns both.
    Clashed {
        /// One player's index.
        first: u8,
        /// The other player's index.
        second: u8,
    },
}
