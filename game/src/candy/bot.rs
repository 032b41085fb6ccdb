//! The Candy Cannon bot. It sees only what a client is sent, and returns the buttons to press.

use protocol::{CandyView, Cell, Cells, Controls, Runner, Shot, Way};

use super::board::{only, rings};
use crate::chance::{Dice, Seed, Stream};
use crate::content::Skill;

/// The bot's handicaps at one difficulty.
struct Habits {
    /// The delay before the bot sees a shot's telegraph.
    reaction: u32,
    /// The percentage of telegraphs that it notices at all.
    attention: i32,
    /// How long it pauses, after taking a tile or at random.
    thought: u32,
    /// The percentage of steps before which it pauses.
    dithering: i32,
    /// The percentage of opportunities to smack that it takes.
    spite: i32,
}

const HABITS: [Habits; 3] = [
    Habits { reaction: 16, attention: 65, thought: 13, dithering: 14, spite: 4 },
    Habits { reaction: 11, attention: 85, thought: 8, dithering: 7, spite: 12 },
    Habits { reaction: 7, attention: 97, thought: 4, dithering: 2, spite: 30 },
];
/// The bot considers using a Cleanser when the nearest useful tile is at least this many steps away.
const TOO_FAR: usize = 16;

pub struct Bot {
    habits: &'static Habits,
    dice: Dice,
    /// The telegraphed shots, and whether the bot noticed each.
    shots: Vec<(Shot, bool)>,
    score: u32,
    /// The bot only dodges until this tick.
    thinking: u32,
}

impl Bot {
    pub fn new(seed: Seed, skill: Skill) -> Self {
        Self {
            habits: &HABITS[skill as usize],
            dice: Dice::new(seed, Stream::Bot),
            shots: Vec::new(),
            score: 0,
            thinking: 0,
        }
    }

    /// Returns the buttons for one tick. `runner` is the bot's own, including any client-side prediction.
    pub fn think(&mut self, view: &CandyView, runner: &Runner) -> Controls {
        let (now, score) = (view.state.tick, view.me().map_or(0, |me| me.score));
        if std::mem::replace(&mut self.score, score) != score {
            self.thinking = now + u32::from(runner.stride) + self.habits.thought;
        }
        if runner.is_trapped {
            return if runner.has_cleanser { Controls::DODGE } else { Controls::NONE };
        }
        if runner.stride > 1 || runner.is_stunned {
            return Controls::NONE;
        }
        let (danger, occupied) = (self.danger(view), view.occupied());
        let open = !(occupied | if runner.cleansing > 1 { Cells::default() } else { view.sticky });
        if danger.has(runner.cell) {
            return self.towards(runner.cell, open & !danger, open).map_or(Controls::NONE, |(way, _)| way.control());
        }
        if now < self.thinking {
            return Controls::NONE;
        }
        if self.dice.percent(self.habits.dithering) {
            self.thinking = now + self.habits.thought;
        }
        let is_near = (only(runner.cell).spread().spread() & occupied) != Cells::default();
        let smacks = is_near && now >= view.state.hand.smack && self.dice.percent(self.habits.spite);
        let (open, smack) = (open & !danger, if smacks { Controls::ATTACK } else { Controls::NONE });
        let chase = view.me().is_some_and(|me| me.is_charged).then(|| self.towards(runner.cell, occupied, open));
        let tiles = view.sweets.iter().filter(|(_, colour)| view.state.hand.fit(*colour).is_some());
        let plan = chase.flatten().filter(|&(_, steps)| steps <= 2);
        match plan.or_else(|| self.towards(runner.cell, tiles.map(|&(cell, _)| cell).collect::<Cells>() & open, open)) {
            Some((_, TOO_FAR..)) | None if runner.has_cleanser && view.sticky.count() > 100 => Controls::DODGE,
            Some((way, _)) => way.control() | smack,
            None => smack,
        }
    }

    fn danger(&mut self, view: &CandyView) -> Cells {
        self.shots.retain(|(shot, _)| view.state.shots.contains(shot));
        for &shot in &view.state.shots {
            if self.shots.iter().all(|&(known, _)| known != shot) {
                self.shots.push((shot, self.dice.percent(self.habits.attention)));
            }
        }
        let is_seen = |shot: &Shot| view.state.tick + view.card.flight >= shot.lands + self.habits.reaction;
        self.shots
            .iter()
            .filter(|(shot, is_noticed)| *is_noticed && is_seen(shot))
            .flat_map(|(shot, _)| shot.cells())
            .collect()
    }

    /// Returns the first direction and the length of a shortest path to any of `goals`. Ties are broken at random.
    fn towards(&mut self, here: Cell, goals: Cells, open: Cells) -> Option<(Way, usize)> {
        let mut ways = Way::ALL;
        ways.rotate_left(self.dice.below(4) as usize);
        let step = |(steps, ring): (usize, Cells)| {
            Some((ways.into_iter().find(|&way| ring.has(here.towards(way)))?, steps + 1))
        };
        rings(goals, open).enumerate().find_map(step)
    }
}
