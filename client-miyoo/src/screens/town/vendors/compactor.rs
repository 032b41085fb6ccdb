//! The screen of the Town Compactor, a machine that buys items: selling them singly or by rarity, and buying them back.

use protocol::{Currency, ItemCard, Profile, Rarity, Request, SellValue};

use super::keeper::{Keeper, draw_balances};
use crate::audio::Sound;
use crate::input::button::Button;
use crate::screens::{Confirmation, Context, Receipt, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{Dialog, ItemGrid, Painter, Tabs, TextStyle, button_hints, currency};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Sell,
    BuyBack,
}

impl Page {
    fn items(self, profile: &Profile) -> &[ItemCard] {
        match self {
            Self::Sell => &profile.stash,
            Self::BuyBack => &profile.market.sold,
        }
    }
}

pub(super) struct Compactor {
    keeper: Keeper,
    tabs: Tabs<Page>,
    item_grid: ItemGrid,
    confirmation: Option<Confirmation>,
    receipt: Option<Receipt>,
}

/// Returns the confirmation dialog for selling an item, if it needs one: it is worn, has an augment, or is rare or
/// better.
pub(crate) fn sell_dialog(item: &ItemCard, is_worn: bool) -> Option<Dialog> {
    let title = if is_worn { "Sell what you wear?" } else { "Sell it?" };
    let is_valuable = item.rarity >= Rarity::Rare || has_augments(item);
    (is_worn || is_valuable).then(|| Dialog::new(title, sale_text(&item.name, &[item]), "Keep it", "Sell it"))
}

/// Returns the confirmation dialog for selling several items. `kind` describes them, as in "unlocked common".
pub(crate) fn sell_all_dialog(items: &[&ItemCard], kind: &str) -> Dialog {
    let plural = if items.len() == 1 { "" } else { "s" };
    let what = format!("{} {kind} item{plural}", items.len());
    Dialog::new("Sell them all?", sale_text(&what, items), "Keep them", "Sell them")
}

pub(crate) fn sale_receipt(items: &[&ItemCard]) -> Receipt {
    let worth = format_sell_value(items.iter().map(|item| item.sell_value).sum());
    Receipt { sound: Sound::Compactor, text: format!("Sold for {worth}.") }
}

fn sale_text(what: &str, items: &[&ItemCard]) -> String {
    let warning = if items.iter().any(|item| has_augments(item)) { " Augments will be lost." } else { "" };
    format!(
        "{what} will be crushed for {}.{warning}",
        format_sell_value(items.iter().map(|item| item.sell_value).sum())
    )
}

fn has_augments(item: &ItemCard) -> bool {
    item.augments.iter().any(Option::is_some)
}

/// Draws an item's selling price on one line, or the reason that it cannot be sold.
pub(crate) fn draw_sell_price(ui: &mut Painter, x: i32, y: i32, item: &ItemCard) {
    if item.is_locked || item.is_starter {
        ui.text(
            x,
            y,
            TextStyle::new(CORAL),
            if item.is_locked { "Locked, so not for sale" } else { "The free kit is not for sale" },
        );
        return;
    }
    draw_price(ui, x, y, "Sells for", item);
}

fn draw_price(ui: &mut Painter, x: i32, y: i32, label: &str, item: &ItemCard) {
    let end = ui.text(x, y, TextStyle::new(SILVER), label).right();
    let pay = [(Currency::Crux, item.sell_value.crux.into()), (Currency::Aether, item.sell_value.aether.into())];
    currency::draw_row(ui, end + 12, y, pay.into_iter().filter(|&(_, amount)| amount > 0));
}

fn format_sell_value(SellValue { crux, aether }: SellValue) -> String {
    if aether > 0 { format!("{crux} Crux and {aether} Aether") } else { format!("{crux} Crux") }
}

impl Compactor {
    pub fn new(keeper: Keeper) -> Self {
        let tabs = Tabs::new(&[(Page::Sell, "Town Compactor"), (Page::BuyBack, "Buy back")], 0);
        Self { keeper, tabs, item_grid: ItemGrid::new(5), confirmation: None, receipt: None }
    }

