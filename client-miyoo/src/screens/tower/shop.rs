//! The Tower's shop tab: the pedlar sells supplies for tokens and tokens for Crux, and gives advice.

use protocol::{Currency, TowerOrder};

use super::{draw_tokens, order};
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::Context;
use crate::session::Session;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::item::{CARD_PANEL, SLOTS_PANEL};
use crate::ui::{LINE, List, Painter, Pen, hints, purse};

const ROWS: usize = 8;
const ROW: i32 = 42;
const WELCOME: &str = "Orbs for the way up, and a potion for what waits at the top.";

/// The shop tab. It lists the supplies, followed by the token exchange.
#[derive(Default)]
pub(super) struct Shop(List);

impl Shop {
    /// Opens the shop. Before a boss floor, the cursor starts on the first advised supply that the player lacks.
    pub fn at_the_advice(session: &Session) -> Self {
        let advised = session.landing().filter(|landing| landing.hint.is_some()).map_or(&[][..], |it| &it.advised);
        let mut supplies = session.tower.supplies.iter();
        Self(List::at(supplies.position(|(supply, held)| *held == 0 && advised.contains(&supply.id)).unwrap_or(0)))
    }

    pub fn update(&mut self, context: &mut Context) {
        if context.is_granted() {
            context.sound.play("buy");
        }
        let supplies = &context.session.tower.supplies;
        self.0.update(&context.pad, supplies.len() + 1, &mut context.sound);
        self.0.scroll(ROWS);
        if context.pad.confirms() {
            order(
                context,
                supplies.get(self.0.cursor).map_or(TowerOrder::Exchange, |it| TowerOrder::Buy(it.0.id.clone())),
            );
        }
    }

    pub fn draw(&self, ui: &mut Painter, session: &Session) {
        let (tower, landing, inside) = (&session.tower, session.landing(), ui.panel(SLOTS_PANEL));
        let (area, (crux, tokens)) = (Rect { width: inside.width - 4, ..inside }, tower.exchange);
        for index in (0..=tower.supplies.len()).filter(|&index| self.0.shows(index, ROWS)) {
            let row = self.0.row(ui, area, ROW, index);
            let (y, pen) = (row.y + 13, Pen::of(if index == self.0.cursor { WHITE } else { SILVER }));
            let Some((supply, held)) = tower.supplies.get(index) else {
                ui.picture(row.x + 14, y - 2, "icon.token");
                ui.text(row.x + 46, y, pen, format_args!("{tokens} tokens"));
                ui.labelled(row.right() - 12, y, "icon.crux", Pen::of(GOLD).right(), crux);
                continue;
            };
            let is_advised = landing.is_some_and(|landing| landing.advised.contains(&supply.id));
            ui.picture(row.x + 8, row.y + 6, &supply.icon);
            ui.text(row.x + 46, y, if is_advised { Pen::of(GOLD) } else { pen }, &supply.name);
            if *held > 0 {
                ui.text(row.right() - 88, y, Pen::of(LIME).right(), format_args!("x{held}"));
            }
            let pen = Pen::of(if tower.tokens >= supply.price.into() { CREAM } else { ASH }).right();
            ui.labelled(row.right() - 12, y, "icon.token", pen, supply.price);
        }
        self.0.draw_scroll_bar(ui, area, tower.supplies.len() + 1, ROWS, ROW);
        let foot = inside.bottom() - 18;
        draw_tokens(ui, inside.right(), foot, tower.tokens);
        purse::row(
            ui,
            inside.x,
            foot,
            session.profile.iter().map(|it| (Currency::Crux, it.crux.saturating_add(it.bank))),
        );

        let card = ui.panel(CARD_PANEL);
        let stage = Rect { height: 100, ..card };
        ui.border(stage, "ui.inset");
        ui.fit(stage.inset(6), "pedlar", false);
        ui.paragraph(card.below(108), Pen::of(CREAM), landing.map_or(WELCOME, |landing| &landing.advice));
        let (name, blurb) = match tower.supplies.get(self.0.cursor) {
            Some((supply, _)) => (supply.name.as_str(), supply.blurb.as_str()),
            None => ("Tower Tokens", "Every floor pays some. They also train animals."),
        };
        let about = card.below(card.height - 5 * LINE);
        ui.text(about.x, about.y, Pen::of(GOLD), name);
        ui.paragraph(about.below(LINE + 2), Pen::PLAIN, blurb);
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, "Buy")]);
    }
}
