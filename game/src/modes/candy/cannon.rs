//! The cannon's targeting, and the fairness rules that move or cancel its shots.

use std::ops::Range;

use protocol::{Cell, CellSet, Direction, Shot};

use super::board::{Board, has_open_ground, random_cell, shortest_path};
use super::player::Player;
use super::setup::Setup;
use crate::content::{CandyRules, TICK_RATE};
use crate::core::digest::StateHasher;
use crate::core::rng::{Rng, RngStream};

/// The gap between the shots of a volley.
const SHOT_GAP_TICKS: u32 = 4;
/// The maximum offset, on each axis, of a shot aimed at a player.
const AIM_SCATTER_CELLS: i32 = 2;
/// The maximum Manhattan distance that `make_fair` moves a shot.
const MAX_SHIFT_CELLS: i8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Player(u8),
    Bottleneck,
    FreeCell,
    Anywhere,
}

/// One shot of a volley: as it was rolled, and as it was fired after the fairness rules (`None` if cancelled).
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests of fairness read it"))]
pub(super) struct PlannedShot {
    pub aim: Aim,
    pub rolled: Shot,
    pub fired: Option<Shot>,
}

#[derive(Debug)]
pub(super) struct Cannon {
    rng: Rng,
    /// The range of ticks in which the match is played, between the countdown and the end screen.
    play_span: Range<u32>,
    interval_ticks: u32,
    shots_per_volley: u32,
    last_target_seat: Option<u8>,
    pub last_volley: Vec<PlannedShot>,
    /// The shots that are planned but have not landed.
    pub in_flight: Vec<Shot>,
}

impl Cannon {
    pub fn new(setup: &Setup, play_span: Range<u32>) -> Self {
        Self {
            rng: Rng::new(setup.seed, RngStream::Ai),
            play_span,
            interval_ticks: u32::from(setup.volley_seconds.max(1)) * TICK_RATE,
            shots_per_volley: setup.shots.into(),
            last_target_seat: None,
            last_volley: Vec::new(),
            in_flight: Vec::new(),
        }
    }

    /// Returns whether shots must still leave each untrapped player a minimum number of reachable cells. This
    /// protection stops near the end of the match. `open_ground` and `merciless` in `candy.toml` set the number and the
    /// time.
    pub fn protects_players(&self, now: u32, rules: &CandyRules) -> bool {
        now + rules.final_period.0 < self.play_span.end
    }

    pub fn telegraphed_shots(&self, now: u32, rules: &CandyRules) -> impl Iterator<Item = Shot> {
        let until = now + rules.flight.0;
        self.in_flight.iter().copied().filter(move |shot| shot.land_tick <= until)
    }

    pub fn target_cells(&self) -> CellSet {
        self.in_flight.iter().flat_map(|shot| shot.cells()).collect()
    }

    pub fn take_landed(&mut self, now: u32) -> Vec<Shot> {
        self.in_flight.extract_if(.., |shot| shot.land_tick <= now).collect()
    }

    /// Plans a volley, if one is due.
    pub fn plan_volley(&mut self, now: u32, players: &[Player], board: &Board, rules: &CandyRules) {
        let age = now - self.play_span.start;
        if age == 0 || !age.is_multiple_of(self.interval_ticks) {
            return;
        }
        self.last_volley.clear();
        let phase =
            &rules.phase[age as usize * rules.phase.len() / (self.play_span.end - self.play_span.start) as usize];
        for nth in 0..self.shots_per_volley {
            let pair = if self.rng.percent(50) { (2, 1) } else { (1, 2) };
            let size = self.rng.weighted([(1, 1), pair, (2, 2)].into_iter().zip(phase.sizes)).unwrap_or((1, 1));
            let (aim, cell) = self.choose_target(players, board, rules);
            let corner = cell.offset(-(self.rng.below(size.0 as u32) as i8), -(self.rng.below(size.1 as u32) as i8));
            let rolled = Shot { top_left: corner, size, land_tick: now + rules.flight.0 + nth * SHOT_GAP_TICKS };
            let fired = self.make_fair(rolled, players, board, rules);
            self.last_volley.push(PlannedShot { aim, rolled, fired });
            self.in_flight.extend(fired);
        }
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        hasher.rng(&self.rng).numbers(self.last_target_seat).count(self.in_flight.len());
        for shot in &self.in_flight {
            hasher.numbers([shot.top_left.0, shot.top_left.1, shot.size.0, shot.size.1]).number(shot.land_tick);
        }
    }

