//! The pause menu, opened with Start in town or during play.

use protocol::{ClientMessage, Command};

use super::account::Account;
use super::characters::draw_whereabouts;
use super::help::Help;
use super::settings::Options;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::network::Target;
use crate::scene::Rect;
use crate::session::Session;
use crate::ui::colour::GOLD;
use crate::ui::{Dialog, LINE, List, PADDING, Painter, Pen, ROW, hints};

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

pub struct Pause {
    choices: Vec<(Choice, &'static str)>,
    list: List,
    asking: Option<Dialog>,
}

impl Pause {
    pub fn new(session: &Session) -> Self {
        let in_town = !session.is_in_action() && !session.in_tower();
        let choices = [
            (true, Choice::Resume, "Resume"),
            (true, Choice::Settings, "Settings"),
            (true, Choice::Help, "Help"),
            (session.has_hero_inside() || session.is_in_action() && !session.in_run(), Choice::GiveUp, "Give up"),
            (in_town && !session.is_local(), Choice::Password, "Password"),
            (in_town, Choice::Characters, "Change character"),
            (true, Choice::Title, "Title screen"),
            (true, Choice::Quit, if session.is_local() { "Save and quit" } else { "Quit" }),
        ];
        let choices = choices.into_iter().filter(|it| it.0).map(|(_, choice, label)| (choice, label)).collect();
        Self { choices, list: List::default(), asking: None }
    }
}

/// Returns the dialog that must be confirmed before `choice` takes effect, if it needs one.
fn question(choice: Choice, session: &Session) -> Option<Dialog> {
    match choice {
        Choice::GiveUp if session.in_arena() => {
            Some(Dialog::new("Give up?", "You come last, and are paid nothing.", "Play on", "Give up"))
        }
        Choice::Title | Choice::Quit if session.in_arena() && !session.is_local() => Some(Dialog::new(
            "Leave in mid-match?",
            "It goes on without you. Nothing of yours is at stake.",
            "Stay",
            "Leave",
        )),
        Choice::GiveUp if session.in_tower() => Some(Dialog::new(
            "Give up?",
            "Your animals all fall. Unless a friend fights on, that is a wipe.",
            "Fight on",
            "Give up",
        )),
        Choice::GiveUp => {
            let text = "It counts as a death: your gear, your loot and part of your purse are lost.";
            Some(Dialog::new("Give up?", text, "Fight on", "Give up"))
        }
        Choice::Title | Choice::Quit if session.target == Target::Host => {
            let text =
                "Your friends will be disconnected. Any run is called off, and everyone gets back what they took in.";
            Some(Dialog::new("Stop hosting?", text, "Keep hosting", "Stop"))
        }
        Choice::Title | Choice::Quit if session.has_hero_inside() && !session.is_offline() => {
            let text = "Your hero stays and fights alone for a minute. Come back by then, or lose the run.";
            Some(Dialog::new("Leave in mid-run?", text, "Stay", "Leave"))
        }
        Choice::Title | Choice::Quit if session.fight().is_some() && !session.is_offline() => {
            let text =
                "A squad fights on without you. Alone, you have 15 seconds before you are sent to your checkpoint.";
            Some(Dialog::new("Leave in mid-fight?", text, "Stay", "Leave"))
        }
        Choice::Title | Choice::Quit if session.fight().is_some() => Some(Dialog::new(
            "Leave in mid-fight?",
            "This fight will be undone, and you go on from the floor below.",
            "Stay",
            "Leave",
        )),
        _ => None,
    }
}

fn carry_out(choice: Choice, context: &mut Context) -> Step {
    match choice {
        Choice::Resume => {}
        Choice::Settings => return Step::open(Options::default()),
        Choice::Help => return Step::open(Help::new(&context.session)),
        Choice::GiveUp => context.session.send(&ClientMessage::Command(Command::GiveUp)),
        Choice::Password => {
            return Step::open(Account::set_password(
                context.session.profile.as_ref().is_some_and(|it| it.has_password),
            ));
        }
        Choice::Characters => context.session.leave_town(),
        Choice::Title => context.disconnect(),
        Choice::Quit => return Step::Quit,
    }
    Step::Close
}

impl Screen for Pause {
    fn name(&self) -> Name {
        Name::Pause
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let choice = self.choices[self.list.cursor].0;
        if let Some(dialog) = &mut self.asking {
            let answer = dialog.update(&context.pad, &mut context.sound);
            self.asking.take_if(|_| answer.is_some());
            return if answer == Some(true) { carry_out(choice, context) } else { Step::Stay };
        }
        if context.confirms() {
            self.asking = question(choice, &context.session);
            return if self.asking.is_none() { carry_out(choice, context) } else { Step::Stay };
        }
        self.list.update(&context.pad, self.choices.len(), &mut context.sound);
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(dialog) = &self.asking {
            return dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(
            178 - self.choices.len() as i32 * ROW / 2,
            320,
            self.choices.len() as i32 * ROW + 2 * PADDING + 34,
        ));
        let title = match (context.session.is_in_action(), context.session.is_offline()) {
            (true, true) => "Paused",
            (true, false) => "The game goes on",
            (false, _) => context.session.landing().map_or(&context.session.replica.zone().name, |it| &it.scenery.name),
        };
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), title);
        for (index, (_, label)) in self.choices.iter().enumerate() {
            self.list.line(ui, inside.below(34), index, label);
        }
        draw_whereabouts(ui, hints::BAR.y - 2 * LINE - 10, &context.session);
        hints::bar(ui, &[(Button::A, "Choose"), (Button::B, "Back")]);
    }

    fn pauses(&self) -> bool {
        true
    }
}
