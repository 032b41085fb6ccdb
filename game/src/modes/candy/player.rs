//! A Candy Cannon player's state: pattern, score, smack charge, stun and trapping.

use protocol::{CandyEvent, CandyPrivateState, Cell, Direction, Runner};

use super::board::{Board, single_cell};
use crate::content::CandyRules;
use crate::core::digest::StateHasher;
use crate::core::rng::Rng;

const COLOUR_COUNT: u32 = 4;
/// The value of the `filled_mask` bitmask when all nine cells of a player's colour pattern are filled.
const ALL_FILLED: u16 = (1 << 9) - 1;

#[derive(Debug)]
pub(super) struct Player {
    pub runner: Runner,
    pub private: CandyPrivateState,
    pub score: u32,
    /// The tick on which the player last scored, which breaks ties.
    pub last_score_tick: u32,
    pub patterns_done: u32,
    /// The tick on which the player began charging a smack (a push), if one is charged.
    pub charged_since: Option<u32>,
    stunned_until: u32,
    pub disconnected_since: Option<u32>,
    /// Whether the player has left the match, by giving up or by staying disconnected.
    pub is_out: bool,
}

fn random_pattern(rng: &mut Rng) -> [u8; 9] {
    std::array::from_fn(|_| rng.below(COLOUR_COUNT) as u8)
}

impl Player {
    pub fn new(cell: Cell, rng: &mut Rng) -> Self {
        let facing = if cell.0 > Cell::CANNON.0 { Direction::West } else { Direction::East };
        Self {
            runner: Runner {
                cell,
                facing,
                step_cooldown: 0,
                has_cleanser: false,
                cleanser_steps_left: 0,
                is_trapped: false,
                is_stunned: false,
            },
            private: CandyPrivateState { pattern: random_pattern(rng), ..CandyPrivateState::default() },
            score: 0,
            last_score_tick: 0,
            patterns_done: 0,
            charged_since: None,
            stunned_until: 0,
            disconnected_since: None,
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

    /// Ends any stun, smack charge or trap whose time is up. A freed player's cell is cleared of candy.
    pub fn expire_timers(&mut self, now: u32, rules: &CandyRules, board: &mut Board) {
        self.runner.is_stunned = now < self.stunned_until;
        self.charged_since.take_if(|since| now >= *since + rules.smack.charge.0);
        if self.runner.is_trapped && now >= self.private.trapped_until {
            self.runner.is_trapped = false;
            board.sticky.set(self.runner.cell, false);
        }
    }

    pub fn charge_smack(&mut self, now: u32, rules: &CandyRules) {
        if self.can_act() && now >= self.private.smack_ready_tick {
            self.charged_since = Some(now);
            self.private.smack_ready_tick = now + rules.smack.cooldown.0;
        }
    }

    pub fn stun(&mut self, now: u32, rules: &CandyRules) {
        self.runner.is_stunned = true;
        self.stunned_until = now + rules.smack.stun.0;
        self.charged_since = None;
    }

    /// Traps the player if they stand in candy. If their Cleanser power-up is active, clears that cell instead.
    pub fn trap_if_in_candy(&mut self, now: u32, rules: &CandyRules, board: &mut Board) {
        if !self.is_free() || !board.sticky.has(self.runner.cell) {
            return;
        }
        if self.runner.cleanser_steps_left > 0 {
            board.sticky.set(self.runner.cell, false);
        } else {
            self.runner.is_trapped = true;
            self.private.trapped_until = now + rules.trap.0;
            self.charged_since = None;
        }
    }

    /// Collects and scores the sweet under the player, if their pattern needs its colour. Completing the pattern gives
    /// a bonus, a new pattern and, at intervals, a Cleanser.
    pub fn collect(
        &mut self,
        seat: u8,
        now: u32,
        rules: &CandyRules,
        board: &mut Board,
        rng: &mut Rng,
        events: &mut Vec<CandyEvent>,
    ) {
        let tile = board.sweets.iter().find(|tile| tile.cell == self.runner.cell);
        let Some(index) = tile.and_then(|tile| self.private.slot_for(tile.colour)) else { return };
        board.retain_sweets(!single_cell(self.runner.cell));
        self.private.filled_mask |= 1 << index;
        self.score += u32::from(rules.points.tile);
        self.last_score_tick = now;
        events.push(CandyEvent::Collected(seat));
        if self.private.filled_mask == ALL_FILLED {
            self.private.pattern = random_pattern(rng);
            self.private.filled_mask = 0;
            self.score += u32::from(rules.points.pattern);
            self.patterns_done += 1;
            self.runner.has_cleanser |= self.patterns_done.is_multiple_of(rules.cleanser.patterns_needed.into());
            events.push(CandyEvent::PatternCompleted { player: seat, points: rules.points.pattern });
        }
    }

    /// Picks a random colour that the player's pattern still needs.
    pub fn pick_needed_colour(&self, rng: &mut Rng) -> u8 {
        let weights =
            (0..).zip(self.private.pattern).map(|(index, colour)| (colour, !self.private.filled_mask >> index & 1));
        rng.weighted(weights).unwrap_or(0)
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        let Self { runner, private, .. } = self;
        hasher.number(runner.cell.0).number(runner.cell.1).number(runner.facing as u8);
        hasher.number(runner.step_cooldown).number(runner.cleanser_steps_left);
        hasher.numbers([runner.has_cleanser, runner.is_trapped, runner.is_stunned, self.is_out]);
        hasher.numbers(private.pattern).number(private.filled_mask);
        hasher.numbers([private.smack_ready_tick, private.trapped_until, self.stunned_until]);
        hasher.numbers([self.score, self.last_score_tick, self.patterns_done]);
        hasher.numbers(self.charged_since).numbers(self.disconnected_since);
    }
}
