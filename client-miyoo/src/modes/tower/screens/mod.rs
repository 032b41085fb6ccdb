//! The Tower's screens.

mod armoury;
mod battle;
mod crates;
mod entrance;
mod hud;
mod item_menu;
mod landing;
mod menu;
mod records;
mod shop;
mod squad;
mod stable;

use protocol::{Currency, Prize, Request, TowerOrder};

pub use self::battle::BattleScreen;
pub use self::landing::LandingScreen;
pub(crate) use self::menu::TowerMenu;
pub(crate) use self::stable::Stable;
use crate::gfx::draw_list::{Colour, Rect, WIDTH};
use crate::screens::Context;
use crate::ui::colour::{CORAL, CREAM, GOLD, LIME};
use crate::ui::{Painter, TextStyle, currency};

/// The bar along the top of the Tower's backdrop. `ACTION_BAR` is below the backdrop.
const TOP_BAR: Rect = Rect::new(0, 0, WIDTH, 28);
const ACTION_BAR: Rect = Rect::new(0, 400, WIDTH, 48);

fn send_order(context: &mut Context, order: TowerOrder) {
    context.session.request(Request::Tower(order));
}

/// Draws a token count, right-aligned at `right`, and returns its left edge.
fn draw_tokens(ui: &mut Painter, right: i32, y: i32, tokens: u64) -> i32 {
    let style = TextStyle::new(currency::colour(Currency::Token)).right();
    ui.icon_text(right, y, currency::icon(Currency::Token), style, currency::ShortAmount(tokens)).x
}

fn draw_floor_bar(ui: &mut Painter, floor: u8, scenery_name: &str) {
    ui.dim(TOP_BAR);
    let end = ui.icon_text(8, 6, "icon.tower", TextStyle::new(GOLD), format_args!("Floor {floor}")).right();
    ui.text(end + 14, 6, TextStyle::new(CREAM), scenery_name);
}

/// Draws a health bar below a combatant whose feet are at (`x`, `y`) in world pixels, and returns its bounds.
fn draw_health(ui: &mut Painter, (x, y): (i32, i32), health: (u32, u32), colour: Colour) -> Rect {
    let bar = Rect::new(2 * x - 28, 2 * y + 4, 56, 10);
    ui.bar(bar, health, if colour == LIME && health.0 < health.1.div_ceil(3) { CORAL } else { colour });
    bar
}

/// Draws a prize's 16×16 icon.
fn draw_prize_icon(ui: &mut Painter, x: i32, y: i32, Prize { art, is_animal, .. }: &Prize) {
    if *is_animal {
        ui.small_icon(x, y, art)
    } else {
        ui.picture(x, y, art)
    };
}
