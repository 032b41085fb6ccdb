//! The handheld's button input, through evdev. The device is never grabbed, because the firmware reads it too.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use evdev::{Device, EventSummary, KeyCode};

use crate::input::button::{Button, Buttons, RawInput};
use crate::platform::miyoo::Firmware;

/// The evdev key code of each button, in the order of [`Button::ALL`].
const KEY_CODES: [KeyCode; Button::ALL.len()] = [
    KeyCode::KEY_UP,
    KeyCode::KEY_DOWN,
    KeyCode::KEY_LEFT,
    KeyCode::KEY_RIGHT,
    KeyCode::KEY_SPACE,
    KeyCode::KEY_LEFTCTRL,
    KeyCode::KEY_LEFTSHIFT,
    KeyCode::KEY_LEFTALT,
    KeyCode::KEY_E,
    KeyCode::KEY_T,
    KeyCode::KEY_TAB,
    KeyCode::KEY_BACKSPACE,
    KeyCode::KEY_RIGHTCTRL,
    KeyCode::KEY_ENTER,
    KeyCode::KEY_ESC,
];
const MIYOO_DEVICE: &str = "/dev/input/event0";
const RELEASE: i32 = 0;
const PRESS: i32 = 1;

pub(crate) struct Keypad(Device);

impl Keypad {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let has_buttons = |device: &Device| {
            device
                .supported_keys()
                .is_some_and(|keys| KEY_CODES[..=Button::B as usize].iter().all(|&code| keys.contains(code)))
        };
        let open =
            |path: &Path| Device::open(path).with_context(|| format!("cannot read buttons from {}", path.display()));
        let device = match path {
            Some(path) => open(path)?,
            None => match evdev::enumerate().filter(|(_, device)| has_buttons(device)).min_by(|a, b| a.0.cmp(&b.0)) {
                Some((_, device)) => device,
                // Fall back to the Miyoo's usual device, in case its driver does not advertise its keys.
                None if Firmware::detect().is_some() => open(Path::new(MIYOO_DEVICE))?,
                None => anyhow::bail!("no device in /dev/input has a D-pad and buttons; name one with --input"),
            },
        };
        device.set_nonblocking(true)?;
        Ok(Self(device))
    }

    pub fn poll(&mut self, input: &mut RawInput) -> Result<()> {
        let events = match self.0.fetch_events() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return Ok(()),
            events => events.context("cannot read the buttons")?,
        };
        for event in events {
            if let EventSummary::Key(_, code, value) = event.destructure() {
                apply_key(code, value, input);
            }
        }
        Ok(())
    }
}

fn apply_key(code: KeyCode, value: i32, input: &mut RawInput) {
    if code == KeyCode::KEY_POWER {
        // Release every button. The power button turns the screen off, and Onion grabs the device while it is off, so
        // the real release events would never arrive.
        input.held = Buttons::NONE;
    } else if let (Some(index), RELEASE | PRESS) = (KEY_CODES.iter().position(|&known| known == code), value) {
        input.set(Button::ALL[index], value == PRESS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_event_of_the_power_key_releases_every_button() {
        const REPEAT: i32 = 2;
        for value in [PRESS, RELEASE, REPEAT] {
            let mut input = RawInput::default();
            for code in KEY_CODES {
                apply_key(code, PRESS, &mut input);
            }
            assert_eq!(input.held.buttons().count(), KEY_CODES.len());
            apply_key(KeyCode(116), value, &mut input);
            apply_key(KEY_CODES[0], REPEAT, &mut input);
            assert_eq!(input.held, Buttons::NONE);
        }
    }
}
