//! The SDL desktop backend: a window, with keyboard and gamepad input.

mod gamepad;
mod keys;
mod placement;

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use sdl2::event::{Event, WindowEvent};
use sdl2::pixels::PixelFormatEnum;
use sdl2::rect::Rect;
use sdl2::render::{Texture, TextureCreator, WindowCanvas};
use sdl2::video::{FullscreenType, WindowContext};
use sdl2::{EventPump, VideoSubsystem};

use self::gamepad::Gamepads;
use self::keys::{Keys, Shortcut};
use self::placement::WindowPlacement;
use super::Platform;
use crate::gfx::draw_list::VIEW;
use crate::gfx::render::{RenderedFrame, Scaler};
use crate::input::button::{KeyNames, RawInput};

pub(super) struct Window {
    video: VideoSubsystem,
    canvas: WindowCanvas,
    textures: &'static TextureCreator<WindowContext>,
    picture: Option<Picture>,
    events: EventPump,
    keys: Keys,
    gamepads: Gamepads,
    /// Whether a gamepad was used more recently than the keyboard.
    is_using_gamepad: bool,
    placement: WindowPlacement,
    placement_file: Option<PathBuf>,
}

/// The texture that a frame is scaled into, at the size that fits the window.
struct Picture {
    window_size: (u32, u32),
    scaler: Scaler,
    texture: Texture<'static>,
}

impl Picture {
    fn new(window_size: (u32, u32), textures: &'static TextureCreator<WindowContext>) -> Result<Self> {
        // A window manager may ignore the window's minimum size.
        let display = ((window_size.0 as usize).max(VIEW.0 as usize), (window_size.1 as usize).max(VIEW.1 as usize));
        let scaler = Scaler::new(display, false);
        let (width, height) = scaler.size();
        let texture = textures.create_texture_streaming(PixelFormatEnum::RGB888, width as u32, height as u32)?;
        Ok(Self { window_size, scaler, texture })
    }
}

impl Window {
    pub fn open(data_folder: Option<&Path>) -> Result<Self> {
        // Keep the game's own signal handlers, which save before exiting.
        sdl2::hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
        let sdl = sdl2::init().map_err(Error::msg)?;
        let video = sdl.video().map_err(Error::msg).context("cannot open a window")?;
        let placement_file = data_folder.map(|folder| folder.join(placement::FILE));
        let placement = WindowPlacement::load(placement_file.as_deref(), &video);
        let mut window = placement.open_window(&video)?;
        window.set_minimum_size(VIEW.0 as u32, VIEW.1 as u32)?;
        let mut canvas = window.into_canvas().build()?;
        let mut events = sdl.event_pump().map_err(Error::msg)?;
        // SDL learns the size of the window's frame from an event, and needs it to place the window.
        events.pump_events();
        placement.restore(canvas.window_mut());
        video.text_input().stop();
        // The texture borrows its creator, so leak the creator. There is only one window in the life of the process.
        let textures = Box::leak(Box::new(canvas.texture_creator()));
        Ok(Self {
            textures,
            picture: None,
            video,
            canvas,
            events,
            keys: Keys::default(),
            gamepads: Gamepads::new(&sdl),
            is_using_gamepad: false,
            placement,
            placement_file,
        })
    }

    /// Enables SDL text input only while a text field is open. Otherwise an input method would capture gameplay keys.
    fn set_typing(&mut self, typing: bool) {
        match (std::mem::replace(&mut self.keys.is_typing, typing), typing) {
            (false, true) => self.video.text_input().start(),
            (true, false) => self.video.text_input().stop(),
            _ => {}
        }
    }

    fn toggle_fullscreen(&mut self) {
        let is_full = self.canvas.window().fullscreen_state() != FullscreenType::Off;
        let state = if is_full { FullscreenType::Off } else { FullscreenType::Desktop };
        if let Err(error) = self.canvas.window_mut().set_fullscreen(state) {
            tracing::warn!("the window cannot change to or from full screen: {error}");
        }
    }
}

impl Platform for Window {
    fn poll(&mut self, input: &mut RawInput, typing: bool) -> Result<bool> {
        self.set_typing(typing);
        while let Some(event) = self.events.poll_event() {
            match event {
                Event::Quit { .. } => return Ok(false),
                Event::KeyDown { scancode: Some(scancode), keycode, keymod, repeat, timestamp, .. } => {
                    self.is_using_gamepad = false;
                    match self.keys.press(scancode, keycode, keymod, repeat, timestamp, input) {
                        Some(Shortcut::Fullscreen) => self.toggle_fullscreen(),
                        Some(Shortcut::Paste) => {
                            keys::paste(&self.video.clipboard().clipboard_text().unwrap_or_default(), input);
                        }
                        None => {}
                    }
                }
                Event::KeyUp { scancode: Some(scancode), .. } => self.keys.release(scancode),
                Event::TextInput { text, .. } => self.keys.type_text(&text, input),
                Event::Window { win_event: WindowEvent::FocusLost, .. } => {
                    self.keys.release_all();
                    self.gamepads.release_all();
                }
                event => self.is_using_gamepad |= self.gamepads.handle(&event, input),
            }
        }
        input.held = self.keys.held() | self.gamepads.held();
        self.placement.track(self.canvas.window());
        Ok(true)
    }

    fn present(&mut self, frame: &RenderedFrame) -> Result<()> {
        let window_size = self.canvas.output_size().map_err(Error::msg)?;
        let picture = match self.picture.take().filter(|picture| picture.window_size == window_size) {
            Some(picture) => picture,
            None => Picture::new(window_size, self.textures)?,
        };
        let Picture { scaler, texture, .. } = self.picture.insert(picture);
        let (width, height) = scaler.size();
        let centre = (window_size.0 as i32 / 2, window_size.1 as i32 / 2);
        let fill = |bytes: &mut [u8], stride: usize| {
            let mut lines = bytes.chunks_mut(stride);
            frame.for_each_line(scaler, |row| {
                let row: &[u8] = bytemuck::cast_slice(row);
                if let Some(line) = lines.next() {
                    line[..row.len()].copy_from_slice(row);
                }
            });
        };
        texture.with_lock(None, fill).map_err(Error::msg)?;
        self.canvas.clear();
        self.canvas.copy(texture, None, Rect::from_center(centre, width as u32, height as u32)).map_err(Error::msg)?;
        self.canvas.present();
        Ok(())
    }

    fn is_minimised(&self) -> bool {
        self.canvas.window().is_minimized()
    }

    fn set_rumble(&mut self, is_on: bool) {
        self.gamepads.set_rumble(is_on && self.is_using_gamepad);
    }

    fn key_names(&self) -> Option<KeyNames> {
        (!self.is_using_gamepad).then(|| self.keys.names())
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if let Some(file) = &self.placement_file
            && let Err(error) = self.placement.save(file)
        {
            tracing::warn!("cannot write {}: {error}", file.display());
        }
    }
}