    fn buy_back(&mut self, context: &mut Context) {
        let Some(profile) = context.session.profile.as_ref().filter(|_| !context.session.has_pending_request()) else {
            return;
        };
        if let Some(item) = self.item_grid.selected(&profile.market.sold).filter(|_| context.input.confirms()) {
            self.receipt =
                Some(Receipt { sound: Sound::MenuConfirm, text: format!("{} is back in your stash.", item.name) });
            context.session.request(Request::BuyBack(item.id));
        }
    }

    fn sell(&mut self, context: &mut Context) {
        let Some(stash) = context.session.profile.as_ref().map(|profile| &profile.stash) else { return };
        let Some(chosen) = self.item_grid.selected(stash).filter(|_| !context.session.has_pending_request()) else {
            return;
        };
        let is_offered = |item: &&ItemCard| {
            if context.input.confirms() {
                item.id == chosen.id
            } else {
                context.input.pressed(Button::Y) && item.rarity == chosen.rarity
            }
        };
        let (locked, items): (Vec<_>, Vec<_>) = stash.iter().filter(is_offered).partition(|item| item.is_locked);
        match (items.is_empty(), locked.is_empty()) {
            (true, true) => return,
            (true, false) => return context.show_error("That item is locked."),
            (false, _) => {}
        }
        let request = Request::Sell(items.iter().map(|item| item.id).collect());
        self.receipt = Some(sale_receipt(&items));
        let dialog = if context.input.confirms() {
            sell_dialog(chosen, false)
        } else {
            Some(sell_all_dialog(&items, &format!("unlocked {}", chosen.rarity.name().to_lowercase())))
        };
        match dialog {
            Some(dialog) => {
                self.confirmation = Some(Confirmation { request, dialog });
                context.sound.play(Sound::MenuConfirm);
            }
            None => context.session.request(request),
        }
    }
}

impl Screen for Compactor {
    fn id(&self) -> ScreenId {
        ScreenId::Compactor
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted()
            && let Some(receipt) = &self.receipt
        {
            context.show_receipt(receipt);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        let Some(profile) = &context.session.profile else { return Transition::Close };
        let page = self.tabs.page();
        self.tabs.update(&context.input, &mut context.sound);
        if self.tabs.page() != page {
            self.item_grid = ItemGrid::new(5);
        }
        self.item_grid.update(
            &context.input,
            self.tabs.page().items(profile),
            profile.stash_size.into(),
            &mut context.sound,
        );
        match self.tabs.page() {
            Page::Sell => self.sell(context),
            Page::BuyBack => self.buy_back(context),
        }
        Transition::close_if(context.cancels())
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        let items = self.tabs.page().items(context.session.profile.as_ref()?);
        self.item_grid.selected(items).filter(|_| self.confirmation.is_none())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        self.tabs.draw(ui);
        let page = self.tabs.page();
        let inside = ui.panel(SLOTS_PANEL);
        let area = self.keeper.draw(ui, inside);
        let items = page.items(profile);
        self.item_grid.draw(ui, (area.x, area.y), items);
        let chosen = self.item_grid.selected(items);
        let line = area.y + self.item_grid.height() + 8;
        match (chosen, page) {
            (Some(item), Page::Sell) => draw_sell_price(ui, area.x, line, item),
            (Some(item), Page::BuyBack) => draw_price(ui, area.x, line, "Yours again for", item),
            (None, _) => _ = ui.text(area.x, line, TextStyle::new(ASH), self.item_grid.sort_label()),
        }
        draw_balances(ui, area, profile);
        let placeholder = match page {
            _ if !items.is_empty() => "",
            Page::Sell => "Your stash is empty. Bring something back!",
            Page::BuyBack => "What you sell waits here until your next run.",
        };
        item::draw_card(ui, chosen, profile.into(), placeholder);
        let all = ["All common", "All uncommon", "All rare", "All epic", "All legendary"];
        let (one, all) = match (chosen, page) {
            (None, _) => ("", ""),
            (Some(item), Page::Sell) => ("Sell", all[item.rarity as usize]),
            (Some(_), Page::BuyBack) => ("Buy back", ""),
        };
        button_hints::draw_bar(
            ui,
            &[(Button::B, "Back"), (Button::Select, "Sort"), (Button::A, one), (Button::Y, all)],
        );
    }
}
