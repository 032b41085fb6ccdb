//! Button hints: a glyph for a button on the player's device, with a label that says what it does.

use super::colour::{CREAM, INK, SILVER, SLATE, STONE};
use super::{Painter, TextStyle};
use crate::gfx::draw_list::{HEIGHT, Rect, WIDTH};
use crate::input::button::Button;

/// The area that [`draw_bar`] covers.
pub const BAR: Rect = Rect::new(0, HEIGHT - 32, WIDTH, 32);
const GAP: i32 = 6;

/// A button and its label. Any direction stands for the whole D-pad.
pub type Hint<'a> = (Button, &'a str);

/// Draws hints along the bottom of the screen. A hint is skipped if its label is empty, or if the player is using a
/// keyboard that has no key for its button.
pub fn draw_bar(ui: &mut Painter, hints: &[Hint]) {
    ui.fill(BAR, INK);
    let mut x = 10;
    for &(button, label) in hints {
        if !label.is_empty() && glyph_width(ui, button) > 0 {
            x = draw_hint(ui, x, BAR.y + 8, (button, label), TextStyle::new(SILVER)) + 3 * GAP;
        }
    }
}

/// Draws one hint and returns its right edge.
pub fn draw_hint(ui: &mut Painter, x: i32, y: i32, (button, label): Hint, style: TextStyle) -> i32 {
    let x = draw_glyph(ui, x, y, button) + GAP;
    ui.text(x, y, style, label).right()
}

pub fn width(ui: &Painter, (button, label): Hint) -> i32 {
    glyph_width(ui, button) + GAP + ui.text_width(label)
}

/// Draws a button's glyph, aligned with a line of text at `y`, and returns its right edge.
pub fn draw_glyph(ui: &mut Painter, x: i32, y: i32, button: Button) -> i32 {
    let Some(keys) = ui.key_names else {
        return ui.sprite(x, y - 4, sprite_name(ui.bindings.bound_button(button))).right();
    };
    let keycap = Rect::new(x, y - 4, glyph_width(ui, button), 24);
    ui.fill(keycap, STONE);
    ui.fill(Rect { height: 22, ..keycap }, SLATE);
    ui.text(
        keycap.centre_x(),
        y,
        TextStyle::new(CREAM).centred(),
        keys[ui.bindings.bound_button(button) as usize].as_str(&mut [0; 4]),
    );
    keycap.right()
}

pub fn glyph_width(ui: &Painter, button: Button) -> i32 {
    let button = ui.bindings.bound_button(button);
    let mut buffer = [0; 4];
    match ui.key_names.as_ref().map(|keys| keys[button as usize].as_str(&mut buffer)) {
        Some("") => 0,
        Some(name) => ui.text_width(name) + 10,
        None => 2 * ui.atlas.frame(ui.atlas.sprite(sprite_name(button)).nth(0)).width,
    }
}

fn sprite_name(button: Button) -> &'static str {
    match button {
        Button::Up | Button::Down | Button::Left | Button::Right => "button.dpad",
        Button::A => "button.a",
        Button::B => "button.b",
        Button::X => "button.x",
        Button::Y => "button.y",
        Button::L1 => "button.l1",
        Button::R1 => "button.r1",
        Button::L2 => "button.l2",
        Button::R2 => "button.r2",
        Button::Select => "button.select",
        Button::Start | Button::Menu => "button.start",
    }
}
