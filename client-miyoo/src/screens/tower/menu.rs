//! The Tower's tabbed menu, opened at its entrance or on a landing.

use super::crates::Crates;
use super::gate::Gate;
use super::records::Records;
use super::shop::Shop;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Session;
use crate::ui::{Painter, Tabs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Page {
    Gate,
    Shop,
    Crates,
    Records,
}

const PAGES: &[(Page, &str)] =
    &[(Page::Gate, "Climb"), (Page::Shop, "Shop"), (Page::Crates, "Crates"), (Page::Records, "Records")];

pub(in crate::screens) struct Menu {
    tabs: Tabs<Page>,
    gate: Gate,
    shop: Shop,
    crates: Crates,
    records: Records,
}

impl Menu {
    pub fn at_the_gate(greeting: &str) -> Self {
        let (shop, crates, records) = Default::default();
        Self { tabs: Tabs::new(PAGES, 0), gate: Gate::new(greeting), shop, crates, records }
    }

    pub(super) fn inside(page: Page, session: &Session) -> Self {
        let (tabs, crates) = (Tabs::new(&PAGES[1..], page as usize - 1), Crates::at_the_best(&session.tower));
        Self { tabs, shop: Shop::at_the_advice(session), crates, ..Self::at_the_gate("") }
    }

    /// Returns whether a tab is showing something modal, which takes the whole screen and all input.
    fn is_busy(&self) -> bool {
        self.gate.is_busy() || self.crates.is_busy()
    }
}

impl Screen for Menu {
    fn name(&self) -> Name {
        [Name::Tower, Name::Shop, Name::Crates, Name::Records][self.tabs.page() as usize]
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let was_busy = self.is_busy();
        if !was_busy && !context.session.is_asking() {
            self.tabs.update(&context.pad, &mut context.sound);
        }
        match self.tabs.page() {
            Page::Gate => self.gate.update(context),
            Page::Shop => self.shop.update(context),
            Page::Crates => self.crates.update(context),
            Page::Records => self.records.update(context),
        }
        Step::close_if(!was_busy && context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if !self.is_busy() {
            self.tabs.draw(ui);
        }
        match self.tabs.page() {
            Page::Gate => self.gate.draw(ui, context),
            Page::Shop => self.shop.draw(ui, &context.session),
            Page::Crates => self.crates.draw(ui, &context.session.tower),
            Page::Records => self.records.draw(ui, &context.session),
        }
    }

    fn is_typing(&self) -> bool {
        self.gate.is_typing()
    }
}
