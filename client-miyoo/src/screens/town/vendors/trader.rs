//! The trader's screen: a shop for potions and basic gear, with the bank on a second tab.

use protocol::{Currency, Goods, Profile, Request};

use super::bank::Bank;
use super::{Keeper, can_afford, draw_balances};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER, WHITE};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Painter, Tabs, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 6;
const ROW_HEIGHT: i32 = 42;
const POTION: (&str, &str) = ("item.potion", "Potion");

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
    /// The sound to play and the toast to show when the pending request is granted.
    on_success: (&'static str, String),
}

fn icon_and_name(goods: &Goods) -> (&str, &str) {
    if let Goods::Gear(item) = goods { (&item.icon, &item.name) } else { POTION }
}

impl Trader {
    pub fn new(keeper: Keeper) -> Self {
        let tabs = Tabs::new(&[(Page::Wares, "Wares"), (Page::Bank, "Bank")], 0);
        Self { keeper, tabs, wares: List::default(), bank: Bank::default(), on_success: Default::default() }
    }

    fn draw_wares(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let (wares, rows) = (&profile.market.wares, Rect { width: area.width - 4, ..area });
        for (index, ware) in self.wares.visible(wares, VISIBLE_ROWS) {
            let (row, (icon, name)) = (self.wares.draw_row(ui, rows, ROW_HEIGHT, index), icon_and_name(&ware.goods));
            ui.picture(row.x + 8, row.y + 6, icon);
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
                ui.frame(inside.x, inside.y, ui.atlas.sprite(POTION.0).nth(0), 4);
                ui.text(inside.x + 76, inside.y + 10, TextStyle::new(CORAL), POTION.1);
                ui.text(
                    inside.x + 76,
                    inside.y + 10 + LINE_HEIGHT,
                    TextStyle::new(SILVER),
                    format_args!("Belt: {} / {belt_size}", profile.potions),
                );
                ui.paragraph(inside.below(74), TextStyle::PLAIN, blurb);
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
            context.sound.play(self.on_success.0);
            context.toasts.clear();
            context.toasts.show(&self.on_success.1, Some(GOLD));
            self.bank.reset();
        }
        let Context { input, sound, session, .. } = context;
        let Some(profile) = &session.profile else { return Transition::Close };
        self.tabs.update(input, sound);
        let (order, sound) = match self.tabs.page() {
            Page::Bank => (self.bank.update(input, profile, sound), "bank"),
            Page::Wares => {
                self.wares.update(input, profile.market.wares.len(), sound);
                self.wares.scroll(VISIBLE_ROWS);
                let order = profile.market.wares.get(self.wares.cursor).filter(|_| input.confirms()).map(|ware| {
                    let place = if matches!(ware.goods, Goods::Gear(_)) { "in your stash" } else { "on your belt" };
                    (Request::Buy(ware.id.clone()), format!("{}: it is {place}.", icon_and_name(&ware.goods).1))
                });
                (order, "buy")
            }
        };
        if let Some((request, message)) = order.filter(|_| !session.has_pending_request()) {
            self.on_success = (sound, message);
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
