//! The screen shown when a password change has logged this device out.
//!
//! "Log in" is the default answer, so that nobody starts a new account by mistake.

use super::account::AccountScreen;
use crate::net::session::Session;
use crate::screens::{BaseScreen, Context, Screen, ScreenId, Transition};
use crate::ui::{Dialog, Painter};

pub(crate) struct LoggedOut {
    character_name: String,
    dialog: Dialog,
}

impl LoggedOut {
    pub fn new(session: &Session) -> Self {
        let character =
            session.character_list.as_ref().and_then(|list| list.logged_out_of.as_deref()).unwrap_or_default();
        let text = format!(
            "The password of {character}'s account has changed, on another device or by the server's owner. \
             Nothing is lost: log in with the new one."
        );
        Self { character_name: character.into(), dialog: Dialog::new("You were logged out", text, "Log in", "Not now") }
    }
}

impl Screen for LoggedOut {
    fn id(&self) -> ScreenId {
        ScreenId::LoggedOut
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let Some(is_deferred) = self.dialog.update(&context.input, &mut context.sound) else { return Transition::Stay };
        if is_deferred {
            context.session.dismiss_logout_notice();
        } else if context.input.cancels() {
            context.session.quit();
        } else {
            return Transition::open(AccountScreen::for_login_as(self.character_name.clone()));
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.dialog.draw(ui);
    }
}

impl BaseScreen for LoggedOut {}
