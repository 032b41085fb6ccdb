//! The `GameMode` for Candy Cannon: setup, tick order and results.
//!
//! Players run around a grid and collect coloured sweets to fill in a pattern, while a cannon covers the floor with
//! sticky candy, which blocks cells and traps whoever it lands on.

mod board;
mod bot;
mod cannon;
mod encoder;
mod player;
mod setup;
mod smack;
mod start;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use protocol::{
    CandyCard, CandyEvent, CandyPlayerCard, CandyPlayerState, CandyState, CandyTuning, CandyView, Cell, CellSet,
    Command, Controls, GameEvent, PodiumRow, TickSpan,
};

use self::board::Board;
pub use self::bot::Bot;
use self::cannon::Cannon;
pub(crate) use self::encoder::CandyEncoder;
use self::player::Player;
pub use self::setup::Setup;
use crate::content::{CandyRules, Content, TICK_RATE};
use crate::core::digest::StateHasher;
use crate::core::rng::{Rng, RngStream};
use crate::mode::{Effect, Effects, GameMode, Input, PlayerView, Seat, SetupError};
use crate::modes::arena::standings::{END_SCREEN_TICKS, ResultTracker, build_result};

/// The start cells, spaced evenly around the cannon. They are assigned at random.
pub const START_CELLS: [Cell; 8] =
    [Cell(3, 3), Cell(15, 15), Cell(15, 3), Cell(3, 15), Cell(9, 2), Cell(9, 16), Cell(2, 9), Cell(16, 9)];
const COUNTDOWN_TICKS: u32 = 3 * TICK_RATE;
/// How long a disconnected player stays in the match.
const DISCONNECT_GRACE_TICKS: u32 = 30 * TICK_RATE;
/// The length of match that the content's `pay` is for. Other lengths pay in proportion.
const FULL_PAY_SECONDS: u32 = 180;

pub struct Candy {
    content: Arc<Content>,
    /// The match's unchanging details (players, timings, music), with one copy for each seat.
    cards: Vec<Arc<CandyCard>>,
    now: u32,
    /// The range of ticks in which the match is played, between the countdown and the end screen.
    play_span: Range<u32>,
    rng: Rng,
    board: Board,
    cannon: Cannon,
    players: Vec<Player>,
    results: ResultTracker,
}

