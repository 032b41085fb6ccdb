//! The codex's legend of the ASCII style.

use crate::gfx::draw_list::{Rect, UiCommand};
use crate::ui::colour::{ASH, GOLD, SILVER};
use crate::ui::{Painter, TextStyle};
use crate::world::styles::ascii::LegendRow;

const PANEL: Rect = Rect::new(2, 50, 636, 394);
const COLUMNS: usize = 2;
const ROWS: usize = 11;
const ROW_HEIGHT: i32 = 30;

pub(super) fn page_count(legend: &[LegendRow]) -> usize {
    legend.len().div_ceil(COLUMNS * ROWS)
}

pub(super) fn draw(ui: &mut Painter, legend: &[LegendRow], page: usize) {
    let inside = ui.panel(PANEL);
    ui.text(inside.x + 8, inside.y + 2, TextStyle::new(GOLD), "The ASCII style's glyphs");
    ui.text(
        inside.right() - 8,
        inside.y + 2,
        TextStyle::new(ASH).right(),
        format_args!("{} of {}", page + 1, page_count(legend)),
    );
    for (index, row) in legend.iter().skip(page * COLUMNS * ROWS).take(COLUMNS * ROWS).enumerate() {
        let x = inside.x + 8 + (index / ROWS) as i32 * (inside.width / COLUMNS as i32);
        let y = inside.y + 32 + (index % ROWS) as i32 * ROW_HEIGHT;
        draw_glyph(ui, x, y, row.glyph);
        ui.text(x + 40, y + 4, TextStyle::new(SILVER), &row.label);
    }
}

/// Draws a glyph of the ASCII style, 24 pixels square.
fn draw_glyph(ui: &mut Painter, x: i32, y: i32, glyph: char) {
    if let Some(sprite) = ui.atlas.find_suffixed("glyph12", u32::from(glyph)) {
        ui.push(Rect::new(x, y, 24, 24), UiCommand::Silhouette { frame: sprite.nth(0), scale: 2, colour: GOLD });
    }
}
