//! The platform layer: display, input, audio and rumble backends for the handheld, SDL and headless runs. Nothing
//! outside this module knows which backend is in use.

mod alsa;
mod framebuffer;
mod keypad;
pub mod onion;
mod page;
mod paging;
pub mod signals;
mod sound_server;
pub mod speaker;
#[cfg(feature = "desktop")]
mod window;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use self::framebuffer::Framebuffer;
use self::keypad::Keypad;
use self::onion::Motor;
use crate::battery::Battery;
use crate::button::{KeyNames, Thumbs};
use crate::render::Picture;

/// The number of frames between presentations of a frame that has not changed.
const REFRESH_FRAMES: u32 = 15;

/// The display backend, as chosen by `--display`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Display {
    Auto,
    Fb,
    Sdl,
    Headless,
}

/// A display and its input devices.
pub trait Platform {
    /// Reads pending input into `input`. Returns false if the player has closed the game. While `typing`, a keyboard's
    /// letter keys produce text instead of button presses.
    fn poll(&mut self, thumbs: &mut Thumbs, typing: bool) -> Result<bool>;

    /// Draws `frame` on the display.
    fn present(&mut self, picture: &Picture) -> Result<()>;

    /// Presents `frame` if it has changed. An unchanged frame is still presented every `REPAINT_INTERVAL_FRAMES`,
    /// because Onion draws its volume bar over the game and does not erase it.
    fn show(&mut self, picture: &Picture) -> Result<()> {
        if picture.repeats.is_multiple_of(REFRESH_FRAMES) { self.present(picture) } else { Ok(()) }
    }

    /// Returns how far ahead of schedule the main loop may run before it sleeps.
    fn slack(&self) -> Duration {
        Duration::ZERO
    }

    /// Waits for the display's next refresh. Returns false if the backend cannot.
    fn wait_for_refresh(&mut self) -> bool {
        false
    }

    fn is_minimised(&self) -> bool {
        false
    }

    /// Starts or stops the rumble motor, if there is one.
    fn rumble(&mut self, _runs: bool) {}

    fn battery(&self) -> Option<Battery> {
        None
    }

    /// Returns the keyboard keys to name in button hints, or `None` if the player is using a handheld or a gamepad.
    fn key_names(&self) -> Option<KeyNames> {
        None
    }
}

pub struct Wishes<'a> {
    pub display: Display,
    /// Whether to rotate the display by 180 degrees. `None` rotates it on Onion, whose panels are mounted upside down.
    pub rotated: Option<bool>,
    /// The evdev device to read. `None` detects it.
    pub input: Option<&'a Path>,
    /// The folder in which the window's size and position are saved.
    pub data_folder: Option<&'a Path>,
    /// Whether a script or a benchmark drives the game, so that a missing display or input device is not an error.
    pub unattended: bool,
}

/// Opens the backend that `options` selects.
pub fn open(wishes: &Wishes) -> Result<Box<dyn Platform>> {
    let has_desktop =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty()));
    match wishes.display {
        Display::Headless => Ok(Box::new(Headless)),
        Display::Sdl => open_window(wishes.data_folder),
        Display::Auto if has_desktop && cfg!(feature = "desktop") => open_window(wishes.data_folder),
        Display::Auto if !Path::new(framebuffer::DEVICE).exists() => match wishes.unattended {
            true => Ok(Box::new(Headless)),
            false => bail!("there is no display and no {}; use --display headless with --script", framebuffer::DEVICE),
        },
        Display::Auto | Display::Fb => {
            let keypad = match Keypad::open(wishes.input) {
                Err(_) if wishes.unattended && wishes.input.is_none() => None,
                keypad => Some(keypad?),
            };
            let screen = Framebuffer::open(wishes.rotated.unwrap_or_else(onion::is_here))?;
            // Only Onion devices have the motor on this GPIO pin. On another machine the pin could control anything.
            let motor = onion::is_here().then(|| Motor::open(Path::new(onion::GPIO))).flatten();
            Ok(Box::new(Handheld { screen, keypad, motor }))
        }
    }
}

#[cfg(feature = "desktop")]
fn open_window(data_folder: Option<&Path>) -> Result<Box<dyn Platform>> {
    Ok(Box::new(window::Window::open(data_folder)?))
}

#[cfg(not(feature = "desktop"))]
fn open_window(_: Option<&Path>) -> Result<Box<dyn Platform>> {
    bail!("this build is for handhelds and has no window; use --display fb")
}

struct Handheld {
    screen: Framebuffer,
    keypad: Option<Keypad>,
    motor: Option<Motor>,
}

impl Platform for Handheld {
    fn poll(&mut self, thumbs: &mut Thumbs, _: bool) -> Result<bool> {
        self.keypad.as_mut().map_or(Ok(()), |keypad| keypad.poll(thumbs)).map(|()| true)
    }

    fn present(&mut self, picture: &Picture) -> Result<()> {
        self.screen.present(picture);
        Ok(())
    }

    fn rumble(&mut self, runs: bool) {
        self.motor.iter().for_each(|motor| motor.run(runs));
    }

    fn battery(&self) -> Option<Battery> {
        onion::battery(Path::new(onion::GAUGE))
    }

    fn wait_for_refresh(&mut self) -> bool {
        self.screen.wait_for_refresh()
    }

    /// The handheld's shortest sleep is 10 ms, and a page flip usually waits for vsync anyway.
    fn slack(&self) -> Duration {
        Duration::from_millis(if self.screen.flips() { 8 } else { 0 })
    }
}

struct Headless;

impl Platform for Headless {
    fn poll(&mut self, _: &mut Thumbs, _: bool) -> Result<bool> {
        Ok(true)
    }

    /// Composes the frame and discards it, so that a headless frame costs as much as a real one.
    fn present(&mut self, picture: &Picture) -> Result<()> {
        picture.lines(false, |line| _ = std::hint::black_box(line));
        Ok(())
    }
}
