//! A desktop window, with a keyboard and any gamepad that SDL knows.

use anyhow::{Context, Error, Result};
use sdl2::controller::{Axis, Button as PadButton, GameController};
use sdl2::event::Event;
use sdl2::keyboard::{Keycode, Scancode};
use sdl2::pixels::PixelFormatEnum;
use sdl2::render::{Texture, WindowCanvas};
use sdl2::video::FullscreenType;
use sdl2::{EventPump, GameControllerSubsystem};

use super::Platform;
use crate::button::{Button, KeyNames, Thumbs};
use crate::render::Picture;
use crate::scene::{HEIGHT, WIDTH};

const KEY_NAMES: KeyNames =
    &["Arrows", "Arrows", "Arrows", "Arrows", "Z", "X", "C", "V", "Q", "E", "M", "T", "Tab", "Enter", "Esc"];
/// While letters are text, the keys that are left.
const TYPING_NAMES: KeyNames =
    &["Arrows", "Arrows", "Arrows", "Arrows", "", "", "", "", "", "", "", "", "", "Enter", "Esc"];
/// How far a stick or a trigger must go to count as pressed.
const TILT: i16 = 14_000;

pub(super) struct Window {
    canvas: WindowCanvas,
    texture: Texture<'static>,
    events: EventPump,
    gamepads: Option<GameControllerSubsystem>,
    /// SDL reports a gamepad only while it is held open.
    open_gamepads: Vec<GameController>,
    /// What the sticks and triggers are pressing, so that one at rest does not release the D-pad.
    tilted: Thumbs,
    on_gamepad: bool,
    typing: bool,
}

impl Window {
    pub fn open() -> Result<Self> {
        // The game's own handlers save before they exit.
        sdl2::hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
        let sdl = sdl2::init().map_err(Error::msg)?;
        let video = sdl.video().map_err(Error::msg).context("cannot open a window")?;
        let scale = video.display_usable_bounds(0).map_or(1, |room| (room.height() / (HEIGHT as u32 + 20)).clamp(1, 2));
        let window = video
            .window("Blackthorn", WIDTH as u32 * scale, HEIGHT as u32 * scale)
            .position_centered()
            .resizable()
            .build()?;
        let mut canvas = window.into_canvas().build()?;
        canvas.set_logical_size(WIDTH as u32, HEIGHT as u32)?;
        video.text_input().start();
        // There is one window for the life of the process, and its texture must borrow from something that long.
        let textures = Box::leak(Box::new(canvas.texture_creator()));
        Ok(Self {
            texture: textures.create_texture_streaming(PixelFormatEnum::RGB888, WIDTH as u32, HEIGHT as u32)?,
            canvas,
            events: sdl.event_pump().map_err(Error::msg)?,
            gamepads: sdl.game_controller().inspect_err(|error| tracing::warn!("no gamepads: {error}")).ok(),
            open_gamepads: Vec::new(),
            tilted: Thumbs::default(),
            on_gamepad: false,
            typing: false,
        })
    }

    fn press_key(&mut self, key: Keycode, place: Scancode, repeat: bool, thumbs: &mut Thumbs) -> Result<()> {
        self.on_gamepad = false;
        match key_button(key, place) {
            _ if key == Keycode::BACKSPACE && self.typing => thumbs.typed.push(Thumbs::ERASE),
            _ if repeat || self.typing && (0x20..0x7f).contains(&key.into_i32()) => {}
            Some(button) => thumbs.set(button, true),
            None if key == Keycode::F11 => {
                let is_full = self.canvas.window().fullscreen_state() != FullscreenType::Off;
                let state = if is_full { FullscreenType::Off } else { FullscreenType::Desktop };
                self.canvas.window_mut().set_fullscreen(state).map_err(Error::msg)?;
            }
            None => {}
        }
        Ok(())
    }

    fn tilt(&mut self, axis: Axis, value: i16, thumbs: &mut Thumbs) {
        let (less, more) = match axis {
            Axis::LeftX => (Some(Button::Left), Some(Button::Right)),
            Axis::LeftY => (Some(Button::Up), Some(Button::Down)),
            Axis::TriggerLeft => (None, Some(Button::L2)),
            Axis::TriggerRight => (None, Some(Button::R2)),
            Axis::RightX | Axis::RightY => (None, None),
        };
        for (button, down) in [(less, value < -TILT), (more, value > TILT)] {
            if let Some(button) = button.filter(|&button| self.tilted.held.has(button) != down) {
                self.tilted.set(button, down);
                thumbs.set(button, down);
                self.on_gamepad = true;
            }
        }
    }
}

