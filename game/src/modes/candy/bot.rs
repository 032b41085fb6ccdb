//! The Candy Cannon bot. It sees only what a client is sent, and returns the buttons to press.

use protocol::{CandyView, Cell, CellSet, Controls, Direction, Runner, Shot};

use super::board::{bfs_rings, single_cell};
use crate::content::Difficulty;
use crate::core::rng::{Rng, RngStream, Seed};

/// The bot's handicaps at one difficulty.
struct BotTuning {
    /// The delay before the bot sees a shot's telegraph.
    reaction_ticks: u32,
    /// The percentage of telegraphs that it notices at all.
    notice_percent: i32,
    /// How long it pauses, after taking a tile or at random.
    pause_ticks: u32,
    /// The percentage of steps before which it pauses.
    pause_percent: i32,
    /// The percentage of opportunities to smack that it takes.
    smack_percent: i32,
}

const TUNINGS: [BotTuning; 3] = [
    BotTuning { reaction_ticks: 16, notice_percent: 65, pause_ticks: 13, pause_percent: 14, smack_percent: 4 },
    BotTuning { reaction_ticks: 11, notice_percent: 85, pause_ticks: 8, pause_percent: 7, smack_percent: 12 },
    BotTuning { reaction_ticks: 7, notice_percent: 97, pause_ticks: 4, pause_percent: 2, smack_percent: 30 },
];
/// The bot considers using a Cleanser when the nearest useful tile is at least this many steps away.
const CLEANSE_AT_STEPS: usize = 16;

pub struct Bot {
    tuning: &'static BotTuning,
    rng: Rng,
    /// The telegraphed shots, and whether the bot noticed each.
    shots: Vec<(Shot, bool)>,
    score: u32,
    /// The bot only dodges until this tick.
    paused_until: u32,
}

impl Bot {
    pub fn new(seed: Seed, difficulty: Difficulty) -> Self {
        Self {
            tuning: &TUNINGS[difficulty as usize],
            rng: Rng::new(seed, RngStream::Bot),
            shots: Vec::new(),
            score: 0,
            paused_until: 0,
        }
    }

    /// Returns the buttons for one tick. `runner` is the bot's own, including any client-side prediction.
    pub fn think(&mut self, view: &CandyView, runner: &Runner) -> Controls {
        let (now, score) = (view.state.tick, view.me().map_or(0, |me| me.score));
        if std::mem::replace(&mut self.score, score) != score {
            self.paused_until = now + u32::from(runner.step_cooldown) + self.tuning.pause_ticks;
        }
        if runner.is_trapped {
            return if runner.has_cleanser { Controls::DODGE } else { Controls::NONE };
        }
        if runner.step_cooldown > 1 || runner.is_stunned {
            return Controls::NONE;
        }
        let (danger, occupied) = (self.danger_cells(view), view.occupied());
        let open = !(occupied | if runner.cleanser_steps_left > 1 { CellSet::default() } else { view.sticky });
        if danger.has(runner.cell) {
            return self
                .first_step(runner.cell, open & !danger, open)
                .map_or(Controls::NONE, |(direction, _)| direction.control());
        }
        if now < self.paused_until {
            return Controls::NONE;
        }
        if self.rng.percent(self.tuning.pause_percent) {
            self.paused_until = now + self.tuning.pause_ticks;
        }
        let is_near = (single_cell(runner.cell).dilated().dilated() & occupied) != CellSet::default();
        let smacks =
            is_near && now >= view.state.private.smack_ready_tick && self.rng.percent(self.tuning.smack_percent);
        let (open, smack) = (open & !danger, if smacks { Controls::ATTACK } else { Controls::NONE });
        let chase = view.me().is_some_and(|me| me.is_charged).then(|| self.first_step(runner.cell, occupied, open));
        let tiles = view.sweets.iter().filter(|(_, colour)| view.state.private.slot_for(*colour).is_some());
        let plan = chase.flatten().filter(|&(_, steps)| steps <= 2);
        match plan
            .or_else(|| self.first_step(runner.cell, tiles.map(|&(cell, _)| cell).collect::<CellSet>() & open, open))
        {
            Some((_, CLEANSE_AT_STEPS..)) | None if runner.has_cleanser && view.sticky.count() > 100 => Controls::DODGE,
            Some((direction, _)) => direction.control() | smack,
            None => smack,
        }
    }

    fn danger_cells(&mut self, view: &CandyView) -> CellSet {
        self.shots.retain(|(shot, _)| view.state.shots.contains(shot));
        for &shot in &view.state.shots {
            if self.shots.iter().all(|&(known, _)| known != shot) {
                self.shots.push((shot, self.rng.percent(self.tuning.notice_percent)));
            }
        }
        let is_seen =
            |shot: &Shot| view.state.tick + view.card.flight_ticks >= shot.land_tick + self.tuning.reaction_ticks;
        self.shots
            .iter()
            .filter(|(shot, is_noticed)| *is_noticed && is_seen(shot))
            .flat_map(|(shot, _)| shot.cells())
            .collect()
    }

    /// Returns the first direction and the length of a shortest path to any of `goals`. Ties are broken at random.
    fn first_step(&mut self, here: Cell, goals: CellSet, open: CellSet) -> Option<(Direction, usize)> {
        let mut directions = Direction::ALL;
        directions.rotate_left(self.rng.below(4) as usize);
        let step = |(steps, ring): (usize, CellSet)| {
            Some((directions.into_iter().find(|&direction| ring.has(here.towards(direction)))?, steps + 1))
        };
        bfs_rings(goals, open).enumerate().find_map(step)
    }
}
