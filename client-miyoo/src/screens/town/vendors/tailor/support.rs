//! The screen on which a player supports the server by buying credits: the choice of a package and a chain.

use protocol::{Checkout, CoinAmount, PackageCard, Request};

use super::invoice::{self, InvoiceScreen};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::listing::ListingRequest;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, SKY, WHITE};
use crate::ui::{List, Painter, ROW_HEIGHT, TextStyle, button_hints, wrap_index};

const HEADING_PANEL: Rect = Rect::new(2, 2, 636, 112);
const PACKAGES_PANEL: Rect = Rect::new(2, 116, 340, 328);
const PRICE_PANEL: Rect = Rect::new(344, 116, 294, 328);
const VISIBLE_ROWS: usize = 7;

#[derive(Default)]
pub(super) struct Support {
    list: List,
    /// The index of the chosen price. It wraps in each package's prices.
    chain: usize,
    request: ListingRequest,
}

fn has_open_invoice(checkout: &Checkout) -> bool {
    checkout.invoice.as_ref().is_some_and(|invoice| invoice.state.is_open())
}

impl Support {
    fn price<'a>(&self, package: &'a PackageCard) -> Option<&'a CoinAmount> {
        package.prices.get(wrap_index(self.chain, 0, package.prices.len()))
    }

    fn draw_price(&self, ui: &mut Painter, inside: Rect, package: &PackageCard, context: &Context) {
        let Some(CoinAmount { chain, amount }) = self.price(package) else { return };
        let (centre, total) = (inside.centre_x(), package.credits.saturating_add(package.bonus));
        ui.icon_text(
            centre,
            inside.y + 6,
            "icon.credits",
            TextStyle::new(GOLD).centred(),
            format_args!("{total} credits"),
        );
        let plate = Rect { y: inside.y + 36, height: 92, ..inside };
        ui.border(plate, "ui.inset");
        let name = ui.text(centre, plate.y + 12, TextStyle::new(CREAM).large().centred(), chain);
        if package.prices.len() > 1 {
            ui.text(plate.x + 14, name.y + 10, TextStyle::new(WHITE), '<');
            ui.text(plate.right() - 14, name.y + 10, TextStyle::new(WHITE).right(), '>');
        }
        ui.text(centre, plate.y + 60, TextStyle::PLAIN.centred(), amount);

        let after = context.session.profile.as_ref().map_or(0, |profile| profile.credits) + u64::from(total);
        let cards = context.session.listings.cosmetics.iter().flatten();
        let mut unlocks =
            cards.filter(|card| !card.is_unlocked && card.credits.is_some_and(|it| u64::from(it) <= after));
        let area = inside.inset_top(plate.bottom() + 12 - inside.y);
        match (unlocks.next(), unlocks.count()) {
            (None, _) => ui.paragraph(area, TextStyle::new(ASH), "This alone unlocks nothing new."),
            (Some(first), 0) => ui.paragraph(area, TextStyle::new(LIME), format_args!("Unlocks {}.", first.name)),
            (Some(first), others) => {
                ui.paragraph(area, TextStyle::new(LIME), format_args!("Unlocks {}, and {others} more.", first.name))
            }
        };
        let warning = "This is real money, paid to the server's owner. The game cannot refund it.";
        ui.paragraph(inside.inset_top(inside.height - 88), TextStyle::new(SILVER), warning);
    }
}

impl Screen for Support {
    fn id(&self) -> ScreenId {
        ScreenId::Support
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        invoice::poll_checkout(&mut self.request, context);
        if context.poll_granted() {
            return Transition::open(InvoiceScreen::default());
        }
        let Context { input, session, sound, .. } = context;
        let Some(checkout) = &session.listings.checkout else { return Transition::close_if(context.cancels()) };
        let is_open = has_open_invoice(checkout);
        if input.confirms() && is_open || input.pressed(Button::Y) && checkout.invoice.is_some() {
            sound.play(Sound::MenuConfirm);
            return Transition::open(InvoiceScreen::default());
        }
        self.list.update(input, checkout.packages.len(), sound);
        self.list.scroll(VISIBLE_ROWS);
        if let Some(package) = checkout.packages.get(self.list.cursor).filter(|_| !is_open) {
            let chain = wrap_index(self.chain, input.menu_step().0, package.prices.len());
            if input.menu_step().0 != 0 && std::mem::replace(&mut self.chain, chain) != chain {
                sound.play(Sound::MenuTab);
            }
            if let Some(price) = self.price(package).filter(|_| input.confirms() && !session.has_pending_request()) {
                sound.play(Sound::MenuConfirm);
                let request = Request::OpenInvoice { package: package.id.clone(), chain: price.chain.clone() };
                session.request(request);
            }
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(HEADING_PANEL);
        ui.icon_text(inside.x, inside.y + 4, "icon.heart", TextStyle::new(GOLD), "Support this server");
        let text = "Credits unlock the Tailor's wares, and never change a fight. Play earns them too.";
        ui.paragraph(inside.inset_top(32), TextStyle::new(CREAM), text);
        let area = ui.panel(PACKAGES_PANEL);
        let inside = ui.panel(PRICE_PANEL);
        if let Some(profile) = &context.session.profile {
            let credits = format_args!("You have {}", profile.credits);
            ui.icon_text(area.x + 4, area.bottom() - 18, "icon.credits", TextStyle::new(GOLD), credits);
        }
        let Some(checkout) = &context.session.listings.checkout else {
            return button_hints::draw_bar(ui, &[(Button::B, "Back")]);
        };
        let rows = Rect { width: area.width - 4, ..area };
        for (index, package) in self.list.visible(&checkout.packages, VISIBLE_ROWS) {
            let rest = self.list.draw_text_row(ui, rows, index, format_args!("{} credits", package.credits));
            if package.bonus > 0 {
                ui.text(rest.right(), rest.y, TextStyle::new(LIME).right(), format_args!("+{}", package.bonus));
            }
        }
        self.list.draw_scroll_bar(ui, rows, checkout.packages.len(), VISIBLE_ROWS, ROW_HEIGHT);
        if has_open_invoice(checkout) {
            let text = "You have an invoice open. You can choose another once it has closed.";
            ui.paragraph(inside.inset_top(6), TextStyle::new(SKY), text);
            return button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Show the invoice")]);
        }
        let Some(package) = checkout.packages.get(self.list.cursor) else { return };
        self.draw_price(ui, inside, package, context);
        let coin = if package.prices.len() > 1 { "Coin" } else { "" };
        let last = if checkout.invoice.is_some() { "Last invoice" } else { "" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Buy"), (Button::Left, coin), (Button::Y, last)]);
    }
}