/// The named keys go by their letter, so that the hints are true on any layout. WASD and JKL go by their place.
fn key_button(key: Keycode, place: Scancode) -> Option<Button> {
    Some(match (key, place) {
        (Keycode::Z | Keycode::SPACE, _) => Button::A,
        (Keycode::X, _) => Button::B,
        (Keycode::C, _) => Button::X,
        (Keycode::V, _) => Button::Y,
        (Keycode::Q, _) => Button::L1,
        (Keycode::E, _) => Button::R1,
        (Keycode::M, _) => Button::L2,
        (Keycode::T, _) => Button::R2,
        (Keycode::TAB, _) => Button::Select,
        (Keycode::RETURN | Keycode::KP_ENTER, _) => Button::Start,
        (Keycode::ESCAPE, _) => Button::Menu,
        (_, Scancode::Up | Scancode::W) => Button::Up,
        (_, Scancode::Down | Scancode::S) => Button::Down,
        (_, Scancode::Left | Scancode::A) => Button::Left,
        (_, Scancode::Right | Scancode::D) => Button::Right,
        (_, Scancode::J) => Button::A,
        (_, Scancode::K) => Button::B,
        (_, Scancode::L) => Button::Y,
        _ => return None,
    })
}

fn gamepad_button(button: PadButton) -> Option<Button> {
    Some(match button {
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
        _ => return None,
    })
}

impl Platform for Window {
    fn poll(&mut self, thumbs: &mut Thumbs, typing: bool) -> Result<bool> {
        self.typing = typing;
        while let Some(event) = self.events.poll_event() {
            match event {
                Event::Quit { .. } => return Ok(false),
                Event::KeyDown { keycode: Some(key), scancode: Some(place), repeat, .. } => {
                    self.press_key(key, place, repeat, thumbs)?
                }
                Event::KeyUp { keycode: Some(key), scancode: Some(place), .. } => {
                    key_button(key, place).into_iter().for_each(|button| thumbs.set(button, false));
                }
                Event::TextInput { text, .. } if typing => thumbs.typed.push_str(&text),
                Event::ControllerButtonDown { button, .. } | Event::ControllerButtonUp { button, .. } => {
                    let down = matches!(event, Event::ControllerButtonDown { .. });
                    gamepad_button(button).into_iter().for_each(|button| thumbs.set(button, down));
                    self.on_gamepad = true;
                }
                Event::ControllerAxisMotion { axis, value, .. } => self.tilt(axis, value, thumbs),
                Event::ControllerDeviceAdded { which, .. } => {
                    self.open_gamepads.retain(GameController::attached);
                    self.open_gamepads.extend(self.gamepads.as_ref().and_then(|gamepads| gamepads.open(which).ok()));
                }
                _ => {}
            }
        }
        Ok(true)
    }

    fn present(&mut self, picture: &Picture) -> Result<()> {
        let fill = |bytes: &mut [u8], stride: usize| {
            let mut lines = bytes.chunks_mut(stride);
            picture.lines(false, |row| {
                let row: &[u8] = bytemuck::cast_slice(row);
                lines.next().into_iter().for_each(|line| line[..row.len()].copy_from_slice(row));
            });
        };
        self.texture.with_lock(None, fill).map_err(Error::msg)?;
        self.canvas.clear();
        self.canvas.copy(&self.texture, None, None).map_err(Error::msg)?;
        self.canvas.present();
        Ok(())
    }

    fn rumble(&mut self, runs: bool) {
        let strength = if runs && self.on_gamepad { 0x9000 } else { 0 };
        // Not every gamepad has a motor.
        self.open_gamepads.iter_mut().for_each(|gamepad| _ = gamepad.set_rumble(strength, strength, 1000));
    }

    fn key_names(&self) -> Option<KeyNames> {
        (!self.on_gamepad).then_some(if self.typing { TYPING_NAMES } else { KEY_NAMES })
    }
}
