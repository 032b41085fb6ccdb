//! The trader's screen: a shop for potions and basic gear, with the bank on a second tab.

use protocol::{Currency, Goods, Profile, Request};

use super::bank::Bank;
use super::{Keeper, can_afford, draw_means};
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER, WHITE};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{LINE, List, Painter, Pen, Tabs, hints};

const ROWS: usize = 6;
const ROW: i32 = 42;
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
    receipt: (&'static str, String),
}

fn label(goods: &Goods) -> (&str, &str) {
    if let Goods::Gear(item) = goods { (&item.icon, &item.name) } else { POTION }
}

impl Trader {
    pub fn new(keeper: Keeper) -> Self {
        let tabs = Tabs::new(&[(Page::Wares, "Wares"), (Page::Bank, "Bank")], 0);
        Self { keeper, tabs, wares: List::default(), bank: Bank::default(), receipt: Default::default() }
    }

    fn draw_wares(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let (wares, rows) = (&profile.market.wares, Rect { width: area.width - 4, ..area });
        for (index, ware) in self.wares.in_view(wares, ROWS) {
            let (row, (icon, name)) = (self.wares.row(ui, rows, ROW, index), label(&ware.goods));
            ui.picture(row.x + 8, row.y + 6, icon);
            ui.text(row.x + 50, row.y + 13, Pen::of(if index == self.wares.cursor { WHITE } else { SILVER }), name);
            let pen = Pen::of(if can_afford(profile, Currency::Crux, ware.price) { GOLD } else { ASH }).right();
            ui.labelled(row.right() - 12, row.y + 13, "icon.crux", pen, ware.price);
        }
        self.wares.draw_scroll_bar(ui, rows, wares.len(), ROWS, ROW);
        match wares.get(self.wares.cursor).map(|ware| &ware.goods) {
            Some(Goods::Potion { blurb, belt }) => {
                let inside = ui.panel(CARD_PANEL);
                ui.frame(inside.x, inside.y, ui.atlas.sprite(POTION.0).nth(0), 4);
                ui.text(inside.x + 76, inside.y + 10, Pen::of(CORAL), POTION.1);
                ui.text(
                    inside.x + 76,
                    inside.y + 10 + LINE,
                    Pen::of(SILVER),
                    format_args!("Belt: {} / {belt}", profile.potions),
                );
                ui.paragraph(inside.below(74), Pen::PLAIN, blurb);
            }
            Some(Goods::Gear(gear)) => item::card(ui, Some(gear), &profile.worn, ""),
            None => item::card(ui, None, &[], ""),
        }
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, "Buy")]);
    }
}

impl Screen for Trader {
    fn name(&self) -> Name {
        Name::Trader
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            context.sound.play(self.receipt.0);
            context.toasts.clear();
            context.toasts.say(&self.receipt.1, Some(GOLD));
            self.bank.reset();
        }
        let Context { pad, sound, session, .. } = context;
        let Some(profile) = &session.profile else { return Step::Close };
        self.tabs.update(pad, sound);
        let (order, sound) = match self.tabs.page() {
            Page::Bank => (self.bank.update(pad, profile, sound), "bank"),
            Page::Wares => {
                self.wares.update(pad, profile.market.wares.len(), sound);
                self.wares.scroll(ROWS);
                let order = profile.market.wares.get(self.wares.cursor).filter(|_| pad.confirms()).map(|ware| {
                    let place = if matches!(ware.goods, Goods::Gear(_)) { "in your stash" } else { "on your belt" };
                    (Request::Buy(ware.id.clone()), format!("{}: it is {place}.", label(&ware.goods).1))
                });
                (order, "buy")
            }
        };
        if let Some((request, words)) = order.filter(|_| !session.is_asking()) {
            self.receipt = (sound, words);
            session.ask(request);
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        self.tabs.draw(ui);
        let inside = ui.panel(SLOTS_PANEL);
        let area = self.keeper.draw(ui, inside);
        draw_means(ui, area, profile);
        match self.tabs.page() {
            Page::Wares => self.draw_wares(ui, area, profile),
            Page::Bank => self.bank.draw(ui, area, profile),
        }
    }
}
