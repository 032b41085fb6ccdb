//! The `GameMode` for Candy Cannon Survival: setup, tick order and results.

mod board;
mod bot;
mod cannon;
mod player;
mod smack;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::Arc;

use protocol::{CandyCard, CandyState, CandyView, Cell, Cells, Contestant, Controls, Cue, Mishap, Pace};
use serde::{Deserialize, Serialize};

use self::board::Board;
pub use self::bot::Bot;
use self::cannon::Cannon;
use self::player::Player;
use crate::chance::{Dice, Seed, Stream};
use crate::content::{CandyRules, Content, Skill, TICK_RATE};
use crate::digest::digest;
use crate::mode::{Effect, Effects, Input, Mode, Seat, SetupError, Shown};
use crate::podium::{CURTAIN, Departures, Standing};

/// The start cells, spaced evenly around the cannon. They are assigned at random.
pub const STARTS: [Cell; 8] =
    [Cell(3, 3), Cell(15, 15), Cell(15, 3), Cell(3, 15), Cell(9, 2), Cell(9, 16), Cell(2, 9), Cell(16, 9)];
const COUNTDOWN: u32 = 3 * TICK_RATE;
/// How long a disconnected player stays in the match.
const GRACE: u32 = 30 * TICK_RATE;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub seed: Seed,
    /// Indexed by seat: the player's name, and a difficulty if it is a bot.
    pub roster: Vec<(String, Option<Skill>)>,
    pub seconds: u16,
    pub volley_seconds: u16,
    pub shots: u16,
}

pub struct Candy {
    content: Arc<Content>,
    /// The match's static description, indexed by seat.
    cards: Vec<Arc<CandyCard>>,
    now: u32,
    /// The ticks on which play starts and ends.
    span: (u32, u32),
    dice: Dice,
    board: Board,
    cannon: Cannon,
    players: Vec<Player>,
    departures: Departures,
}

