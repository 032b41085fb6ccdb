//! The Town Compactor screen: selling items, singly or by rarity, and buying them back.

use protocol::{Currency, ItemCard, Profile, Rarity, Request, Worth};

use super::{Keeper, draw_means};
use crate::button::Button;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{Dialog, Painter, Pen, Shelf, Tabs, hints, purse};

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
    shelf: Shelf,
    asking: Option<(Request, Dialog)>,
    /// The toast to show and the sound to play when the pending request is granted.
    receipt: (String, &'static str),
}

/// Returns the confirmation dialog for selling an item, if it needs one: it is worn, forged, or rare or better.
pub fn ask_to_sell(item: &ItemCard, is_worn: bool) -> Option<Dialog> {
    let title = if is_worn { "Sell what you wear?" } else { "Sell it?" };
    let is_precious = item.rarity >= Rarity::Rare || is_forged(item);
    (is_worn || is_precious).then(|| Dialog::new(title, terms(&item.name, &[item]), "Keep it", "Sell it"))
}

fn ask_to_sell_all(items: &[&ItemCard], rarity: Rarity) -> Dialog {
    let plural = if items.len() == 1 { "" } else { "s" };
    let what = format!("{} unlocked {} item{plural}", items.len(), rarity.name().to_lowercase());
    Dialog::new("Sell them all?", terms(&what, items), "Keep them", "Sell them")
}

fn terms(what: &str, items: &[&ItemCard]) -> String {
    let warning = if items.iter().any(|item| is_forged(item)) { " Augments will be lost." } else { "" };
    format!("{what} will be crushed for {}.{warning}", in_words(items.iter().map(|item| item.worth).sum()))
}

fn is_forged(item: &ItemCard) -> bool {
    item.augments.iter().any(Option::is_some)
}

/// Draws a compactor's price for an item on one line, or the reason that it cannot be sold.
pub fn draw_offer(ui: &mut Painter, x: i32, y: i32, item: &ItemCard) {
    if item.locked || item.starter {
        ui.text(
            x,
            y,
            Pen::of(CORAL),
            if item.locked { "Locked, so not for sale" } else { "The free kit is not for sale" },
        );
        return;
    }
    draw_price(ui, x, y, "Sells for", item);
}

fn draw_price(ui: &mut Painter, x: i32, y: i32, label: &str, item: &ItemCard) {
    let end = ui.text(x, y, Pen::of(SILVER), label).right();
    let pay = [(Currency::Crux, item.worth.crux.into()), (Currency::Aether, item.worth.aether.into())];
    purse::row(ui, end + 12, y, pay.into_iter().filter(|&(_, amount)| amount > 0));
}

fn in_words(Worth { crux, aether }: Worth) -> String {
    if aether > 0 { format!("{crux} Crux and {aether} Aether") } else { format!("{crux} Crux") }
}

impl Compactor {
    pub fn new(keeper: Keeper) -> Self {
        let tabs = Tabs::new(&[(Page::Sell, "Town Compactor"), (Page::BuyBack, "Buy back")], 0);
        Self { keeper, tabs, shelf: Shelf::new(5), asking: None, receipt: Default::default() }
    }

    fn buy_back(&mut self, context: &mut Context) {
        let Some(profile) = context.session.profile.as_ref().filter(|_| !context.session.is_asking()) else { return };
        if let Some(item) = self.shelf.chosen(&profile.market.sold).filter(|_| context.pad.confirms()) {
            self.receipt = (format!("{} is back in your stash.", item.name), "menu_confirm");
            context.session.ask(Request::BuyBack(item.id));
        }
    }

    fn sell(&mut self, context: &mut Context) {
        let Some(stash) = context.session.profile.as_ref().map(|profile| &profile.stash) else { return };
        let Some(chosen) = self.shelf.chosen(stash).filter(|_| !context.session.is_asking()) else { return };
        let is_offered = |item: &&ItemCard| match () {
            () if context.pad.confirms() => item.id == chosen.id,
            () => context.pad.pressed(Button::Y) && item.rarity == chosen.rarity,
        };
        let (locked, items): (Vec<_>, Vec<_>) = stash.iter().filter(is_offered).partition(|item| item.locked);
        match (items.is_empty(), locked.is_empty()) {
            (true, true) => return,
            (true, false) => return context.refuse("That item is locked."),
            (false, _) => {}
        }
        let request = Request::Sell(items.iter().map(|item| item.id).collect());
        self.receipt = (format!("Sold for {}.", in_words(items.iter().map(|item| item.worth).sum())), "compactor");
        match if context.pad.confirms() {
            ask_to_sell(chosen, false)
        } else {
            Some(ask_to_sell_all(&items, chosen.rarity))
        } {
            Some(dialog) => {
                self.asking = Some((request, dialog));
                context.sound.play("menu_confirm");
            }
            None => context.session.ask(request),
        }
    }
}

impl Screen for Compactor {
    fn name(&self) -> Name {
        Name::Compactor
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            context.sound.play(self.receipt.1);
            context.toasts.clear();
            context.toasts.say(&self.receipt.0, Some(GOLD));
        }
        if context.put(&mut self.asking) {
            return Step::Stay;
        }
        let Some(profile) = &context.session.profile else { return Step::Close };
        let page = self.tabs.page();
        self.tabs.update(&context.pad, &mut context.sound);
        if self.tabs.page() != page {
            self.shelf = Shelf::new(5);
        }
        self.shelf.update(&context.pad, self.tabs.page().items(profile), profile.stash_size.into(), &mut context.sound);
        match self.tabs.page() {
            Page::Sell => self.sell(context),
            Page::BuyBack => self.buy_back(context),
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        self.tabs.draw(ui);
        let (page, inside) = (self.tabs.page(), ui.panel(SLOTS_PANEL));
        let (area, items) = (self.keeper.draw(ui, inside), page.items(profile));
        self.shelf.draw(ui, (area.x, area.y), items);
        let (chosen, line) = (self.shelf.chosen(items), area.y + self.shelf.height() + 8);
        match (chosen, page) {
            (Some(item), Page::Sell) => draw_offer(ui, area.x, line, item),
            (Some(item), Page::BuyBack) => draw_price(ui, area.x, line, "Yours again for", item),
            (None, _) => _ = ui.text(area.x, line, Pen::of(ASH), self.shelf.order()),
        }
        draw_means(ui, area, profile);
        let otherwise = match page {
            _ if !items.is_empty() => "",
            Page::Sell => "Your stash is empty. Bring something back!",
            Page::BuyBack => "What you sell waits here until your next run.",
        };
        item::card(ui, chosen, &profile.worn, otherwise);
        let all = ["All common", "All uncommon", "All rare", "All epic", "All legendary"];
        let (one, all) = match (chosen, page) {
            (None, _) => ("", ""),
            (Some(item), Page::Sell) => ("Sell", all[item.rarity as usize]),
            (Some(_), Page::BuyBack) => ("Buy back", ""),
        };
        hints::bar(ui, &[(Button::B, "Back"), (Button::Select, "Sort"), (Button::A, one), (Button::Y, all)]);
    }

    fn is_asking(&self) -> bool {
        self.asking.is_some()
    }
}
