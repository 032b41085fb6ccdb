//! Candy Cannon's 20×20 grid: cells, cell sets, and the movement step that the client and server share.

use std::ops::{BitAnd, BitOr, Not};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::world::controls::Controls;

/// A direction of movement on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum Direction {
    North,
    South,
    West,
    East,
}

impl Direction {
    /// Every direction. When several are held, the first wins.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// Returns the D-pad button for this direction.
    pub fn control(self) -> Controls {
        match self {
            Self::North => Controls::NORTH,
            Self::South => Controls::SOUTH,
            Self::West => Controls::WEST,
            Self::East => Controls::EAST,
        }
    }
}

/// A grid cell: its column and row, from the top left. On the grid, each is from 0 to 19.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell(pub i8, pub i8);

impl Cell {
    /// The grid's width and height, in cells.
    pub const SIDE: i8 = 20;
    /// The centre of the cannon, which covers 3×3 cells.
    pub const CANNON: Self = Self(9, 9);

    /// Returns the cell at this offset, which may be off the grid.
    pub fn offset(self, across: i8, down: i8) -> Self {
        Self(self.0.saturating_add(across), self.1.saturating_add(down))
    }

    /// Returns the adjacent cell in this direction, which may be off the grid.
    pub fn neighbour(self, direction: Direction) -> Self {
        match direction {
            Direction::North => self.offset(0, -1),
            Direction::South => self.offset(0, 1),
            Direction::West => self.offset(-1, 0),
            Direction::East => self.offset(1, 0),
        }
    }
}

/// A bit set of cells, with one word per row. It never contains a cell that is off the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellSet([u32; Cell::SIDE as usize]);

const ROW_MASK: u32 = (1 << Cell::SIDE) - 1;

impl CellSet {
    /// Every cell except the cannon's.
    pub const FLOOR: Self = {
        let Cell(x, y) = Cell::CANNON;
        let cannon_row = ROW_MASK & !(0b111 << (x - 1));
        let mut rows = [ROW_MASK; Cell::SIDE as usize];
        rows[y as usize - 1] = cannon_row;
        rows[y as usize] = cannon_row;
        rows[y as usize + 1] = cannon_row;
        Self(rows)
    };

    /// Returns whether the set contains the cell.
    pub fn has(&self, Cell(x, y): Cell) -> bool {
        (0..Cell::SIDE).contains(&x) && self.0.get(y as usize).is_some_and(|row| row >> x & 1 == 1)
    }

    /// Inserts the cell if `is_in`, and otherwise removes it. A cell off the grid is ignored.
    pub fn set(&mut self, Cell(x, y): Cell, is_in: bool) {
        if let Some(row) = self.0.get_mut(y as usize).filter(|_| (0..Cell::SIDE).contains(&x)) {
            *row = *row & !(1 << x) | u32::from(is_in) << x;
        }
    }

    /// Returns the number of cells in the set.
    pub fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// Iterates over the cells row by row, from the top left.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let in_row = |(y, row): (i8, u32)| {
            let rests = std::iter::successors(Some(row & ROW_MASK), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Cell(rest.trailing_zeros() as i8, y))
        };
        (0..Cell::SIDE).zip(self.0).flat_map(in_row)
    }

    /// Returns these cells and their orthogonal neighbours.
    pub fn dilated(&self) -> Self {
        let row = |y: usize| self.0.get(y).copied().unwrap_or(0);
        Self(std::array::from_fn(|y| {
            (row(y) | row(y) << 1 | row(y) >> 1 | row(y.wrapping_sub(1)) | row(y + 1)) & ROW_MASK
        }))
    }
}

impl FromIterator<Cell> for CellSet {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = Self::default();
        for cell in cells {
            set.set(cell, true);
        }
        set
    }
}

impl BitOr for CellSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] | other.0[y]))
    }
}

impl BitAnd for CellSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }
}

/// The complement within `FLOOR`.
impl Not for CellSet {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|row| !row)) & Self::FLOOR
    }
}

/// A player's movement state, which the client predicts. A runner occupies a cell as soon as it starts stepping to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Runner {
    /// The cell that the runner is on, or is stepping to.
    pub cell: Cell,
    /// The direction of the last attempted step.
    pub facing: Direction,
    /// The number of inputs until the runner can step again.
    pub step_cooldown: u8,
    /// Whether the runner holds an unused Cleanser, the power-up that clears sticky candy.
    pub has_cleanser: bool,
    /// The remaining steps on which an activated Cleanser lets the runner walk through sticky candy and clear it.
    pub cleanser_steps_left: u8,
    /// Whether the runner is stuck in candy.
    pub is_trapped: bool,
    /// Whether the runner is stunned by another player's smack (a melee shove), or by smacking each other at once.
    pub is_stunned: bool,
}

/// The constants that `Runner::step` needs, which the server sends for prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CandyTuning {
    /// The duration of a step from one cell to the next, in ticks.
    pub step_ticks: u8,
    /// The number of steps for which a Cleanser clears sticky candy.
    pub cleanser_steps: u8,
}

impl Runner {
    /// Applies one input: [`Controls::DODGE`] activates a held Cleanser, and a direction steps. Removes the cells that
    /// it clears from `sticky`. Returns whether a step started.
    pub fn step(&mut self, controls: Controls, tuning: CandyTuning, sticky: &mut CellSet, occupied: &CellSet) -> bool {
        self.step_cooldown = self.step_cooldown.saturating_sub(1);
        if controls.has(Controls::DODGE) && self.has_cleanser && !self.is_stunned {
            self.has_cleanser = false;
            self.cleanser_steps_left = tuning.cleanser_steps;
            self.is_trapped = false;
            sticky.set(self.cell, false);
        }
        if self.step_cooldown > 0 || self.is_trapped || self.is_stunned {
            return false;
        }
        let Some(direction) = Direction::ALL.into_iter().find(|direction| controls.has(direction.control())) else {
            return false;
        };
        self.facing = direction;
        if !self.can_step(direction, sticky, occupied) {
            return false;
        }
        self.cell = self.cell.neighbour(direction);
        self.step_cooldown = tuning.step_ticks;
        self.cleanser_steps_left = self.cleanser_steps_left.saturating_sub(1);
        sticky.set(self.cell, false);
        true
    }

    /// Returns whether the runner can enter the adjacent cell in this direction.
    pub fn can_step(&self, direction: Direction, sticky: &CellSet, occupied: &CellSet) -> bool {
        let next = self.cell.neighbour(direction);
        CellSet::FLOOR.has(next) && !occupied.has(next) && (self.cleanser_steps_left > 0 || !sticky.has(next))
    }
}
