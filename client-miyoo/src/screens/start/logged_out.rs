//! The screen shown when a password change has logged this device out.
//!
//! "Log in" is the default answer, so that nobody starts a new account by mistake.

use super::account::Account;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::{Dialog, Painter};

pub struct LoggedOut {
    character: String,
    dialog: Dialog,
}

impl LoggedOut {
    pub fn new(character: &str) -> Self {
        let text = format!(
            "The password of {character}'s account has changed, on another device or by the server's owner. \
             Nothing is lost: log in with the new one."
        );
        Self { character: character.into(), dialog: Dialog::new("You were logged out", text, "Log in", "Not now") }
    }
}

impl Screen for LoggedOut {
    fn id(&self) -> ScreenId {
        ScreenId::LoggedOut
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        match self.dialog.update(&context.input, &mut context.sound) {
            None => {}
            Some(false) if context.input.cancels() => context.disconnect(),
            Some(false) => return Transition::open(Account::log_in_as(self.character.clone())),
            Some(true) => context.session.defer_login(),
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.dialog.draw(ui);
    }
}
