//! The arena's lobby browser, for hosting a lobby or joining one.

use protocol::{ArenaOrder, ClientMessage};

use super::state::MAX_PLAYERS;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::history::RunHistory;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::timer::RepeatTimer;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SKY};
use crate::ui::{List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 6;
const POLL_INTERVAL_MS: u32 = 1500;

/// The lobby browser. The first row hosts a new lobby, and each other row joins one.
pub(crate) struct LobbyBrowser {
    greeting: String,
    list: List,
    /// The name of the selected lobby's host, or `None` on the first row. It keeps the cursor on the same lobby as the
    /// list changes.
    selected_host: Option<String>,
    poll_timer: RepeatTimer<POLL_INTERVAL_MS>,
}

impl LobbyBrowser {
    pub fn new(greeting: &str) -> Self {
        Self {
            greeting: greeting.into(),
            list: List::default(),
            selected_host: None,
            poll_timer: RepeatTimer::default(),
        }
    }
}

impl Screen for LobbyBrowser {
    fn id(&self) -> ScreenId {
        ScreenId::Arena
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if self.poll_timer.advance(context.elapsed_ms) {
            context.session.send(&ClientMessage::Arena(ArenaOrder::Browse));
        }
        let lobbies = context.session.arena_lobbies();
        self.list.cursor = lobbies
            .iter()
            .position(|lobby| Some(&lobby.host) == self.selected_host.as_ref())
            .map_or(0, |place| place + 1);
        self.list.update(&context.input, lobbies.len() + 1, &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        let chosen = self.list.cursor.checked_sub(1).map(|place| &lobbies[place].host);
        if self.selected_host.as_ref() != chosen {
            self.selected_host = chosen.cloned();
        }
        if context.confirms() {
            context
                .session
                .send(&ClientMessage::Arena(self.selected_host.clone().map_or(ArenaOrder::Host, ArenaOrder::Join)));
        } else if context.input.pressed(Button::Y) {
            context.sound.play(Sound::Page);
            return Transition::open(RunHistory::default());
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(14, 620, 420));
        let lobbies = context.session.arena_lobbies();
        let tent = ui.sprite(inside.x, inside.y, "town.tent");
        let text_area = Rect::new(tent.right() + 16, inside.y + 16, inside.right() - tent.right() - 16, 100);
        ui.text(text_area.x, text_area.y, TextStyle::new(GOLD), "The Arena");
        ui.paragraph(text_area.inset_top(30), TextStyle::new(CREAM), &self.greeting);
        let area = Rect { width: inside.width - 4, ..inside.inset_top(tent.height + 14) };
        for index in (0..=lobbies.len()).filter(|&index| self.list.is_visible(index, VISIBLE_ROWS)) {
            let Some(lobby) = index.checked_sub(1).map(|place| &lobbies[place]) else {
                self.list.draw_text_row(
                    ui,
                    area,
                    index,
                    if context.session.is_offline() { "Play against bots" } else { "Host a lobby" },
                );
                continue;
            };
            let rest = self.list.draw_text_row(ui, area, index, &lobby.host);
            ui.text(area.x + 196, rest.y, TextStyle::new(SKY), &lobby.game);
            let (icon, colour) = if lobby.is_playing { ("icon.swords", ASH) } else { ("icon.party", LIME) };
            ui.icon_text(
                rest.right(),
                rest.y,
                icon,
                TextStyle::new(colour).right(),
                format_args!("{} / {MAX_PLAYERS}", lobby.player_count),
            );
        }
        self.list.draw_scroll_bar(ui, area, lobbies.len() + 1, VISIBLE_ROWS, ROW_HEIGHT);
        button_hints::draw_bar(
            ui,
            &[
                (Button::B, "Back"),
                (Button::A, if self.selected_host.is_some() { "Join" } else { "Choose" }),
                (Button::Y, "Run history"),
            ],
        );
    }
}
