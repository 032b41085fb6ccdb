//! The button remapping screen.

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::layout::{ACTIONS, Layout};
use crate::scene::Rect;
use crate::ui::colour::{AETHER, GOLD};
use crate::ui::{List, PADDING, Painter, Pen, ROW, hints};

/// One row for each action, and one that restores the default bindings.
const ROWS: usize = ACTIONS.len() + 1;

#[derive(Default)]
pub(super) struct Remap {
    list: List,
    /// Whether the next button pressed will be bound to the selected action.
    is_listening: bool,
}

impl Screen for Remap {
    fn name(&self) -> Name {
        Name::Buttons
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let action = ACTIONS.get(self.list.cursor);
        if let Some(action) = action.filter(|_| self.is_listening) {
            let Some(button) = Button::ALL.into_iter().find(|&it| context.pad.pressed(it)) else { return Step::Stay };
            let can_be_given = ACTIONS.iter().any(|it| it.usual == button);
            if can_be_given {
                context.saves.settings.buttons.assign(action.usual, button);
            }
            context.sound.play(if can_be_given { "equip" } else { "menu_cancel" });
            self.is_listening = false;
            return Step::Stay;
        }
        match (context.confirms(), action) {
            (true, Some(_)) => self.is_listening = true,
            (true, None) => context.saves.settings.buttons = Layout::default(),
            (false, _) => self.list.update(&context.pad, ROWS, &mut context.sound),
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(30, 440, ROWS as i32 * ROW + 2 * PADDING + 34));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Buttons in a fight");
        for (index, action) in ACTIONS.iter().enumerate() {
            let (rest, button) = (
                self.list.line(ui, inside.below(34), index, action.label),
                context.saves.settings.buttons.of(action.usual),
            );
            if self.is_listening && index == self.list.cursor {
                ui.text(rest.right(), rest.y, Pen::of(AETHER).right(), "Press a button");
            } else {
                hints::glyph(ui, rest.right() - hints::glyph_width(ui, button), rest.y, button);
            }
        }
        self.list.line(ui, inside.below(34), ACTIONS.len(), "Back to the usual");
        match self.is_listening {
            true => hints::bar(ui, &[(Button::Start, "Leave it as it is")]),
            false => hints::bar(ui, &[(Button::A, "Change"), (Button::B, "Back")]),
        }
    }
}
