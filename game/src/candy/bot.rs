//! A Candy Cannon player that is a program. It sees what a client is sent, and answers with buttons.

use protocol::{CandyView, Cell, Cells, Controls, Runner, Shot, Way};

use super::board::{only, rings};
use crate::chance::{Dice, Seed, Stream};
use crate::content::Skill;

/// How a bot of one skill falls short.
struct Habits {
    /// The ticks until it sees a warning, and the percentage of them that it ever does.
    reaction: u32,
    attention: i32,
    /// The ticks that it stands after taking a tile, and the percentage of steps before which it stands for as long.
    thought: u32,
    dithering: i32,
    /// The percentage of chances to smack that it takes.
    spite: i32,
}

const HABITS: [Habits; 3] = [
    Habits { reaction: 16, attention: 65, thought: 13, dithering: 14, spite: 4 },
    Habits { reaction: 11, attention: 85, thought: 8, dithering: 7, spite: 12 },
    Habits { reaction: 7, attention: 97, thought: 4, dithering: 2, spite: 30 },
];
/// It uses a Cleanser to get at a tile if there is none that it can walk to within this many steps.
const TOO_FAR: usize = 16;

pub struct Bot {
    habits: &'static Habits,
    dice: Dice,
    /// The warnings in view, and whether it has noticed each.
    shots: Vec<(Shot, bool)>,
    score: u32,
    /// It does nothing but dodge until this tick.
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

    /// The buttons for one tick. `runner` is its own, as a client has predicted it.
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

    /// The first step to the nearest of `goals`, and how many there are. Of equal ways it takes any.
    fn towards(&mut self, here: Cell, goals: Cells, open: Cells) -> Option<(Way, usize)> {
        let mut ways = Way::ALL;
        ways.rotate_left(self.dice.below(4) as usize);
        let step = |(steps, ring): (usize, Cells)| {
            Some((ways.into_iter().find(|&way| ring.has(here.towards(way)))?, steps + 1))
        };
        rings(goals, open).enumerate().find_map(step)
    }
}
