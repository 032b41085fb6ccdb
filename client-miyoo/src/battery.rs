//! The battery indicator and its low-charge thresholds.

use protocol::Gauge;

use crate::gfx::draw_list::Rect;
use crate::ui::colour::{AETHER, CORAL, LIME, SILVER};
use crate::ui::{Painter, TextStyle};

/// The charge levels at which the player is warned.
const WARNING_PERCENTS: [u8; 2] = [15, 5];
/// The indicator's position in town and in menus: the top right corner.
pub const DEFAULT_RECT: Rect = Rect::new(528, 8, 104, 34);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Battery {
    Percent(u8),
    Charging,
}

impl Battery {
    pub fn is_low(self) -> bool {
        self.warning_level() > 0
    }

    /// Returns how many warning thresholds the charge has fallen to.
    pub fn warning_level(self) -> usize {
        WARNING_PERCENTS.iter().filter(|&&level| matches!(self, Self::Percent(percent) if percent <= level)).count()
    }

    pub(crate) fn draw(self, ui: &mut Painter, panel: Rect) {
        ui.border(panel, "ui.inset");
        let cell = Rect::new(panel.x + 10, panel.y + 8, 28, 18);
        ui.fill(cell, SILVER);
        ui.fill(Rect::new(cell.right(), cell.y + 6, 2, 6), SILVER);
        match self {
            Self::Percent(percent) => {
                let colour = if self.is_low() { CORAL } else { LIME };
                ui.bar(cell.inset(2), Gauge::new(percent.into(), 100), colour);
                ui.text(panel.right() - 8, panel.y + 10, TextStyle::new(colour).right(), format_args!("{percent}%"));
            }
            Self::Charging => {
                ui.bar(cell.inset(2), Gauge::new(ui.now_ms / 400 % 5, 4), AETHER);
                ui.sprite(cell.right() + 22, cell.y, "icon.bolt");
            }
        }
    }
}
