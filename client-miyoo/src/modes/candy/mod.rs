//! Candy Cannon: an arena game on a grid, with its own screen and view.

mod screen;
mod state;
pub mod view;

pub(crate) use self::screen::CandyScreen;
use self::state::CandyState;
use super::arena::ArenaMode;
use super::mode::{ClientMode, HelpPage};
use crate::net::session::{ModeState, Session};
use crate::screens::{Route, ScreenId};
use crate::ui::Dialog;

const HELP: HelpPage = HelpPage {
    label: "Candy",
    rules: [
        ("icon.tent", "Candy Cannon: the highest score at the bell wins. A good place pays a little Crux."),
        ("candy.sweet0", "A sweet that fits your pattern scores 10, and a whole pattern 100 more."),
        ("icon.wait", "Pink marks show where candy will land. It blocks the way for good, and traps whoever it hits."),
        ("icon.swords", "Charge a smack, and it throws the next rival you touch three cells. Two at once clash."),
        ("icon.drop", "Every second pattern earns a Cleanser. It frees you, and eats through candy for five steps."),
    ],
};

pub(super) struct CandyMode;

impl ClientMode for CandyMode {
    fn new_state(&self) -> Box<dyn ModeState> {
        Box::new(CandyState::default())
    }

    fn is_active(&self, session: &Session) -> bool {
        session.candy().is_some()
    }

    fn route(&self, session: &Session) -> Option<Route> {
        self.is_active(session).then_some(Route::new(ScreenId::Candy, |context| Box::new(CandyScreen::new(context))))
    }

    fn help_page(&self) -> &'static HelpPage {
        &HELP
    }

    fn give_up_dialog(&self) -> Dialog {
        ArenaMode.give_up_dialog()
    }

    fn leave_dialog(&self, session: &Session) -> Option<Dialog> {
        ArenaMode.leave_dialog(session)
    }
}
