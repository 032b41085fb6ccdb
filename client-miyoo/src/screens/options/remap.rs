//! The button remapping screen.

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::bindings::{ACTIONS, Bindings};
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{AETHER, GOLD};
use crate::ui::{List, PADDING, Painter, ROW_HEIGHT, TextStyle, button_hints};

/// One row for each action, and one that restores the default bindings.
const ROWS: usize = ACTIONS.len() + 1;

#[derive(Default)]
pub(crate) struct Remap {
    list: List,
    /// Whether the next button pressed will be bound to the selected action.
    is_capturing: bool,
}

impl Screen for Remap {
    fn id(&self) -> ScreenId {
        ScreenId::Buttons
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let action = ACTIONS.get(self.list.cursor);
        if let Some(action) = action.filter(|_| self.is_capturing) {
            let Some(button) = Button::ALL.into_iter().find(|&it| context.input.pressed(it)) else {
                return Transition::Stay;
            };
            let is_bindable = ACTIONS.iter().any(|it| it.default_button == button);
            if is_bindable {
                context.saves.settings.buttons.rebind(action.default_button, button);
            }
            context.sound.play(if is_bindable { Sound::Equip } else { Sound::MenuCancel });
            self.is_capturing = false;
            return Transition::Stay;
        }
        match (context.confirms(), action) {
            (true, Some(_)) => self.is_capturing = true,
            (true, None) => context.saves.settings.buttons = Bindings::default(),
            (false, _) => self.list.update(&context.input, ROWS, &mut context.sound),
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(30, 440, ROWS as i32 * ROW_HEIGHT + 2 * PADDING + 34));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Buttons in a fight");
        for (index, action) in ACTIONS.iter().enumerate() {
            let rest = self.list.draw_text_row(ui, inside.inset_top(34), index, action.label);
            let button = context.saves.settings.buttons.bound_button(action.default_button);
            if self.is_capturing && index == self.list.cursor {
                ui.text(rest.right(), rest.y, TextStyle::new(AETHER).right(), "Press a button");
            } else {
                button_hints::draw_glyph(ui, rest.right() - button_hints::glyph_width(ui, button), rest.y, button);
            }
        }
        self.list.draw_text_row(ui, inside.inset_top(34), ACTIONS.len(), "Back to the usual");
        match self.is_capturing {
            true => button_hints::draw_bar(ui, &[(Button::Start, "Leave it as it is")]),
            false => button_hints::draw_bar(ui, &[(Button::A, "Change"), (Button::B, "Back")]),
        }
    }
}
