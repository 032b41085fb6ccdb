//! The screens that follow an update's restart: the new version's first start, or the return to the old one.

use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::{Phase, UpdatePhase};
use crate::screens::start::connecting::draw_loading_dots;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{CORAL, GOLD};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How long a new version must draw and play sound before its start counts as good.
const FIRST_START_MS: u32 = 1500;

/// Shows that a new version runs, and then ends the app, which has been given saves that it cannot change.
#[derive(Default)]
pub(crate) struct FirstStart {
    age_ms: u32,
}

impl Screen for FirstStart {
    fn id(&self) -> ScreenId {
        ScreenId::Update
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.age_ms += context.elapsed_ms;
        if self.age_ms < FIRST_START_MS { Transition::Stay } else { Transition::Quit }
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        ui.sprite(70, 38, "title.logo");
        let inside = ui.panel(Rect::centred(240, 480, 110));
        let style = TextStyle::new(GOLD).centred();
        ui.text(inside.centre_x(), inside.y + 14, style, format_args!("Starting version {VERSION}"));
        draw_loading_dots(ui, inside.centre_x(), inside.bottom() - 18);
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED
    }
}

impl BaseScreen for FirstStart {}

/// Tells the player that the launcher has gone back to this version.
pub(crate) struct RolledBack;

impl Screen for RolledBack {
    fn id(&self) -> ScreenId {
        ScreenId::Rollback
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.confirms() || context.cancels() {
            match &context.session.phase {
                Phase::Updating(UpdatePhase::RolledBack { then_join: Some(target), .. }) => {
                    context.session.connect(target.clone());
                }
                _ => context.session.quit(),
            }
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Phase::Updating(UpdatePhase::RolledBack { failed_version, .. }) = &context.session.phase else { return };
        let inside = ui.panel(Rect::centred(140, 540, 164));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(CORAL).centred(), "The update did not start");
        let text = format_args!(
            "Version {failed_version} failed.\nThe game is back at version {VERSION}.\nYour saves are kept.\n\
             To help find the cause, save a report in Settings."
        );
        ui.paragraph(inside.inset_top(LINE_HEIGHT + 14), TextStyle::PLAIN.centred(), text);
        button_hints::draw_bar(ui, &[(Button::A, "Continue")]);
    }
}

impl BaseScreen for RolledBack {}
