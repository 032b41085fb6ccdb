//! The arena's menu: the games as pictures, and the lobbies that can be joined.

use protocol::{ArenaGameCard, ArenaOrder, ClientMessage};

use super::state::MAX_PLAYERS;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::history::RunHistory;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::timer::RepeatTimer;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, SKY};
use crate::ui::{LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints, wrap_index};

const VISIBLE_ROWS: usize = 4;
const VISIBLE_GAMES: usize = 6;
const GAME_PITCH: i32 = 102;
const GAMES_PANEL: Rect = Rect::centred(2, 636, 268);
const LOBBIES_PANEL: Rect = Rect::centred(272, 636, 172);
const POLL_INTERVAL_MS: u32 = 1500;

/// The lobby browser. The first row hosts a lobby for the selected game, and each other row joins one.
pub(crate) struct LobbyBrowser {
    greeting: String,
    /// The index of the selected game.
    game: usize,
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
            game: 0,
            list: List::default(),
            selected_host: None,
            poll_timer: RepeatTimer::default(),
        }
    }

    fn host_or_join(&self, session: &mut Session) {
        if let Some(host) = &self.selected_host {
            return session.send(&ClientMessage::Arena(ArenaOrder::Join(host.clone())));
        }
        session.send(&ClientMessage::Arena(ArenaOrder::Host));
        if let Some(game) = session.arena_games().get(self.game) {
            session.send(&ClientMessage::Arena(ArenaOrder::ChooseGame(game.id.clone())));
        }
    }

    fn draw_games(&self, ui: &mut Painter, games: &[ArenaGameCard]) {
        let inside = ui.panel(GAMES_PANEL);
        ui.icon_text(inside.x, inside.y + 2, "icon.tent", TextStyle::new(GOLD), "The Arena");
        let greeting = Rect::new(inside.x + 140, inside.y + 2, inside.width - 140, 2 * LINE_HEIGHT);
        ui.paragraph(greeting, TextStyle::new(SILVER), &self.greeting);
        let shown = games.iter().enumerate().skip((self.game + 1).saturating_sub(VISIBLE_GAMES)).take(VISIBLE_GAMES);
        for (column, (index, game)) in (0..).zip(shown) {
            let top = inside.y + if index == self.game { 54 } else { 62 };
            let art = ui.atlas.find(&game.art).unwrap_or_else(|| ui.atlas.sprite("mode.other"));
            let picture = ui.sprite_frame(inside.x + column * GAME_PITCH, top, art.nth(0), 2);
            if index == self.game {
                ui.outline(picture.inset(-4), GOLD);
            }
        }
        if let Some(game) = games.get(self.game) {
            ui.text(
                inside.centre_x(),
                inside.y + 140,
                TextStyle::new(GOLD).centred(),
                format_args!("◀ {} ▶", game.name),
            );
            ui.paragraph(inside.inset_top(168), TextStyle::new(CREAM).centred(), &game.blurb);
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
        let game = wrap_index(self.game, context.input.menu_step().0, context.session.arena_games().len());
        if std::mem::replace(&mut self.game, game) != game {
            context.sound.play(Sound::MenuMove);
        }
        if context.confirms() {
            self.host_or_join(&mut context.session);
        } else if context.input.pressed(Button::Y) {
            context.sound.play(Sound::Page);
            return Transition::open(RunHistory::default());
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        self.draw_games(ui, context.session.arena_games());
        let inside = ui.panel(LOBBIES_PANEL);
        let lobbies = context.session.arena_lobbies();
        let area = Rect { y: inside.y - 2, width: inside.width - 4, ..inside };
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
                (Button::Left, "Game"),
                (Button::A, if self.selected_host.is_some() { "Join" } else { "Choose" }),
                (Button::Y, "Run history"),
            ],
        );
    }
}
