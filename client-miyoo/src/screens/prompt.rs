//! Movement input and on-screen interaction prompts, shared by the town and the dungeon.

use protocol::{Controls, Role};

use super::Context;
use crate::button::Button;
use crate::pad::Pad;
use crate::scene::{Colour, Rect, WIDTH};
use crate::ui::colour::{self, GOLD, WHITE};
use crate::ui::hints::{self, Hint};
use crate::ui::{Painter, Pen};

/// The default y of a prompt's top: below the hero, and clear of the object being used.
pub(super) const PROMPT_Y: i32 = 308;

/// Returns the union of the controls in `bindings` whose buttons are held.
pub(super) fn held(pad: &Pad, bindings: &[(Button, Controls)]) -> Controls {
    bindings.iter().filter(|&&(button, _)| pad.held(button)).fold(Controls::NONE, |all, &(_, controls)| all | controls)
}

pub(super) fn walking(pad: &Pad) -> Controls {
    use {Button::*, Controls as To};
    held(pad, &[(Up, To::NORTH), (Down, To::SOUTH), (Left, To::WEST), (Right, To::EAST)])
}

/// The position of a prompt on the screen.
#[derive(Clone, Copy)]
pub(super) enum Spot {
    /// Below the hero, whose feet are at this screen y.
    Under(i32),
    /// In the bottom left corner, clear of combat, with its top at this y.
    Corner(i32),
}

impl Spot {
    pub fn under_the_hero(context: &Context) -> Self {
        Self::Under(context.field.on_screen(context.field.body().position).1)
    }
}

/// Draws a prompt: a button, its action, and the name of the object that it acts on.
pub(super) fn draw(ui: &mut Painter, spot: Spot, hint: Hint, object: (&str, Colour)) {
    let width = hints::width(ui, hint) + 24 + if object.0.is_empty() { 0 } else { ui.width(object.0) + 10 };
    let (plate, art) = match spot {
        // The hero is not always centred, because the camera stops at the map's edge.
        Spot::Under(feet) => {
            let y = (feet + 36).clamp(PROMPT_Y, hints::BAR.y - 40) & !1;
            (Rect::new(((WIDTH - width) / 2) & !1, y, width, 38), "ui.inset")
        }
        Spot::Corner(y) => (Rect::new(8, y, width, 38), "ui.focus"),
    };
    ui.border(plate, art);
    let end = hints::hint(ui, plate.x + 12, plate.y + 12, hint, Pen::of(WHITE));
    ui.text(end + 10, plate.y + 12, Pen::of(object.1), object.0);
}

/// Draws the prompt for the nearest usable object, and returns whether there is one in reach.
pub(super) fn draw_at_hand(ui: &mut Painter, context: &Context, button: Button) -> bool {
    let Some((thing, figure)) = context.session.replica.at_hand(context.field.body().position) else { return false };
    let colour = if let Role::Loot(rarity) = figure.role { colour::of(rarity) } else { GOLD };
    let verb = figure.usable.as_ref().map_or("", |(verb, _)| verb);
    draw(ui, Spot::under_the_hero(context), (button, verb), (&figure.name, colour));
    let (x, y) = context.field.on_screen(thing.position);
    ui.aside(x + 2, y - 62 + (ui.now / 250 % 2 * 2) as i32, Pen::of(colour).centred(), '▼');
    true
}
