//! The screen for renaming or deleting a character.

use protocol::{CharacterCard, MAX_NAME_CHARS, Request};

use super::character_card::{CARD_HEIGHT, draw_card};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Confirmation, Context, Screen, ScreenId, Transition};
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::{Dialog, Keyboard, KeyboardResult, LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints};

#[derive(Clone, Copy)]
enum Choice {
    Rename,
    Delete,
}

impl Choice {
    fn label(self) -> &'static str {
        match self {
            Self::Rename => "Rename",
            Self::Delete => "Delete",
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Rename => "Everything else stays as it is.",
            Self::Delete => "For a week you can bring it back, with all that it has.",
        }
    }
}

const CHOICES: [Choice; 2] = [Choice::Rename, Choice::Delete];

pub(crate) struct EditCharacter {
    character: CharacterCard,
    list: List,
    keyboard: Option<Keyboard>,
    confirmation: Option<Confirmation>,
}

impl EditCharacter {
    pub fn new(character: CharacterCard) -> Self {
        Self { character, list: List::default(), keyboard: None, confirmation: None }
    }

    fn open_selected(&mut self) {
        let CharacterCard { id, name, level, class, .. } = &self.character;
        match CHOICES[self.list.cursor] {
            Choice::Rename => {
                let help_text = format!("For {name}. Up to {MAX_NAME_CHARS} letters.");
                self.keyboard = Some(Keyboard::for_name("A new name", &help_text, MAX_NAME_CHARS));
            }
            Choice::Delete => {
                let text =
                    format!("{name}, a level {level} {class}, leaves the Hollow. You have a week to change your mind.");
                let dialog = Dialog::new("Delete this character?", text, "Keep it", "Delete it");
                self.confirmation = Some(Confirmation { request: Request::Delete(*id), dialog });
            }
        }
    }
}

impl Screen for EditCharacter {
    fn id(&self) -> ScreenId {
        ScreenId::Edit
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        match (context.session.take_answer(), &mut self.keyboard) {
            (Some(Ok(())), _) => {
                context.sound.play(Sound::MenuConfirm);
                return Transition::Close;
            }
            (Some(Err(reason)), Some(keyboard)) => {
                keyboard.help_text = reason;
                context.sound.play(Sound::MenuDeny);
            }
            (Some(Err(reason)), None) => context.show_error(&reason),
            (None, _) => {}
        }
        if let Some(keyboard) = &mut self.keyboard {
            match keyboard.update(&context.input, &context.typed, &mut context.sound) {
                Some(KeyboardResult::Done(name)) => context.session.request(Request::Rename(self.character.id, name)),
                Some(KeyboardResult::Cancelled) => self.keyboard = None,
                None => {}
            }
            return Transition::Stay;
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        self.list.update(&context.input, CHOICES.len(), &mut context.sound);
        if !context.session.has_pending_request() && context.confirms() {
            self.open_selected();
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(78, 460, 284));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Edit a character");
        let card = Rect { height: CARD_HEIGHT, ..inside.inset_top(34) };
        ui.border(card.inset(2), "ui.inset");
        draw_card(ui, card, &self.character, "idle");
        let rows = inside.inset_top(40 + CARD_HEIGHT);
        for (index, choice) in CHOICES.iter().enumerate() {
            self.list.draw_text_row(ui, rows, index, choice.label());
        }
        let about = Rect { height: 2 * LINE_HEIGHT, ..rows.inset_top(2 * ROW_HEIGHT + 14) };
        ui.paragraph(about, TextStyle::new(SILVER).centred(), CHOICES[self.list.cursor].description());
        button_hints::draw_bar(ui, &[(Button::A, "Choose"), (Button::B, "Back")]);
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
