//! The character creation screen. Every field has a default, so one press of A is enough.

use protocol::{MAX_NAME_CHARS, Request};
use rand::RngExt;

use super::account::AccountScreen;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::gfx::rng::Rng;
use crate::input::button::Button;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CREAM, GOLD, SILVER};
use crate::ui::{Keyboard, KeyboardResult, List, Painter, TextStyle, button_hints, wrap_index};

/// Selects the character called `name` without prompting, and creates it first if necessary. Call it each frame until
/// it returns true, which it does on success or failure.
pub(crate) fn auto_select(name: &str, context: &mut Context) -> bool {
    let session = &mut context.session;
    if let Some(Err(reason)) = session.take_answer() {
        tracing::warn!("{reason}");
        context.show_error(&reason);
        return true;
    }
    let Some(roster) = session.character_list.as_ref().filter(|_| !session.has_pending_request()) else { return false };
    let found = roster.characters.iter().find(|character| character.name.eq_ignore_ascii_case(name)).map(|it| it.id);
    let class = roster.classes.first().map(|class| class.id.clone()).unwrap_or_default();
    match found {
        Some(character) => session.select_character(character),
        None => session.request(Request::CreateCharacter { name: name.into(), class, look: 0 }),
    }
    found.is_some()
}

fn suggest_name(rng: &mut Rng) -> String {
    const FIRST: [&str; 20] = [
        "Ash", "Birch", "Briar", "Cinder", "Dusk", "Elder", "Fen", "Flint", "Gorse", "Haw", "Holly", "Marl", "Moss",
        "Rook", "Rowan", "Sedge", "Sloe", "Tarn", "Wren", "Yew",
    ];
    const LAST: [&str; 16] = [
        "bane", "brook", "by", "combe", "dale", "fall", "ford", "gate", "ley", "lock", "mere", "pike", "shaw", "ton",
        "ward", "wick",
    ];
    format!("{}{}", FIRST[rng.random_range(0..FIRST.len())], LAST[rng.random_range(0..LAST.len())])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Name,
    Class,
    Look,
    Begin,
}

const ROWS: [Row; 4] = [Row::Name, Row::Class, Row::Look, Row::Begin];

pub(crate) struct CreateCharacter {
    name: String,
    is_name_suggested: bool,
    class: usize,
    look: usize,
    list: List,
    keyboard: Option<Keyboard>,
}

impl CreateCharacter {
    pub fn new(rng: &mut Rng) -> Self {
        let list = List::at(ROWS.len() - 1);
        Self { name: suggest_name(rng), is_name_suggested: true, class: 0, look: 0, list, keyboard: None }
    }

    fn handle_input(&mut self, context: &mut Context) {
        let Some(roster) = context.session.character_list.as_ref().filter(|roster| !roster.classes.is_empty()) else {
            return;
        };
        self.list.update(&context.input, ROWS.len(), &mut context.sound);
        let row = ROWS[self.list.cursor];
        let confirms = context.input.confirms();
        let delta = context.input.menu_step().0 + i32::from(confirms && matches!(row, Row::Class | Row::Look));
        self.class = wrap_index(self.class, if row == Row::Class { delta } else { 0 }, roster.classes.len());
        let class = &roster.classes[self.class];
        self.look = wrap_index(self.look, if row == Row::Class { 0 } else { delta }, class.looks.len());
        if context.input.pressed(Button::Y) {
            self.name = suggest_name(&mut context.rng);
            self.is_name_suggested = true;
        }
        if delta != 0 || context.input.pressed(Button::Y) {
            context.sound.play(Sound::MenuMove);
        }
        let class = class.id.clone();
        match row {
            Row::Name if context.confirms() => {
                self.keyboard = Some(Keyboard::for_name(
                    "Name your hero",
                    &format!("Up to {MAX_NAME_CHARS} letters."),
                    MAX_NAME_CHARS,
                ))
            }
            Row::Begin if context.confirms() => {
                context.is_prologue_due = true;
                context.session.request(Request::CreateCharacter {
                    name: self.name.clone(),
                    class,
                    look: self.look as u8,
                });
            }
            _ => {}
        }
    }
}

impl Screen for CreateCharacter {
    fn id(&self) -> ScreenId {
        ScreenId::Create
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if let Some(keyboard) = &mut self.keyboard {
            if let Some(typed) = keyboard.update(&context.input, &context.typed, &mut context.sound) {
                if let KeyboardResult::Done(name) = typed
                    && !name.is_empty()
                {
                    self.name = name;
                    self.is_name_suggested = false;
                    self.list.cursor = ROWS.len() - 1;
                }
                self.keyboard = None;
            }
            return Transition::Stay;
        }
        let Some(roster) = &context.session.character_list else { return Transition::Stay };
        let created =
            roster.characters.iter().find(|character| character.name == self.name).map(|character| character.id);
        let is_first = roster.characters.is_empty() && roster.deleted.is_empty();
        match (context.session.take_answer(), created) {
            (Some(Ok(())), Some(character)) => context.session.select_character(character),
            (Some(Err(reason)), _) => {
                context.show_error(&reason);
                if self.is_name_suggested {
                    self.name = suggest_name(&mut context.rng);
                }
            }
            _ if is_first && context.cancels() => context.session.quit(),
            _ if context.cancels() => return Transition::Close,
            _ if context.session.has_pending_request() || context.session.character().is_some() => {}
            _ if context.input.pressed(Button::X) && !context.session.is_local() => {
                return Transition::open(AccountScreen::for_login());
            }
            _ => self.handle_input(context),
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        let Some(class) = context.session.character_list.as_ref().and_then(|roster| roster.classes.get(self.class))
        else {
            return;
        };
        let inside = ui.panel(Rect::centred(36, 580, 372));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "A stranger comes to the Hollow");
        let portrait_box = Rect::new(inside.x, inside.y + 40, 180, 180);
        ui.border(portrait_box, "ui.inset");
        if let Some(art) = class.looks.get(self.look) {
            ui.hero(portrait_box.centre_x(), portrait_box.bottom() - 22, [art, &class.weapon], "walk", 6);
        }
        let rows =
            Rect::new(portrait_box.right() + 16, portrait_box.y + 16, inside.right() - portrait_box.right() - 16, 0);
        let style = TextStyle::new(CREAM).right();
        for (index, row) in ROWS.into_iter().enumerate() {
            let rest = self.list.draw_text_row(ui, rows, index, ["Name", "Class", "Look", "Begin"][index]);
            match row {
                Row::Name => ui.text(rest.right(), rest.y, style, &self.name),
                Row::Class => ui.text(rest.right(), rest.y, style, format_args!("◀ {} ▶", class.name)),
                Row::Look => {
                    ui.text(rest.right(), rest.y, style, format_args!("◀ {} of {} ▶", self.look + 1, class.looks.len()))
                }
                Row::Begin => rest,
            };
        }
        ui.paragraph(Rect { height: 44, ..inside.inset_top(236) }, TextStyle::new(SILVER).centred(), &class.blurb);
        let storage_note = match context.session.is_local() {
            true => "This character lives on this device. Each server keeps its own.",
            false => "This character lives on this server. Other servers, and offline play, keep their own.",
        };
        ui.paragraph(inside.inset_top(296), TextStyle::new(ASH).centred(), storage_note);
        let log_in = if context.session.is_local() { "" } else { "Log in" };
        button_hints::draw_bar(
            ui,
            &[(Button::A, "Choose"), (Button::Y, "Another name"), (Button::X, log_in), (Button::B, "Back")],
        );
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}

impl BaseScreen for CreateCharacter {}
