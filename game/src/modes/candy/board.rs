//! The Candy Cannon board: the sticky candy that blocks cells, the sweets that players collect, and pathfinding.

use protocol::{Cell, CellSet, Direction, PooledVec, Shot, Sweet};

use crate::core::digest::StateHasher;
use crate::core::rng::Rng;

/// The minimum distance, in steps, from a new sweet to the player that it is spawned for.
const MIN_SWEET_STEPS: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Board {
    pub sticky: CellSet,
    /// The sweets that players can collect.
    pub sweets: PooledVec<Sweet>,
    /// The value of `sticky` when `ensure_open_ground` last ran. That function does nothing while this and the number
    /// of players are unchanged.
    checked_sticky: CellSet,
    checked_player_count: u32,
}

pub(super) fn single_cell(cell: Cell) -> CellSet {
    [cell].into_iter().collect()
}

/// Returns the rings of a breadth-first search through `open` cells. The first is `from`, and each is one step further
/// out.
pub(super) fn bfs_rings(from: CellSet, open: CellSet) -> impl Iterator<Item = CellSet> {
    let next = move |&(_, seen): &(CellSet, CellSet)| {
        let ring = seen.dilated() & open & !seen;
        (ring != CellSet::default()).then(|| (ring, seen | ring))
    };
    std::iter::successors(Some((from, from)), next).map(|(ring, _)| ring)
}

pub(super) fn reachable_region(from: CellSet, open: CellSet) -> CellSet {
    bfs_rings(from, open).fold(from, |all, ring| all | ring)
}

/// Returns whether at least `size` cells are reachable from `cell` without crossing `sticky`.
pub(super) fn has_open_ground(cell: Cell, sticky: CellSet, size: u32) -> bool {
    let mut found = 0;
    bfs_rings(single_cell(cell), !sticky).any(|ring| {
        found += ring.count();
        found >= size
    })
}

/// Returns a shortest path from `from` to any of `goals`, excluding `from`.
pub(super) fn shortest_path(from: Cell, goals: CellSet, open: CellSet) -> Option<Vec<Cell>> {
    let mut nearer = Vec::new();
    for ring in bfs_rings(goals, open | single_cell(from)) {
        if ring.has(from) {
            let step = |cell: &mut Cell, ring: &CellSet| {
                *cell = Direction::ALL
                    .map(|direction| cell.neighbour(direction))
                    .into_iter()
                    .find(|&next| ring.has(next))?;
                Some(*cell)
            };
            return Some(nearer.iter().rev().scan(from, step).collect());
        }
        nearer.push(ring);
    }
    None
}

pub(super) fn random_cell(cells: CellSet, rng: &mut Rng) -> Option<Cell> {
    cells.cells().nth(rng.below(cells.count()) as usize)
}

impl Board {
    pub fn sweet_cells(&self, is_wanted: impl Fn(u8) -> bool) -> CellSet {
        self.sweets.iter().filter(|tile| is_wanted(tile.colour)).map(|tile| tile.cell).collect()
    }

    pub fn add_candy(&mut self, shot: Shot) {
        self.sticky = self.sticky | shot.cells().collect();
        self.retain_sweets(!self.sticky);
    }

    pub fn retain_sweets(&mut self, kept: CellSet) {
        if self.sweets.iter().any(|tile| !kept.has(tile.cell)) {
            self.sweets.retain(|tile| kept.has(tile.cell));
        }
    }

    pub fn remove_unreachable_sweets(&mut self, players: CellSet) {
        self.retain_sweets(reachable_region(players, !self.sticky));
    }

    /// Spawns a sweet on a cell that is reachable from `player` and not in `taken`. Does nothing if more than one in
    /// `cells_per_sweet` of the reachable cells would then have a sweet.
    pub fn spawn_sweet(&mut self, colour: u8, player: Cell, taken: CellSet, cells_per_sweet: u32, rng: &mut Rng) {
        let reach = reachable_region(single_cell(player), !self.sticky);
        let tiles = self.sweet_cells(|_| true);
        let near = (1..MIN_SWEET_STEPS).fold(single_cell(player), |near, _| near.dilated());
        if ((reach & tiles).count() + 1) * cells_per_sweet <= reach.count()
            && let Some(cell) = random_cell(reach & !(tiles | taken | near), rng)
        {
            self.sweets.push(Sweet { cell, colour });
        }
    }

    /// Clears a path through the candy for any player with fewer than `size` reachable cells. The cannon only protects
    /// players where they stood when it aimed, and one may since have walked into a pocket or been freed in one.
    pub fn ensure_open_ground(&mut self, players: CellSet, size: u32) {
        if self.checked_sticky == self.sticky && self.checked_player_count == players.count() {
            return;
        }
        for player in players.cells() {
            while !has_open_ground(player, self.sticky, size) {
                let pocket = reachable_region(single_cell(player), !self.sticky);
                let way_out = shortest_path(player, !(self.sticky | pocket), CellSet::FLOOR);
                let way_out = way_out.unwrap_or_else(|| (pocket.dilated() & self.sticky).cells().collect());
                for cell in way_out {
                    self.sticky.set(cell, false);
                }
            }
        }
        self.checked_sticky = self.sticky;
        self.checked_player_count = players.count();
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        hasher.numbers(self.sticky.cells().flat_map(|Cell(x, y)| [x, y])).count(self.sweets.len());
        for &Sweet { cell: Cell(x, y), colour } in self.sweets.iter() {
            hasher.number(x).number(y).number(colour);
        }
    }
}
