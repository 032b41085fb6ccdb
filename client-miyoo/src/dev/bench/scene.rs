//! `BenchScene`: the description of one scene that the benchmark times.

use anyhow::Result;

use super::server::BenchServer;
use crate::app::ScreenId;
use crate::input::button::Buttons;
use crate::saves::{StyleId, Zoom};

#[derive(Clone, Copy)]
pub struct BenchScene {
    pub name: &'static str,
    /// The screen that must be on top from the end of the warm-up.
    pub(in crate::dev) screen: ScreenId,
    pub(in crate::dev) view: (StyleId, Zoom),
    pub(in crate::dev) input: BenchInput,
    pub(in crate::dev) make_server: fn() -> Result<BenchServer>,
}

impl BenchScene {
    /// Returns whether this is the worst scene of one of the styles.
    pub fn is_worst_case(&self) -> bool {
        self.screen == ScreenId::Dungeon
    }

    pub fn zoom(&self) -> Zoom {
        self.view.1
    }

    pub fn at_zoom(&self, zoom: Zoom) -> Self {
        Self { view: (self.view.0, zoom), ..*self }
    }
}

pub(in crate::dev) const DEFAULT_VIEW: (StyleId, Zoom) = (StyleId::Tiled, Zoom::Middle);

/// The source of a scene's button presses.
#[derive(Clone, Copy)]
pub(in crate::dev) enum BenchInput {
    Autoplay,
    /// The buttons that are held in each frame, given its number from 1.
    Scripted(fn(u32) -> Buttons),
}
