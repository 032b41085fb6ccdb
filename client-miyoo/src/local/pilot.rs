//! `autoplay`: the game's bot, with a thumb on the buttons.

use game::bot::{Bot, Walker};
use protocol::{Body, Controls, Figure, Replica, Tile, Use};

use crate::app::{App, Name};
use crate::button::{Button, Buttons};

const THOUGHT_MS: u32 = 33;
/// In a menu, a button is down for this long and then up for as long.
const PRESS_MS: u32 = 150;

/// How long it tries to take all of a pile, and a little more for each item.
const LOOTING_MS: u32 = 1000;

const BINDINGS: [(Controls, Button); 10] = [
    (Controls::NORTH, Button::Up),
    (Controls::SOUTH, Button::Down),
    (Controls::WEST, Button::Left),
    (Controls::EAST, Button::Right),
    (Controls::ATTACK, Button::A),
    (Controls::DODGE, Button::B),
    (Controls::POTION, Button::X),
    (Controls::ABILITY, Button::Y),
    (Controls::USE, Button::R1),
    (Controls::EXTRACT, Button::Select),
];

/// Takes the first choice of each menu on the way to a run, and backs out of any other.
#[derive(Default)]
pub struct Pilot {
    bot: Option<Bot>,
    walker: Walker,
    plan: Controls,
    now: u32,
    looting_ms: u32,
}

impl Pilot {
    /// The buttons to hold in this frame.
    pub fn fly(&mut self, app: &App, elapsed_ms: u32) -> Buttons {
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
                if before / THOUGHT_MS != self.now / THOUGHT_MS {
                    self.plan = self.bot.get_or_insert_with(|| Bot::new(0.into(), 0)).think(world, body);
                }
                buttons(self.plan)
            }
            (Name::Hub, Some((world, body))) => {
                self.bot = None;
                self.walk_to_portal(world, body).map_or_else(|| press(Button::A), buttons)
            }
            (Name::Dungeon | Name::Hub, None) => press(Button::L1),
            (Name::Connecting | Name::Trust | Name::Error | Name::Queue, _) => Buttons::NONE,
            (Name::Title | Name::Characters | Name::Create | Name::Portal | Name::Entry | Name::Result, _)
                if !app.is_typing() =>
            {
                press(Button::A)
            }
            _ => press(Button::Menu),
        }
    }

    /// `None` once it is there.
    fn walk_to_portal(&mut self, world: &Replica, body: &Body) -> Option<Controls> {
        let is_portal = |figure: &Figure| matches!(&figure.usable, Some((_, Use::Screen(name))) if name == "portal");
        if world.at_hand(body.position).is_some_and(|(_, figure)| is_portal(figure)) {
            return None;
        }
        let (width, height) = world.terrain().size();
        let square = Tile::new(i32::from(width) / 2, i32::from(height) / 2);
        let portal = world.visible().find(|(_, figure)| is_portal(figure)).map(|(thing, _)| thing.position.tile());
        let goal = portal.map_or(square, |portal| portal.offset(0, 1));
        Some(self.walker.towards(body.position, goal.centre(), world).unwrap_or_default())
    }
}

fn buttons(controls: Controls) -> Buttons {
    BINDINGS.into_iter().fold(Buttons::NONE, |all, (control, button)| all.with(button, controls.has(control)))
}
