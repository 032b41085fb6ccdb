//! Account screens: setting a password, and logging in with it on another device.

use protocol::{NAME_LENGTH, Password, Request};

use super::{Context, Name, Screen, Step};
use crate::ui::{Keyboard, Painter, Typed};

enum Asking {
    NewPassword,
    Name,
    PasswordOf(String),
}

pub(super) struct Account {
    asking: Asking,
    keyboard: Keyboard,
}

impl Account {
    pub fn set_password(has_one: bool) -> Self {
        let advice = match has_one {
            false => "With it, and any of your characters' names, you can play on another device.",
            true => "A new password logs your other devices out.",
        };
        Self {
            asking: Asking::NewPassword,
            keyboard: Keyboard::for_password("Choose a password", advice, *Password::LENGTH.end()),
        }
    }

    pub fn log_in_as(name: String) -> Self {
        let keyboard =
            Keyboard::for_password("Your password", &format!("For the account of {name}."), *Password::LENGTH.end());
        Self { asking: Asking::PasswordOf(name), keyboard }
    }

    pub fn log_in() -> Self {
        let advice = "First set a password on the other device: Start, then Password.";
        Self { asking: Asking::Name, keyboard: Keyboard::for_name("Any of your characters", advice, NAME_LENGTH) }
    }
}

impl Screen for Account {
    fn name(&self) -> Name {
        if matches!(self.asking, Asking::NewPassword) { Name::Password } else { Name::Login }
    }

    fn update(&mut self, context: &mut Context) -> Step {
        match context.session.take_answer() {
            Some(Ok(())) => {
                let is_new = matches!(self.asking, Asking::NewPassword);

                context.toasts.say(if is_new { "Your password is set." } else { "Welcome back." }, None);
                context.sound.play("menu_confirm");
                return Step::Close;
            }
            Some(Err(reason)) => {
                self.keyboard.advice = reason;
                context.sound.play("menu_deny");
            }
            None => {}
        }
        match (self.keyboard.update(&context.pad, &context.typed, &mut context.sound), &self.asking) {
            (None, _) => {}
            (Some(Typed::Cancelled), _) => {
                return Step::close_if(!context.session.is_asking() || context.session.outage.is_some());
            }
            (Some(Typed::Done(text)), Asking::NewPassword) => context.session.ask(Request::SetPassword(Password(text))),
            (Some(Typed::Done(name)), Asking::Name) => {
                *self = Self::log_in_as(name);
                context.sound.play("menu_confirm");
            }
            (Some(Typed::Done(text)), Asking::PasswordOf(name)) => {
                context.session.ask(Request::LogIn { name: name.clone(), password: Password(text) });
            }
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.keyboard.draw(ui);
    }

    fn is_typing(&self) -> bool {
        true
    }
}
