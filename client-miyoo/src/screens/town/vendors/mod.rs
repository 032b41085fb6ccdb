//! Vendor screens, opened by talking to the town's keepers.

mod bank;
mod bounties;
mod codex;
mod compactor;
mod forge;
mod trader;

use protocol::{Archetype, Currency, Profile};

pub(crate) use self::compactor::{draw_offer, sell_dialog};
use super::talk;
use crate::gfx::draw_list::Rect;
use crate::modes::arena;
use crate::modes::tower::screens;
use crate::screens::{Screen, Transition};
use crate::ui::colour::{CREAM, GOLD};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, currency};

/// Opens the screen that the server calls `name`. Returns `None` if this client has no such screen.
pub(crate) fn open(name: &str, archetype: &Archetype, greeting: &str) -> Option<Transition> {
    let keeper = Keeper { name: archetype.name.clone(), art: archetype.art.clone(), greeting: greeting.into() };
    let screen: Box<dyn Screen> = match name {
        "arena" => Box::new(arena::LobbyBrowser::new(greeting)),
        "bounties" => Box::new(bounties::Bounties::new(keeper)),
        "codex" => Box::new(codex::Codex::new(keeper)),
        "compactor" => Box::new(compactor::Compactor::new(keeper)),
        "forge" => Box::new(forge::Forge::new(keeper)),
        "stable" => Box::new(screens::Stable::default()),
        "tower" => Box::new(screens::TowerMenu::at_entrance(greeting)),
        "trader" => Box::new(trader::Trader::new(keeper)),
        _ => return None,
    };
    Some(Transition::Open(screen))
}

struct Keeper {
    name: String,
    art: String,
    greeting: String,
}

impl Keeper {
    /// Draws the keeper's portrait, name and greeting across the top of `area`, and returns the rest of it.
    fn draw(&self, ui: &mut Painter, area: Rect) -> Rect {
        let portrait_box = Rect { y: area.y - 8, width: 92, height: 84, ..area };
        ui.border(portrait_box, "ui.inset");
        talk::draw_portrait(ui, portrait_box, &self.art);
        let text_area = Rect::new(portrait_box.right() + 10, area.y + 4, area.width - portrait_box.width - 10, 72);
        ui.text(text_area.x, text_area.y, TextStyle::new(GOLD), &self.name);
        ui.paragraph(text_area.below(LINE_HEIGHT), TextStyle::new(CREAM), &self.greeting);
        area.below(80)
    }
}

/// Draws a title at the top of a screen that has no tabs.
fn draw_title(ui: &mut Painter, icon: &str, title: &str) {
    let plate = Rect::centred(6, 300, 38);
    ui.border(plate, "ui.focus");
    ui.icon_text(plate.centre_x(), plate.y + 11, icon, TextStyle::new(GOLD).centred(), title);
}

/// Draws the spendable balances along the bottom of `area`.
fn draw_balances(ui: &mut Painter, area: Rect, profile: &Profile) {
    let balances = [(Currency::Crux, profile.crux), (Currency::Bank, profile.bank), (Currency::Aether, profile.aether)];
    currency::draw_row(ui, area.x, area.bottom() - 18, balances.into_iter().filter(|&it| it != (Currency::Bank, 0)));
}

fn can_afford(profile: &Profile, currency: Currency, amount: u32) -> bool {
    let held = match currency {
        Currency::Crux | Currency::Bank => profile.crux.saturating_add(profile.bank),
        Currency::Aether => profile.aether,
        Currency::Core => profile.cores,
        Currency::Potion => profile.potions.into(),
        Currency::Token => 0,
    };
    held >= amount.into()
}
