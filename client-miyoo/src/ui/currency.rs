//! Currency icons, colours and amounts.

use std::fmt::{self, Display};

use protocol::{Currency, Profile};

use super::colour::{AETHER, ARCANE, CORAL, CREAM, GOLD};
use super::{Painter, TextStyle};
use crate::gfx::draw_list::{Colour, Rect};

pub fn icon(currency: Currency) -> &'static str {
    ["icon.crux", "icon.aether", "icon.core", "icon.potion", "icon.bank", "icon.token"][currency as usize]
}

pub fn colour(currency: Currency) -> Colour {
    [GOLD, AETHER, ARCANE, CORAL, CREAM, CREAM][currency as usize]
}

/// Displays a number in at most six characters, such as "123M".
pub struct ShortAmount(pub u64);

impl Display for ShortAmount {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut number = self.0;
        let mut units = ["k", "M", "G", "T", "P"].into_iter();
        let mut unit = "";
        while number > 99_999 {
            number /= 1000;
            unit = units.next().unwrap_or_default();
        }
        write!(formatter, "{number}{unit}")
    }
}

/// Draws amounts side by side and returns the right edge of the last.
pub fn draw_row(ui: &mut Painter, x: i32, y: i32, amounts: impl IntoIterator<Item = (Currency, u64)>) -> i32 {
    const GAP: i32 = 14;
    let mut next_x = x;
    for (currency, amount) in amounts {
        next_x = ui.icon_text(next_x, y, icon(currency), TextStyle::new(colour(currency)), ShortAmount(amount)).right()
            + GAP;
    }
    next_x - GAP
}

/// Returns a character's carried Crux and Aether, and its Cores if it has any. Banked Crux is not included.
pub fn balances(profile: &Profile) -> impl Iterator<Item = (Currency, u64)> + use<> {
    let cores = (profile.cores > 0).then_some((Currency::Core, profile.cores));
    [(Currency::Crux, profile.crux), (Currency::Aether, profile.aether)].into_iter().chain(cores)
}

/// Draws a character's balances in the top left corner of the screen.
pub fn draw_balances(ui: &mut Painter, profile: &Profile) {
    ui.border(Rect::new(8, 8, 0, 34), "ui.inset");
    let background = ui.last_command();
    let right = draw_row(ui, 20, 18, balances(profile));
    ui.rect_mut(background).width = right + 4;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_amounts_are_shortened() {
        let short = [0, 99_999, 100_000, 123_456_789, u64::MAX].map(|amount| ShortAmount(amount).to_string());
        assert_eq!(short, ["0", "99999", "100k", "123M", "18446P"]);
    }
}
