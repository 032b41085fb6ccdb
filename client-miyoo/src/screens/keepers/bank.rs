//! The trader's bank tab: depositing and withdrawing Crux.

use protocol::{Currency, Profile, Request};

use crate::audio::Soundtrack;
use crate::button::Button;
use crate::pad::Pad;
use crate::scene::Rect;
use crate::ui::colour::{ASH, CREAM, SILVER};
use crate::ui::item::CARD_PANEL;
use crate::ui::{LINE, List, Painter, Pen, Picker, ROW, hints, purse};

const DEALS: [&str; 2] = ["Deposit", "Withdraw"];

#[derive(Default)]
pub(super) struct Bank {
    list: List,
    /// The chosen amounts, indexed like `OPERATIONS`.
    amounts: [Picker; 2],
}

fn fee(amount: u32, profile: &Profile) -> u32 {
    (u64::from(amount) * u64::from(profile.market.bank_fee.min(100))).div_ceil(100) as u32
}

impl Bank {
    pub fn reset(&mut self) {
        self.amounts = Default::default();
    }

    /// Handles input. On confirm, returns the request to send and the toast to show when it is granted.
    pub fn update(&mut self, pad: &Pad, profile: &Profile, sound: &mut Soundtrack) -> Option<(Request, String)> {
        self.list.update(pad, DEALS.len(), sound);
        let deal = self.list.cursor;
        self.amounts[deal].update(pad, [profile.crux, profile.bank][deal], sound);
        match (self.amount(deal, profile), deal) {
            _ if !pad.confirms() => None,
            (0, _) => {
                sound.play("menu_deny");
                None
            }
            (amount, 0) => Some((Request::Deposit(amount), format!("{} Crux is safe.", amount - fee(amount, profile)))),
            (amount, _) => Some((Request::Withdraw(amount), format!("{amount} Crux is in your purse."))),
        }
    }

    pub fn draw(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let rows = area.below(14);
        for (deal, name) in DEALS.into_iter().enumerate() {
            let (rest, amount) = (self.list.line(ui, rows, deal, name), self.amount(deal, profile));
            match deal == self.list.cursor {
                true => ui.text(rest.right(), rest.y, Pen::of(CREAM).right(), format_args!("◀ {amount} ▶")),
                false => ui.text(rest.right() - 20, rest.y, Pen::of(ASH).right(), amount),
            };
        }
        let (amount, is_deposit) = (self.amount(self.list.cursor, profile), self.list.cursor == 0);
        let (fee, amount) = (if is_deposit { fee(amount, profile).into() } else { 0 }, u64::from(amount));
        let after = match is_deposit {
            true => [profile.crux - amount, profile.bank.saturating_add(amount - fee)],
            false => [profile.crux.saturating_add(amount), profile.bank - amount],
        };
        let well = Rect { height: 132, ..rows.below(2 * ROW + 16) };
        ui.border(well, "ui.inset");
        let lines = [
            ("Fee", Currency::Crux, fee),
            ("Purse after", Currency::Crux, after[0]),
            ("Bank after", Currency::Bank, after[1]),
        ];
        for (y, (label, currency, amount)) in (well.y + 22..).step_by(36).zip(lines) {
            ui.text(well.x + 20, y, Pen::of(SILVER), label);
            ui.labelled(
                well.right() - 20,
                y,
                purse::icon(currency),
                Pen::of(purse::colour(currency)).right(),
                purse::Short(amount),
            );
        }

        let inside = ui.panel(CARD_PANEL);
        ui.frame(inside.middle() - 36, inside.y + 10, ui.atlas.sprite("icon.bank").nth(0), 8);
        let below =
            ui.paragraph(inside.below(104), Pen::PLAIN, "A death takes part of your purse, and nothing from the bank.");
        let terms = format_args!(
            "A deposit costs {}%. The trader and the smith take banked Crux too.",
            profile.market.bank_fee
        );
        ui.paragraph(Rect { y: below + LINE, ..inside }, Pen::of(SILVER), terms);
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, DEALS[self.list.cursor]), (Button::Left, "Amount")]);
    }

    fn amount(&self, deal: usize, profile: &Profile) -> u32 {
        self.amounts[deal].amount([profile.crux, profile.bank][deal])
    }
}
