//! Draws a QR code.

use protocol::QrCode;

use crate::gfx::draw_list::{Colour, Rect};
use crate::ui::Painter;

/// Pure black and white, not the palette's, because a camera needs all the contrast that a small screen has.
const DARK: Colour = 0x000000;
const LIGHT: Colour = 0xffffff;
/// The light margin that scanners need, in modules.
const QUIET_ZONE: i32 = 4;

/// Fills the square `area` with a code, at the largest whole number of canvas pixels for each module.
pub(super) fn draw(ui: &mut Painter, area: Rect, code: &QrCode) {
    let size = i32::from(code.size());
    let module = (area.width / (size + 2 * QUIET_ZONE)) & !1;
    let margin = ((area.width - size * module) / 2) & !1;
    ui.fill(area, LIGHT);
    for y in 0..code.size() {
        // Each run of dark modules is one command. The module past the edge is light, and ends the last run.
        let mut run = 0;
        for x in 0..=code.size() {
            if code.is_dark(x, y) {
                run += 1;
            } else if run > 0 {
                let (left, top) = ((i32::from(x) - run) * module, i32::from(y) * module);
                ui.fill(Rect::new(area.x + margin + left, area.y + margin + top, run * module, module), DARK);
                run = 0;
            }
        }
    }
}