    fn choose_target(&mut self, players: &[Player], board: &Board, rules: &CandyRules) -> (Aim, Cell) {
        let kinds = [Aim::Player(0), Aim::Bottleneck, Aim::FreeCell, Aim::Anywhere].into_iter();
        let kind = self.rng.weighted(kinds.zip(rules.aim_weights)).unwrap_or(Aim::Anywhere);
        let open = !(board.sticky | self.target_cells());
        let mut seats: Vec<u8> =
            (0..).zip(players).filter(|(_, player)| !player.is_out).map(|(seat, _)| seat).collect();
        if kind == Aim::Player(0) && seats.len() > 1 {
            seats.retain(|&seat| Some(seat) != self.last_target_seat);
        }
        let seat = self.rng.pick(&seats).copied().unwrap_or(0);
        let player = &players[usize::from(seat)];
        let (aim, cell) = match kind {
            Aim::Player(_) => {
                self.last_target_seat = Some(seat);
                // Averaging two rolls makes the shot likelier to land on the player than beside them.
                let [dx, dy] = [(); 2].map(|()| {
                    (self.rng.between(-AIM_SCATTER_CELLS, AIM_SCATTER_CELLS)
                        + self.rng.between(-AIM_SCATTER_CELLS, AIM_SCATTER_CELLS)) as i8
                        / 2
                });
                (Aim::Player(seat), Some(player.runner.cell.offset(dx, dy)))
            }
            Aim::Bottleneck => {
                let goals = board.sweet_cells(|colour| player.private.slot_for(colour).is_some()) & open;
                let open_neighbours =
                    |cell: &Cell| Direction::ALL.into_iter().filter(|&way| open.has(cell.neighbour(way))).count();
                let way = shortest_path(player.runner.cell, goals, open).unwrap_or_default();
                match way.into_iter().rev().skip(1).min_by_key(open_neighbours) {
                    Some(narrowest) => (kind, Some(narrowest)),
                    None => (kind, random_cell(open, &mut self.rng)),
                }
            }
            Aim::FreeCell => (kind, random_cell(open, &mut self.rng)),
            Aim::Anywhere => (kind, random_cell(CellSet::FLOOR, &mut self.rng)),
        };
        (aim, cell.unwrap_or(player.runner.cell))
    }

    /// Moves a shot to the nearest position where it is on the floor, is not a 2x2 on top of a player, and walls in no
    /// protected player. Returns `None` if there is none within `MAX_SHIFT_CELLS`.
    fn make_fair(&mut self, rolled: Shot, players: &[Player], board: &Board, rules: &CandyRules) -> Option<Shot> {
        let sticky = board.sticky | self.target_cells();
        let protects_players = self.protects_players(rolled.land_tick, rules);
        let is_fair = |shot: &Shot| {
            let covered: CellSet = shot.cells().collect();
            let is_fair_to = |player: &Player| {
                let here = player.runner.cell;
                let avoids_2x2_hit = shot.size != (2, 2) || !covered.has(here);
                let may_be_sealed = !protects_players
                    || !player.is_free()
                    || !has_open_ground(here, sticky, rules.min_open_cells.into());
                player.is_out
                    || avoids_2x2_hit
                        && (may_be_sealed || has_open_ground(here, sticky | covered, rules.min_open_cells.into()))
            };
            shot.cells().all(|cell| CellSet::FLOOR.has(cell)) && players.iter().all(is_fair_to)
        };
        for distance in 0..=MAX_SHIFT_CELLS {
            let square = (-distance..=distance).flat_map(|dy| (-distance..=distance).map(move |dx| (dx, dy)));
            let mut moves: Vec<(i8, i8)> = square.filter(|(dx, dy)| dx.abs() + dy.abs() == distance).collect();
            self.rng.shuffle(&mut moves);
            let mut shots =
                moves.into_iter().map(|(dx, dy)| Shot { top_left: rolled.top_left.offset(dx, dy), ..rolled });
            if let Some(shot) = shots.find(is_fair) {
                return Some(shot);
            }
        }
        None
    }
}
