//! The trader's screen: a shop for potions and basic gear, with the bank on a second tab.

use protocol::{Currency, Goods, Profile, Request};

use super::bank::Bank;
use super::keeper::{Keeper, can_afford, draw_balances};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Receipt, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER, WHITE};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Painter, Tabs, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 6;
const ROW_HEIGHT: i32 = 42;
const POTION_ICON: &str = "item.potion";
const POTION_NAME: &str = "Potion";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Wares,
    Bank,
}

pub(super) struct Trader {
    keeper: Keeper,
    tabs: Tabs<Page>,
    wares: List,
    bank: Bank,
    receipt: Option<Receipt>,
}

fn icon_and_name(goods: &Goods) -> (&str, &str) {
    if let Goods::Gear(item) = goods { (&item.icon, &item.name) } else { (POTION_ICON, POTION_NAME) }
}

impl Trader {
    pub fn new(keeper: Keeper) -> Self {
        let tabs = Tabs::new(&[(Page::Wares, "Wares"), (Page::Bank, "Bank")], 0);
        Self { keeper, tabs, wares: List::default(), bank: Bank::default(), receipt: None }
    }

    fn draw_wares(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let wares = &profile.market.wares;
        let rows = Rect { width: area.width - 4, ..area };
        for (index, ware) in self.wares.visible(wares, VISIBLE_ROWS) {
            let row = self.wares.draw_row(ui, rows, ROW_HEIGHT, index);
            let (icon, name) = icon_and_name(&ware.goods);
            ui.sprite(row.x + 8, row.y + 6, icon);
            ui.text(
                row.x + 50,
                row.y + 13,
                TextStyle::new(if index == self.wares.cursor { WHITE } else { SILVER }),
                name,
            );
            let style =
                TextStyle::new(if can_afford(profile, Currency::Crux, ware.price) { GOLD } else { ASH }).right();
            ui.icon_text(row.right() - 12, row.y + 13, "icon.crux", style, ware.price);
        }
        self.wares.draw_scroll_bar(ui, rows, wares.len(), VISIBLE_ROWS, ROW_HEIGHT);
        match wares.get(self.wares.cursor).map(|ware| &ware.goods) {
            Some(Goods::Potion { blurb, belt_size }) => {
                let inside = ui.panel(CARD_PANEL);
                ui.sprite_frame(inside.x, inside.y, ui.atlas.sprite(POTION_ICON).nth(0), 4);
                ui.text(inside.x + 76, inside.y + 10, TextStyle::new(CORAL), POTION_NAME);
                ui.text(
                    inside.x + 76,
                    inside.y + 10 + LINE_HEIGHT,
                    TextStyle::new(SILVER),
                    format_args!("Belt: {} / {belt_size}", profile.potions),
                );
                ui.paragraph(inside.inset_top(74), TextStyle::PLAIN, blurb);
            }
            Some(Goods::Gear(gear)) => item::draw_card(ui, Some(gear), &profile.worn, ""),
            None => item::draw_card(ui, None, &[], ""),
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Buy")]);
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
        self.tabs.update(input, sound);
        let (order, sound) = match self.tabs.page() {
            Page::Bank => (self.bank.update(input, profile, sound), Sound::Bank),
            Page::Wares => {
                self.wares.update(input, profile.market.wares.len(), sound);
                self.wares.scroll(VISIBLE_ROWS);
                let order = profile.market.wares.get(self.wares.cursor).filter(|_| input.confirms()).map(|ware| {
                    let place = if matches!(ware.goods, Goods::Gear(_)) { "in your stash" } else { "on your belt" };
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

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        self.tabs.draw(ui);
        let inside = ui.panel(SLOTS_PANEL);
        let area = self.keeper.draw(ui, inside);
        draw_balances(ui, area, profile);
        match self.tabs.page() {
            Page::Wares => self.draw_wares(ui, area, profile),
            Page::Bank => self.bank.draw(ui, area, profile),
        }
    }
}
