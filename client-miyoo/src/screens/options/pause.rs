//! The pause menu, opened with Start in town or during play.

use protocol::{ClientMessage, Command};

use super::settings::SettingsScreen;
use super::view::ViewScreen;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::registry::active_mode;
use crate::net::session::Session;
use crate::net::transport::ServerTarget;
use crate::screens::help::Help;
use crate::screens::start::account::AccountScreen;
use crate::screens::start::characters::draw_server_info;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::GOLD;
use crate::ui::{Dialog, LINE_HEIGHT, List, PADDING, Painter, ROW_HEIGHT, TextStyle, button_hints};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Resume,
    Settings,
    Help,
    GiveUp,
    Characters,
    Password,
    Title,
    Quit,
}

pub(crate) struct PauseMenu {
    choices: Vec<(Choice, &'static str)>,
    list: List,
    dialog: Option<Dialog>,
}

impl PauseMenu {
    pub fn new(session: &Session) -> Self {
        let in_town = !session.is_out_of_town();
        let choices = [
            (true, Choice::Resume, "Resume"),
            (true, Choice::Settings, "Settings"),
            (true, Choice::Help, "Help"),
            (session.has_hero_in_run() || session.is_in_gameplay() && !session.in_run(), Choice::GiveUp, "Give up"),
            (in_town && !session.is_local(), Choice::Password, "Password"),
            (in_town, Choice::Characters, "Change character"),
            (true, Choice::Title, "Title screen"),
            (true, Choice::Quit, if session.is_local() { "Save and quit" } else { "Quit" }),
        ];
        let choices = choices.into_iter().filter(|it| it.0).map(|(_, choice, label)| (choice, label)).collect();
        Self { choices, list: List::default(), dialog: None }
    }
}

/// Returns the dialog that must be confirmed before `choice` takes effect, if it needs one.
fn confirmation_for(choice: Choice, session: &Session) -> Option<Dialog> {
    match choice {
        Choice::GiveUp => Some(give_up_dialog(session)),
        Choice::Title | Choice::Quit => leave_dialog(session),
        _ => None,
    }
}

fn give_up_dialog(session: &Session) -> Dialog {
    if let Some(mode) = active_mode(session) {
        return mode.give_up_dialog();
    }
    let text = match session.replica().status().run.as_ref().and_then(|run| run.daily_score) {
        Some(_) => "You keep only part of your score, and lose nothing of your own.",
        None => "It counts as a death: your gear, your loot and part of your purse are lost.",
    };
    Dialog::new("Give up?", text, "Fight on", "Give up")
}

fn leave_dialog(session: &Session) -> Option<Dialog> {
    if session.target == ServerTarget::Host {
        let text =
            "Your friends will be disconnected. Any run is called off, and everyone gets back what they took in.";
        Some(Dialog::new("Stop hosting?", text, "Keep hosting", "Stop"))
    } else if let Some(mode) = active_mode(session) {
        mode.leave_dialog(session)
    } else if session.has_hero_in_run() && !session.is_offline() {
        let text = "Your hero stays and fights alone for a minute. Come back by then, or lose the run.";
        Some(Dialog::new("Leave in mid-run?", text, "Stay", "Leave"))
    } else {
        None
    }
}

fn title(session: &Session) -> &str {
    if !session.is_in_gameplay() {
        active_mode(session).and_then(|mode| mode.place_name(session)).unwrap_or(&session.replica().zone().name)
    } else if session.is_offline() {
        "Paused"
    } else {
        "The game goes on"
    }
}

fn apply_choice(choice: Choice, context: &mut Context) -> Transition {
    match choice {
        Choice::Resume => {}
        Choice::Settings => return Transition::open(SettingsScreen::default()),
        Choice::Help => return Transition::open(Help::new(&context.session)),
        Choice::GiveUp => context.session.send(&ClientMessage::Command(Command::GiveUp)),
        Choice::Password => {
            return Transition::open(AccountScreen::for_new_password(
                context.session.profile.as_ref().is_some_and(|it| it.has_password),
            ));
        }
        Choice::Characters => context.session.deselect_character(),
        Choice::Title => context.session.quit(),
        Choice::Quit => return Transition::Quit,
    }
    Transition::Close
}

impl Screen for PauseMenu {
    fn id(&self) -> ScreenId {
        ScreenId::Pause
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::PAUSES_GAME
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let choice = self.choices[self.list.cursor].0;
        if let Some(dialog) = &mut self.dialog {
            let answer = dialog.update(&context.input, &mut context.sound);
            self.dialog.take_if(|_| answer.is_some());
            return if answer == Some(true) { apply_choice(choice, context) } else { Transition::Stay };
        }
        if context.confirms() {
            self.dialog = confirmation_for(choice, &context.session);
            return if self.dialog.is_none() { apply_choice(choice, context) } else { Transition::Stay };
        }
        if context.input.pressed(Button::X) {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(ViewScreen::new(context));
        }
        self.list.update(&context.input, self.choices.len(), &mut context.sound);
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(dialog) = &self.dialog {
            return dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(
            178 - self.choices.len() as i32 * ROW_HEIGHT / 2,
            320,
            self.choices.len() as i32 * ROW_HEIGHT + 2 * PADDING + 34,
        ));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), title(&context.session));
        for (index, (_, label)) in self.choices.iter().enumerate() {
            self.list.draw_text_row(ui, inside.inset_top(34), index, label);
        }
        draw_server_info(ui, button_hints::BAR.y - 2 * LINE_HEIGHT - 10, &context.session);
        button_hints::draw_bar(ui, &[(Button::A, "Choose"), (Button::B, "Back"), (Button::X, "Style and zoom")]);
    }

    fn draw_overlay(&self, ui: &mut Painter, context: &Context) {
        context.draw_battery(ui);
    }
}
