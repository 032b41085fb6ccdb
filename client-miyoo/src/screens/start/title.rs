//! The title screen, and the screen for typing a server's address.

use super::server_browser::ServerBrowser;
use crate::audio::Sound;
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::net::transport::{Address, ServerTarget};
use crate::screens::options::settings::SettingsScreen;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::STONE;
use crate::ui::{Keyboard, KeyboardResult, List, PADDING, Painter, ROW_HEIGHT, TextStyle, button_hints};

enum Choice {
    Play(ServerTarget),
    Find,
    Address,
    Settings,
    Quit,
}

pub(crate) struct Title {
    choices: Vec<(String, Choice)>,
    list: List,
}

impl Title {
    pub fn new(context: &Context) -> Self {
        let last = context.saves.settings.servers.iter().find_map(|server| server.address.parse::<Address>().ok());
        let mut choices = vec![("Play offline".into(), Choice::Play(ServerTarget::Offline))];
        choices.extend(last.map(|it| (format!("Join {}", it.shortened(21)), Choice::Play(ServerTarget::Server(it)))));
        let rest = [
            ("Host for friends", Choice::Play(ServerTarget::Host)),
            ("Find servers", Choice::Find),
            ("Enter address", Choice::Address),
            ("Settings", Choice::Settings),
            ("Quit", Choice::Quit),
        ];
        choices.extend(rest.map(|(label, choice)| (label.into(), choice)));
        Self { choices, list: List::default() }
    }
}

impl Screen for Title {
    fn id(&self) -> ScreenId {
        ScreenId::Title
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED | ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.list.update(&context.input, self.choices.len(), &mut context.sound);
        if context.cancels() {
            self.list.cursor = self.choices.len() - 1;
        }
        match &self.choices[self.list.cursor].1 {
            _ if !context.confirms() => {}
            Choice::Play(target) => context.session.connect(target.clone()),
            Choice::Find => return Transition::open(ServerBrowser::new(context)),
            Choice::Address => return Transition::open(EnterAddress(Keyboard::for_address(&context.last_address))),
            Choice::Settings => return Transition::open(SettingsScreen::default()),
            Choice::Quit => return Transition::Quit,
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        ui.sprite(70, 38, "title.logo");
        let width = self.choices.iter().map(|(label, _)| ui.text_width(label)).max().unwrap_or(0) + 2 * PADDING + 50;
        let height = self.choices.len() as i32 * ROW_HEIGHT + 2 * PADDING;
        let inside = ui.panel(Rect::centred(button_hints::BAR.y - 10 - height, width, height));
        for (index, (label, _)) in self.choices.iter().enumerate() {
            self.list.draw_text_row(ui, inside, index, label);
        }
        button_hints::draw_bar(ui, &[(Button::Up, "Move"), (Button::A, "Choose")]);
        ui.text(WIDTH - 10, button_hints::BAR.y + 8, TextStyle::new(STONE).right(), env!("CARGO_PKG_VERSION"));
    }

    fn draw_overlay(&self, ui: &mut Painter, context: &Context) {
        context.draw_battery(ui);
    }
}

impl BaseScreen for Title {}

struct EnterAddress(Keyboard);

impl Screen for EnterAddress {
    fn id(&self) -> ScreenId {
        ScreenId::Address
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        match self.0.update(&context.input, &context.typed, &mut context.sound) {
            None => {}
            Some(KeyboardResult::Cancelled) => return Transition::Close,
            Some(KeyboardResult::Done(text)) => match text.parse() {
                Ok(address) => {
                    context.last_address = text;
                    context.sound.play(Sound::MenuConfirm);
                    context.session.connect(ServerTarget::Server(address));
                }
                Err(error) => {
                    self.0.help_text = error;
                    context.sound.play(Sound::MenuDeny);
                }
            },
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.0.draw(ui);
    }

    fn is_typing(&self) -> bool {
        true
    }
}
