//! Turns a dungeon bot's menu commands into button presses: the belt, the bag and the choice of a boon.

use std::collections::VecDeque;

use protocol::{Command, Replica, Slot};

use crate::app::{App, ScreenId};
use crate::input::button::{Button, Buttons};
use crate::modes::dungeon::DungeonScreen;

/// How long a press holds its button, and then how long it releases it.
const PRESS_MS: u32 = 70;
/// The time for which a new menu is left alone, since it ignores A at first.
const MENU_DELAY_MS: u32 = 500;

/// A sequence of presses, each for one screen. It is dropped if another screen shows when a press is due.
#[derive(Default)]
pub(super) struct PressQueue {
    presses: VecDeque<Press>,
    /// The time spent on the first press.
    elapsed_ms: u32,
}

struct Press {
    screen: ScreenId,
    button: Button,
    delay_ms: u32,
}

impl PressQueue {
    pub fn is_empty(&self) -> bool {
        self.presses.is_empty()
    }

    /// Queues the presses that give `command` from the screen that is showing, if the buttons can give it there.
    pub fn push_command(&mut self, command: Command, app: &App, world: &Replica) {
        match (command, app.screen()) {
            (Command::Consume(number), ScreenId::Dungeon) => self.push_belt(Some(number), app, world),
            (Command::Wear(item) | Command::Drop(item), ScreenId::Dungeon) => {
                // The bag opens on its last item. Its first column has a cell in every row.
                let bag = &world.loadout().bag;
                let Some(index) = bag.iter().position(|card| card.id == item) else { return };
                let (last, columns) = (bag.len() - 1, Slot::ALL.len());
                self.push(ScreenId::Dungeon, Button::Select, 1, 0);
                self.push(ScreenId::Bag, Button::Left, last % columns, PRESS_MS);
                self.push(ScreenId::Bag, Button::Up, last / columns - index / columns, PRESS_MS);
                self.push(ScreenId::Bag, Button::Right, index % columns, PRESS_MS);
                self.push(
                    ScreenId::Bag,
                    if command == Command::Drop(item) { Button::Y } else { Button::A },
                    1,
                    MENU_DELAY_MS,
                );
                self.push(ScreenId::Bag, Button::B, 1, 0);
            }
            (Command::ChooseBoon(_), ScreenId::Dungeon) => {
                self.push(ScreenId::Dungeon, Button::Select, 1, 0);
                self.push(ScreenId::Bag, Button::R1, 1, PRESS_MS);
            }
            (Command::ChooseBoon(number), ScreenId::Boon) => {
                let place = world.build().offer.iter().position(|boon| boon.number == number).unwrap_or(0);
                self.push(ScreenId::Boon, Button::Right, place, PRESS_MS);
                self.push(ScreenId::Boon, Button::A, 1, MENU_DELAY_MS);
            }
            _ => {}
        }
    }

    /// Queues the presses that drink a potion, if a consumable is picked instead. Returns whether one is.
    pub fn push_potion(&mut self, app: &App, world: &Replica) -> bool {
        let is_needed = picked(app, world).is_some() && self.is_empty();
        if is_needed {
            self.push_belt(None, app, world);
        }
        is_needed
    }

    /// Queues the presses that use a consumable, or with `None` a potion.
    fn push_belt(&mut self, wanted: Option<u16>, app: &App, world: &Replica) {
        let pouch = &world.build().pouch;
        // The belt's first place is the potion.
        let place = |number| pouch.iter().position(|it| Some(it.number) == number).map_or(0, |it| it + 1);
        let places = pouch.len() + 1;
        self.push(ScreenId::Dungeon, Button::L1, (place(wanted) + places - place(picked(app, world))) % places, 0);
        self.push(ScreenId::Dungeon, Button::X, 1, 0);
    }

    /// Advances the sequence, and returns the button to hold in this frame.
    pub fn advance(&mut self, screen: ScreenId, elapsed_ms: u32) -> Buttons {
        let Some(press) = self.presses.front() else { return Buttons::NONE };
        let (button, is_due) = (press.button, self.elapsed_ms >= press.delay_ms);
        let pressed_ms = self.elapsed_ms.saturating_sub(press.delay_ms);
        let is_down = is_due && pressed_ms < PRESS_MS && screen == press.screen;
        self.elapsed_ms += elapsed_ms;
        if is_due && pressed_ms < elapsed_ms && screen != press.screen {
            *self = Self::default();
        } else if pressed_ms >= 2 * PRESS_MS {
            self.presses.pop_front();
            self.elapsed_ms = 0;
        }
        Buttons::NONE.with(button, is_down)
    }

    fn push(&mut self, screen: ScreenId, button: Button, times: usize, delay_ms: u32) {
        self.presses.extend((0..times).map(|_| Press { screen, button, delay_ms }));
    }
}

fn picked(app: &App, world: &Replica) -> Option<u16> {
    app.base_screen::<DungeonScreen>()?.picked_consumable(world)
}
