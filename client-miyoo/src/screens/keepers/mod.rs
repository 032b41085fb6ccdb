//! Vendor screens, opened by talking to the town's keepers.

mod bank;
mod bounties;
mod codex;
mod compactor;
mod forge;
mod trader;

use protocol::{Currency, Figure, Profile};

pub(super) use self::compactor::{ask_to_sell, draw_offer};
use super::{Screen, Step, arena, talk, tower};
use crate::scene::Rect;
use crate::ui::colour::{CREAM, GOLD};
use crate::ui::{LINE, Painter, Pen, purse};

/// Opens the screen that the server calls `name`. Returns `None` if this client has no such screen.
pub(super) fn open(name: &str, figure: &Figure, greeting: &str) -> Option<Step> {
    let keeper = Keeper { name: figure.name.clone(), art: figure.art.clone(), greeting: greeting.into() };
    let screen: Box<dyn Screen> = match name {
        "arena" => Box::new(arena::Tents::new(greeting)),
        "bounties" => Box::new(bounties::Bounties::new(keeper)),
        "codex" => Box::new(codex::Codex::new(keeper)),
        "compactor" => Box::new(compactor::Compactor::new(keeper)),
        "forge" => Box::new(forge::Forge::new(keeper)),
        "stable" => Box::new(tower::Stable::default()),
        "tower" => Box::new(tower::Menu::at_the_gate(greeting)),
        "trader" => Box::new(trader::Trader::new(keeper)),
        _ => return None,
    };
    Some(Step::Open(screen))
}

struct Keeper {
    name: String,
    art: String,
    greeting: String,
}

impl Keeper {
    /// Draws the keeper's portrait, name and greeting across the top of `area`, and returns the rest of it.
    fn draw(&self, ui: &mut Painter, area: Rect) -> Rect {
        let stage = Rect { y: area.y - 8, width: 92, height: 84, ..area };
        ui.border(stage, "ui.inset");
        talk::draw_face(ui, stage, &self.art);
        let words = Rect::new(stage.right() + 10, area.y + 4, area.width - stage.width - 10, 72);
        ui.text(words.x, words.y, Pen::of(GOLD), &self.name);
        ui.paragraph(words.below(LINE), Pen::of(CREAM), &self.greeting);
        area.below(80)
    }
}

/// Draws a title at the top of a screen that has no tabs.
fn draw_title(ui: &mut Painter, icon: &str, title: &str) {
    let plate = Rect::centred(6, 300, 38);
    ui.border(plate, "ui.focus");
    ui.labelled(plate.middle(), plate.y + 11, icon, Pen::of(GOLD).centred(), title);
}

/// Draws the spendable balances along the bottom of `area`.
fn draw_means(ui: &mut Painter, area: Rect, profile: &Profile) {
    let means = [(Currency::Crux, profile.crux), (Currency::Bank, profile.bank), (Currency::Aether, profile.aether)];
    purse::row(ui, area.x, area.bottom() - 18, means.into_iter().filter(|&it| it != (Currency::Bank, 0)));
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
