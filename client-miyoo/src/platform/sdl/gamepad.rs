//! Gamepad input through SDL. All connected gamepads control the same buttons.

use sdl2::controller::{Axis, Button as PadButton, GameController};
use sdl2::event::Event;
use sdl2::{GameControllerSubsystem, Sdl};

use crate::input::button::{Button, Buttons, RawInput};

/// The dead zone: how far a stick or a trigger must move to count as pressed, out of 32,767.
const AXIS_THRESHOLD: i16 = 14_000;

pub(super) struct Gamepads {
    subsystem: Option<GameControllerSubsystem>,
    /// The open gamepads. SDL reports events only from those that are kept open.
    open: Vec<GameController>,
    pressed: Buttons,
    /// The buttons held by sticks and triggers. They are tracked apart from `pressed`, so that a centred stick does not
    /// release the D-pad.
    axis_buttons: Buttons,
}

impl Gamepads {
    pub fn new(sdl: &Sdl) -> Self {
        let subsystem = sdl.game_controller().inspect_err(|error| tracing::warn!("no gamepads: {error}")).ok();
        Self { subsystem, open: Vec::new(), pressed: Buttons::NONE, axis_buttons: Buttons::NONE }
    }

    /// Applies an SDL event, and returns whether it pressed a button.
    pub fn handle(&mut self, event: &Event, input: &mut RawInput) -> bool {
        let before = self.held();
        match *event {
            Event::ControllerButtonDown { button, .. } => self.pressed |= button_binding(button),
            Event::ControllerButtonUp { button, .. } => self.pressed &= !button_binding(button),
            Event::ControllerAxisMotion { axis, value, .. } => self.update_axis(axis, value),
            Event::ControllerDeviceAdded { which, .. } => {
                self.open.retain(GameController::attached);
                self.open.extend(self.subsystem.as_ref().and_then(|gamepads| gamepads.open(which).ok()));
            }
            _ => {}
        }
        let new = self.held() & !before;
        for button in new.buttons() {
            input.set(button, true);
        }
        new != Buttons::NONE
    }

    pub fn held(&self) -> Buttons {
        self.pressed | self.axis_buttons
    }

    pub fn release_all(&mut self) {
        self.pressed = Buttons::NONE;
        self.axis_buttons = Buttons::NONE;
    }

    pub fn set_rumble(&mut self, is_on: bool) {
        let strength = if is_on { 0x9000 } else { 0 };
        for gamepad in &mut self.open {
            // Not every gamepad has a motor.
            let _ = gamepad.set_rumble(strength, strength, 1000);
        }
    }

    fn update_axis(&mut self, axis: Axis, value: i16) {
        let less = value < -AXIS_THRESHOLD;
        let more = value > AXIS_THRESHOLD;
        self.axis_buttons = match axis {
            Axis::LeftX => self.axis_buttons.with(Button::Left, less).with(Button::Right, more),
            Axis::LeftY => self.axis_buttons.with(Button::Up, less).with(Button::Down, more),
            Axis::TriggerLeft => self.axis_buttons.with(Button::L2, more),
            Axis::TriggerRight => self.axis_buttons.with(Button::R2, more),
            Axis::RightX | Axis::RightY => self.axis_buttons,
        };
    }
}

fn button_binding(button: PadButton) -> Buttons {
    Buttons::from(match button {
        PadButton::DPadUp => Button::Up,
        PadButton::DPadDown => Button::Down,
        PadButton::DPadLeft => Button::Left,
        PadButton::DPadRight => Button::Right,
        PadButton::A => Button::A,
        PadButton::B => Button::B,
        PadButton::X => Button::X,
        PadButton::Y => Button::Y,
        PadButton::LeftShoulder => Button::L1,
        PadButton::RightShoulder => Button::R1,
        PadButton::Back => Button::Select,
        PadButton::Start => Button::Start,
        PadButton::Guide => Button::Menu,
        _ => return Buttons::NONE,
    })
}