impl Candy {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        if !(1..=STARTS.len()).contains(&setup.roster.len()) {
            return Err(SetupError::Roster);
        }
        let (rules, mut dice) = (&content.candy, Dice::new(setup.seed, Stream::Loot));
        let mut starts = STARTS[..setup.roster.len()].to_vec();
        dice.shuffle(&mut starts);
        let span = (COUNTDOWN, COUNTDOWN + u32::from(setup.seconds) * TICK_RATE);
        let card = CandyCard {
            players: setup
                .roster
                .iter()
                .zip(rules.looks.iter().cycle())
                .map(|(it, art)| (it.0.clone(), art.clone()))
                .collect(),
            me: 0,
            span,
            phases: rules.phase.iter().map(|phase| phase.name.clone()).collect(),
            pace: pace(rules),
            refill: rules.smack.refill.0,
            flight: rules.flight.0,
            music: rules.music.clone(),
        };
        let mut candy = Self {
            cards: (0..starts.len() as u8).map(|me| Arc::new(CandyCard { me, ..card.clone() })).collect(),
            now: 0,
            span,
            players: starts.into_iter().map(|start| Player::new(start, &mut dice)).collect(),
            dice,
            board: Board::default(),
            cannon: Cannon::new(setup, span),
            departures: Departures::new(setup.roster.iter().map(|(_, skill)| skill.is_none())),
            content,
        };
        (0..candy.content.candy.tiles.most).for_each(|_| candy.sow());
        Ok(candy)
    }

    pub fn view(&self, seat: Seat) -> Option<CandyView> {
        let contestant = |(seat, player): (usize, &Player)| Contestant {
            runner: player.runner,
            score: player.score,
            place: self.place(seat),
            is_charged: player.charged.is_some(),
            is_out: player.is_out,
        };
        let me = self.players.get(seat.index()).filter(|_| !self.departures.has_left(seat))?;
        let state = CandyState {
            tick: self.now,
            players: self.players.iter().enumerate().map(contestant).collect(),
            shots: self.cannon.warnings(self.now, &self.content.candy).collect(),
            hand: me.hand,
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
    fn place(&self, seat: usize) -> u8 {
        let key = |seat: usize| {
            (self.players[seat].is_out, Reverse(self.players[seat].score), self.players[seat].scored, seat)
        };
        1 + (0..self.players.len()).filter(|&other| key(other) < key(seat)).count() as u8
    }

    fn occupied(&self) -> Cells {
        self.players.iter().filter(|player| !player.is_out).map(|player| player.runner.cell).collect()
    }

    fn play(&mut self, buttons: &[Option<Controls>], news: &mut Vec<Mishap>) {
        let (content, now, seats) = (self.content.clone(), self.now, self.players.len());
        let rules = &content.candy;
        self.players.iter_mut().for_each(|player| player.recover(now, rules, &mut self.board));
        // The first seat to move rotates each tick, so that no seat always wins a race for a cell.
        for seat in (0..seats).map(|turn| (turn + now as usize) % seats) {
            let (occupied, player) = (self.occupied(), &mut self.players[seat]);
            let Some(controls) = buttons[seat].filter(|_| !player.is_out) else { continue };
            if controls.has(Controls::ATTACK) {
                player.charge(now, rules);
            }
            if player.runner.step(controls, pace(rules), &mut self.board.sticky, &occupied) {
                player.collect(seat as u8, now, rules, &mut self.board, &mut self.dice, news);
            }
        }
        smack::resolve(&mut self.players, &mut self.board, now, rules, news);
        self.cannon.aim(now, &self.players, &self.board, rules);
        for shot in self.cannon.land(now) {
            self.board.splat(shot);
            self.players.iter_mut().for_each(|player| player.stick(now, rules, &mut self.board));
            news.push(Mishap::Landed(shot));
        }
        if self.cannon.is_merciful(now, rules) {
            let free = self.players.iter().filter(|player| player.is_free() && player.runner.cleansing == 0);
            self.board.keep_open(free.map(|player| player.runner.cell).collect(), rules.open_ground.into());
        }
        if now.is_multiple_of(rules.tiles.every.0.div_ceil(seats as u32).max(1)) {
            self.sow();
        }
    }

    /// Spawns a tile of a colour that a random free player needs, where that player can reach it.
    fn sow(&mut self) {
        let (rules, occupied) = (&self.content.candy.tiles, self.occupied());
        let free: Vec<&Player> = self.players.iter().filter(|player| player.is_free()).collect();
        self.board.clear_the_unreachable(occupied);
        let most =
            (u32::from(rules.least) + u32::from(rules.a_player) * self.players.len() as u32).min(rules.most.into());
        if let Some(player) = self.dice.pick(&free).filter(|_| self.board.sweets.len() < most as usize) {
            let colour = player.a_need(&mut self.dice);
            self.board.sow(
                colour,
                player.runner.cell,
                occupied | self.cannon.targets(),
                rules.crowding.into(),
                &mut self.dice,
            );
        }
    }

    fn give_up(&mut self, seat: Seat, effects: &mut Effects) {
        if self.now < self.span.1 {
            self.players[seat.index()].is_out = true;
            self.send_off(seat, effects);
        }
    }

    fn send_off(&mut self, seat: Seat, effects: &mut Effects) {
        let standing = |(seat, ((name, _), player)): (usize, (&(String, String), &Player))| Standing {
            name: name.clone(),
            place: self.place(seat),
            score: player.score.to_string(),
        };
        let standings: Vec<_> = self.cards[0].players.iter().zip(&self.players).enumerate().map(standing).collect();
        let (rules, me, seconds) =
            (&self.content.candy, &self.players[seat.index()], (self.span.1 - self.span.0) / TICK_RATE);
        let pay = rules.pay.get(usize::from(self.place(seat.index())) - 1).filter(|_| !me.is_out && me.score > 0);
        let crux = pay.map_or(0, |&pay| u32::from(pay) * seconds / 180);
        let played = self.now.clamp(self.span.0, self.span.1) - self.span.0;
        let placing = crate::podium::placing(
            &rules.name,
            seat,
            standings,
            me.is_out.then_some("You left"),
            crux,
            played / TICK_RATE,
        );
        self.departures.settle(seat, placing, effects);
    }
}

fn pace(rules: &CandyRules) -> Pace {
    Pace { stride: rules.step.0.clamp(1, 255) as u8, cleanses: rules.cleanser.steps }
}

impl Mode for Candy {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.now
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        self.now += 1;
        let (mut buttons, mut news) = ([None; STARTS.len()], Vec::new());
        let seats = self.players.len();
        for &(seat, ref input) in inputs.iter().filter(|(seat, _)| seat.index() < seats) {
            match *input {
                Input::Controls { controls, .. } => _ = buttons[seat.index()].get_or_insert(controls),
                Input::Connected => self.players[seat.index()].absent_since = None,
                Input::Disconnected => _ = self.players[seat.index()].absent_since.get_or_insert(self.now),
                Input::GiveUp => self.give_up(seat, effects),
                Input::Settled => self.departures.release(seat, effects),
                _ => {}
            }
        }
        for seat in 0..seats {
            if self.players[seat].absent_since.is_some_and(|since| self.now == since + GRACE) {
                self.give_up(Seat(seat as u8), effects);
            }
        }
        if (self.span.0..self.span.1).contains(&self.now) {
            self.play(&buttons, &mut news);
        } else if self.now == self.span.1 + CURTAIN {
            (0..self.players.len() as u8).for_each(|seat| self.send_off(Seat(seat), effects));
        }
        for mishap in news {
            effects.extend(self.departures.present().map(|seat| (seat, Effect::Cue(Cue::Candy(mishap)))));
        }
    }

    fn show(&self, seat: Seat) -> Option<Shown> {
        self.view(seat).map(Shown::Candy)
    }

    fn is_over(&self) -> bool {
        self.departures.are_done()
    }

    fn digest(&self) -> u64 {
        digest(&(self.now, &self.dice, &self.board, &self.cannon, &self.players))
    }
}