impl Candy {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        if !(1..=START_CELLS.len()).contains(&setup.roster.len()) {
            return Err(SetupError::Roster);
        }
        let rules = &content.candy;
        let mut rng = Rng::new(setup.seed, RngStream::Loot);
        let mut starts = START_CELLS[..setup.roster.len()].to_vec();
        rng.shuffle(&mut starts);
        let span = COUNTDOWN_TICKS..COUNTDOWN_TICKS + u32::from(setup.seconds) * TICK_RATE;
        let card = CandyCard {
            players: setup
                .roster
                .iter()
                .zip(rules.looks.iter().cycle())
                .map(|((name, _), art)| CandyPlayerCard { name: name.clone(), art: art.clone() })
                .collect(),
            me: 0,
            span: TickSpan { start: span.start, end: span.end },
            phases: rules.phase.iter().map(|phase| phase.name.clone()).collect(),
            tuning: candy_tuning(rules),
            smack_recharge_ticks: rules.smack.cooldown.0,
            flight_ticks: rules.flight.0,
            music: rules.music.clone(),
        };
        let mut candy = Self {
            cards: (0..starts.len() as u8).map(|me| Arc::new(CandyCard { me, ..card.clone() })).collect(),
            now: 0,
            play_span: span.clone(),
            players: starts.into_iter().map(|start| Player::new(start, &mut rng)).collect(),
            rng,
            board: Board::default(),
            cannon: Cannon::new(setup, span),
            results: ResultTracker::new(setup.roster.iter().map(|(_, difficulty)| difficulty.is_none())),
            content,
        };
        for _ in 0..candy.content.candy.tiles.max_limit {
            candy.spawn_sweet();
        }
        Ok(candy)
    }

    pub fn view(&self, seat: Seat) -> Option<CandyView> {
        let player_state = |(seat, player): (usize, &Player)| CandyPlayerState {
            runner: player.runner,
            score: player.score,
            place: self.rank(seat),
            is_charged: player.charged_since.is_some(),
            has_left: player.is_out,
        };
        let me = self.players.get(seat.index()).filter(|_| !self.results.has_left(seat))?;
        let state = CandyState {
            tick: self.now,
            players: self.players.iter().enumerate().map(player_state).collect(),
            shots: self.cannon.telegraphed_shots(self.now, &self.content.candy).collect(),
            private: me.private,
        };
        Some(CandyView {
            card: self.cards[seat.index()].clone(),
            sticky: self.board.sticky,
            sweets: self.board.sweets.clone(),
            state,
        })
    }

    /// Returns a player's rank, from 1. The higher score wins, then whoever reached it first. Players who left come
    /// last.
    fn rank(&self, seat: usize) -> u8 {
        let key = |seat: usize| {
            (self.players[seat].is_out, Reverse(self.players[seat].score), self.players[seat].last_score_tick, seat)
        };
        1 + (0..self.players.len()).filter(|&other| key(other) < key(seat)).count() as u8
    }

    fn occupied(&self) -> CellSet {
        self.players.iter().filter(|player| !player.is_out).map(|player| player.runner.cell).collect()
    }

    fn play_tick(&mut self, buttons: &[Option<Controls>], events: &mut Vec<CandyEvent>) {
        let content = self.content.clone();
        let now = self.now;
        let seats = self.players.len();
        let rules = &content.candy;
        for player in &mut self.players {
            player.expire_timers(now, rules, &mut self.board);
        }
        // The first seat to move rotates each tick, so that no seat always wins a race for a cell.
        for seat in (0..seats).map(|turn| (turn + now as usize) % seats) {
            let occupied = self.occupied();
            let player = &mut self.players[seat];
            let Some(controls) = buttons[seat].filter(|_| !player.is_out) else { continue };
            if controls.has(Controls::ATTACK) {
                player.charge_smack(now, rules);
            }
            if player.runner.step(controls, candy_tuning(rules), &mut self.board.sticky, &occupied) {
                player.collect(seat as u8, now, rules, &mut self.board, &mut self.rng, events);
            }
        }
        smack::resolve(&mut self.players, &mut self.board, now, rules, events);
        self.cannon.plan_volley(now, &self.players, &self.board, rules);
        for shot in self.cannon.take_landed(now) {
            self.board.add_candy(shot);
            for player in &mut self.players {
                player.trap_if_in_candy(now, rules, &mut self.board);
            }
            events.push(CandyEvent::Landed(shot));
        }
        if self.cannon.protects_players(now, rules) {
            let free = self.players.iter().filter(|player| player.is_free() && player.runner.cleanser_steps_left == 0);
            self.board.ensure_open_ground(free.map(|player| player.runner.cell).collect(), rules.min_open_cells.into());
        }
        if now.is_multiple_of(rules.tiles.spawn_period.0.div_ceil(seats as u32).max(1)) {
            self.spawn_sweet();
        }
    }

    /// Removes unreachable sweets. Then, if the board has fewer than its limit, spawns one that a random untrapped
    /// player needs and can reach.
    fn spawn_sweet(&mut self) {
        let rules = &self.content.candy.tiles;
        let occupied = self.occupied();
        let free: Vec<&Player> = self.players.iter().filter(|player| player.is_free()).collect();
        self.board.remove_unreachable_sweets(occupied);
        let max_tiles = (u32::from(rules.base_limit) + u32::from(rules.limit_per_player) * self.players.len() as u32)
            .min(rules.max_limit.into());
        if let Some(player) = self.rng.pick(&free)
            && self.board.sweets.len() < max_tiles as usize
        {
            let colour = player.pick_needed_colour(&mut self.rng);
            self.board.spawn_sweet(
                colour,
                player.runner.cell,
                occupied | self.cannon.target_cells(),
                rules.min_cells_per_sweet.into(),
                &mut self.rng,
            );
        }
    }

    fn give_up(&mut self, seat: Seat, effects: &mut Effects) {
        if self.now < self.play_span.end {
            self.players[seat.index()].is_out = true;
            self.commit_result(seat, effects);
        }
    }

    fn commit_result(&mut self, seat: Seat, effects: &mut Effects) {
        let standing = |(seat, (card, player)): (usize, (&CandyPlayerCard, &Player))| PodiumRow {
            name: card.name.clone(),
            place: self.rank(seat),
            score: player.score.to_string(),
        };
        let standings: Vec<_> = self.cards[0].players.iter().zip(&self.players).enumerate().map(standing).collect();
        let rules = &self.content.candy;
        let me = &self.players[seat.index()];
        let seconds = (self.play_span.end - self.play_span.start) / TICK_RATE;
        let pay = rules.pay.get(usize::from(self.rank(seat.index())) - 1).filter(|_| !me.is_out && me.score > 0);
        let crux = pay.map_or(0, |&pay| u32::from(pay) * seconds / FULL_PAY_SECONDS);
        let played = self.now.clamp(self.play_span.start, self.play_span.end) - self.play_span.start;
        let result =
            build_result(&rules.name, seat, standings, me.is_out.then_some("You left"), crux, played / TICK_RATE);
        self.results.request_commit(seat, result, effects);
    }
}

fn candy_tuning(rules: &CandyRules) -> CandyTuning {
    CandyTuning { step_ticks: rules.step.0.clamp(1, 255) as u8, cleanser_steps: rules.cleanser.steps }
}

impl GameMode for Candy {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.now
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        self.now += 1;
        let mut buttons = [None; START_CELLS.len()];
        let mut events = Vec::new();
        let seats = self.players.len();
        for &(seat, ref input) in inputs.iter().filter(|(seat, _)| seat.index() < seats) {
            match *input {
                Input::Controls { controls, .. } => _ = buttons[seat.index()].get_or_insert(controls),
                Input::Connected => self.players[seat.index()].disconnected_since = None,
                Input::Disconnected => _ = self.players[seat.index()].disconnected_since.get_or_insert(self.now),
                Input::Command(Command::GiveUp) => self.give_up(seat, effects),
                Input::ResultCommitted => self.results.release(seat, effects),
                _ => {}
            }
        }
        for seat in 0..seats {
            if self.players[seat].disconnected_since.is_some_and(|since| self.now == since + DISCONNECT_GRACE_TICKS) {
                self.give_up(Seat(seat as u8), effects);
            }
        }
        if self.play_span.contains(&self.now) {
            self.play_tick(&buttons, &mut events);
        } else if self.now == self.play_span.end + END_SCREEN_TICKS {
            for seat in 0..seats {
                self.commit_result(Seat(seat as u8), effects);
            }
        }
        for event in events {
            effects.extend(self.results.playing_seats().map(|seat| (seat, Effect::Event(GameEvent::Candy(event)))));
        }
    }

    fn player_view(&self, seat: Seat) -> Option<PlayerView> {
        self.view(seat).map(PlayerView::Candy)
    }

    fn is_over(&self) -> bool {
        self.results.is_done()
    }

    fn digest(&self) -> u64 {
        let mut hasher = StateHasher::new();
        hasher.number(self.now).rng(&self.rng);
        self.board.digest(&mut hasher);
        self.cannon.digest(&mut hasher);
        for player in &self.players {
            player.digest(&mut hasher);
        }
        hasher.finish()
    }
}
