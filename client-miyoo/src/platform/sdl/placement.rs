//! Saves and restores the window's size, position and full-screen state between launches.

use std::fs;
use std::path::Path;

use anyhow::Result;
use sdl2::VideoSubsystem;
use sdl2::rect::Rect;
use sdl2::video::{FullscreenType, Window, WindowPos};
use serde::{Deserialize, Serialize};

use crate::gfx::draw_list::{HEIGHT, VIEW, WIDTH};

pub(super) const FILE: &str = "window.toml";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct WindowPlacement {
    /// The window's top left corner, or `None` to centre it. Like `size`, it describes the window when it is neither
    /// maximised nor full screen.
    position: Option<(i32, i32)>,
    size: (u32, u32),
    maximised: bool,
    fullscreen: bool,
}

impl WindowPlacement {
    /// Loads the saved placement, or the default if the file is missing or damaged. A window whose display has been
    /// disconnected moves to the first display.
    pub fn load(file: Option<&Path>, video: &VideoSubsystem) -> Self {
        let usable_bounds = video.display_usable_bounds(0).ok();
        let saved = file.and_then(|file| toml::from_str::<Self>(&fs::read_to_string(file).ok()?).ok());
        let Some(saved) = saved else {
            let scale =
                usable_bounds.map_or(1, |usable_bounds| (usable_bounds.height() / (HEIGHT as u32 + 20)).clamp(1, 2));
            let size = (WIDTH as u32 * scale, HEIGHT as u32 * scale);
            return Self { position: None, size, maximised: false, fullscreen: false };
        };
        let mut displays = (0..video.num_video_displays().unwrap_or(0)).flat_map(|index| video.display_bounds(index));
        let top_edge = saved.position.map(|(x, y)| Rect::new(x, y, saved.size.0, 1));
        let display = top_edge.and_then(|edge| displays.find(|display| display.has_intersection(edge)));
        let (width, height) = display.or(usable_bounds).map_or((WIDTH as u32, HEIGHT as u32), |display| display.size());
        Self {
            position: saved.position.filter(|_| display.is_some()),
            size: (saved.size.0.min(width).max(VIEW.0 as u32), saved.size.1.min(height).max(VIEW.1 as u32)),
            ..saved
        }
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        Ok(fs::write(file, toml::to_string(self)?)?)
    }

    pub fn open_window(&self, video: &VideoSubsystem) -> Result<Window> {
        let mut builder = video.window("Blackthorn", self.size.0, self.size.1);
        match self.position {
            Some((x, y)) => builder.position(x, y),
            None => builder.position_centered(),
        };
        Ok(builder.resizable().build()?)
    }

    /// Applies the settings that must wait until the window manager has added the window's frame.
    pub fn restore(&self, window: &mut Window) {
        // A new window is positioned by its frame, so without this it would drift by a title bar at each launch.
        if let Some((x, y)) = self.position {
            window.set_position(WindowPos::Positioned(x), WindowPos::Positioned(y));
        }
        if self.maximised {
            window.maximize();
        }
        if self.fullscreen
            && let Err(error) = window.set_fullscreen(FullscreenType::Desktop)
        {
            tracing::warn!("the window cannot fill the screen: {error}");
        }
    }

    /// Records the window's current placement.
    pub fn track(&mut self, window: &Window) {
        if window.is_minimized() {
            return;
        }
        self.fullscreen = window.fullscreen_state() != FullscreenType::Off;
        if self.fullscreen {
            return;
        }
        self.maximised = window.is_maximized();
        if !self.maximised {
            self.position = Some(window.position());
            self.size = window.size();
        }
    }
}
