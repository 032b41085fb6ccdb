//! A Candy Cannon player's state: pattern, score, smack charge, stun and trapping.

use protocol::{Cell, Hand, Mishap, Runner, Way};

use super::board::{Board, only};
use crate::chance::Dice;
use crate::content::CandyRules;

const COLOURS: u32 = 4;
const ALL_FILLED: u16 = (1 << 9) - 1;

#[derive(Debug, Hash)]
pub(super) struct Player {
    pub runner: Runner,
    pub hand: Hand,
    pub score: u32,
    /// The tick on which the player last scored, which breaks ties.
    pub scored: u32,
    pub missions: u32,
    /// The tick on which the current smack charge began, if any.
    pub charged: Option<u32>,
    stunned_until: u32,
    pub absent_since: Option<u32>,
    pub is_out: bool,
}

fn pattern(dice: &mut Dice) -> [u8; 9] {
    std::array::from_fn(|_| dice.below(COLOURS) as u8)
}

impl Player {
    pub fn new(cell: Cell, dice: &mut Dice) -> Self {
        let facing = if cell.0 > Cell::CANNON.0 { Way::West } else { Way::East };
        Self {
            runner: Runner {
                cell,
                facing,
                stride: 0,
                has_cleanser: false,
                cleansing: 0,
                is_trapped: false,
                is_stunned: false,
            },
            hand: Hand { pattern: pattern(dice), ..Hand::default() },
            score: 0,
            scored: 0,
            missions: 0,
            charged: None,
            stunned_until: 0,
            absent_since: None,
            is_out: false,
        }
    }

    /// Returns whether the player is still in the match and not trapped.
    pub fn is_free(&self) -> bool {
        !self.is_out && !self.runner.is_trapped
    }

    pub fn can_act(&self) -> bool {
        self.is_free() && !self.runner.is_stunned
    }

    /// Ends any stun, charge or trap whose time is up.
    pub fn recover(&mut self, now: u32, rules: &CandyRules, board: &mut Board) {
        self.runner.is_stunned = now < self.stunned_until;
        self.charged.take_if(|since| now >= *since + rules.smack.charge.0);
        if self.runner.is_trapped && now >= self.hand.free {
            self.runner.is_trapped = false;
            board.sticky.set(self.runner.cell, false);
        }
    }

    pub fn charge(&mut self, now: u32, rules: &CandyRules) {
        if self.can_act() && now >= self.hand.smack {
            (self.charged, self.hand.smack) = (Some(now), now + rules.smack.refill.0);
        }
    }

    pub fn stun(&mut self, now: u32, rules: &CandyRules) {
        (self.runner.is_stunned, self.stunned_until, self.charged) = (true, now + rules.smack.stun.0, None);
    }

    /// Traps a player who stands in candy. An active Cleanser clears the candy instead.
    pub fn stick(&mut self, now: u32, rules: &CandyRules, board: &mut Board) {
        if !self.is_free() || !board.sticky.has(self.runner.cell) {
            return;
        }
        if self.runner.cleansing > 0 {
            board.sticky.set(self.runner.cell, false);
        } else {
            (self.runner.is_trapped, self.hand.free, self.charged) = (true, now + rules.trap.0, None);
        }
    }

    /// Collects the tile under the player, if their pattern needs its colour.
    pub fn collect(
        &mut self,
        seat: u8,
        now: u32,
        rules: &CandyRules,
        board: &mut Board,
        dice: &mut Dice,
        news: &mut Vec<Mishap>,
    ) {
        let tile = board.sweets.iter().find(|(cell, _)| *cell == self.runner.cell);
        let Some(place) = tile.and_then(|&(_, colour)| self.hand.fit(colour)) else { return };
        board.keep_tiles(!only(self.runner.cell));
        self.hand.filled |= 1 << place;
        (self.score, self.scored) = (self.score + u32::from(rules.points.tile), now);
        news.push(Mishap::Collected(seat));
        if self.hand.filled == ALL_FILLED {
            (self.hand.pattern, self.hand.filled) = (pattern(dice), 0);
            (self.score, self.missions) = (self.score + u32::from(rules.points.pattern), self.missions + 1);
            self.runner.has_cleanser |= self.missions.is_multiple_of(rules.cleanser.every.into());
            news.push(Mishap::Finished(seat, rules.points.pattern));
        }
    }

    /// Picks a random colour that the player's pattern still needs.
    pub fn a_need(&self, dice: &mut Dice) -> u8 {
        let lacks = (0..).zip(self.hand.pattern).map(|(place, colour)| (colour, !self.hand.filled >> place & 1));
        dice.weighted(lacks).unwrap_or(0)
    }
}
