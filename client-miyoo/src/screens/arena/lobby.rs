//! The arena lobby screen: the game, its settings and its players.

use protocol::{ArenaOrder, ClientMessage, TentCard};

use crate::button::Button;
use crate::scene::Rect;
use crate::screens::chat::Chat;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Session;
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, SILVER, WHITE};
use crate::ui::{List, Painter, Pen, ROW, hints};

const POSTER: Rect = Rect::new(2, 2, 636, 160);
const DIALS: Rect = Rect::new(2, 164, 406, 280);
const PLAYERS: Rect = Rect::new(410, 164, 228, 280);
const PLAYER_ROW: i32 = 31;

/// The lobby screen. Only the host has a cursor, which moves through the settings and then the guests.
#[derive(Default)]
pub struct Lobby(List);

fn hosts(tent: &TentCard, session: &Session) -> bool {
    tent.members.first().map(|(host, _)| host.id) == session.character()
}

impl Screen for Lobby {
    fn name(&self) -> Name {
        Name::Lobby
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let Context { pad, session, sound, .. } = context;
        let Some(tent) = &session.company.tent else { return Step::Stay };
        let (hosts, turn) = (hosts(tent, session), pad.nudge().0);
        if hosts {
            self.0.update(pad, tent.dials.len() + tent.members.len() - 1, sound);
        }
        let guest = self.0.cursor.checked_sub(tent.dials.len()).and_then(|guest| tent.members.get(guest + 1));
        let (order, noise) = match guest {
            _ if pad.cancels() => (ArenaOrder::Leave, "menu_cancel"),
            _ if pad.pressed(Button::R2) && !session.is_offline() => return Chat::open(context),
            _ if !hosts => return Step::Stay,
            _ if pad.confirms() => (ArenaOrder::Start, "menu_confirm"),
            Some((guest, _)) if pad.pressed(Button::Y) => (ArenaOrder::Expel(guest.name.clone()), "menu_cancel"),
            None if turn != 0 => (ArenaOrder::Turn(self.0.cursor as u8, turn > 0), "menu_tab"),
            _ => return Step::Stay,
        };
        sound.play(noise);
        if order == ArenaOrder::Leave && session.outage.is_some() {
            context.disconnect();
        } else {
            session.send(&ClientMessage::Arena(order));
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(tent) = &context.session.company.tent else { return };
        let (hosts, inside) = (hosts(tent, &context.session), ui.panel(POSTER));
        let emblem = ui.frame(
            inside.x,
            inside.y,
            ui.atlas.find(&tent.art).unwrap_or_else(|| ui.atlas.sprite("mode.other")).nth(0),
            4,
        );
        let words = Rect::new(emblem.right() + 14, inside.y + 2, inside.right() - emblem.right() - 14, inside.height);
        ui.text(words.x, words.y, Pen::of(GOLD), tent.dials.first().map_or("", |game| &game.value));
        ui.paragraph(words.below(30), Pen::of(CREAM), &tent.blurb);

        let (inside, list) = (ui.panel(DIALS), if hosts { self.0 } else { List::at(usize::MAX) });
        for (index, dial) in tent.dials.iter().enumerate() {
            let rest = list.line(ui, inside, index, &dial.label);
            let value = ui.text(rest.right() - 16, rest.y, Pen::of(GOLD).right(), &dial.value);
            if index == list.cursor {
                ui.text(value.x - 6, rest.y, Pen::of(WHITE).right(), '<');
                ui.text(value.right() + 6, rest.y, Pen::of(WHITE), '>');
            }
        }
        let is_short = hosts && tent.members.iter().any(|&(_, is_here)| !is_here);
        let status = match &tent.barred {
            Some(reason) => reason,
            None if is_short => "Not everyone is back yet.",
            None if hosts => "",
            None => "The host will start it.",
        };
        ui.text(
            inside.middle(),
            inside.y + 6 * ROW + 12,
            Pen::of(if tent.barred.is_some() || is_short { CORAL } else { ASH }).centred(),
            status,
        );

        let inside = ui.panel(PLAYERS);
        let mut rows =
            (0..8).map(|row| Rect { y: (inside.y + row * PLAYER_ROW) & !1, height: PLAYER_ROW + 1, ..inside });
        for ((place, (member, is_here)), row) in tent.members.iter().enumerate().zip(&mut rows) {
            if place > 0 && list.cursor == tent.dials.len() + place - 1 {
                ui.border(row, "ui.focus");
            }
            let icon = if !is_here {
                "icon.wait"
            } else if place == 0 {
                "icon.crown"
            } else {
                "icon.person"
            };
            ui.labelled(row.x + 6, row.y + 8, icon, Pen::of(if *is_here { WHITE } else { ASH }), &member.name);
        }
        rows.take(tent.bots.into())
            .for_each(|row| _ = ui.labelled(row.x + 6, row.y + 8, "icon.bot", Pen::of(SILVER), "Bot"));

        let [start, change, expel] = match (hosts, list.cursor < tent.dials.len()) {
            (false, _) => [""; 3],
            (true, true) => ["Start", "Change", ""],
            (true, false) => ["Start", "", "Put out"],
        };
        let chat = if context.session.is_offline() { "" } else { "Chat" };
        hints::bar(
            ui,
            &[(Button::A, start), (Button::Left, change), (Button::Y, expel), (Button::R2, chat), (Button::B, "Leave")],
        );
    }
}
