//! The Town Compactor: items for Crux, one at a time or all of a rarity.

use protocol::{Currency, ItemCard, Rarity, Request, Worth};

use super::{Keeper, draw_means, draw_title};
use crate::button::Button;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{Dialog, Painter, Pen, Shelf, hints, purse};

pub(super) struct Compactor {
    keeper: Keeper,
    shelf: Shelf,
    asking: Option<(Request, Dialog)>,
    /// What the request that is out will pay.
    offer: Worth,
}

/// The question that must come before an item is sold, if it is worn or precious.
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

/// What a compactor would give for an item, on one line.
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
    let end = ui.text(x, y, Pen::of(SILVER), "Sells for").right();
    let pay = [(Currency::Crux, item.worth.crux.into()), (Currency::Aether, item.worth.aether.into())];
    purse::row(ui, end + 12, y, pay.into_iter().filter(|&(_, amount)| amount > 0));
}

fn in_words(Worth { crux, aether }: Worth) -> String {
    if aether > 0 { format!("{crux} Crux and {aether} Aether") } else { format!("{crux} Crux") }
}

impl Compactor {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, shelf: Shelf::new(5), asking: None, offer: Worth::default() }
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
        self.offer = items.iter().map(|item| item.worth).sum();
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
            context.sound.play("compactor");
            context.toasts.clear();
            context.toasts.say(&format!("Sold for {}.", in_words(self.offer)), Some(GOLD));
        }
        if context.put(&mut self.asking) {
            return Step::Stay;
        }
        let Some(profile) = &context.session.profile else { return Step::Close };
        self.shelf.update(&context.pad, &profile.stash, profile.stash_size.into(), &mut context.sound);
        self.sell(context);
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        draw_title(ui, "icon.compactor", "Town Compactor");
        let inside = ui.panel(SLOTS_PANEL);
        let (area, chosen) = (self.keeper.draw(ui, inside), self.shelf.chosen(&profile.stash));
        self.shelf.draw(ui, (area.x, area.y), &profile.stash);
        let line = area.y + self.shelf.height() + 8;
        match chosen {
            Some(item) => draw_offer(ui, area.x, line, item),
            None => _ = ui.text(area.x, line, Pen::of(ASH), self.shelf.order()),
        }
        draw_means(ui, area, profile);
        let otherwise = if profile.stash.is_empty() { "Your stash is empty. Bring something back!" } else { "" };
        item::card(ui, chosen, &profile.worn, otherwise);
        let all = ["All common", "All uncommon", "All rare", "All epic", "All legendary"];
        let (one, all) = chosen.map_or(("", ""), |item| ("Sell", all[item.rarity as usize]));
        hints::bar(ui, &[(Button::B, "Back"), (Button::Select, "Sort"), (Button::A, one), (Button::Y, all)]);
    }

    fn is_asking(&self) -> bool {
        self.asking.is_some()
    }
}
