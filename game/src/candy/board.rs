//! The candy and the tiles, and what can be reached among them.

use protocol::{Cell, Cells, List, Shot, Way};

use crate::chance::Dice;

/// A new tile is at least this many steps from the player that it is for, if there is room.
const A_WALK: u32 = 2;

#[derive(Debug, Default, Hash)]
pub(super) struct Board {
    pub sticky: Cells,
    pub sweets: List<(Cell, u8)>,
    /// The candy, when every free player was last known to have open ground, and who was free then.
    checked: (Cells, u32),
}

pub(super) fn only(cell: Cell) -> Cells {
    [cell].into_iter().collect()
}

/// Each ring of cells, one step further from `from` than the last, through those that are `open`. The first is `from`.
pub(super) fn rings(from: Cells, open: Cells) -> impl Iterator<Item = Cells> {
    let next = move |&(_, seen): &(Cells, Cells)| {
        let ring = seen.spread() & open & !seen;
        (ring != Cells::default()).then(|| (ring, seen | ring))
    };
    std::iter::successors(Some((from, from)), next).map(|(ring, _)| ring)
}

pub(super) fn region(from: Cells, open: Cells) -> Cells {
    rings(from, open).fold(from, |all, ring| all | ring)
}

/// Whether at least `size` cells can be walked to.
pub(super) fn has_open_ground(cell: Cell, sticky: Cells, size: u32) -> bool {
    let mut found = 0;
    rings(only(cell), !sticky).any(|ring| {
        found += ring.count();
        found >= size
    })
}

/// A shortest way from `from` to any of `goals`, without its first cell.
pub(super) fn route(from: Cell, goals: Cells, open: Cells) -> Option<Vec<Cell>> {
    let mut nearer = Vec::new();
    for ring in rings(goals, open | only(from)) {
        if ring.has(from) {
            let step = |cell: &mut Cell, ring: &Cells| {
                *cell = Way::ALL.map(|way| cell.towards(way)).into_iter().find(|&next| ring.has(next))?;
                Some(*cell)
            };
            return Some(nearer.iter().rev().scan(from, step).collect());
        }
        nearer.push(ring);
    }
    None
}

pub(super) fn pick(cells: Cells, dice: &mut Dice) -> Option<Cell> {
    cells.cells().nth(dice.below(cells.count()) as usize)
}

impl Board {
    pub fn tiles(&self, is_wanted: impl Fn(u8) -> bool) -> Cells {
        self.sweets.iter().filter(|(_, colour)| is_wanted(*colour)).map(|&(cell, _)| cell).collect()
    }

    pub fn splat(&mut self, shot: Shot) {
        self.sticky = self.sticky | shot.cells().collect();
        self.keep_tiles(!self.sticky);
    }

    pub fn keep_tiles(&mut self, kept: Cells) {
        if self.sweets.iter().any(|&(cell, _)| !kept.has(cell)) {
            self.sweets.retain(|&(cell, _)| kept.has(cell));
        }
    }

    pub fn clear_the_unreachable(&mut self, players: Cells) {
        self.keep_tiles(region(players, !self.sticky));
    }

    /// Adds a tile that can be walked to from `player`, unless more than one in `crowding` of those cells would have one.
    pub fn sow(&mut self, colour: u8, player: Cell, taken: Cells, crowding: u32, dice: &mut Dice) {
        let (reach, tiles) = (region(only(player), !self.sticky), self.tiles(|_| true));
        let near = (1..A_WALK).fold(only(player), |near, _| near.spread());
        if ((reach & tiles).count() + 1) * crowding <= reach.count()
            && let Some(cell) = pick(reach & !(tiles | taken | near), dice)
        {
            self.sweets.push((cell, colour));
        }
    }

    /// The cannon spares a free player's open ground where they stood when it aimed. One who has since walked into a
    /// pocket, or has come unstuck in one, has a way melted out of it.
    pub fn keep_open(&mut self, players: Cells, size: u32) {
        if self.checked == (self.sticky, players.count()) {
            return;
        }
        for player in players.cells() {
            while !has_open_ground(player, self.sticky, size) {
                let pocket = region(only(player), !self.sticky);
                let way_out = route(player, !(self.sticky | pocket), Cells::FLOOR);
                let way_out = way_out.unwrap_or_else(|| (pocket.spread() & self.sticky).cells().collect());
                way_out.into_iter().for_each(|cell| self.sticky.set(cell, false));
            }
        }
        self.checked = (self.sticky, players.count());
    }
}
