//! The screen for renaming or deleting a character.

use protocol::{CharacterCard, NAME_LENGTH, Request};

use super::{Context, Name, Screen, Step, characters};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::{Dialog, Keyboard, LINE, List, Painter, Pen, ROW, Typed, hints};

/// Each choice's label and description.
const CHOICES: [(&str, &str); 2] = [
    ("Rename", "Everything else stays as it is."),
    ("Delete", "For a week you can bring it back, with all that it has."),
];

pub(super) struct EditCharacter {
    character: CharacterCard,
    list: List,
    keyboard: Option<Keyboard>,
    asking: Option<(Request, Dialog)>,
}

impl EditCharacter {
    pub fn new(character: CharacterCard) -> Self {
        Self { character, list: List::default(), keyboard: None, asking: None }
    }

    fn choose(&mut self) {
        let CharacterCard { id, name, level, class, .. } = &self.character;
        if self.list.cursor == 0 {
            let advice = format!("For {name}. Up to {NAME_LENGTH} letters.");
            self.keyboard = Some(Keyboard::for_name("A new name", &advice, NAME_LENGTH));
        } else {
            let text =
                format!("{name}, a level {level} {class}, leaves the Hollow. You have a week to change your mind.");
            self.asking =
                Some((Request::Delete(*id), Dialog::new("Delete this character?", text, "Keep it", "Delete it")));
        }
    }
}

impl Screen for EditCharacter {
    fn name(&self) -> Name {
        Name::Edit
    }

    fn update(&mut self, context: &mut Context) -> Step {
        match (context.session.take_answer(), &mut self.keyboard) {
            (Some(Ok(())), _) => {
                context.sound.play("menu_confirm");
                return Step::Close;
            }
            (Some(Err(reason)), Some(keyboard)) => {
                keyboard.advice = reason;
                context.sound.play("menu_deny");
            }
            (Some(Err(reason)), None) => context.refuse(&reason),
            (None, _) => {}
        }
        if let Some(keyboard) = &mut self.keyboard {
            match keyboard.update(&context.pad, &context.typed, &mut context.sound) {
                Some(Typed::Done(name)) => context.session.ask(Request::Rename(self.character.id, name)),
                Some(Typed::Cancelled) => self.keyboard = None,
                None => {}
            }
            return Step::Stay;
        }
        if context.put(&mut self.asking) {
            return Step::Stay;
        }
        self.list.update(&context.pad, CHOICES.len(), &mut context.sound);
        if !context.session.is_asking() && context.confirms() {
            self.choose();
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(78, 460, 284));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Edit a character");
        let card = Rect { height: characters::CARD, ..inside.below(34) };
        ui.border(card.inset(2), "ui.inset");
        characters::draw_card(ui, card, &self.character, "idle");
        let rows = inside.below(40 + characters::CARD);
        for (index, (label, _)) in CHOICES.iter().enumerate() {
            self.list.line(ui, rows, index, label);
        }
        let about = Rect { height: 2 * LINE, ..rows.below(2 * ROW + 14) };
        ui.paragraph(about, Pen::of(SILVER).centred(), CHOICES[self.list.cursor].1);
        hints::bar(ui, &[(Button::A, "Choose"), (Button::B, "Back")]);
    }

    fn is_asking(&self) -> bool {
        self.asking.is_some()
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
