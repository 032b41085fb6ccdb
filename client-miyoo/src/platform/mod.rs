//! The platform layer: the display, input, audio and rumble backends for the handheld, SDL and headless runs, and the
//! files, sockets and entropy that the portable client is handed. Nothing outside it knows which backend is in use.

mod art_folder;
mod backend;
pub mod data_folder;
pub mod entropy;
mod frame_pacer;
pub mod lan;
pub mod linux;
pub mod logging;
pub mod main_loop;
mod miyoo;
pub mod packs;
pub mod report;
#[cfg(feature = "desktop")]
mod sdl;
pub(crate) mod tcp;
pub mod update;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

pub use self::backend::Platform;
use self::linux::evdev::Keypad;
use self::linux::framebuffer;
use self::linux::framebuffer::LinuxFramebuffer;
use self::miyoo::{Firmware, RumbleMotor};
use crate::battery::Battery;
use crate::gfx::render::{RenderedFrame, Scaler};
use crate::input::button::RawInput;

/// The display backend, as chosen by `--display`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DisplayBackend {
    Auto,
    Fb,
    Sdl,
    Headless,
}

pub struct PlatformOptions<'a> {
    pub display: DisplayBackend,
    /// Whether to rotate the display by 180 degrees. `None` rotates it on a Miyoo, whose panel is mounted upside down.
    pub rotated: Option<bool>,
    /// The evdev device to read. `None` detects it.
    pub input: Option<&'a Path>,
    /// The folder in which the window's size and position are saved.
    pub data_folder: Option<&'a Path>,
    /// Whether a script or a benchmark drives the game, so that a missing display or input device is not an error.
    pub unattended: bool,
}

/// Opens the backend that `options` selects.
pub fn open(options: &PlatformOptions) -> Result<Box<dyn Platform>> {
    let has_desktop =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty()));
    match options.display {
        DisplayBackend::Headless => Ok(Box::<Headless>::default()),
        DisplayBackend::Sdl => open_window(options.data_folder),
        DisplayBackend::Auto if has_desktop && cfg!(feature = "desktop") => open_window(options.data_folder),
        DisplayBackend::Auto if !Path::new(framebuffer::DEVICE).exists() => match options.unattended {
            true => Ok(Box::<Headless>::default()),
            false => bail!("there is no display and no {}; use --display headless with --script", framebuffer::DEVICE),
        },
        DisplayBackend::Auto | DisplayBackend::Fb => {
            let keypad = match Keypad::open(options.input) {
                Err(_) if options.unattended && options.input.is_none() => None,
                keypad => Some(keypad?),
            };
            let firmware = Firmware::detect();
            let screen = LinuxFramebuffer::open(options.rotated.unwrap_or(firmware.is_some()))?;
            // Only a Miyoo has the motor on this GPIO pin. On another machine the pin could control anything.
            let motor = firmware.and_then(|_| RumbleMotor::open(Path::new(miyoo::GPIO_FOLDER)));
            Ok(Box::new(Handheld { screen, keypad, motor, firmware }))
        }
    }
}

#[cfg(feature = "desktop")]
fn open_window(data_folder: Option<&Path>) -> Result<Box<dyn Platform>> {
    Ok(Box::new(sdl::Window::open(data_folder)?))
}

#[cfg(not(feature = "desktop"))]
fn open_window(_: Option<&Path>) -> Result<Box<dyn Platform>> {
    bail!("this build is for handhelds and has no window; use --display fb")
}

struct Handheld {
    screen: LinuxFramebuffer,
    keypad: Option<Keypad>,
    motor: Option<RumbleMotor>,
    firmware: Option<Firmware>,
}

impl Platform for Handheld {
    fn poll(&mut self, input: &mut RawInput, _: bool) -> Result<bool> {
        self.keypad.as_mut().map_or(Ok(()), |keypad| keypad.poll(input)).map(|()| true)
    }

    fn present(&mut self, frame: &RenderedFrame) -> Result<()> {
        self.screen.present(frame);
        Ok(())
    }

    fn set_rumble(&mut self, is_on: bool) {
        if let Some(motor) = &self.motor {
            motor.set_running(is_on);
        }
    }

    fn battery(&self) -> Option<Battery> {
        miyoo::read_battery(self.firmware?.battery_file()?)
    }

    fn wait_for_vsync(&mut self) -> bool {
        self.screen.wait_for_vsync()
    }

    /// With page flipping, the loop does not sleep for 8 ms or less. The handheld's shortest sleep is 10 ms, and the
    /// next flip usually waits for vsync anyway.
    fn sleep_slack(&self) -> Duration {
        Duration::from_millis(if self.screen.can_flip() { 8 } else { 0 })
    }
}

#[derive(Default)]
struct Headless(Scaler);

impl Platform for Headless {
    fn poll(&mut self, _: &mut RawInput, _: bool) -> Result<bool> {
        Ok(true)
    }

    /// Produces the frame's lines and discards them, so that a headless frame does the same rendering work as a
    /// displayed one.
    fn present(&mut self, frame: &RenderedFrame) -> Result<()> {
        frame.for_each_line(&mut self.0, |line| _ = std::hint::black_box(line));
        Ok(())
    }
}
