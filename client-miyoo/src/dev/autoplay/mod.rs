//! `autoplay`: plays the game through the buttons, using the game's bots.

use game::content::Difficulty;
use game::modes::candy;
use game::modes::dungeon::bot::{Bot, Navigator};
use protocol::{Controls, Interaction, MoveState, Replica, TILE, Thing, Tile};

use crate::app::{App, ScreenId};
use crate::input::button::{Button, Buttons};
use crate::modes::tower::autoplay::TowerAutoplay;

const THINK_INTERVAL_MS: u32 = 33;
/// How long a button is held in a menu, and then how long it is released.
const PRESS_MS: u32 = 150;

/// How long autoplay tries to take all of a loot pile. Each item adds a little more time.
const LOOTING_MS: u32 = 1000;

const KEEPER_SCREENS: [ScreenId; 9] = [
    ScreenId::Stash,
    ScreenId::Compactor,
    ScreenId::Trader,
    ScreenId::Forge,
    ScreenId::Bounties,
    ScreenId::Codex,
    ScreenId::Tower,
    ScreenId::Stable,
    ScreenId::Arena,
];
const ARENA_SCREENS: [ScreenId; 2] = [ScreenId::Lobby, ScreenId::Candy];
const TOWER_SCREENS: [ScreenId; 2] = [ScreenId::Landing, ScreenId::Battle];

