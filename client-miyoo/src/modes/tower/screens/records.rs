//! The Tower's records tab: the leaderboards, and the player's own prizes.

use protocol::{ClientMessage, LeaderboardRecord, LeaderboardRow};

use super::common::draw_prize_icon;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::Context;
use crate::timer::RepeatTimer;
use crate::ui::colour::{self, ASH, GOLD, SILVER, SKY, WHITE};
use crate::ui::{List, Painter, TextStyle, button_hints, wrap_index};

const BOARDS: [(Board, &str); 3] =
    [(Board::Climbing, "Climbing now"), (Board::AllTime, "All time"), (Board::Prizes, "Your prizes")];
const VISIBLE_ROWS: usize = 6;
const ROW_HEIGHT: i32 = 52;
const POLL_INTERVAL_MS: u32 = 5000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Board {
    #[default]
    Climbing,
    AllTime,
    Prizes,
}

#[derive(Default)]
pub(super) struct Records {
    board: Board,
    list: List,
    poll_timer: RepeatTimer<POLL_INTERVAL_MS>,
}

impl Records {
    /// Returns the selected leaderboard's rows, or `None` if the prize list is selected.
    fn leaderboard_rows<'a>(&self, session: &'a Session) -> Option<&'a [LeaderboardRow]> {
        match self.board {
            Board::Climbing => Some(&session.leaderboard().active),
            Board::AllTime => Some(&session.leaderboard().all_time),
            Board::Prizes => None,
        }
    }

    fn row_count(&self, session: &Session) -> usize {
        self.leaderboard_rows(session).map_or(session.tower().prizes.len(), <[_]>::len)
    }

    pub fn update(&mut self, context: &mut Context) {
        if self.poll_timer.advance(context.elapsed_ms) {
            context.session.send(&ClientMessage::GetLeaderboard);
        }
        if let delta @ (-1 | 1) = context.input.menu_step().0 {
            self.board = BOARDS[wrap_index(self.board as usize, delta, BOARDS.len())].0;
            self.list = List::default();
            context.sound.play(Sound::MenuTab);
        }
        self.list.update(&context.input, self.row_count(&context.session), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
    }

    pub fn draw(&self, ui: &mut Painter, session: &Session) {
        let inside = ui.panel(Rect::centred(50, 636, 394));
        for (place, (board, name)) in BOARDS.into_iter().enumerate() {
            let x = inside.centre_x() + 200 * (place as i32 - 1);
            let is_open = board == self.board;
            let label = ui.text(x, inside.y + 6, TextStyle::new(if is_open { GOLD } else { ASH }).centred(), name);
            ui.fill(Rect { y: label.bottom() + 4, height: if is_open { 2 } else { 0 }, ..label }, GOLD);
        }
        let area = Rect { width: inside.width - 4, ..inside.inset_top(44) };
        let length = self.row_count(session);
        for index in (0..length).filter(|&index| self.list.is_visible(index, VISIBLE_ROWS)) {
            let row = self.list.draw_row(ui, area, ROW_HEIGHT, index);
            let y = row.y + 18;
            let right = row.right() - 12;
            let Some(LeaderboardRow { names, floor, record }) =
                self.leaderboard_rows(session).map(|placings| &placings[index])
            else {
                let prize = &session.tower().prizes[index];
                draw_prize_icon(ui, row.x + 10, row.y + 10, prize);
                ui.text(row.x + 54, row.y + 7, TextStyle::new(colour::of_rarity(prize.rarity)), &prize.name);
                ui.text(
                    row.x + 54,
                    row.y + 28,
                    TextStyle::new(ASH),
                    format_args!("{}. {}", prize.rarity.name(), prize.source),
                );
                continue;
            };
            ui.text(row.x + 36, y, TextStyle::new(if index < 3 { GOLD } else { ASH }).right(), index + 1);
            let mut x = row.x + 50;
            if let Some(LeaderboardRecord { cycles, badge }) = record {
                x = ui.sprite(x, row.y + 2, badge).right() + 10;
                if *cycles > 0 {
                    ui.icon_text(right - 130, y, "icon.trophy", TextStyle::new(GOLD).right(), cycles);
                }
            }
            for name in names {
                let is_me = session.profile.as_ref().is_some_and(|profile| profile.character.name == *name);
                x = ui.text(x, y, TextStyle::new(if is_me { WHITE } else { SILVER }), name).right() + 14;
            }
            ui.icon_text(right, y, "icon.tower", TextStyle::new(SKY).right(), floor);
        }
        self.list.draw_scroll_bar(ui, area, length, VISIBLE_ROWS, ROW_HEIGHT);
        if length == 0 {
            ui.text(area.centre_x(), area.y + 130, TextStyle::new(ASH).centred(), "Nothing yet.");
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::Left, "Other lists")]);
    }
}
