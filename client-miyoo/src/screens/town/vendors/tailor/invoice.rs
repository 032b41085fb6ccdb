//! The invoice screen: the QR code to pay, with the amount, the time left and the state.

use protocol::{ClientMessage, InvoiceCard, InvoiceState, Request};

use super::qr_code;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::listing::ListingRequest;
use crate::screens::request::Confirmation;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, LIME, SILVER, SKY};
use crate::ui::{Dialog, MinSec, Painter, TextStyle, button_hints};

const DETAILS_PANEL: Rect = Rect::new(2, 2, 284, 350);
const CODE_AREA: Rect = Rect::new(288, 2, 350, 350);
/// The space for the address, or for advice.
const FOOTER: Rect = Rect::new(2, 354, 636, 90);
/// The time left at which the clock turns red.
const HURRY_SECS: u32 = 120;

#[derive(Default)]
pub(super) struct InvoiceScreen {
    request: ListingRequest,
    confirmation: Option<Confirmation>,
    /// The state that was last shown, by which a change gets its sound.
    shown_state: Option<InvoiceState>,
}

/// Keeps the session's checkout up to date.
pub(super) fn poll_checkout(request: &mut ListingRequest, context: &mut Context) {
    request.poll(context, &ClientMessage::GetCheckout, |listings| &mut listings.checkout);
}

fn invoice(context: &Context) -> Option<&InvoiceCard> {
    context.session.listings.checkout.as_ref()?.invoice.as_ref()
}

fn draw_details(ui: &mut Painter, inside: Rect, invoice: &InvoiceCard) {
    let InvoiceCard { id, state, credits, amount, seconds_left, .. } = invoice;
    ui.icon_text(inside.x, inside.y + 4, "icon.credits", TextStyle::new(GOLD), format_args!("{credits} credits"));
    ui.text(inside.x, inside.y + 30, TextStyle::new(ASH), format_args!("Invoice {id}"));
    let plate = Rect { y: inside.y + 62, height: 66, ..inside };
    ui.border(plate, "ui.inset");
    let verb = if invoice.payment.is_some() { "Send" } else { "Price in" };
    ui.text(plate.centre_x(), plate.y + 12, TextStyle::new(CREAM).centred(), format_args!("{verb} {}", amount.chain));
    ui.text(plate.centre_x(), plate.y + 36, TextStyle::PLAIN.centred(), &amount.amount);
    let colour = match state {
        InvoiceState::Pending | InvoiceState::Processing => SKY,
        InvoiceState::Paid => LIME,
        InvoiceState::Expired | InvoiceState::Invalid => CORAL,
    };
    ui.paragraph(inside.inset_top(142), TextStyle::new(colour), &invoice.status);
    if *state == InvoiceState::Pending {
        let style = TextStyle::new(if *seconds_left < HURRY_SECS { CORAL } else { SILVER });
        ui.icon_text(
            inside.x,
            inside.bottom() - 20,
            "icon.clock",
            style,
            format_args!("{} left", MinSec(*seconds_left)),
        );
    }
}

/// Draws an emblem of the state, in place of a code that should not be scanned.
fn draw_emblem(ui: &mut Painter, state: InvoiceState) {
    let (art, word, colour) = match state {
        InvoiceState::Pending => ("icon.wait", "Opening", SKY),
        InvoiceState::Processing => ("icon.wait", "Confirming", SKY),
        InvoiceState::Paid => ("icon.credits", "Paid", LIME),
        InvoiceState::Expired => ("icon.clock", "Closed", CORAL),
        InvoiceState::Invalid => ("icon.unfair", "Not paid", CORAL),
    };
    let inside = ui.panel(CODE_AREA);
    let frame = ui.atlas.sprite(art).frame_at(ui.now_ms);
    ui.sprite_frame(inside.centre_x() - 54, inside.y + 60, frame, 12);
    ui.text(inside.centre_x(), inside.y + 200, TextStyle::new(colour).large().centred(), word);
}

impl Screen for InvoiceScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Invoice
    }

    /// Chat gets no toasts here, which could cover the code.
    fn flags(&self) -> ScreenFlags {
        ScreenFlags::SHOWS_CHAT
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        poll_checkout(&mut self.request, context);
        if context.poll_granted() {
            // The checkout still holds the invoice that has just been cancelled.
            context.session.listings.checkout = None;
            context.session.send(&ClientMessage::GetCheckout);
            return Transition::Close;
        }
        let state = invoice(context).map(|invoice| invoice.state);
        if std::mem::replace(&mut self.shown_state, state) == Some(InvoiceState::Pending)
            && state == Some(InvoiceState::Processing)
        {
            context.sound.play(Sound::Coin);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        if context.input.pressed(Button::Y) && invoice(context).is_some_and(|invoice| invoice.can_cancel) {
            context.sound.play(Sound::MenuConfirm);
            let text = "If you have sent the payment already, keep the invoice, and wait for it to arrive.";
            let dialog = Dialog::new("Cancel this invoice?", text, "Keep it", "Cancel it");
            self.confirmation = Some(Confirmation { request: Request::CancelInvoice, dialog });
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let details = ui.panel(DETAILS_PANEL);
        let Some(invoice) = invoice(context) else {
            ui.panel(CODE_AREA);
            return button_hints::draw_bar(ui, &[(Button::B, "Back")]);
        };
        draw_details(ui, details, invoice);
        match &invoice.payment {
            Some(payment) => qr_code::draw(ui, CODE_AREA, &payment.code),
            None => draw_emblem(ui, invoice.state),
        }
        let footer = match (&invoice.payment, invoice.state) {
            (Some(payment), _) => &payment.address,
            (None, InvoiceState::Pending | InvoiceState::Paid) => "",
            (None, InvoiceState::Processing) => "Your credits will arrive wherever you are, even if you have left.",
            (None, _) => "If you have paid, give the server's owner this invoice's number.",
        };
        if !footer.is_empty() {
            let panel = Rect { height: ui.text_height(footer, FOOTER.width - 24) + 22, ..FOOTER };
            ui.border(panel, "ui.inset");
            ui.paragraph(FOOTER.inset(12), TextStyle::new(SILVER).centred(), footer);
        }
        button_hints::draw_bar(
            ui,
            &[(Button::B, "Back"), (Button::Y, if invoice.can_cancel { "Cancel it" } else { "" })],
        );
    }
}
