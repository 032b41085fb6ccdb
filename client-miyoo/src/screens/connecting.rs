//! Connection screens: connecting, reconnecting, the changed server key warning, and connection errors.

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::network::Target;
use crate::scene::Rect;
use crate::session::Phase;
use crate::ui::colour::{AETHER, CORAL, GOLD, SLATE};
use crate::ui::{Dialog, LINE, PADDING, Painter, Pen, hints};
use protocol::PublicKey;

pub struct Connecting;

impl Screen for Connecting {
    fn name(&self) -> Name {
        Name::Connecting
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.cancels() {
            context.disconnect();
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(170, 480, 132));
        let (text, pen) = (Rect { height: 3 * LINE, ..inside.below(10) }, Pen::PLAIN.centred());
        match &context.session.target {
            Target::Offline => ui.paragraph(text, pen, "Opening the offline world"),
            Target::Host => ui.paragraph(text, pen, "Opening your world to friends"),
            Target::Server(address) => ui.paragraph(text, pen, format_args!("Connecting to {address}")),
        };
        draw_progress(ui, inside.middle(), inside.bottom() - 18);
        hints::bar(ui, &[(Button::B, "Cancel")]);
    }
}

/// Draws the "Reconnecting" overlay on any screen. Without a `reason` it is a small label that does not cover a menu.
pub fn draw_outage(ui: &mut Painter, reason: Option<&str>) {
    const WIDTH: i32 = 520;
    let Some(reason) = reason else {
        let plate = Rect::centred(6, 200, 38);
        ui.border(plate, "ui.focus");
        ui.labelled(plate.middle(), plate.y + 12, "icon.link", Pen::of(GOLD).centred(), "Reconnecting");
        return;
    };
    let height = ui.height(reason, WIDTH - 2 * PADDING) + LINE + 2 * PADDING + 8;
    let inside = ui.panel(Rect::centred(96, WIDTH, height));
    ui.labelled(inside.x, inside.y + 4, "icon.link", Pen::of(GOLD), "Reconnecting");
    draw_progress(ui, inside.right() - 40, inside.y + 6);
    ui.paragraph(inside.below(LINE + 10), Pen::PLAIN, reason);
}

pub(super) fn draw_progress(ui: &mut Painter, middle: i32, y: i32) {
    for dot in 0..5 {
        let colour = if (ui.now / 140 % 5) as i32 == dot { AETHER } else { SLATE };
        ui.fill(Rect::new(middle - 36 + 16 * dot, y, 8, 8), colour);
    }
}

/// Warns that a server's key differs from the saved one, and asks whether to trust the new key.
pub struct Trust {
    offered: PublicKey,
    dialog: Dialog,
}

impl Trust {
    pub fn new(remembered: PublicKey, offered: PublicKey) -> Self {
        let text = format!(
            "It may have been set up again, or something else may be answering. Ask its owner.\n\
             Before: {remembered}\nNow: {offered}"
        );
        Self { offered, dialog: Dialog::new("This server's key has changed", text, "Go back", "Trust the new key") }
    }
}

impl Screen for Trust {
    fn name(&self) -> Name {
        Name::Trust
    }

    fn update(&mut self, context: &mut Context) -> Step {
        match (self.dialog.update(&context.pad, &mut context.sound), context.session.target.clone()) {
            (None, _) => {}
            (Some(true), Target::Server(address)) => {
                context.saves.settings.remember(&address.to_string(), self.offered);
                context.connect(Target::Server(address));
            }
            (Some(_), _) => context.disconnect(),
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.dialog.draw(ui);
    }
}

pub struct Failure;

impl Screen for Failure {
    fn name(&self) -> Name {
        Name::Error
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.confirms() {
            context.connect(context.session.target.clone());
        } else if context.cancels() {
            context.disconnect();
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        const WIDTH: i32 = 540;
        let Phase::Failed(reason) = &context.session.phase else { return };
        let height = (ui.height(reason, WIDTH - 2 * PADDING) + LINE + 2 * PADDING + 16).min(hints::BAR.y);
        let inside = ui.panel(Rect::centred(((hints::BAR.y - height) / 2) & !1, WIDTH, height));
        let title = if context.session.is_offline() { "The offline world cannot go on" } else { "Not connected" };
        ui.text(inside.middle(), inside.y + 4, Pen::of(CORAL).centred(), title);
        ui.paragraph(inside.below(LINE + 14), Pen::PLAIN.centred(), reason);
        hints::bar(ui, &[(Button::A, "Try again"), (Button::B, "Back")]);
    }
}
