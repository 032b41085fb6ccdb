//! Connection screens: connecting, reconnecting, the changed server key warning, and connection errors.

use protocol::PublicKey;

use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Phase;
use crate::net::transport::ServerTarget;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{AETHER, CORAL, GOLD, SLATE};
use crate::ui::{Dialog, LINE_HEIGHT, PADDING, Painter, TextStyle, button_hints};

pub(crate) struct Connecting;

impl Screen for Connecting {
    fn id(&self) -> ScreenId {
        ScreenId::Connecting
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_WAITS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.cancels() {
            context.session.quit();
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(170, 480, 132));
        let text = Rect { height: 3 * LINE_HEIGHT, ..inside.inset_top(10) };
        let style = TextStyle::PLAIN.centred();
        match &context.session.target {
            ServerTarget::Offline => ui.paragraph(text, style, "Opening the offline world"),
            ServerTarget::Host => ui.paragraph(text, style, "Opening your world to friends"),
            ServerTarget::Server(address) => ui.paragraph(text, style, format_args!("Connecting to {address}")),
        };
        draw_loading_dots(ui, inside.centre_x(), inside.bottom() - 18);
        button_hints::draw_bar(ui, &[(Button::B, "Cancel")]);
    }
}

impl BaseScreen for Connecting {}

/// Draws the "Reconnecting" overlay on any screen. Without a `reason` it is a small label that does not cover a menu.
pub(crate) fn draw_reconnecting(ui: &mut Painter, reason: Option<&str>) {
    const WIDTH: i32 = 520;
    let Some(reason) = reason else {
        let plate = Rect::centred(6, 200, 38);
        ui.border(plate, "ui.focus");
        ui.icon_text(plate.centre_x(), plate.y + 12, "icon.link", TextStyle::new(GOLD).centred(), "Reconnecting");
        return;
    };
    let height = ui.text_height(reason, WIDTH - 2 * PADDING) + LINE_HEIGHT + 2 * PADDING + 8;
    let inside = ui.panel(Rect::centred(96, WIDTH, height));
    ui.icon_text(inside.x, inside.y + 4, "icon.link", TextStyle::new(GOLD), "Reconnecting");
    draw_loading_dots(ui, inside.right() - 40, inside.y + 6);
    ui.paragraph(inside.inset_top(LINE_HEIGHT + 10), TextStyle::PLAIN, reason);
}

pub(crate) fn draw_loading_dots(ui: &mut Painter, centre_x: i32, y: i32) {
    for dot in 0..5 {
        let colour = if (ui.now_ms / 140 % 5) as i32 == dot { AETHER } else { SLATE };
        ui.fill(Rect::new(centre_x - 36 + 16 * dot, y, 8, 8), colour);
    }
}

/// Warns that a server's key differs from the saved one, and asks whether to trust the new key.
pub(crate) struct KeyChanged {
    offered: PublicKey,
    dialog: Dialog,
}

impl KeyChanged {
    /// Creates the warning for a session in [`Phase::Untrusted`].
    pub fn new(phase: &Phase) -> Self {
        let &Phase::Untrusted { remembered, offered } = phase else { unreachable!("the server's key has not changed") };
        let text = format!(
            "It may have been set up again, or something else may be answering. Ask its owner.\n\
             Before: {remembered}\nNow: {offered}"
        );
        Self { offered, dialog: Dialog::new("This server's key has changed", text, "Go back", "Trust the new key") }
    }
}

impl Screen for KeyChanged {
    fn id(&self) -> ScreenId {
        ScreenId::Trust
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_WAITS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        match (self.dialog.update(&context.input, &mut context.sound), context.session.target.clone()) {
            (None, _) => {}
            (Some(true), ServerTarget::Server(address)) => {
                context.saves.settings.remember_server(&address.to_string(), self.offered);
                context.session.connect(ServerTarget::Server(address));
            }
            (Some(_), _) => context.session.quit(),
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.dialog.draw(ui);
    }
}

impl BaseScreen for KeyChanged {}

pub(crate) struct ConnectionError;

impl Screen for ConnectionError {
    fn id(&self) -> ScreenId {
        ScreenId::Error
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_WAITS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.confirms() {
            let target = context.session.target.clone();
            context.session.connect(target);
        } else if context.cancels() {
            context.session.quit();
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        const WIDTH: i32 = 540;
        let Phase::Failed(reason) = &context.session.phase else { return };
        let height =
            (ui.text_height(reason, WIDTH - 2 * PADDING) + LINE_HEIGHT + 2 * PADDING + 16).min(button_hints::BAR.y);
        let inside = ui.panel(Rect::centred(((button_hints::BAR.y - height) / 2) & !1, WIDTH, height));
        let title = if context.session.is_offline() { "The offline world cannot go on" } else { "Not connected" };
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(CORAL).centred(), title);
        ui.paragraph(inside.inset_top(LINE_HEIGHT + 14), TextStyle::PLAIN.centred(), reason);
        button_hints::draw_bar(ui, &[(Button::A, "Try again"), (Button::B, "Back")]);
    }
}

impl BaseScreen for ConnectionError {}
