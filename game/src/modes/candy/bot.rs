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
    /// How long it pauses, after collecting a sweet or at random.
    pause_ticks: u32,
    /// The percentage of steps before which it pauses.
    pause_percent: i32,
    /// The chance, in percent, that it tries a smack (a push) on each step with a rival within two cells.
    smack_percent: i32,
}

const TUNINGS: [BotTuning; 3] = [
    BotTuning { reaction_ticks: 16, notice_percent: 65, pause_ticks: 13, pause_percent: 14, smack_percent: 4 },
    BotTuning { reaction_ticks: 11, notice_percent: 85, pause_ticks: 8, pause_percent: 7, smack_percent: 12 },
    BotTuning { reaction_ticks: 7, notice_percent: 97, pause_ticks: 4, pause_percent: 2, smack_percent: 30 },
];
/// The bot considers using a Cleanser, which clears a path through candy, when the nearest sweet that it needs is
/// unreachable or at least this many steps away.
const CLEANSE_AT_STEPS: usize = 16;
/// The bot saves its Cleanser until more than this many cells are sticky.
const CLEANSE_ABOVE_CELLS: u32 = 100;
/// While its smack is charged, the bot chases a rival who is at most this many steps away.
const MAX_CHASE_STEPS: usize = 2;

struct TelegraphedShot {
    shot: Shot,
    is_noticed: bool,
}

pub struct Bot {
    tuning: &'static BotTuning,
    rng: Rng,
    shots: Vec<TelegraphedShot>,
    score: u32,
    /// Until this tick, the bot moves only to avoid a shot.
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

    /// Returns the buttons for one tick. `runner` is the bot's own movement state, including any client-side
    /// prediction.
    pub fn think(&mut self, view: &CandyView, runner: &Runner) -> Controls {
        let now = view.state.tick;
        let score = view.me().map_or(0, |me| me.score);
        if std::mem::replace(&mut self.score, score) != score {
            self.paused_until = now + u32::from(runner.step_cooldown) + self.tuning.pause_ticks;
        }
        if runner.is_trapped {
            return if runner.has_cleanser { Controls::DODGE } else { Controls::NONE };
        }
        if runner.step_cooldown > 1 || runner.is_stunned {
            return Controls::NONE;
        }
        let danger = self.danger_cells(view);
        let occupied = view.occupied();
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
        let open = open & !danger;
        let smack = if smacks { Controls::ATTACK } else { Controls::NONE };
        let mut plan = None;
        if view.me().is_some_and(|me| me.is_charged) {
            plan = self.first_step(runner.cell, occupied, open).filter(|&(_, steps)| steps <= MAX_CHASE_STEPS);
        }
        if plan.is_none() {
            let tiles = view.sweets.iter().filter(|tile| view.state.private.slot_for(tile.colour).is_some());
            plan = self.first_step(runner.cell, tiles.map(|tile| tile.cell).collect::<CellSet>() & open, open);
        }
        match plan {
            Some((_, CLEANSE_AT_STEPS..)) | None
                if runner.has_cleanser && view.sticky.count() > CLEANSE_ABOVE_CELLS =>
            {
                Controls::DODGE
            }
            Some((direction, _)) => direction.control() | smack,
            None => smack,
        }
    }

    fn danger_cells(&mut self, view: &CandyView) -> CellSet {
        self.shots.retain(|known| view.state.shots.contains(&known.shot));
        for &shot in &view.state.shots {
            if self.shots.iter().all(|known| known.shot != shot) {
                self.shots.push(TelegraphedShot { shot, is_noticed: self.rng.percent(self.tuning.notice_percent) });
            }
        }
        let is_seen =
            |shot: &Shot| view.state.tick + view.card.flight_ticks >= shot.land_tick + self.tuning.reaction_ticks;
        self.shots
            .iter()
            .filter(|known| known.is_noticed && is_seen(&known.shot))
            .flat_map(|known| known.shot.cells())
            .collect()
    }

    /// Returns the first direction and the length of a shortest path to any of `goals`. Ties are broken at random.
    fn first_step(&mut self, here: Cell, goals: CellSet, open: CellSet) -> Option<(Direction, usize)> {
        let mut directions = Direction::ALL;
        directions.rotate_left(self.rng.below(4) as usize);
        let step = |(steps, ring): (usize, CellSet)| {
            Some((directions.into_iter().find(|&direction| ring.has(here.neighbour(direction)))?, steps + 1))
        };
        bfs_rings(goals, open).enumerate().find_map(step)
    }
}