const CONTROL_BUTTONS: [(Controls, Button); 11] = [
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
pub struct Autoplay {
    bot: Option<Bot>,
    /// The tick of the run at which the bot was last updated.
    bot_tick: u32,
    navigator: Navigator,
    tower: TowerAutoplay,
    /// The Candy Cannon bot, and the input number at its last decision.
    candy_bot: Option<(candy::Bot, u16)>,
    plan: Controls,
    now_ms: u32,
    looting_ms: u32,
}

impl Autoplay {
    /// Creates an autoplayer whose run is played by `bot`.
    pub fn with_bot(bot: Bot) -> Self {
        Self { bot: Some(bot), ..Self::default() }
    }

    /// Returns the buttons to hold in this frame, under the player's bindings.
    pub fn buttons(&mut self, app: &App, goal: ScreenId, elapsed_ms: u32) -> Buttons {
        app.bindings().bound_buttons(self.default_buttons(app, goal, elapsed_ms))
    }

    /// Returns the buttons to hold in this frame, under the default bindings.
    fn default_buttons(&mut self, app: &App, goal: ScreenId, elapsed_ms: u32) -> Buttons {
        let before = self.now_ms;
        self.now_ms = before.wrapping_add(elapsed_ms);
        let is_down = app.is_ready() && (self.now_ms / PRESS_MS).is_multiple_of(2);
        let press = |button| Buttons::NONE.with(button, is_down);
        match (app.screen(), app.world()) {
            (ScreenId::Dungeon, Some((world, _)))
                if world.status().run.as_ref().is_some_and(|run| run.spectating.is_some()) =>
            {
                press(Button::B)
            }
            (ScreenId::Loot, world) => {
                let found = world.map_or(0, |(world, _)| world.nearby_loot().len());
                self.looting_ms += elapsed_ms;
                self.plan = Controls::NONE;
                press(if self.looting_ms < LOOTING_MS + 150 * found as u32 { Button::X } else { Button::B })
            }
            (ScreenId::Dungeon, Some((world, body))) => {
                self.looting_ms = 0;
                // A script can move from one run to the next without autoplay seeing the town, so a tick that goes
                // backwards resets the bot.
                if world.tick() < std::mem::replace(&mut self.bot_tick, world.tick()) {
                    self.bot = None;
                }
                if before / THINK_INTERVAL_MS != self.now_ms / THINK_INTERVAL_MS {
                    // The bot searches every room if the goal is a compactor, and otherwise leaves as soon as it can.
                    let chest_quota = if goal == ScreenId::Compactor { usize::MAX } else { 0 };
                    self.plan = self.bot.get_or_insert_with(|| Bot::new(0.into(), chest_quota)).think(world, body);
                }
                let is_quiet =
                    !app.client_world().enemy_positions(world).any(|enemy| body.position.within(enemy, 7 * TILE));
                match find_opener(goal, world).filter(|_| is_quiet) {
                    Some(opener) => self.walk_to(opener, world, body).map_or_else(|| press(Button::R1), to_buttons),
                    None => to_buttons(self.plan),
                }
            }
            (ScreenId::Hub, Some((world, body))) => {
                self.bot = None;
                let goal = match goal {
                    _ if KEEPER_SCREENS.contains(&goal) => goal,
                    _ if TOWER_SCREENS.contains(&goal) => ScreenId::Tower,
                    _ if ARENA_SCREENS.contains(&goal) => ScreenId::Arena,
                    _ => ScreenId::Portal,
                };
                let (width, height) = world.terrain().size();
                // The Tower's gate cannot be seen from the square.
                let (east, south) = if goal == ScreenId::Tower { (8, 4) } else { (5, 5) };
                let square = Tile::new(i32::from(width) * east / 10, i32::from(height) * south / 10).centre();
                let step = match find_opener(goal, world) {
                    Some(opener) => self.walk_to(opener, world, body),
                    None => Some(self.navigator.step_towards(body.position, square, world).unwrap_or_default()),
                };
                step.map_or_else(|| press(Button::A), to_buttons)
            }
            (ScreenId::Candy, _) if app.session().is_paused() => press(Button::L1),
            (ScreenId::Candy, _) => {
                let Some((view, (runner, input))) = app.session().candy().zip(app.candy_client().runner()) else {
                    return Buttons::NONE;
                };
                let (bot, last_input) = self
                    .candy_bot
                    .get_or_insert_with(|| (candy::Bot::new(u64::from(view.card.me).into(), Difficulty::Hard), 0));
                if std::mem::replace(last_input, input) == input {
                    Buttons::NONE
                } else {
                    to_buttons(bot.think(view, runner))
                }
            }
            (ScreenId::Arena, _) if ARENA_SCREENS.contains(&goal) => press(Button::A),
            (ScreenId::Lobby, _) if matches!(goal, ScreenId::Candy | ScreenId::Dungeon | ScreenId::Result) => {
                (self.bot, self.candy_bot) = (None, None);
                press(Button::A)
            }
            (ScreenId::Battle, _) => self.tower.buttons(app),
            (ScreenId::Tower | ScreenId::Landing, _) if TOWER_SCREENS.contains(&goal) && !app.is_typing() => {
                press(Button::A)
            }
            (ScreenId::Dungeon | ScreenId::Hub, None) => press(Button::L1),
            (ScreenId::Connecting | ScreenId::Trust | ScreenId::Error | ScreenId::Queue, _) => Buttons::NONE,
            (
                ScreenId::Title
                | ScreenId::Characters
                | ScreenId::Create
                | ScreenId::Portal
                | ScreenId::Entry
                | ScreenId::Result
                | ScreenId::Losses,
                _,
            ) if !app.is_typing() => press(Button::A),
            _ => press(Button::Menu),
        }
    }

    /// Returns the controls that walk towards `opener`, or `None` once it is within reach.
    fn walk_to(&mut self, opener: &Thing, world: &Replica, body: &MoveState) -> Option<Controls> {
        let is_there = world.nearest_usable(body.position).is_some_and(|(thing, _)| thing.id == opener.id);
        (!is_there).then(|| self.navigator.step_towards(body.position, opener.position, world).unwrap_or_default())
    }
}

/// Returns the visible entity that opens `screen`.
fn find_opener(screen: ScreenId, world: &Replica) -> Option<&Thing> {
    let opens = |usage: &Interaction| matches!(usage, Interaction::Screen { name, .. } if *name == screen.to_string());
    world
        .visible()
        .find(|(_, archetype)| archetype.interaction.as_ref().is_some_and(|(_, usage)| opens(usage)))
        .map(|(thing, _)| thing)
}

fn to_buttons(controls: Controls) -> Buttons {
    CONTROL_BUTTONS.into_iter().fold(Buttons::NONE, |all, (control, button)| all.with(button, controls.has(control)))
}
