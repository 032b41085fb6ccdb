//! The arena lobby screen: the game, its settings and its players.

use protocol::{ArenaLobby, ArenaOrder, ClientMessage};

use super::state::MAX_PLAYERS;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition, backdrop};
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, SILVER, WHITE};
use crate::ui::{List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const DESCRIPTION_PANEL: Rect = Rect::new(2, 2, 636, 160);
const SETTINGS_PANEL: Rect = Rect::new(2, 164, 406, 280);
const PLAYERS_PANEL: Rect = Rect::new(410, 164, 228, 280);
const PLAYER_ROW_HEIGHT: i32 = 31;

/// The lobby screen. Only the host has a cursor, which moves through the settings and then the guests.
#[derive(Default)]
pub(crate) struct LobbyScreen(List);

fn is_lobby_host(lobby: &ArenaLobby, session: &Session) -> bool {
    lobby.members.first().map(|host| host.character.id) == session.character()
}

impl Screen for LobbyScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Lobby
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::ALLOWS_JOIN_PROMPT
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let Context { input, session, sound, .. } = context;
        let Some(lobby) = &session.social.lobby else { return Transition::Stay };
        let is_host = is_lobby_host(lobby, session);
        let delta = input.menu_step().0;
        if is_host {
            self.0.update(input, lobby.settings.len() + lobby.members.len() - 1, sound);
        }
        let guest = self.0.cursor.checked_sub(lobby.settings.len()).and_then(|guest| lobby.members.get(guest + 1));
        let (order, order_sound) = match guest {
            _ if input.cancels() => (ArenaOrder::Leave, Sound::MenuCancel),
            _ if input.pressed(Button::R2) && !session.is_offline() => return Transition::OpenChat,
            _ if !is_host => return Transition::Stay,
            _ if input.confirms() => (ArenaOrder::Start, Sound::MenuConfirm),
            Some(guest) if input.pressed(Button::Y) => {
                (ArenaOrder::Kick(guest.character.name.clone()), Sound::MenuCancel)
            }
            None if delta != 0 => {
                (ArenaOrder::CycleSetting { index: self.0.cursor as u8, forwards: delta > 0 }, Sound::MenuTab)
            }
            _ => return Transition::Stay,
        };
        sound.play(order_sound);
        if order == ArenaOrder::Leave && session.outage.is_some() {
            context.session.quit();
        } else {
            session.send(&ClientMessage::Arena(order));
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(lobby) = &context.session.social.lobby else { return };
        let is_host = is_lobby_host(lobby, &context.session);
        let inside = ui.panel(DESCRIPTION_PANEL);
        let emblem = ui.sprite_frame(
            inside.x,
            inside.y,
            ui.atlas.find(&lobby.art).unwrap_or_else(|| ui.atlas.sprite("mode.other")).nth(0),
            4,
        );
        let text_area =
            Rect::new(emblem.right() + 14, inside.y + 2, inside.right() - emblem.right() - 14, inside.height);
        ui.text(text_area.x, text_area.y, TextStyle::new(GOLD), lobby.settings.first().map_or("", |game| &game.value));
        ui.paragraph(text_area.inset_top(30), TextStyle::new(CREAM), &lobby.blurb);

        let inside = ui.panel(SETTINGS_PANEL);
        let list = if is_host { self.0 } else { List::at(usize::MAX) };
        for (index, setting) in lobby.settings.iter().enumerate() {
            let rest = list.draw_text_row(ui, inside, index, &setting.label);
            let value = ui.text(rest.right() - 16, rest.y, TextStyle::new(GOLD).right(), &setting.value);
            if index == list.cursor {
                ui.text(value.x - 6, rest.y, TextStyle::new(WHITE).right(), '<');
                ui.text(value.right() + 6, rest.y, TextStyle::new(WHITE), '>');
            }
        }
        let is_anyone_missing = is_host && lobby.members.iter().any(|member| !member.is_in_town);
        let status = match &lobby.blocker {
            Some(reason) => reason,
            None if is_anyone_missing => "Not everyone is back yet.",
            None if is_host => "",
            None => "The host will start it.",
        };
        ui.text(
            inside.centre_x(),
            inside.y + 6 * ROW_HEIGHT + 12,
            TextStyle::new(if lobby.blocker.is_some() || is_anyone_missing { CORAL } else { ASH }).centred(),
            status,
        );

        let inside = ui.panel(PLAYERS_PANEL);
        let mut rows = (0..MAX_PLAYERS as i32).map(|row| Rect {
            y: (inside.y + row * PLAYER_ROW_HEIGHT) & !1,
            height: PLAYER_ROW_HEIGHT + 1,
            ..inside
        });
        for ((place, member), row) in lobby.members.iter().enumerate().zip(&mut rows) {
            if place > 0 && list.cursor == lobby.settings.len() + place - 1 {
                ui.border(row, "ui.focus");
            }
            let icon = if !member.is_in_town {
                "icon.wait"
            } else if place == 0 {
                "icon.crown"
            } else {
                "icon.person"
            };
            let style = TextStyle::new(if member.is_in_town { WHITE } else { ASH });
            ui.icon_text(row.x + 6, row.y + 8, icon, style, &member.character.name);
        }
        for row in rows.take(lobby.bot_count.into()) {
            ui.icon_text(row.x + 6, row.y + 8, "icon.bot", TextStyle::new(SILVER), "Bot");
        }

        let [start, change, kick] = match (is_host, list.cursor < lobby.settings.len()) {
            (false, _) => [""; 3],
            (true, true) => ["Start", "Change", ""],
            (true, false) => ["Start", "", "Put out"],
        };
        let chat = if context.session.is_offline() { "" } else { "Chat" };
        button_hints::draw_bar(
            ui,
            &[(Button::A, start), (Button::Left, change), (Button::Y, kick), (Button::R2, chat), (Button::B, "Leave")],
        );
    }
}

impl BaseScreen for LobbyScreen {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        context.play_zone_music();
    }

    fn must_stay_awake(&self, session: &Session) -> bool {
        !session.is_offline()
    }
}
