//! The row that shows a character on the selection and editing screens.

use protocol::CharacterCard;

use crate::gfx::draw_list::Rect;
use crate::ui::colour::SILVER;
use crate::ui::{Painter, TextStyle};

/// The height of a character's row, in pixels.
pub(super) const CARD_HEIGHT: i32 = 76;

/// Draws a character's sprite, name, level and class in a row of height [`CARD_HEIGHT`].
pub(super) fn draw_card(ui: &mut Painter, row: Rect, character: &CharacterCard, pose: &str) {
    ui.hero(row.x + 50, row.bottom() - 16, [&character.art, &character.weapon], pose, 2);
    ui.text(row.x + 100, row.y + 18, TextStyle::PLAIN, &character.name);
    ui.text(
        row.x + 100,
        row.y + 42,
        TextStyle::new(SILVER),
        format_args!("Level {} {}", character.level, character.class),
    );
}
