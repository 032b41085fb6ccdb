//! Movement input and on-screen interaction prompts, shared by the town and the dungeon.

use protocol::{Controls, PIXEL, Role};

use super::Context;
use crate::gfx::draw_list::{Colour, Rect, WIDTH};
use crate::input::button::Button;
use crate::input::state::InputState;
use crate::ui::button_hints::{self, Hint};
use crate::ui::colour::{self, CREAM, GOLD, WHITE};
use crate::ui::{Painter, TextStyle};

/// The y of the top of a prompt or progress bar below the hero, clear of the object being used. A prompt moves further
/// down if the hero is below the middle of the screen.
pub(crate) const PROMPT_Y: i32 = 308;
const MAX_DETAIL_WIDTH: i32 = 520;
/// The height above a usable object's feet of the tip of the pointer over it, in world units.
const POINTER_HEIGHT: i32 = 22 * PIXEL;

/// Returns the union of the controls in `bindings` whose buttons are held.
pub(crate) fn held_controls(input: &InputState, bindings: &[(Button, Controls)]) -> Controls {
    bindings
        .iter()
        .filter(|&&(button, _)| input.held(button))
        .fold(Controls::NONE, |all, &(_, controls)| all | controls)
}

/// Returns the controls that move the hero in the D-pad's direction on the screen.
pub(crate) fn movement_controls(context: &Context) -> Controls {
    use Button::*;
    use Controls as To;
    let bindings = [(Up, To::NORTH), (Down, To::SOUTH), (Left, To::WEST), (Right, To::EAST)];
    context.world.to_world_controls(held_controls(&context.input, &bindings))
}

/// The position of a prompt on the screen.
#[derive(Clone, Copy)]
pub(crate) enum PromptPosition {
    /// Below the hero, whose feet are at this screen y.
    UnderHero(i32),
    /// In the bottom left corner, clear of combat, with its top at this y.
    Corner(i32),
}

impl PromptPosition {
    pub fn under_hero(context: &Context) -> Self {
        Self::UnderHero(context.world.to_screen(context.world.body().position).1)
    }
}

/// Draws a prompt: a button, its action, and the name of the object that it acts on.
pub(crate) fn draw(ui: &mut Painter, position: PromptPosition, hint: Hint, object: (&str, Colour)) {
    draw_with_detail(ui, position, hint, object, "");
}

/// Draws a prompt, with a paragraph under its first line.
fn draw_with_detail(ui: &mut Painter, position: PromptPosition, hint: Hint, object: (&str, Colour), detail: &str) {
    let line_width = button_hints::width(ui, hint) + if object.0.is_empty() { 0 } else { ui.text_width(object.0) + 10 };
    let width = line_width.max(ui.text_width(detail).min(MAX_DETAIL_WIDTH)) + 24;
    let height = 38 + ui.text_height(detail, width - 24);
    let (plate, art) = match position {
        // The prompt follows the hero down the screen, because the hero is off centre where the camera stops at the
        // map's edge.
        PromptPosition::UnderHero(feet) => {
            // A tall prompt starts closer to the hero, to stay clear of the toasts.
            let top = if detail.is_empty() { (feet + 36).max(PROMPT_Y) } else { feet + 22 };
            let y = top.min(button_hints::BAR.y - 2 - height) & !1;
            (Rect::new(((WIDTH - width) / 2) & !1, y, width, height), "ui.inset")
        }
        PromptPosition::Corner(y) => (Rect::new(8, y, width, height), "ui.focus"),
    };
    ui.border(plate, art);
    let x = (plate.centre_x() - line_width / 2) & !1;
    let end = button_hints::draw_hint(ui, x, plate.y + 12, hint, TextStyle::new(WHITE));
    ui.text(end + 10, plate.y + 12, TextStyle::new(object.1), object.0);
    ui.paragraph(
        Rect::new(plate.x + 12, plate.y + 36, width - 24, height - 36),
        TextStyle::new(CREAM).centred(),
        detail,
    );
}

/// Draws the prompt for the nearest usable object, and returns whether there is one in reach.
pub(crate) fn draw_use_prompt(ui: &mut Painter, context: &Context, button: Button) -> bool {
    let Some((thing, archetype)) = context.session.replica().nearest_usable(context.world.body().position) else {
        return false;
    };
    let colour = if let Role::Loot(rarity) = archetype.role { colour::of_rarity(rarity) } else { GOLD };
    let (verb, detail) = archetype.prompt.as_ref().map_or(("", ""), |prompt| (&prompt.verb, &prompt.detail));
    draw_with_detail(ui, PromptPosition::under_hero(context), (button, verb), (&archetype.name, colour), detail);
    let (x, y) = context.world.project(thing.position, POINTER_HEIGHT);
    ui.text_if_clear(x + 2, y - 18 + (ui.now_ms / 250 % 2 * 2) as i32, TextStyle::new(colour).centred(), '▼');
    true
}
