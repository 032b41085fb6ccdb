//! The chat screen: the message log, pings, quick phrases and typed messages.

use protocol::{Channel, ClientMessage, Command, MAX_CHAT_CHARS, PingKind};

use super::options::mutes::MuteList;
use super::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::mode::{ChatChannel, ChatSetup, Phrases};
use crate::modes::registry::MODES;
use crate::net::session::Session;
use crate::ui::colour::{self, ASH, SILVER, WHITE};
use crate::ui::{Grid, Keyboard, KeyboardResult, Painter, Tabs, TextStyle, button_hints};
use crate::world::ping_art;

const COLUMNS: usize = PingKind::ALL.len();
const KEY_SIZE: (i32, i32) = (150, 44);
/// The channels that are available everywhere. The modes' own channels follow them in the tab bar.
const COMMON_CHANNELS: [ChatChannel; 2] = [
    ChatChannel { channel: Channel::Team, label: "Team", keyboard_title: "To your team", phrases: None },
    ChatChannel { channel: Channel::Everyone, label: "Everyone", keyboard_title: "To everyone", phrases: None },
];
const TOWN_PHRASES: Phrases = ["Hello!", "Party up?", "Ready!", "Wait for me", "Yes", "No", "Thanks!", "Good game"];
const RUN_PHRASES: Phrases = ["Follow me", "Help!", "Wait for me", "Get out!", "Yes", "No", "Thanks!", "Sorry!"];

pub(crate) struct Chat {
    tabs: Tabs<ChatChannel>,
    /// The pings in the grid's first row, before the phrases. It is empty unless the hero is in a run.
    pings: &'static [PingKind],
    phrases: &'static Phrases,
    /// Whether the chat is open over real-time play.
    is_in_gameplay: bool,
    grid: Grid,
    keyboard: Option<Keyboard>,
}

/// Returns how the chat opens: on the team's channel if the player has a team, with phrases that suit where they are.
fn setup_for(session: &Session) -> ChatSetup {
    let channel = |has_team| if has_team { Channel::Team } else { Channel::Everyone };
    if session.in_run() {
        ChatSetup { channel: channel(!session.replica().loadout().team.is_empty()), phrases: Some(&RUN_PHRASES) }
    } else if let Some(setup) = MODES.iter().find_map(|mode| mode.chat_setup(session)) {
        setup
    } else {
        ChatSetup { channel: channel(!session.social.party.is_empty()), phrases: None }
    }
}

impl Chat {
    pub fn new(session: &Session) -> Self {
        let setup = setup_for(session);
        let channels = COMMON_CHANNELS.into_iter().chain(MODES.iter().filter_map(|mode| mode.chat_channel()));
        let pages: Vec<_> = channels.map(|channel| (channel, channel.label)).collect();
        let selected = pages.iter().position(|(page, _)| page.channel == setup.channel).unwrap_or(0);
        Self {
            tabs: Tabs::new(&pages, selected),
            pings: if session.has_hero_in_run() { &PingKind::ALL } else { &[] },
            phrases: setup.phrases.unwrap_or(&TOWN_PHRASES),
            is_in_gameplay: session.is_in_gameplay(),
            grid: Grid::new(COLUMNS),
            keyboard: None,
        }
    }

