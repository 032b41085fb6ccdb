//! The Tower's records tab: the leaderboards, and the player's own prizes.

use protocol::{ClientMessage, Placing};

use super::draw_icon;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::Context;
use crate::session::Session;
use crate::ui::colour::{self, ASH, GOLD, SILVER, SKY, WHITE};
use crate::ui::{List, Painter, Pen, hints};

const BOARDS: [&str; 3] = ["Climbing now", "All time", "Your prizes"];
const ROWS: usize = 6;
const ROW: i32 = 52;
const LOOK_EVERY_MS: u32 = 5000;

#[derive(Default)]
pub(super) struct Records {
    board: usize,
    list: List,
    next_look_ms: u32,
}

impl Records {
    /// Returns the selected leaderboard's rows, or `None` if the prize list is selected.
    fn placings<'a>(&self, session: &'a Session) -> Option<&'a [Placing]> {
        [&session.leaderboard.active[..], &session.leaderboard.all_time].get(self.board).copied()
    }

    fn length(&self, session: &Session) -> usize {
        self.placings(session).map_or(session.tower.prizes.len(), <[_]>::len)
    }

    pub fn update(&mut self, context: &mut Context) {
        self.next_look_ms = self.next_look_ms.checked_sub(context.elapsed_ms).unwrap_or_else(|| {
            context.session.send(&ClientMessage::Compare);
            LOOK_EVERY_MS
        });
        if let by @ (-1 | 1) = context.pad.nudge().0 {
            (self.board, self.list) =
                ((self.board as i32 + by).rem_euclid(BOARDS.len() as i32) as usize, List::default());
            context.sound.play("menu_tab");
        }
        self.list.update(&context.pad, self.length(&context.session), &mut context.sound);
        self.list.scroll(ROWS);
    }

    pub fn draw(&self, ui: &mut Painter, session: &Session) {
        let inside = ui.panel(Rect::centred(50, 636, 394));
        for (place, board) in BOARDS.into_iter().enumerate() {
            let (x, is_open) = (inside.middle() + 200 * (place as i32 - 1), place == self.board);
            let label = ui.text(x, inside.y + 6, Pen::of(if is_open { GOLD } else { ASH }).centred(), board);
            ui.fill(Rect { y: label.bottom() + 4, height: if is_open { 2 } else { 0 }, ..label }, GOLD);
        }
        let (area, length) = (Rect { width: inside.width - 4, ..inside.below(44) }, self.length(session));
        for index in (0..length).filter(|&index| self.list.shows(index, ROWS)) {
            let row = self.list.row(ui, area, ROW, index);
            let (y, right) = (row.y + 18, row.right() - 12);
            let Some(Placing { names, floor, record }) = self.placings(session).map(|placings| &placings[index]) else {
                let prize = &session.tower.prizes[index];
                draw_icon(ui, row.x + 10, row.y + 10, prize);
                ui.text(row.x + 54, row.y + 7, Pen::of(colour::of(prize.rarity)), &prize.name);
                ui.text(
                    row.x + 54,
                    row.y + 28,
                    Pen::of(ASH),
                    format_args!("{}. {}", prize.rarity.name(), prize.source),
                );
                continue;
            };
            ui.text(row.x + 36, y, Pen::of(if index < 3 { GOLD } else { ASH }).right(), index + 1);
            let mut x = row.x + 50;
            if let Some((cycles, badge)) = record {
                x = ui.picture(x, row.y + 2, badge).right() + 10;
                if *cycles > 0 {
                    ui.labelled(right - 130, y, "icon.trophy", Pen::of(GOLD).right(), cycles);
                }
            }
            for name in names {
                let is_me = session.profile.as_ref().is_some_and(|profile| profile.character.name == *name);
                x = ui.text(x, y, Pen::of(if is_me { WHITE } else { SILVER }), name).right() + 14;
            }
            ui.labelled(right, y, "icon.tower", Pen::of(SKY).right(), floor);
        }
        self.list.draw_scroll_bar(ui, area, length, ROWS, ROW);
        if length == 0 {
            ui.text(area.middle(), area.y + 130, Pen::of(ASH).centred(), "Nothing yet.");
        }
        hints::bar(ui, &[(Button::B, "Back"), (Button::Left, "Other lists")]);
    }
}
