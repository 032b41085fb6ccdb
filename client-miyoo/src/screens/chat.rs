//! The chat screen: the message log, pings, quick phrases and typed messages.

use protocol::{CHAT_LENGTH, Channel, ClientMessage, Command, Signal};

use super::mutes::Mutes;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::field::ping_art;
use crate::scene::Rect;
use crate::ui::colour::{self, ASH, SILVER, WHITE};
use crate::ui::{Grid, Keyboard, Painter, Pen, Tabs, Typed, hints};

const COLUMNS: usize = Signal::ALL.len();
const KEY: (i32, i32) = (150, 44);
const CHANNELS: &[(Channel, &str)] =
    &[(Channel::Team, "Team"), (Channel::Everyone, "Everyone"), (Channel::Tower, "Tower")];
const IN_TOWN: [&str; 8] = ["Hello!", "Party up?", "Ready!", "Wait for me", "Yes", "No", "Thanks!", "Good game"];
const IN_A_RUN: [&str; 8] = ["Follow me", "Help!", "Wait for me", "Get out!", "Yes", "No", "Thanks!", "Sorry!"];
const IN_A_SQUAD: [&str; 8] = ["Ready!", "Wait for me", "Heal me!", "Raise me!", "Potion?", "Yes", "No", "Well fought"];
const TO_THE_TOWER: [&str; 8] =
    [".tower", ".tower help", ".tower status", ".tower stats", "Hello!", "Squad up?", "Good luck", "Thanks!"];

pub(super) struct Chat {
    tabs: Tabs<Channel>,
    /// The pings in the grid's first row, before the phrases. It is empty unless the hero is in a run.
    signals: &'static [Signal],
    phrases: &'static [&'static str; 8],
    grid: Grid,
    keyboard: Option<Keyboard>,
}

impl Chat {
    pub fn open(context: &mut Context) -> Step {
        let (session, in_run) = (&context.session, context.session.in_run());
        let (has_team, phrases) = match session.tower.climbs.iter().find(|climb| !climb.is_solo) {
            _ if in_run => (!session.replica.loadout().team.is_empty(), &IN_A_RUN),
            _ if !session.in_tower() => (!session.company.party.is_empty() || session.company.tent.is_some(), &IN_TOWN),
            squad => (squad.is_some_and(|squad| squad.members.len() > 1), &IN_A_SQUAD),
        };
        let open = if has_team { 0 } else { 1 + usize::from(session.in_tower()) };
        context.sound.play("menu_tab");
        Step::open(Self {
            tabs: Tabs::new(CHANNELS, open),
            signals: if session.has_hero_inside() { &Signal::ALL } else { &[] },
            phrases,
            grid: Grid::new(COLUMNS),
            keyboard: None,
        })
    }

    fn phrase(&self, place: usize) -> &'static str {
        if self.tabs.page() == Channel::Tower { TO_THE_TOWER[place] } else { self.phrases[place] }
    }

    fn keys(&self) -> usize {
        self.signals.len() + self.phrases.len()
    }

    fn key_area(&self) -> Rect {
        let height = self.keys().div_ceil(COLUMNS) as i32 * KEY.1;
        Rect::centred(hints::BAR.y - 8 - height, COLUMNS as i32 * KEY.0, height)
    }

    /// Sends a message. During play this also closes the chat, so that the player regains control at once.
    fn send(&self, message: &ClientMessage, context: &mut Context) -> Step {
        context.session.send(message);
        Step::close_if(context.session.is_in_action())
    }

    /// Draws the chat log, with the newest line lowest.
    fn draw_log(ui: &mut Painter, area: Rect, context: &Context) {
        let lines = context.session.chat.iter().rev().filter(|line| !context.saves.settings.is_muted(&line.speaker));
        let mut bottom = area.bottom();
        for line in lines {
            let indent = ui.width(&line.speaker) + 14;
            let height = ui.height(&line.text, area.width - indent);
            if bottom - height < area.y {
                break;
            }
            bottom -= height;
            ui.text(area.x, bottom, Pen::of(colour::of_channel(line.channel)), &line.speaker);
            ui.paragraph(Rect::new(area.x + indent, bottom, area.width - indent, height), Pen::PLAIN, &line.text);
        }
        if bottom == area.bottom() {
            ui.text(area.middle(), area.y + area.height / 2 - 10, Pen::of(ASH).centred(), "Nothing has been said.");
        }
    }
}

impl Screen for Chat {
    fn name(&self) -> Name {
        Name::Chat
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let channel = self.tabs.page();
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.pad, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            return match typed {
                Some(Typed::Done(text)) if !text.is_empty() => self.send(&ClientMessage::Say(channel, text), context),
                _ => Step::Stay,
            };
        }
        self.tabs.update(&context.pad, &mut context.sound);
        self.grid.update(&context.pad, self.keys(), &mut context.sound);
        if context.confirms() {
            let message = match self.grid.cursor.checked_sub(self.signals.len()) {
                None => ClientMessage::Command(Command::Ping(self.signals[self.grid.cursor])),
                Some(phrase) => ClientMessage::Say(channel, self.phrase(phrase).into()),
            };
            return self.send(&message, context);
        }
        if context.pad.pressed(Button::X) {
            let title = ["To everyone", "To your team", "To the Tower"][channel as usize];
            self.keyboard = Some(Keyboard::for_text(title, "", CHAT_LENGTH));
        } else if context.pad.pressed(Button::Y) {
            return Step::open(Mutes::new(context));
        }
        Step::close_if(context.cancels() || context.pad.pressed(Button::R2))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        self.tabs.draw(ui);
        let keys = self.key_area();
        // In a run the log is short, so that the hero stays in view.
        let log = Rect::centred(50, 596, if context.session.is_in_action() { 108 } else { keys.y - 56 });
        ui.border(log, "ui.inset");
        Self::draw_log(ui, log.inset(10), context);
        for (index, column, row) in self.grid.cells(self.keys(), self.keys()) {
            let key = Rect::new(keys.x + column * KEY.0, keys.y + row * KEY.1, KEY.0, KEY.1).inset(2);
            let (art, colour) = if index == self.grid.cursor { ("ui.focus", WHITE) } else { ("ui.inset", SILVER) };
            ui.border(key, art);
            if let Some(&signal) = self.signals.get(index) {
                ui.frame(key.x + 4, key.y + 2, ui.atlas.sprite(ping_art(signal)).nth(0), 2);
                ui.text(key.x + 36, key.y + 12, Pen::of(colour), signal.words());
            } else {
                ui.text(key.middle(), key.y + 12, Pen::of(colour).centred(), self.phrase(index - self.signals.len()));
            }
        }
        let verb = if self.grid.cursor < self.signals.len() { "Ping" } else { "Say" };
        hints::bar(ui, &[(Button::A, verb), (Button::X, "Type"), (Button::Y, "Mute"), (Button::B, "Back")]);
    }

    fn prompts(&self) -> Option<i32> {
        Some(self.key_area().y).filter(|_| self.keyboard.is_none())
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
