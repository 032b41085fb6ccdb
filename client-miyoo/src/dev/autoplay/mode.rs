//! `ModeAutoplay`: how autoplay reaches and plays one game mode.

use protocol::Controls;

use crate::app::{App, ScreenId};
use crate::input::button::{Button, Buttons};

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

pub(in crate::dev) trait ModeAutoplay {
    /// Returns the way from town to `goal`, if that is one of this mode's screens.
    fn entrance(&self, _goal: ScreenId) -> Option<Entrance> {
        None
    }

    /// Decides this frame's input. Returns `None` to leave the screen to the other modes, or to autoplay's default
    /// handling of menus.
    fn decide(&mut self, app: &App, goal: ScreenId) -> Option<Decision>;

    /// Forgets the last match. It is called after any mode decides [`Decision::StartMatch`].
    fn reset(&mut self) {}
}

/// A screen that an entity in town opens, and where to look for that entity.
pub(in crate::dev) struct Entrance {
    pub screen: ScreenId,
    /// A place from which the entity can be seen, in tenths of the town's width and height.
    pub viewpoint: (i32, i32),
}

impl Entrance {
    /// Returns an entrance that can be seen from the town square.
    pub fn near_town_square(screen: ScreenId) -> Self {
        Self { screen, viewpoint: (5, 5) }
    }
}

pub(in crate::dev) enum Decision {
    /// Holds these buttons in this frame.
    Hold(Buttons),
    /// Holds the buttons that give the hero these controls, however the style turns the world.
    Steer(Controls),
    /// Taps a button repeatedly, as in a menu.
    Tap(Button),
    /// Taps A to start a match, and resets autoplay's bots for it.
    StartMatch,
}

/// Returns the default buttons that give these controls.
pub(in crate::dev) fn to_buttons(controls: Controls) -> Buttons {
    CONTROL_BUTTONS.into_iter().fold(Buttons::NONE, |all, (control, button)| all.with(button, controls.has(control)))
}

/// Returns `buttons` with the D-pad's direction changed by `turn`.
pub(in crate::dev) fn turn_d_pad(buttons: Buttons, turn: impl Fn(Controls) -> Controls) -> Buttons {
    let d_pad = &CONTROL_BUTTONS[..4];
    let turned = turn(d_pad.iter().filter(|(_, button)| buttons.has(*button)).map(|&(control, _)| control).collect());
    d_pad.iter().fold(buttons, |all, &(control, button)| all.with(button, turned.has(control)))
}
