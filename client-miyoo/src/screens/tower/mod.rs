//! The Tower's screens.

mod armoury;
mod battle;
mod crates;
mod gate;
mod hud;
mod landing;
mod menu;
mod records;
mod satchel;
mod shop;
mod squad;
mod stable;

use protocol::{Currency, Prize, Request, TowerOrder};

pub use self::battle::Battle;
pub use self::landing::Landing;
pub(super) use self::menu::Menu;
pub(super) use self::stable::Stable;
use super::Context;
use crate::scene::{Colour, Rect, WIDTH};
use crate::ui::colour::{CORAL, CREAM, GOLD, LIME};
use crate::ui::{Painter, Pen, purse};

/// The bar along the top of the Tower's backdrop. `ACTION_BAR` is below the backdrop.
const TOP_BAR: Rect = Rect::new(0, 0, WIDTH, 28);
const ACTIONS: Rect = Rect::new(0, 400, WIDTH, 48);

fn order(context: &mut Context, order: TowerOrder) {
    context.session.ask(Request::Tower(order));
}

/// Draws a token count, right-aligned at `right`, and returns its left edge.
fn draw_tokens(ui: &mut Painter, right: i32, y: i32, tokens: u64) -> i32 {
    let pen = Pen::of(purse::colour(Currency::Token)).right();
    ui.labelled(right, y, purse::icon(Currency::Token), pen, purse::Short(tokens)).x
}

fn draw_floor(ui: &mut Painter, floor: u8, hall: &str) {
    ui.veil(TOP_BAR);
    let end = ui.labelled(8, 6, "icon.tower", Pen::of(GOLD), format_args!("Floor {floor}")).right();
    ui.text(end + 14, 6, Pen::of(CREAM), hall);
}

/// Draws a health bar below a combatant whose feet are at (`x`, `y`) in world pixels, and returns its bounds.
fn draw_health(ui: &mut Painter, (x, y): (i32, i32), health: (u32, u32), colour: Colour) -> Rect {
    let bar = Rect::new(2 * x - 28, 2 * y + 4, 56, 10);
    ui.bar(bar, health, if colour == LIME && health.0 < health.1.div_ceil(3) { CORAL } else { colour });
    bar
}

/// Draws a prize's 16×16 icon.
fn draw_icon(ui: &mut Painter, x: i32, y: i32, Prize { art, is_animal, .. }: &Prize) {
    if *is_animal {
        ui.icon_of(x, y, art)
    } else {
        ui.picture(x, y, art)
    };
}
