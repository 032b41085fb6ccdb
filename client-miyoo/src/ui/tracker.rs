//! The quest tracker's line, in town and in a run.

use std::fmt::Display;

use protocol::Gauge;

use super::colour::{CREAM, LIME};
use super::{Painter, TextStyle};
use crate::gfx::draw_list::Rect;

pub const HEIGHT: i32 = 28;

/// Draws a step at the left of the screen, with its count if it has one, and returns the x at which it ends.
pub fn draw(ui: &mut Painter, y: i32, text: impl Display, progress: Gauge<u32>, is_done: bool) -> i32 {
    ui.dim(Rect::new(6, y - 4, 0, 26));
    let background = ui.last_command();
    let (icon, style) =
        if is_done { ("icon.check", TextStyle::new(LIME)) } else { ("icon.quest", TextStyle::new(CREAM)) };
    let mut end = ui.icon_text(10, y, icon, style, text).right();
    if progress.max > 1 {
        end = ui.text(end + 8, y, style, format_args!("{}/{}", progress.current, progress.max)).right();
    }
    ui.rect_mut(background).width = end;
    end
}
