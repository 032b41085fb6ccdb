//! The Tower's tabbed menu, opened at its entrance or on a landing.

use super::crates::Crates;
use super::entrance::Entrance;
use super::records::Records;
use super::shop::Shop;
use crate::net::session::Session;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::{Painter, Tabs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Page {
    Entrance,
    Shop,
    Crates,
    Records,
}

const PAGES: &[(Page, &str)] =
    &[(Page::Entrance, "Climb"), (Page::Shop, "Shop"), (Page::Crates, "Crates"), (Page::Records, "Records")];

pub(crate) struct TowerMenu {
    tabs: Tabs<Page>,
    entrance: Entrance,
    shop: Shop,
    crates: Crates,
    records: Records,
}

impl TowerMenu {
    pub fn at_entrance(greeting: &str) -> Self {
        Self {
            tabs: Tabs::new(PAGES, 0),
            entrance: Entrance::new(greeting),
            shop: Shop::default(),
            crates: Crates::default(),
            records: Records::default(),
        }
    }

    pub(super) fn at_landing(page: Page, session: &Session) -> Self {
        let tabs = Tabs::new(&PAGES[1..], page as usize - 1);
        let crates = Crates::at_best_crate(session.tower());
        Self { tabs, shop: Shop::at_advised_supply(session), crates, ..Self::at_entrance("") }
    }

    /// Returns whether a tab is showing something modal, which takes the whole screen and all input.
    fn is_modal(&self) -> bool {
        self.entrance.is_modal() || self.crates.is_modal()
    }
}

impl Screen for TowerMenu {
    fn id(&self) -> ScreenId {
        match self.tabs.page() {
            Page::Entrance => ScreenId::Tower,
            Page::Shop => ScreenId::Shop,
            Page::Crates => ScreenId::Crates,
            Page::Records => ScreenId::Records,
        }
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let was_modal = self.is_modal();
        if !was_modal && !context.session.has_pending_request() {
            self.tabs.update(&context.input, &mut context.sound);
        }
        match self.tabs.page() {
            Page::Entrance => self.entrance.update(context),
            Page::Shop => self.shop.update(context),
            Page::Crates => self.crates.update(context),
            Page::Records => self.records.update(context),
        }
        Transition::close_if(!was_modal && context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if !self.is_modal() {
            self.tabs.draw(ui);
        }
        match self.tabs.page() {
            Page::Entrance => self.entrance.draw(ui, context),
            Page::Shop => self.shop.draw(ui, &context.session),
            Page::Crates => self.crates.draw(ui, context.session.tower()),
            Page::Records => self.records.draw(ui, &context.session),
        }
    }

    fn is_typing(&self) -> bool {
        self.entrance.is_typing()
    }
}
