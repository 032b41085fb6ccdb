//! The trader's bank tab: depositing and withdrawing Crux, the main currency.

use protocol::{Currency, Profile, Request};

use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::input::state::InputState;
use crate::ui::colour::{ASH, CREAM, SILVER};
use crate::ui::item::CARD_PANEL;
use crate::ui::{LINE_HEIGHT, List, Painter, ROW_HEIGHT, Spinner, TextStyle, button_hints, currency};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Deposit,
    Withdraw,
}

const OPERATIONS: [Operation; 2] = [Operation::Deposit, Operation::Withdraw];

impl Operation {
    fn label(self) -> &'static str {
        match self {
            Self::Deposit => "Deposit",
            Self::Withdraw => "Withdraw",
        }
    }

    fn max_amount(self, profile: &Profile) -> u64 {
        match self {
            Self::Deposit => profile.crux,
            Self::Withdraw => profile.bank,
        }
    }
}

#[derive(Default)]
pub(super) struct Bank {
    list: List,
    /// The chosen amounts, indexed like `OPERATIONS`.
    amounts: [Spinner; 2],
}

fn fee(amount: u32, profile: &Profile) -> u32 {
    (u64::from(amount) * u64::from(profile.market.bank_fee_percent.min(100))).div_ceil(100) as u32
}

impl Bank {
    pub fn reset(&mut self) {
        self.amounts = Default::default();
    }

    /// Handles input. On confirm, returns the request to send and the toast to show when it is granted.
    pub fn update(
        &mut self,
        input: &InputState,
        profile: &Profile,
        sound: &mut AudioQueue,
    ) -> Option<(Request, String)> {
        self.list.update(input, OPERATIONS.len(), sound);
        let operation = OPERATIONS[self.list.cursor];
        self.amounts[operation as usize].update(input, operation.max_amount(profile), sound);
        match (self.amount(operation, profile), operation) {
            _ if !input.confirms() => None,
            (0, _) => {
                sound.play(Sound::MenuDeny);
                None
            }
            (amount, Operation::Deposit) => {
                Some((Request::Deposit(amount), format!("{} Crux is safe.", amount - fee(amount, profile))))
            }
            (amount, Operation::Withdraw) => {
                Some((Request::Withdraw(amount), format!("{amount} Crux is in your purse.")))
            }
        }
    }

    pub fn draw(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let rows = area.inset_top(14);
        let selected = OPERATIONS[self.list.cursor];
        for (index, operation) in OPERATIONS.into_iter().enumerate() {
            let rest = self.list.draw_text_row(ui, rows, index, operation.label());
            let amount = self.amount(operation, profile);
            match operation == selected {
                true => ui.text(rest.right(), rest.y, TextStyle::new(CREAM).right(), format_args!("◀ {amount} ▶")),
                false => ui.text(rest.right() - 20, rest.y, TextStyle::new(ASH).right(), amount),
            };
        }
        let amount = self.amount(selected, profile);
        let is_deposit = selected == Operation::Deposit;
        let fee = if is_deposit { fee(amount, profile).into() } else { 0 };
        let amount = u64::from(amount);
        let after = match is_deposit {
            true => [profile.crux - amount, profile.bank.saturating_add(amount - fee)],
            false => [profile.crux.saturating_add(amount), profile.bank - amount],
        };
        let summary_box = Rect { height: 132, ..rows.inset_top(2 * ROW_HEIGHT + 16) };
        ui.border(summary_box, "ui.inset");
        let lines = [
            ("Fee", Currency::Crux, fee),
            ("Purse after", Currency::Crux, after[0]),
            ("Bank after", Currency::Bank, after[1]),
        ];
        for (y, (label, currency, amount)) in (summary_box.y + 22..).step_by(36).zip(lines) {
            ui.text(summary_box.x + 20, y, TextStyle::new(SILVER), label);
            ui.icon_text(
                summary_box.right() - 20,
                y,
                currency::icon(currency),
                TextStyle::new(currency::colour(currency)).right(),
                currency::ShortAmount(amount),
            );
        }

        let inside = ui.panel(CARD_PANEL);
        ui.sprite_frame(inside.centre_x() - 36, inside.y + 10, ui.atlas.sprite("icon.bank").nth(0), 8);
        let below = ui.paragraph(
            inside.inset_top(104),
            TextStyle::PLAIN,
            "A death takes part of your purse, and nothing from the bank.",
        );
        let terms = format_args!(
            "A deposit costs {}%. The trader and the smith take banked Crux too.",
            profile.market.bank_fee_percent
        );
        ui.paragraph(Rect { y: below + LINE_HEIGHT, ..inside }, TextStyle::new(SILVER), terms);
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, selected.label()), (Button::Left, "Amount")]);
    }

    fn amount(&self, operation: Operation, profile: &Profile) -> u32 {
        self.amounts[operation as usize].amount(operation.max_amount(profile))
    }
}
