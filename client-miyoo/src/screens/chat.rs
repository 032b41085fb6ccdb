//! The chat screen: the message log, pings, quick phrases and typed messages.

use protocol::{Channel, ClientMessage, Command, MAX_CHAT_CHARS, PingKind};

use super::key_link::KeyLinkScreen;
use super::options::mutes::MuteList;
use super::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::mode::{ChatChannel, ChatSetup, Phrases};
use crate::modes::registry::MODES;
use crate::net::session::Session;
use crate::ui::colour::{self, ASH, PINK, SILVER, WHITE};
use crate::ui::{Grid, Keyboard, KeyboardResult, LINE_HEIGHT, Painter, Tabs, TextStyle, button_hints};
use crate::world::ping_art;

const COLUMNS: usize = PingKind::ALL.len();
const KEY_SIZE: (i32, i32) = (150, 44);
/// The channels that are available everywhere. The modes' own channels follow them in the tab bar.
const COMMON_CHANNELS: [ChatChannel; 2] = [
    ChatChannel { channel: Channel::Team, label: "Team", keyboard_title: "To your team", phrases: None },
    ChatChannel { channel: Channel::Everyone, label: "Everyone", keyboard_title: "To everyone", phrases: None },
];
/// The last tab, on a server that has the channel.
const WORLD_CHANNEL: ChatChannel = ChatChannel {
    channel: Channel::World,
    label: "World",
    keyboard_title: "To the World, in public",
    phrases: Some(&["Hello, world!", "Anyone there?", "Good luck!", "Well done!", "Yes", "No", "Thanks!", "Goodbye"]),
};
/// A name wider than this, as one from another server can be, gets a line of its own.
const MAX_NAME_WIDTH: i32 = 280;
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
        let world = session.social.services.has_world_chat.then_some(WORLD_CHANNEL);
        let pages: Vec<_> = channels.chain(world).map(|channel| (channel, channel.label)).collect();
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

    fn is_on_world_tab(&self) -> bool {
        self.tabs.page().channel == Channel::World
    }

    /// Returns whether this is the World tab, and the player has turned that channel off.
    fn is_turned_off(&self, context: &Context) -> bool {
        self.is_on_world_tab() && !context.saves.settings.world_chat
    }

    fn can_link_key(&self, context: &Context) -> bool {
        self.is_on_world_tab() && context.session.phase.is_world() && !context.session.in_run()
    }

    fn toggle_world_chat(context: &mut Context) {
        context.saves.settings.world_chat ^= true;
        context.saves.store();
        context.session.inbox.chat.retain(|line| line.channel != Channel::World);
        context.sound.play(Sound::MenuConfirm);
    }

    fn draw_keys(&self, ui: &mut Painter) {
        let keys = self.key_area();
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
    }

    /// Draws the chat log, with the newest line lowest. The World tab, which is marked as public, shows only its own
    /// lines.
    fn draw_log(&self, ui: &mut Painter, area: Rect, context: &Context) {
        let lines =
            context.session.inbox.chat.iter().rev().filter(|line| !context.saves.settings.is_muted(&line.speaker));
        let lines = lines.filter(|line| line.channel == Channel::World || !self.is_on_world_tab());
        let mut bottom = area.bottom();
        for line in lines {
            let name_width = ui.text_width(&line.speaker);
            let (indent, drop) = if name_width > MAX_NAME_WIDTH { (14, LINE_HEIGHT) } else { (name_width + 14, 0) };
            let height = drop + ui.text_height(&line.text, area.width - indent);
            if bottom - height < area.y {
                break;
            }
            bottom -= height;
            ui.text(area.x, bottom, TextStyle::new(colour::of_channel(line.channel)), &line.speaker);
            ui.paragraph(
                Rect::new(area.x + indent, bottom + drop, area.width - indent, height - drop),
                TextStyle::PLAIN,
                &line.text,
            );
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
        if self.is_on_world_tab() && context.input.pressed(Button::Select) {
            Self::toggle_world_chat(context);
        }
        if self.is_turned_off(context) {
            return Transition::close_if(context.cancels() || context.input.pressed(Button::R2));
        }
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
        } else if context.input.pressed(Button::L2) && self.can_link_key(context) {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(KeyLinkScreen::default());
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
        let mut lines = log.inset(10);
        if self.is_turned_off(context) {
            ui.text(
                lines.centre_x(),
                lines.y + lines.height / 2 - 10,
                TextStyle::new(ASH).centred(),
                "You have turned the World channel off.",
            );
            return button_hints::draw_bar(ui, &[(Button::Select, "Turn it on"), (Button::B, "Back")]);
        }
        if self.is_on_world_tab() {
            let warning = "Public: anyone on the internet can read this.";
            ui.icon_text(lines.centre_x(), lines.y + 2, "icon.world", TextStyle::new(PINK).centred(), warning);
            lines = lines.inset_top(LINE_HEIGHT);
        }
        self.draw_log(ui, lines, context);
        self.draw_keys(ui);
        let verb = if self.grid.cursor < self.pings.len() { "Ping" } else { "Say" };
        let off = (Button::Select, if self.is_on_world_tab() { "Off" } else { "" });
        let link = (Button::L2, if self.can_link_key(context) { "Key" } else { "" });
        button_hints::draw_bar(
            ui,
            &[(Button::A, verb), (Button::X, "Type"), (Button::Y, "Mute"), link, off, (Button::B, "Back")],
        );
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(self.key_area().y).filter(|_| self.keyboard.is_none())
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
