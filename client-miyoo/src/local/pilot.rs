//! `autoplay`: plays the game through the buttons, using the game's bots.

use game::bot::{Bot, Walker};
use game::candy;
use game::content::Skill;
use protocol::{Body, Controls, Replica, TILE, Thing, Tile, Use};

use super::tamer::Tamer;
use crate::app::{App, Name};
use crate::button::{Button, Buttons};

const THOUGHT_MS: u32 = 33;
/// How long a button is held in a menu, and then how long it is released.
const PRESS_MS: u32 = 150;

/// How long autoplay tries to take all of a loot pile. Each item adds a little more time.
const LOOTING_MS: u32 = 1000;

const KEEPERS: [Name; 9] = [
    Name::Stash,
    Name::Compactor,
    Name::Trader,
    Name::Forge,
    Name::Bounties,
    Name::Codex,
    Name::Tower,
    Name::Stable,
    Name::Arena,
];
const IN_THE_ARENA: [Name; 2] = [Name::Lobby, Name::Candy];
const IN_THE_TOWER: [Name; 2] = [Name::Landing, Name::Battle];

const BINDINGS: [(Controls, Button); 11] = [
    (Controls::NORTH, Button::Up),
    (Controls::SOUTH, Button::Down),
    (Controls::WEST, Button::Left),
    (Controls::EAST, Button::Right),
    (Controls::ATTACK, Button::A),
    (Controls::DODGE, Button::B),
    (Controls::KEEP_FACING, Button::L1),
    (Controls::POTION, Button::X),
    (Controls::ABILITY, Button::Y),
    (Controls::USE, Button::R1),
    (Controls::EXTRACT, Button::Select),
];

/// Navigates to a goal screen. It walks to the entity that opens the screen, if there is one. Otherwise it takes the
/// first choice of each menu on the way to a run, and backs out of any other menu.
#[derive(Default)]
pub struct Pilot {
    bot: Option<Bot>,
    /// The tick of the run at which the bot was last updated.
    bot_tick: u32,
    walker: Walker,
    tamer: Tamer,
    /// The Candy Cannon bot, and the input number at its last decision.
    runner: Option<(candy::Bot, u16)>,
    plan: Controls,
    now: u32,
    looting_ms: u32,
}

impl Pilot {
    /// Creates an autoplayer whose run is played by `bot`.
    pub fn with(bot: Bot) -> Self {
        Self { bot: Some(bot), ..Self::default() }
    }

    /// Returns the buttons to hold in this frame, under the player's bindings.
    pub fn fly(&mut self, app: &App, goal: Name, elapsed_ms: u32) -> Buttons {
        app.layout().of_all(self.choose(app, goal, elapsed_ms))
    }

