//! What the screens of keepers (the town NPCs that open a screen) share: how one is opened, and the drawing of the
//! keeper's portrait, the title and the player's balances.

use protocol::{Archetype, Currency, Profile};

use crate::gfx::draw_list::Rect;
use crate::net::session::Session;
use crate::screens::town::story::talk;
use crate::screens::{Screen, ScreenId};
use crate::ui::colour::{CREAM, GOLD};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, currency};

/// A screen that an entity in town opens. The town's content names it by `id`.
pub(crate) struct TownScreen {
    pub id: ScreenId,
    pub open: fn(Keeper, &Session) -> Box<dyn Screen>,
}

/// The NPC or object in town that the player used to open a screen.
pub(crate) struct Keeper {
    name: String,
    art: String,
    pub greeting: String,
}

impl Keeper {
    pub fn new(archetype: &Archetype, greeting: &str) -> Self {
        Self { name: archetype.name.clone(), art: archetype.art.clone(), greeting: greeting.into() }
    }

    /// Draws the keeper's portrait, name and greeting across the top of `area`, and returns the rest of it.
    pub(super) fn draw(&self, ui: &mut Painter, area: Rect) -> Rect {
        let portrait_box = Rect { y: area.y - 8, width: 92, height: 84, ..area };
        ui.border(portrait_box, "ui.inset");
        talk::draw_portrait(ui, portrait_box, &self.art);
        let text_area = Rect::new(portrait_box.right() + 10, area.y + 4, area.width - portrait_box.width - 10, 72);
        ui.text(text_area.x, text_area.y, TextStyle::new(GOLD), &self.name);
        ui.paragraph(text_area.inset_top(LINE_HEIGHT), TextStyle::new(CREAM), &self.greeting);
        area.inset_top(80)
    }
}

/// Draws a title at the top of a screen that has no tabs.
pub(super) fn draw_title(ui: &mut Painter, icon: &str, title: &str) {
    let plate = Rect::centred(6, 300, 38);
    ui.border(plate, "ui.focus");
    ui.icon_text(plate.centre_x(), plate.y + 11, icon, TextStyle::new(GOLD).centred(), title);
}

/// Draws the carried Crux, any banked Crux and the Aether along the bottom of `area`.
pub(super) fn draw_balances(ui: &mut Painter, area: Rect, profile: &Profile) {
    let balances = [(Currency::Crux, profile.crux), (Currency::Bank, profile.bank), (Currency::Aether, profile.aether)];
    currency::draw_row(ui, area.x, area.bottom() - 18, balances.into_iter().filter(|&it| it != (Currency::Bank, 0)));
}

/// Returns whether the character can pay `amount`. Banked Crux counts as well as carried Crux.
pub(super) fn can_afford(profile: &Profile, currency: Currency, amount: u32) -> bool {
    let held = match currency {
        Currency::Crux | Currency::Bank => profile.crux.saturating_add(profile.bank),
        Currency::Aether => profile.aether,
        Currency::Core => profile.cores,
        Currency::Potion => profile.potions.into(),
        // Tokens are spent only on the Tower's screens, which do not call this.
        Currency::Token => 0,
    };
    held >= amount.into()
}
