//! `Platform`: the interface of a display backend and its input devices.

use std::time::Duration;

use anyhow::Result;

use crate::battery::Battery;
use crate::gfx::render::RenderedFrame;
use crate::input::button::{KeyNames, RawInput};

/// How often an unchanged frame is presented again, in frames.
const REPAINT_INTERVAL_FRAMES: u32 = 15;

/// A display and its input devices.
pub trait Platform {
    /// Reads pending input into `input`. Returns false if the player has closed the game. While `typing`, a keyboard's
    /// letter keys produce text instead of button presses.
    fn poll(&mut self, input: &mut RawInput, typing: bool) -> Result<bool>;

    /// Draws `frame` on the display.
    fn present(&mut self, frame: &RenderedFrame) -> Result<()>;

    /// Presents `frame` if it has changed. An unchanged frame is still presented every `REPAINT_INTERVAL_FRAMES`,
    /// because Onion draws its volume bar over the game and does not erase it.
    fn present_if_needed(&mut self, frame: &RenderedFrame) -> Result<()> {
        if frame.repeat_count.is_multiple_of(REPAINT_INTERVAL_FRAMES) { self.present(frame) } else { Ok(()) }
    }

    /// Returns how far ahead of schedule the main loop may run before it sleeps.
    fn sleep_slack(&self) -> Duration {
        Duration::ZERO
    }

    /// Waits for the display's next refresh. Returns false if the backend cannot.
    fn wait_for_vsync(&mut self) -> bool {
        false
    }

    fn is_minimised(&self) -> bool {
        false
    }

    /// Starts or stops the rumble motor, if there is one.
    fn set_rumble(&mut self, _is_on: bool) {}

    fn battery(&self) -> Option<Battery> {
        None
    }

    /// Returns the keyboard keys to name in button hints, or `None` if the player is using a handheld or a gamepad.
    fn key_names(&self) -> Option<KeyNames> {
        None
    }
}
