//! Candy Cannon's 20×20 cells, sets of them, and the step that both ends run.

use std::ops::{BitAnd, BitOr, Not};

use serde::{Deserialize, Serialize};

use crate::movement::Controls;

/// A way to step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Way {
    North,
    South,
    West,
    East,
}

impl Way {
    /// In the order of their [`Controls`].
    pub const ALL: [Self; 4] = [Self::North, Self::South, Self::West, Self::East];

    /// The button for it.
    pub fn control(self) -> Controls {
        Controls(1 << self as u16)
    }
}

/// A column and a row, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell(pub i8, pub i8);

impl Cell {
    /// Of the grid, in cells.
    pub const SIDE: i8 = 20;
    /// The middle of the cannon, which fills 3×3.
    pub const CANNON: Self = Self(9, 9);

    /// Which may be off the grid.
    pub fn offset(self, across: i8, down: i8) -> Self {
        Self(self.0.saturating_add(across), self.1.saturating_add(down))
    }

    /// The next cell that way, which may be off the grid.
    pub fn towards(self, way: Way) -> Self {
        let (across, down) = [(0, -1), (0, 1), (-1, 0), (1, 0)][way as usize];
        self.offset(across, down)
    }
}

/// A set of cells: a bit for each, by rows. One that is off the grid is never in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cells([u32; Cell::SIDE as usize]);

const ROW: u32 = (1 << Cell::SIDE) - 1;

impl Cells {
    /// Every cell but the cannon's.
    pub const FLOOR: Self = {
        let (mut rows, Cell(x, y)) = ([ROW; Cell::SIDE as usize], Cell::CANNON);
        let rest = ROW & !(0b111 << (x - 1));
        (rows[y as usize - 1], rows[y as usize], rows[y as usize + 1]) = (rest, rest, rest);
        Self(rows)
    };

    /// Whether the cell is in it.
    pub fn has(&self, Cell(x, y): Cell) -> bool {
        (0..Cell::SIDE).contains(&x) && self.0.get(y as usize).is_some_and(|row| row >> x & 1 == 1)
    }

    /// Puts the cell in, or takes it out.
    pub fn set(&mut self, Cell(x, y): Cell, is_in: bool) {
        if let Some(row) = self.0.get_mut(y as usize).filter(|_| (0..Cell::SIDE).contains(&x)) {
            *row = *row & !(1 << x) | u32::from(is_in) << x;
        }
    }

    /// How many there are.
    pub fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// By rows, from the top left.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let in_row = |(y, row): (i8, u32)| {
            let rests = std::iter::successors(Some(row & ROW), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Cell(rest.trailing_zeros() as i8, y))
        };
        (0..Cell::SIDE).zip(self.0).flat_map(in_row)
    }

    /// These, and all that are one step from them.
    pub fn spread(&self) -> Self {
        let row = |y: usize| self.0.get(y).copied().unwrap_or(0);
        Self(std::array::from_fn(|y| (row(y) | row(y) << 1 | row(y) >> 1 | row(y.wrapping_sub(1)) | row(y + 1)) & ROW))
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = Self::default();
        cells.into_iter().for_each(|cell| set.set(cell, true));
        set
    }
}

impl BitOr for Cells {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] | other.0[y]))
    }
}

impl BitAnd for Cells {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }
}

/// The rest of the floor.
impl Not for Cells {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|row| !row)) & Self::FLOOR
    }
}

/// What a player's buttons move. It takes a cell as it sets off for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Runner {
    /// Where it is, or is stepping to.
    pub cell: Cell,
    /// The way that it last tried to step.
    pub facing: Way,
    /// Inputs until it can step again.
    pub stride: u8,
    /// Whether it holds a Cleanser.
    pub has_cleanser: bool,
    /// Steps left of one that it has used.
    pub cleansing: u8,
    /// Whether it is stuck in candy.
    pub is_trapped: bool,
    /// Whether it is reeling from a smack or a clash.
    pub is_stunned: bool,
}

/// What the step needs to know of the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// Ticks a step.
    pub stride: u8,
    /// Steps a Cleanser.
    pub cleanses: u8,
}

impl Runner {
    /// One input: [`Controls::DODGE`] uses the Cleanser, and a direction steps. Returns whether it has set off.
    pub fn step(&mut self, controls: Controls, pace: Pace, sticky: &mut Cells, occupied: &Cells) -> bool {
        self.stride = self.stride.saturating_sub(1);
        if controls.has(Controls::DODGE) && self.has_cleanser && !self.is_stunned {
            (self.has_cleanser, self.cleansing, self.is_trapped) = (false, pace.cleanses, false);
            sticky.set(self.cell, false);
        }
        let way = Way::ALL.into_iter().find(|way| controls.has(way.control()));
        let Some(way) = way.filter(|_| self.stride == 0 && !self.is_trapped && !self.is_stunned) else { return false };
        self.facing = way;
        if !self.can_step(way, sticky, occupied) {
            return false;
        }
        (self.cell, self.stride, self.cleansing) =
            (self.cell.towards(way), pace.stride, self.cleansing.saturating_sub(1));
        sticky.set(self.cell, false);
        true
    }

    /// Whether the next cell that way is open to it.
    pub fn can_step(&self, way: Way, sticky: &Cells, occupied: &Cells) -> bool {
        let next = self.cell.towards(way);
        Cells::FLOOR.has(next) && !occupied.has(next) && (self.cleansing > 0 || !sticky.has(next))
    }
}
