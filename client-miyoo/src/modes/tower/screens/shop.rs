//! The Tower's shop tab: buying supplies with tokens, buying tokens with Crux, and the shopkeeper's advice.

use protocol::{Currency, ExchangeRate, Landing, OwnedSupply, TowerOrder};

use super::common::{draw_tokens, send_order};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::Context;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::item::{CARD_PANEL, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, button_hints, currency};

const VISIBLE_ROWS: usize = 8;
const ROW_HEIGHT: i32 = 42;
const DEFAULT_ADVICE: &str = "Orbs for the way up, and a potion for what waits at the top.";
/// What the shopkeeper says about a boss that the character has not lost to.
const NO_ADVICE: &str =
    "What waits upstairs? I could not say. Read the labels. If it flattens you, come and tell me how.";

/// The shop tab. It lists the supplies, followed by the token exchange.
#[derive(Default)]
pub(super) struct Shop(List);

impl Shop {
    /// Opens the shop. Before a boss floor, the cursor starts on the first supply that the shopkeeper recommends and
    /// the player has none of.
    pub fn at_advised_supply(session: &Session) -> Self {
        let advised =
            session.landing().filter(|landing| landing.hint.is_some()).map_or(&[][..], |it| &it.advised_supplies);
        let mut supplies = session.tower().supplies.iter();
        Self(List::at(supplies.position(|it| it.owned == 0 && advised.contains(&it.card.id)).unwrap_or(0)))
    }

    pub fn update(&mut self, context: &mut Context) {
        if context.poll_granted() {
            context.sound.play(Sound::Buy);
        }
        let supplies = &context.session.tower().supplies;
        self.0.update(&context.input, supplies.len() + 1, &mut context.sound);
        self.0.scroll(VISIBLE_ROWS);
        if context.input.confirms() {
            send_order(
                context,
                supplies.get(self.0.cursor).map_or(TowerOrder::Exchange, |it| TowerOrder::Buy(it.card.id.clone())),
            );
        }
    }

    pub fn draw(&self, ui: &mut Painter, session: &Session) {
        let tower = session.tower();
        let landing = session.landing();
        let inside = ui.panel(SLOTS_PANEL);
        let area = Rect { width: inside.width - 4, ..inside };
        let ExchangeRate { crux, tokens } = tower.exchange;
        for index in (0..=tower.supplies.len()).filter(|&index| self.0.is_visible(index, VISIBLE_ROWS)) {
            let row = self.0.draw_row(ui, area, ROW_HEIGHT, index);
            let y = row.y + 13;
            let style = TextStyle::new(if index == self.0.cursor { WHITE } else { SILVER });
            let Some(OwnedSupply { card: supply, owned }) = tower.supplies.get(index) else {
                ui.sprite(row.x + 14, y - 2, "icon.token");
                ui.text(row.x + 46, y, style, format_args!("{tokens} tokens"));
                ui.icon_text(row.right() - 12, y, "icon.crux", TextStyle::new(GOLD).right(), crux);
                continue;
            };
            let is_advised = landing.is_some_and(|landing| landing.advised_supplies.contains(&supply.id));
            ui.sprite(row.x + 8, row.y + 6, &supply.icon);
            ui.text(row.x + 46, y, if is_advised { TextStyle::new(GOLD) } else { style }, &supply.name);
            if *owned > 0 {
                ui.text(row.right() - 88, y, TextStyle::new(LIME).right(), format_args!("x{owned}"));
            }
            let style = TextStyle::new(if tower.tokens >= supply.price.into() { CREAM } else { ASH }).right();
            ui.icon_text(row.right() - 12, y, "icon.token", style, supply.price);
        }
        self.0.draw_scroll_bar(ui, area, tower.supplies.len() + 1, VISIBLE_ROWS, ROW_HEIGHT);
        let footer_y = inside.bottom() - 18;
        draw_tokens(ui, inside.right(), footer_y, tower.tokens);
        currency::draw_row(
            ui,
            inside.x,
            footer_y,
            session.profile.iter().map(|it| (Currency::Crux, it.crux.saturating_add(it.bank))),
        );

        let card = ui.panel(CARD_PANEL);
        let portrait_box = Rect { height: 100, ..card };
        ui.border(portrait_box, "ui.inset");
        ui.fit_sprite(portrait_box.inset(6), "pedlar", false);
        let advice = match landing {
            Some(Landing { advice: Some(advice), .. }) => advice,
            Some(Landing { hint: Some(_), .. }) => NO_ADVICE,
            _ => DEFAULT_ADVICE,
        };
        ui.paragraph(card.inset_top(108), TextStyle::new(CREAM), advice);
        let (name, blurb) = match tower.supplies.get(self.0.cursor) {
            Some(supply) => (supply.card.name.as_str(), supply.card.blurb.as_str()),
            None => ("Tower Tokens", "Every floor pays some. They also train animals."),
        };
        let about = card.inset_top(card.height - 5 * LINE_HEIGHT);
        ui.text(about.x, about.y, TextStyle::new(GOLD), name);
        ui.paragraph(about.inset_top(LINE_HEIGHT + 2), TextStyle::PLAIN, blurb);
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Buy")]);
    }
}
