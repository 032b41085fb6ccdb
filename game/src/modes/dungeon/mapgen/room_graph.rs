//! Chooses which cells of the room grid are dead ends, and which pairs of neighbours a corridor joins.

use crate::content::{LayoutPlan, Pattern};
use crate::core::rng::Rng;

/// The grid that a level's rooms are placed on. Cells are numbered row by row.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub columns: usize,
    pub rows: usize,
}

/// Two neighbouring cells, the lower number first.
pub(super) type Edge = (usize, usize);

impl Grid {
    pub fn cell_count(self) -> usize {
        self.columns * self.rows
    }

    pub fn corners(self) -> [usize; 4] {
        [0, self.columns - 1, self.cell_count() - self.columns, self.cell_count() - 1]
    }

    /// Adds up to `count` random cells other than `start` to `dead_ends`. The other cells stay connected, and every dead
    /// end keeps one of them as a neighbour.
    pub fn add_dead_ends(self, dead_ends: &mut Vec<usize>, count: usize, start: usize, rng: &mut Rng) {
        let wanted = dead_ends.len() + count;
        let mut cells: Vec<usize> =
            (0..self.cell_count()).filter(|it| *it != start && !dead_ends.contains(it)).collect();
        rng.shuffle(&mut cells);
        for cell in cells {
            if dead_ends.len() == wanted {
                break;
            }
            dead_ends.push(cell);
            if !self.is_connected(dead_ends, start) {
                dead_ends.pop();
            }
        }
    }

    /// Returns the pairs of cells to connect. It runs Kruskal's algorithm over the grid's edges, in the order that the
    /// plan's pattern prefers, and keeps some of the edges that close a loop. Each dead end gets one corridor, last.
    pub fn choose_corridors(self, plan: LayoutPlan, dead_ends: &[usize], start: usize, rng: &mut Rng) -> Vec<Edge> {
        let mut edges = self.edges();
        rng.shuffle(&mut edges);
        let preferred = self.preferred_edges(plan.pattern, dead_ends, start, &edges);
        let ends = |&(first, second): &Edge| dead_ends.iter().filter(|&&end| end == first || end == second).count();
        edges.sort_by_key(|edge| (ends(edge), !preferred.contains(edge)));
        let mut components: Vec<usize> = (0..self.cell_count()).collect();
        let mut has_loop = false;
        let mut corridors = Vec::new();
        for edge @ (first, second) in edges {
            let kept = components[first];
            let merged = components[second];
            if kept != merged {
                for component in components.iter_mut().filter(|component| **component == merged) {
                    *component = kept;
                }
                corridors.push(edge);
            } else if ends(&edge) == 0
                && (!has_loop || preferred.contains(&edge) || rng.percent(plan.loop_percent.into()))
            {
                has_loop = true;
                corridors.push(edge);
            }
        }
        corridors
    }

    fn edges(self) -> Vec<Edge> {
        let eastwards = (0..self.cell_count()).filter(|cell| cell % self.columns + 1 < self.columns);
        let southwards = (0..self.cell_count() - self.columns).map(|cell| (cell, cell + self.columns));
        eastwards.map(|cell| (cell, cell + 1)).chain(southwards).collect()
    }

    /// Returns the edges that make the pattern. `edges` must be in random order.
    fn preferred_edges(self, pattern: Pattern, dead_ends: &[usize], start: usize, edges: &[Edge]) -> Vec<Edge> {
        let is_eastwards = |&(first, second): &Edge| second == first + 1;
        let matching = |is_preferred: &dyn Fn(&Edge) -> bool| edges.iter().copied().filter(is_preferred).collect();
        match pattern {
            Pattern::Scatter => Vec::new(),
            Pattern::Maze => depth_first_walk(edges, dead_ends, start),
            Pattern::Ring => matching(&|&(first, second)| self.is_on_ring(first) && self.is_on_ring(second)),
            Pattern::Spine => matching(&|edge| !is_eastwards(edge) || edge.0 / self.columns == self.rows / 2),
            Pattern::Rows => matching(&is_eastwards),
        }
    }

    /// Returns whether a cell is on the grid's edge, or diagonally inside a corner, by which a ring passes a dead end.
    fn is_on_ring(self, cell: usize) -> bool {
        let from_edge = |at: usize, length: usize| at.min(length - 1 - at);
        let depths = [from_edge(cell % self.columns, self.columns), from_edge(cell / self.columns, self.rows)];
        depths.contains(&0) || depths == [1, 1]
    }

    /// Returns whether every cell can be reached from `start` without passing through a dead end.
    fn is_connected(self, dead_ends: &[usize], start: usize) -> bool {
        let edges = self.edges();
        let mut reached = vec![start];
        reached.extend(depth_first_walk(&edges, dead_ends, start).into_iter().flat_map(<[usize; 2]>::from));
        let is_reached = |cell| reached.contains(&cell);
        let has_way_in = |cell| edges.iter().filter_map(|&edge| other_end(edge, cell)).any(is_reached);
        (0..self.cell_count()).all(|cell| if dead_ends.contains(&cell) { has_way_in(cell) } else { is_reached(cell) })
    }
}

/// Returns the edges of a depth-first search from `start` that keeps out of the dead ends. It tries `edges` in order.
fn depth_first_walk(edges: &[Edge], dead_ends: &[usize], start: usize) -> Vec<Edge> {
    let mut visited = [dead_ends, &[start]].concat();
    let mut path = vec![start];
    let mut walked = Vec::new();
    while let Some(&cell) = path.last() {
        let mut onwards = edges.iter().filter_map(|&edge| Some((edge, other_end(edge, cell)?)));
        if let Some((edge, next)) = onwards.find(|(_, next)| !visited.contains(next)) {
            visited.push(next);
            path.push(next);
            walked.push(edge);
        } else {
            path.pop();
        }
    }
    walked
}

fn other_end((first, second): Edge, cell: usize) -> Option<usize> {
    (cell == first).then_some(second).or((cell == second).then_some(first))
}
