//! The cannon's targeting, and the fairness rules that move or cancel its shots.

use protocol::{Cell, Cells, Shot, Way};

use super::Setup;
use super::board::{Board, has_open_ground, pick, route};
use super::player::Player;
use crate::chance::{Dice, Stream};
use crate::content::{CandyRules, TICK_RATE};

/// The gap between the shots of a volley.
const STAGGER: u32 = 4;
/// The maximum offset, on each axis, of a shot aimed at a player.
const NEAR: i32 = 2;
/// The maximum distance that a shot is moved to make it fair.
const FURTHEST: i8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Aim {
    Player(u8),
    Bottleneck,
    FreeCell,
    Anywhere,
}

/// One shot of a volley: as it was rolled, and as it was fired after the fairness rules (`None` if cancelled).
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Round {
    pub aim: Aim,
    pub drawn: Shot,
    pub fired: Option<Shot>,
}

#[derive(Debug, Hash)]
pub(super) struct Cannon {
    dice: Dice,
    span: (u32, u32),
    every: u32,
    shots: u32,
    last_picked: Option<u8>,
    pub volley: Vec<Round>,
    /// The shots that are planned but have not landed.
    pub flying: Vec<Shot>,
}

impl Cannon {
    pub fn new(setup: &Setup, span: (u32, u32)) -> Self {
        let (dice, every) = (Dice::new(setup.seed, Stream::Ai), u32::from(setup.volley_seconds.max(1)) * TICK_RATE);
        Self { dice, span, every, shots: setup.shots.into(), last_picked: None, volley: Vec::new(), flying: Vec::new() }
    }

    /// Returns whether every free player must still be left open ground. This lapses near the end of the match.
    pub fn is_merciful(&self, now: u32, rules: &CandyRules) -> bool {
        now + rules.merciless.0 < self.span.1
    }

    pub fn warnings(&self, now: u32, rules: &CandyRules) -> impl Iterator<Item = Shot> {
        let until = now + rules.flight.0;
        self.flying.iter().copied().filter(move |shot| shot.lands <= until)
    }

    pub fn targets(&self) -> Cells {
        self.flying.iter().flat_map(|shot| shot.cells()).collect()
    }

    pub fn land(&mut self, now: u32) -> Vec<Shot> {
        self.flying.extract_if(.., |shot| shot.lands <= now).collect()
    }

    /// Plans a volley, if one is due.
    pub fn aim(&mut self, now: u32, players: &[Player], board: &Board, rules: &CandyRules) {
        let age = now - self.span.0;
        if age == 0 || !age.is_multiple_of(self.every) {
            return;
        }
        self.volley.clear();
        let phase = &rules.phase[age as usize * rules.phase.len() / (self.span.1 - self.span.0) as usize];
        for nth in 0..self.shots {
            let pair = if self.dice.percent(50) { (2, 1) } else { (1, 2) };
            let size = self.dice.weighted([(1, 1), pair, (2, 2)].into_iter().zip(phase.sizes)).unwrap_or((1, 1));
            let (aim, cell) = self.choose(players, board, rules);
            let corner = cell.offset(-(self.dice.below(size.0 as u32) as i8), -(self.dice.below(size.1 as u32) as i8));
            let drawn = Shot { corner, size, lands: now + rules.flight.0 + nth * STAGGER };
            let fired = self.make_fair(drawn, players, board, rules);
            self.volley.push(Round { aim, drawn, fired });
            self.flying.extend(fired);
        }
    }

    fn choose(&mut self, players: &[Player], board: &Board, rules: &CandyRules) -> (Aim, Cell) {
        let kinds = [Aim::Player(0), Aim::Bottleneck, Aim::FreeCell, Aim::Anywhere].into_iter();
        let (kind, open) =
            (self.dice.weighted(kinds.zip(rules.aims)).unwrap_or(Aim::Anywhere), !(board.sticky | self.targets()));
        let mut seats: Vec<u8> =
            (0..).zip(players).filter(|(_, player)| !player.is_out).map(|(seat, _)| seat).collect();
        if kind == Aim::Player(0) && seats.len() > 1 {
            seats.retain(|&seat| Some(seat) != self.last_picked);
        }
        let seat = self.dice.pick(&seats).copied().unwrap_or(0);
        let player = &players[usize::from(seat)];
        let (aim, cell) = match kind {
            Aim::Player(_) => {
                self.last_picked = Some(seat);
                // Averaging two rolls makes the shot likelier to land on the player than beside them.
                let [across, down] =
                    [(); 2].map(|()| (self.dice.between(-NEAR, NEAR) + self.dice.between(-NEAR, NEAR)) as i8 / 2);
                (Aim::Player(seat), Some(player.runner.cell.offset(across, down)))
            }
            Aim::Bottleneck => {
                let goals = board.tiles(|colour| player.hand.fit(colour).is_some()) & open;
                let room = |cell: &Cell| Way::ALL.into_iter().filter(|&way| open.has(cell.towards(way))).count();
                let way = route(player.runner.cell, goals, open).unwrap_or_default();
                (kind, way.into_iter().rev().skip(1).min_by_key(room).or_else(|| pick(open, &mut self.dice)))
            }
            Aim::FreeCell => (kind, pick(open, &mut self.dice)),
            Aim::Anywhere => (kind, pick(Cells::FLOOR, &mut self.dice)),
        };
        (aim, cell.unwrap_or(player.runner.cell))
    }

    /// Moves a shot to the nearest position that is on the floor and breaks no fairness rule. Returns `None` if there
    /// is none in range.
    fn make_fair(&mut self, drawn: Shot, players: &[Player], board: &Board, rules: &CandyRules) -> Option<Shot> {
        let (sticky, is_merciful) = (board.sticky | self.targets(), self.is_merciful(drawn.lands, rules));
        let is_fair = |shot: &Shot| {
            let covered: Cells = shot.cells().collect();
            let spares = |player: &Player| {
                let here = player.runner.cell;
                let is_spared_a_square = shot.size != (2, 2) || !covered.has(here);
                let may_be_sealed =
                    !is_merciful || !player.is_free() || !has_open_ground(here, sticky, rules.open_ground.into());
                player.is_out
                    || is_spared_a_square
                        && (may_be_sealed || has_open_ground(here, sticky | covered, rules.open_ground.into()))
            };
            shot.cells().all(|cell| Cells::FLOOR.has(cell)) && players.iter().all(spares)
        };
        (0..=FURTHEST).find_map(|by| {
            let square = (-by..=by).flat_map(|down| (-by..=by).map(move |across| (across, down)));
            let mut moves: Vec<(i8, i8)> = square.filter(|(across, down)| across.abs() + down.abs() == by).collect();
            self.dice.shuffle(&mut moves);
            moves
                .into_iter()
                .map(|(across, down)| Shot { corner: drawn.corner.offset(across, down), ..drawn })
                .find(is_fair)
        })
    }
}
