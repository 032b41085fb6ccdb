//! The Candy Cannon board: sticky candy, collectable tiles, and pathfinding between them.

use protocol::{Cell, Cells, List, Shot, Way};

use crate::chance::Dice;

/// The minimum distance from a new tile to the player that it is spawned for.
const A_WALK: u32 = 2;

#[derive(Debug, Default, Hash)]
pub(super) struct Board {
    pub sticky: Cells,
    /// The collectable tiles, each as its cell and colour.
    pub sweets: List<(Cell, u8)>,
    /// The candy and the number of free players when `ensure_open_ground` last ran, so that it can skip an unchanged
    /// board.
    checked: (Cells, u32),
}

pub(super) fn only(cell: Cell) -> Cells {
    [cell].into_iter().collect()
}

/// Returns the rings of a breadth-first search through `open` cells. The first is `from`, and each is one step further
/// out.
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

/// Returns whether at least `size` cells are reachable from `cell`.
pub(super) fn has_open_ground(cell: Cell, sticky: Cells, size: u32) -> bool {
    let mut found = 0;
    rings(only(cell), !sticky).any(|ring| {
        found += ring.count();
        found >= size
    })
}

/// Returns a shortest path from `from` to any of `goals`, excluding `from`.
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

    /// Spawns a tile that is reachable from `player`, unless more than one in `crowding` of the reachable cells would
    /// then have a tile.
    pub fn sow(&mut self, colour: u8, player: Cell, taken: Cells, crowding: u32, dice: &mut Dice) {
        let (reach, tiles) = (region(only(player), !self.sticky), self.tiles(|_| true));
        let near = (1..A_WALK).fold(only(player), |near, _| near.spread());
        if ((reach & tiles).count() + 1) * crowding <= reach.count()
            && let Some(cell) = pick(reach & !(tiles | taken | near), dice)
        {
            self.sweets.push((cell, colour));
        }
    }

    /// Clears a path through the candy for any player with fewer than `size` reachable cells. The cannon only protects
    /// players where they stood when it aimed, and one may since have walked into a pocket or been freed in one.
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
