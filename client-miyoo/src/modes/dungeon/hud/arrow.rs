//! The arrow that points the way to an exit, a teammate or a quest's target.

use protocol::Angle;

use crate::screens::Context;
use crate::ui::Painter;

/// Draws the arrow for a bearing in the world. It points the way that the D-pad must be pressed.
pub(super) fn draw(ui: &mut Painter, context: &Context, (x, y): (i32, i32), bearing: Angle) {
    let eighths = context.world.to_screen_angle(bearing).snapped().0 / 32;
    ui.sprite_frame(x, y, ui.atlas.sprite("icon.arrow").nth(eighths.into()), 2);
}
