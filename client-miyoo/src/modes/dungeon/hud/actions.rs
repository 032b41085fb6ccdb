//! The HUD's action icons, with their buttons and cooldowns.

use protocol::{ConsumableCard, Move, RunStatus};

use crate::gfx::draw_list::{HEIGHT, Rect, WIDTH};
use crate::input::button::Button;
use crate::screens::Context;
use crate::ui::colour::{CREAM, GOLD};
use crate::ui::{Painter, TextStyle, button_hints};

const ACTIONS_Y: i32 = HEIGHT - 68;

/// Draws the action icons in the bottom right corner, each dimmed in proportion to its remaining cooldown. `picked`
/// is the consumable that takes the potion's place, if any.
pub(super) fn draw_actions(ui: &mut Painter, context: &Context, run: &RunStatus, picked: Option<&ConsumableCard>) {
    const ACTION_PITCH: i32 = 54;
    let loadout = context.session.replica().loadout();
    let tick = context.session.replica().tick();
    let action_of = |which: Move| {
        let cooldown = (
            context.world.body().cooldowns[which as usize].into(),
            loadout.move_config.moves[which as usize].cooldown.into(),
        );
        (loadout.actions[which as usize].icon.as_str(), cooldown)
    };
    let potion_cooldown = if run.potions.current == 0 {
        (1, 1)
    } else {
        (run.potion_cooldown.end.saturating_sub(tick), run.potion_cooldown.ticks())
    };
    let actions = [
        (Button::B, 1, action_of(Move::Dodge)),
        (Button::B, 2, action_of(Move::Skill)),
        (Button::Y, 1, action_of(Move::Ability)),
        (Button::X, 1, picked.map_or(("action.potion", potion_cooldown), |card| (card.icon.as_str(), (0, 1)))),
    ];
    for (x, (button, presses, (icon, (left, whole)))) in
        (WIDTH - 4 * ACTION_PITCH..).step_by(ACTION_PITCH as usize).zip(actions)
    {
        let slot = ui.sprite(x, ACTIONS_Y, "ui.slot");
        let art = ui.sprite(slot.x + 4, slot.y + 4, icon);
        let height = 2 * (left.min(whole) * art.height as u32 / 2).div_ceil(whole.max(1)) as i32;
        ui.dim(Rect { height, ..art });
        let mut glyph_x = (slot.centre_x() - presses * button_hints::glyph_width(ui, button) / 2) & !1;
        for _ in 0..presses {
            glyph_x = button_hints::draw_glyph(ui, glyph_x, slot.bottom() + 6, button);
        }
        if button == Button::X {
            let count = picked.map_or(run.potions.current, |card| card.count);
            ui.text(slot.right() + 4, slot.bottom() - 16, TextStyle::PLAIN.right(), count);
            draw_belt(ui, slot, &context.session.replica().build().pouch, picked);
        }
    }
}

/// Draws the button that picks from the belt above the belt's `slot`, and the name of what is picked.
fn draw_belt(ui: &mut Painter, slot: Rect, pouch: &[ConsumableCard], picked: Option<&ConsumableCard>) {
    if pouch.is_empty() {
        return;
    }
    let x = (slot.centre_x() - button_hints::glyph_width(ui, Button::L1) / 2) & !1;
    button_hints::draw_glyph(ui, x, slot.y - 22, Button::L1);
    if let Some(card) = picked {
        ui.outline(slot, GOLD);
        ui.text(x - 8, slot.y - 22, TextStyle::new(CREAM).right(), &card.name);
    }
}
