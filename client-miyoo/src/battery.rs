//! The battery indicator and its low-charge thresholds.

use crate::scene::Rect;
use crate::ui::colour::{AETHER, CORAL, LIME, SILVER};
use crate::ui::{Painter, Pen};

/// The charge levels at which the player is warned.
const WARNINGS: [u8; 2] = [15, 5];
/// The indicator's position in town and in menus: the top right corner.
pub const CORNER: Rect = Rect::new(528, 8, 104, 34);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Battery {
    Percent(u8),
    Charging,
}

impl Battery {
    pub fn is_low(self) -> bool {
        self.warnings() > 0
    }

    /// Returns how many warning thresholds the charge has fallen to.
    pub fn warnings(self) -> usize {
        WARNINGS.iter().filter(|&&level| matches!(self, Self::Percent(left) if left <= level)).count()
    }

    pub(crate) fn draw(self, ui: &mut Painter, plate: Rect) {
        ui.border(plate, "ui.inset");
        let cell = Rect::new(plate.x + 10, plate.y + 8, 28, 18);
        ui.fill(cell, SILVER);
        ui.fill(Rect::new(cell.right(), cell.y + 6, 2, 6), SILVER);
        match self {
            Self::Percent(left) => {
                let colour = if self.is_low() { CORAL } else { LIME };
                ui.bar(cell.inset(2), (left.into(), 100), colour);
                ui.text(plate.right() - 8, plate.y + 10, Pen::of(colour).right(), format_args!("{left}%"));
            }
            Self::Charging => {
                ui.bar(cell.inset(2), (ui.now / 400 % 5, 4), AETHER);
                ui.picture(cell.right() + 22, cell.y, "icon.bolt");
            }
        }
    }
}
