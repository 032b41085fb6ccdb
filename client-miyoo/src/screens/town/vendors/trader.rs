//! The trader's screen: a shop for potions, consumables and basic gear, with tabs for the bank and for rarities.

use protocol::{Currency, Goods, ItemCard, Profile, Rarity, Request, Ware};

use super::bank::Bank;
use super::keeper::{Keeper, can_afford, draw_balances};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Receipt, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, GOLD, SILVER, WHITE};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{List, Painter, Tabs, TextStyle, button_hints};

const ROW_HEIGHT: i32 = 42;
const POTION_ICON: &str = "item.potion";
const POTION_NAME: &str = "Potion";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Wares,
    Bank,
    /// The changing stock.
    Rarities,
}

pub(super) struct Trader {
    keeper: Keeper,
    tabs: Tabs<Page>,
    wares: List,
    bank: Bank,
    receipt: Option<Receipt>,
}

fn icon_and_name(goods: &Goods) -> (&str, &str) {
    match goods {
        Goods::Potion { .. } => (POTION_ICON, POTION_NAME),
        Goods::Consumable(card) => (&card.icon, &card.name),
        Goods::Gear(item) => (&item.icon, &item.name),
    }
}

impl Trader {
    pub fn new(keeper: Keeper) -> Self {
        let tabs = Tabs::new(&[(Page::Wares, "Wares"), (Page::Bank, "Bank"), (Page::Rarities, "Rarities")], 0);
        Self { keeper, tabs, wares: List::default(), bank: Bank::default(), receipt: None }
    }

    fn shelf<'a>(&self, profile: &'a Profile) -> &'a [Ware] {
        match self.tabs.page() {
            Page::Wares => &profile.market.wares,
            Page::Rarities => &profile.market.stock,
            Page::Bank => &[],
        }
    }

    /// Returns the number of rows shown, and their height. A rarity's name may need two lines.
    fn row_layout(&self) -> (usize, i32) {
        if self.tabs.page() == Page::Rarities { (5, 50) } else { (6, ROW_HEIGHT) }
    }

    fn draw_wares(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let wares = self.shelf(profile);
        let rows = Rect { width: area.width - 4, ..area };
        let (visible_rows, row_height) = self.row_layout();
        for (index, ware) in self.wares.visible(wares, visible_rows) {
            let row = self.wares.draw_row(ui, rows, row_height, index);
            let row = row.inset_top((row_height - ROW_HEIGHT) / 2);
            let (icon, name) = icon_and_name(&ware.goods);
            ui.sprite(row.x + 8, row.y + 6, icon);
            let price =
                TextStyle::new(if can_afford(profile, Currency::Crux, ware.price) { GOLD } else { ASH }).right();
            let price = ui.icon_text(row.right() - 12, row.y + 13, "icon.crux", price, ware.price);
            match &ware.goods {
                Goods::Gear(gear) if gear.rarity > Rarity::Common => {
                    item::draw_name(ui, Rect::new(row.x + 50, row.y + 13, price.x - row.x - 56, row.height + 10), gear);
                }
                _ => {
                    let style = TextStyle::new(if index == self.wares.cursor { WHITE } else { SILVER });
                    ui.text(row.x + 50, row.y + 13, style, name);
                }
            }
            if let Goods::Consumable(card) = &ware.goods
                && let Some(held) = profile.pouch.iter().find(|held| held.number == card.number)
            {
                ui.text(row.x + 46, row.y + 22, TextStyle::PLAIN.right(), held.count);
            }
        }
        self.wares.draw_scroll_bar(ui, rows, wares.len(), visible_rows, row_height);
        match wares.get(self.wares.cursor).map(|ware| &ware.goods) {
            Some(Goods::Potion { blurb, belt_size }) => {
                let stock = format_args!("Belt: {} / {belt_size}", profile.potions);
                item::draw_supply_card(ui, [POTION_ICON, POTION_NAME, blurb], stock);
            }
            Some(Goods::Consumable(card)) => {
                let held: u32 = profile.pouch.iter().map(|card| u32::from(card.count)).sum();
                let stock = format_args!("Pouch: {held} / {}", profile.pouch_size);
                item::draw_supply_card(ui, [&card.icon, &card.name, &card.text], stock);
            }
            Some(Goods::Gear(gear)) => item::draw_card(ui, Some(gear), profile.into(), ""),
            None => item::draw_card(ui, None, profile.into(), "Sold out. There will be more tomorrow."),
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Buy")]);
        if self.tabs.page() == Page::Rarities {
            let note = "New gear daily, a new unique weekly";
            ui.text(button_hints::BAR.right() - 10, button_hints::BAR.y + 8, TextStyle::new(ASH).right(), note);
        }
    }
}

impl Screen for Trader {
    fn id(&self) -> ScreenId {
        ScreenId::Trader
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            if let Some(receipt) = &self.receipt {
                context.show_receipt(receipt);
            }
            self.bank.reset();
        }
        let Context { input, sound, session, .. } = context;
        let Some(profile) = &session.profile else { return Transition::Close };
        let page = self.tabs.page();
        self.tabs.update(input, sound);
        if self.tabs.page() != page {
            self.wares = List::default();
        }
        let (order, sound) = match self.tabs.page() {
            Page::Bank => (self.bank.update(input, profile, sound), Sound::Bank),
            Page::Wares | Page::Rarities => {
                self.wares.update(input, self.shelf(profile).len(), sound);
                self.wares.scroll(self.row_layout().0);
                let order = self.shelf(profile).get(self.wares.cursor).filter(|_| input.confirms()).map(|ware| {
                    let place = match ware.goods {
                        Goods::Potion { .. } => "on your belt",
                        Goods::Consumable(_) => "in your pouch",
                        Goods::Gear(_) => "in your stash",
                    };
                    (Request::Buy(ware.id.clone()), format!("{}: it is {place}.", icon_and_name(&ware.goods).1))
                });
                (order, Sound::Buy)
            }
        };
        if let Some((request, text)) = order.filter(|_| !session.has_pending_request()) {
            self.receipt = Some(Receipt { sound, text });
            session.request(request);
        }
        Transition::close_if(context.cancels())
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        match &self.shelf(context.session.profile.as_ref()?).get(self.wares.cursor)?.goods {
            Goods::Gear(item) => Some(item),
            _ => None,
        }
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        self.tabs.draw(ui);
        let inside = ui.panel(SLOTS_PANEL);
        let area = self.keeper.draw(ui, inside);
        draw_balances(ui, area, profile);
        match self.tabs.page() {
            Page::Wares | Page::Rarities => self.draw_wares(ui, area, profile),
            Page::Bank => self.bank.draw(ui, area, profile),
        }
    }
}
