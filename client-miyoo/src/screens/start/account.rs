//! Account screens: setting a password, and logging in with it on another device.

use protocol::{MAX_NAME_CHARS, Password, Request};

use crate::audio::Sound;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::{Keyboard, KeyboardResult, Painter};

enum Prompt {
    NewPassword,
    Name,
    PasswordOf(String),
}

pub(crate) struct AccountScreen {
    prompt: Prompt,
    keyboard: Keyboard,
}

impl AccountScreen {
    pub fn for_new_password(has_password: bool) -> Self {
        let help_text = match has_password {
            false => "With it, and any of your characters' names, you can play on another device.",
            true => "A new password logs your other devices out.",
        };
        Self {
            prompt: Prompt::NewPassword,
            keyboard: Keyboard::for_password("Choose a password", help_text, *Password::LENGTH.end()),
        }
    }

    pub fn for_login_as(name: String) -> Self {
        let keyboard =
            Keyboard::for_password("Your password", &format!("For the account of {name}."), *Password::LENGTH.end());
        Self { prompt: Prompt::PasswordOf(name), keyboard }
    }

    pub fn for_login() -> Self {
        let help_text = "First set a password on the other device: Start, then Password.";
        Self { prompt: Prompt::Name, keyboard: Keyboard::for_name("Any of your characters", help_text, MAX_NAME_CHARS) }
    }
}

impl Screen for AccountScreen {
    fn id(&self) -> ScreenId {
        if matches!(self.prompt, Prompt::NewPassword) { ScreenId::Password } else { ScreenId::Login }
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        match context.session.take_answer() {
            Some(Ok(())) => {
                let is_new = matches!(self.prompt, Prompt::NewPassword);

                context.toasts.show(if is_new { "Your password is set." } else { "Welcome back." }, None);
                context.sound.play(Sound::MenuConfirm);
                return Transition::Close;
            }
            Some(Err(reason)) => {
                self.keyboard.help_text = reason;
                context.sound.play(Sound::MenuDeny);
            }
            None => {}
        }
        match (self.keyboard.update(&context.input, &context.typed, &mut context.sound), &self.prompt) {
            (None, _) => {}
            (Some(KeyboardResult::Cancelled), _) => {
                return Transition::close_if(
                    !context.session.has_pending_request() || context.session.outage.is_some(),
                );
            }
            (Some(KeyboardResult::Done(text)), Prompt::NewPassword) => {
                context.session.request(Request::SetPassword(Password(text)))
            }
            (Some(KeyboardResult::Done(name)), Prompt::Name) => {
                *self = Self::for_login_as(name);
                context.sound.play(Sound::MenuConfirm);
            }
            (Some(KeyboardResult::Done(text)), Prompt::PasswordOf(name)) => {
                context.session.request(Request::LogIn { name: name.clone(), password: Password(text) });
            }
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.keyboard.draw(ui);
    }

    fn is_typing(&self) -> bool {
        true
    }
}
