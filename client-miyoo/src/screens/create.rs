//! The character creation screen. Every field has a default, so one press of A is enough.

use protocol::{NAME_LENGTH, Request};

use super::account::Account;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{ASH, CREAM, GOLD, SILVER};
use crate::ui::{Keyboard, List, Painter, Pen, Typed, hints};

/// Selects the character called `name` without prompting, and creates it first if necessary. Call it each frame until
/// it returns true, which it does on success or failure.
pub fn seek(name: &str, context: &mut Context) -> bool {
    let session = &mut context.session;
    if let Some(Err(reason)) = session.take_answer() {
        tracing::warn!("{reason}");
        context.refuse(&reason);
        return true;
    }
    let Some(lobby) = session.lobby.as_ref().filter(|_| !session.is_asking()) else { return false };
    let found = lobby.characters.iter().find(|character| character.name.eq_ignore_ascii_case(name)).map(|it| it.id);
    let class = lobby.classes.first().map(|class| class.id.clone()).unwrap_or_default();
    match found {
        Some(character) => session.play(character),
        None => session.ask(Request::Create { name: name.into(), class, look: 0 }),
    }
    found.is_some()
}

fn suggest_name() -> String {
    const FIRST: [&str; 20] = [
        "Ash", "Birch", "Briar", "Cinder", "Dusk", "Elder", "Fen", "Flint", "Gorse", "Haw", "Holly", "Marl", "Moss",
        "Rook", "Rowan", "Sedge", "Sloe", "Tarn", "Wren", "Yew",
    ];
    const LAST: [&str; 16] = [
        "bane", "brook", "by", "combe", "dale", "fall", "ford", "gate", "ley", "lock", "mere", "pike", "shaw", "ton",
        "ward", "wick",
    ];
    format!("{}{}", FIRST[fastrand::usize(..FIRST.len())], LAST[fastrand::usize(..LAST.len())])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Name,
    Class,
    Look,
    Begin,
}

const ROWS: [Row; 4] = [Row::Name, Row::Class, Row::Look, Row::Begin];

pub struct Create {
    name: String,
    is_suggested: bool,
    class: usize,
    look: usize,
    list: List,
    keyboard: Option<Keyboard>,
}

impl Create {
    pub fn new() -> Self {
        let list = List::at(ROWS.len() - 1);
        Self { name: suggest_name(), is_suggested: true, class: 0, look: 0, list, keyboard: None }
    }

    fn choose(&mut self, context: &mut Context) {
        let Some(lobby) = context.session.lobby.as_ref().filter(|lobby| !lobby.classes.is_empty()) else { return };
        self.list.update(&context.pad, ROWS.len(), &mut context.sound);
        let (row, confirms) = (ROWS[self.list.cursor], context.pad.confirms());
        let by = context.pad.nudge().0 + i32::from(confirms && matches!(row, Row::Class | Row::Look));
        let turn = |at: usize, by: i32, count: usize| (at as i32 + by).rem_euclid(count.max(1) as i32) as usize;
        self.class = turn(self.class, if row == Row::Class { by } else { 0 }, lobby.classes.len());
        let class = &lobby.classes[self.class];
        self.look = turn(self.look, if row == Row::Class { 0 } else { by }, class.looks.len());
        if context.pad.pressed(Button::Y) {
            (self.name, self.is_suggested) = (suggest_name(), true);
        }
        if by != 0 || context.pad.pressed(Button::Y) {
            context.sound.play("menu_move");
        }
        let class = class.id.clone();
        match row {
            Row::Name if context.confirms() => {
                self.keyboard =
                    Some(Keyboard::for_name("Name your hero", &format!("Up to {NAME_LENGTH} letters."), NAME_LENGTH))
            }
            Row::Begin if context.confirms() => {
                context.session.ask(Request::Create { name: self.name.clone(), class, look: self.look as u8 });
            }
            _ => {}
        }
    }
}

impl Screen for Create {
    fn name(&self) -> Name {
        Name::Create
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if let Some(keyboard) = &mut self.keyboard {
            if let Some(typed) = keyboard.update(&context.pad, &context.typed, &mut context.sound) {
                if let Typed::Done(name) = typed
                    && !name.is_empty()
                {
                    (self.name, self.is_suggested, self.list.cursor) = (name, false, ROWS.len() - 1);
                }
                self.keyboard = None;
            }
            return Step::Stay;
        }
        let Some(lobby) = &context.session.lobby else { return Step::Stay };
        let made = lobby.characters.iter().find(|character| character.name == self.name).map(|character| character.id);
        let is_first = lobby.characters.is_empty() && lobby.deleted.is_empty();
        match (context.session.take_answer(), made) {
            (Some(Ok(())), Some(character)) => context.session.play(character),
            (Some(Err(reason)), _) => {
                context.refuse(&reason);
                if self.is_suggested {
                    self.name = suggest_name();
                }
            }
            _ if is_first && context.cancels() => context.disconnect(),
            _ if context.cancels() => return Step::Close,
            _ if context.session.is_asking() || context.session.character().is_some() => {}
            _ if context.pad.pressed(Button::X) && !context.session.is_local() => return Step::open(Account::log_in()),
            _ => self.choose(context),
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        let Some(class) = context.session.lobby.as_ref().and_then(|lobby| lobby.classes.get(self.class)) else {
            return;
        };
        let inside = ui.panel(Rect::centred(36, 580, 372));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "A stranger comes to the Hollow");
        let stage = Rect::new(inside.x, inside.y + 40, 180, 180);
        ui.border(stage, "ui.inset");
        if let Some(art) = class.looks.get(self.look) {
            ui.portrait(stage.middle(), stage.bottom() - 22, art, "walk", 6);
        }
        let rows = Rect::new(stage.right() + 16, stage.y + 16, inside.right() - stage.right() - 16, 0);
        let pen = Pen::of(CREAM).right();
        for (index, row) in ROWS.into_iter().enumerate() {
            let rest = self.list.line(ui, rows, index, ["Name", "Class", "Look", "Begin"][index]);
            match row {
                Row::Name => ui.text(rest.right(), rest.y, pen, &self.name),
                Row::Class => ui.text(rest.right(), rest.y, pen, format_args!("◀ {} ▶", class.name)),
                Row::Look => {
                    ui.text(rest.right(), rest.y, pen, format_args!("◀ {} of {} ▶", self.look + 1, class.looks.len()))
                }
                Row::Begin => rest,
            };
        }
        ui.paragraph(Rect { height: 44, ..inside.below(236) }, Pen::of(SILVER).centred(), &class.blurb);
        let home = match context.session.is_local() {
            true => "This character lives on this device. Each server keeps its own.",
            false => "This character lives on this server. Other servers, and offline play, keep their own.",
        };
        ui.paragraph(inside.below(296), Pen::of(ASH).centred(), home);
        let log_in = if context.session.is_local() { "" } else { "Log in" };
        hints::bar(ui, &[(Button::A, "Choose"), (Button::Y, "Another name"), (Button::X, log_in), (Button::B, "Back")]);
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