    /// Returns the buttons to hold in this frame, under the default bindings.
    fn choose(&mut self, app: &App, goal: Name, elapsed_ms: u32) -> Buttons {
        let before = self.now;
        self.now = before.wrapping_add(elapsed_ms);
        let is_down = app.is_ready() && (self.now / PRESS_MS).is_multiple_of(2);
        let press = |button| Buttons::NONE.with(button, is_down);
        match (app.screen(), app.world()) {
            (Name::Dungeon, Some((world, _)))
                if world.status().run.as_ref().is_some_and(|run| run.watching.is_some()) =>
            {
                press(Button::B)
            }
            (Name::Loot, world) => {
                let found = world.map_or(0, |(world, _)| world.pile().len());
                self.looting_ms += elapsed_ms;
                self.plan = Controls::NONE;
                press(if self.looting_ms < LOOTING_MS + 150 * found as u32 { Button::X } else { Button::B })
            }
            (Name::Dungeon, Some((world, body))) => {
                self.looting_ms = 0;
                // A script can move from one run to the next without autoplay seeing the town, so a tick that goes
                // backwards resets the bot.
                if world.tick() < std::mem::replace(&mut self.bot_tick, world.tick()) {
                    self.bot = None;
                }
                if before / THOUGHT_MS != self.now / THOUGHT_MS {
                    // The bot searches every room if the goal is a compactor, and otherwise leaves as soon as it can.
                    let greed = if goal == Name::Compactor { usize::MAX } else { 0 };
                    self.plan = self.bot.get_or_insert_with(|| Bot::new(0.into(), greed)).think(world, body);
                }
                let is_quiet = !app.field().foes(world).any(|foe| body.position.within(foe, 7 * TILE));
                match place_of(goal, world).filter(|_| is_quiet) {
                    Some(place) => self.visit(place, world, body).map_or_else(|| press(Button::R1), buttons),
                    None => buttons(self.plan),
                }
            }
            (Name::Hub, Some((world, body))) => {
                self.bot = None;
                let goal = match goal {
                    _ if KEEPERS.contains(&goal) => goal,
                    _ if IN_THE_TOWER.contains(&goal) => Name::Tower,
                    _ if IN_THE_ARENA.contains(&goal) => Name::Arena,
                    _ => Name::Portal,
                };
                let (width, height) = world.terrain().size();
                // The Tower's gate cannot be seen from the square.
                let (east, south) = if goal == Name::Tower { (8, 4) } else { (5, 5) };
                let square = Tile::new(i32::from(width) * east / 10, i32::from(height) * south / 10).centre();
                let step = match place_of(goal, world) {
                    Some(place) => self.visit(place, world, body),
                    None => Some(self.walker.towards(body.position, square, world).unwrap_or_default()),
                };
                step.map_or_else(|| press(Button::A), buttons)
            }
            (Name::Candy, _) if app.session().is_paused() => press(Button::L1),
            (Name::Candy, _) => {
                let Some((view, (runner, input))) = app.session().candy().zip(app.booth().runner()) else {
                    return Buttons::NONE;
                };
                let (bot, thought) = self
                    .runner
                    .get_or_insert_with(|| (candy::Bot::new(u64::from(view.card.me).into(), Skill::Hard), 0));
                if std::mem::replace(thought, input) == input {
                    Buttons::NONE
                } else {
                    buttons(bot.think(view, runner))
                }
            }
            (Name::Arena, _) if IN_THE_ARENA.contains(&goal) => press(Button::A),
            (Name::Lobby, _) if matches!(goal, Name::Candy | Name::Dungeon | Name::Result) => {
                (self.bot, self.runner) = (None, None);
                press(Button::A)
            }
            (Name::Battle, _) => self.tamer.fight(app),
            (Name::Tower | Name::Landing, _) if IN_THE_TOWER.contains(&goal) && !app.is_typing() => press(Button::A),
            (Name::Dungeon | Name::Hub, None) => press(Button::L1),
            (Name::Connecting | Name::Trust | Name::Error | Name::Queue, _) => Buttons::NONE,
            (
                Name::Title
                | Name::Characters
                | Name::Create
                | Name::Portal
                | Name::Entry
                | Name::Result
                | Name::Losses,
                _,
            ) if !app.is_typing() => press(Button::A),
            _ => press(Button::Menu),
        }
    }

    /// Returns the controls that walk towards `opener`, or `None` once it is within reach.
    fn visit(&mut self, place: &Thing, world: &Replica, body: &Body) -> Option<Controls> {
        let is_there = world.at_hand(body.position).is_some_and(|(thing, _)| thing.id == place.id);
        (!is_there).then(|| self.walker.towards(body.position, place.position, world).unwrap_or_default())
    }
}

/// Returns the visible entity that opens `screen`.
fn place_of(screen: Name, world: &Replica) -> Option<&Thing> {
    let opens = |usage: &Use| matches!(usage, Use::Screen { name, .. } if *name == screen.to_string());
    world
        .visible()
        .find(|(_, figure)| figure.usable.as_ref().is_some_and(|(_, usage)| opens(usage)))
        .map(|(thing, _)| thing)
}

fn buttons(controls: Controls) -> Buttons {
    BINDINGS.into_iter().fold(Buttons::NONE, |all, (control, button)| all.with(button, controls.has(control)))
}