    fn phrase(&self, index: usize) -> &'static str {
        self.tabs.page().phrases.unwrap_or(self.phrases)[index]
    }

    fn key_count(&self) -> usize {
        self.pings.len() + self.phrases.len()
    }

    fn key_area(&self) -> Rect {
        let height = self.key_count().div_ceil(COLUMNS) as i32 * KEY_SIZE.1;
        Rect::centred(button_hints::BAR.y - 8 - height, COLUMNS as i32 * KEY_SIZE.0, height)
    }

    /// Sends a message. During play this also closes the chat, so that the player regains control at once.
    fn send(&self, message: &ClientMessage, context: &mut Context) -> Transition {
        context.session.send(message);
        Transition::close_if(self.is_in_gameplay)
    }

    /// Draws the chat log, with the newest line lowest.
    fn draw_log(ui: &mut Painter, area: Rect, context: &Context) {
        let lines =
            context.session.inbox.chat.iter().rev().filter(|line| !context.saves.settings.is_muted(&line.speaker));
        let mut bottom = area.bottom();
        for line in lines {
            let indent = ui.text_width(&line.speaker) + 14;
            let height = ui.text_height(&line.text, area.width - indent);
            if bottom - height < area.y {
                break;
            }
            bottom -= height;
            ui.text(area.x, bottom, TextStyle::new(colour::of_channel(line.channel)), &line.speaker);
            ui.paragraph(Rect::new(area.x + indent, bottom, area.width - indent, height), TextStyle::PLAIN, &line.text);
        }
        if bottom == area.bottom() {
            ui.text(
                area.centre_x(),
                area.y + area.height / 2 - 10,
                TextStyle::new(ASH).centred(),
                "Nothing has been said.",
            );
        }
    }
}

impl Screen for Chat {
    fn id(&self) -> ScreenId {
        ScreenId::Chat
    }

    fn flags(&self) -> ScreenFlags {
        if self.is_in_gameplay { ScreenFlags::SHOWS_CHAT | ScreenFlags::UNDIMMED } else { ScreenFlags::SHOWS_CHAT }
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let ChatChannel { channel, keyboard_title, .. } = self.tabs.page();
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.input, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            return match typed {
                Some(KeyboardResult::Done(text)) if !text.is_empty() => {
                    self.send(&ClientMessage::Chat(channel, text), context)
                }
                _ => Transition::Stay,
            };
        }
        self.tabs.update(&context.input, &mut context.sound);
        self.grid.update(&context.input, self.key_count(), &mut context.sound);
        if context.confirms() {
            let message = match self.grid.cursor.checked_sub(self.pings.len()) {
                None => ClientMessage::Command(Command::Ping(self.pings[self.grid.cursor])),
                Some(phrase) => ClientMessage::Chat(channel, self.phrase(phrase).into()),
            };
            return self.send(&message, context);
        }
        if context.input.pressed(Button::X) {
            self.keyboard = Some(Keyboard::for_text(keyboard_title, "", MAX_CHAT_CHARS));
        } else if context.input.pressed(Button::Y) {
            return Transition::open(MuteList::new(context));
        }
        Transition::close_if(context.cancels() || context.input.pressed(Button::R2))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        self.tabs.draw(ui);
        let keys = self.key_area();
        // During a match the log is short, so that the game stays in view.
        let log = Rect::centred(50, 596, if self.is_in_gameplay { 108 } else { keys.y - 56 });
        ui.border(log, "ui.inset");
        Self::draw_log(ui, log.inset(10), context);
        for (index, column, row) in self.grid.visible_cells(self.key_count(), self.key_count()) {
            let key =
                Rect::new(keys.x + column * KEY_SIZE.0, keys.y + row * KEY_SIZE.1, KEY_SIZE.0, KEY_SIZE.1).inset(2);
            let (art, colour) = if index == self.grid.cursor { ("ui.focus", WHITE) } else { ("ui.inset", SILVER) };
            ui.border(key, art);
            if let Some(&ping) = self.pings.get(index) {
                ui.sprite_frame(key.x + 4, key.y + 2, ui.atlas.sprite(ping_art(ping)).nth(0), 2);
                ui.text(key.x + 36, key.y + 12, TextStyle::new(colour), ping.text());
            } else {
                ui.text(
                    key.centre_x(),
                    key.y + 12,
                    TextStyle::new(colour).centred(),
                    self.phrase(index - self.pings.len()),
                );
            }
        }
        let verb = if self.grid.cursor < self.pings.len() { "Ping" } else { "Say" };
        button_hints::draw_bar(ui, &[(Button::A, verb), (Button::X, "Type"), (Button::Y, "Mute"), (Button::B, "Back")]);
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(self.key_area().y).filter(|_| self.keyboard.is_none())
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
