//! The arena: lobbies, matches that are played in a dungeon, and their results.

mod browser;
mod lobby;
mod objective;
mod podium;
mod state;

use protocol::{Channel, RunStatus};

use self::browser::LobbyBrowser;
use self::lobby::LobbyScreen;
use self::podium::ArenaResultScreen;
use self::state::ArenaState;
use super::mode::{ChatSetup, ClientMode, HelpPage};
use crate::net::session::{ModeState, Phase, Session};
use crate::screens::town::vendors::TownScreen;
use crate::screens::{Context, Route, ScreenId};
use crate::ui::{Dialog, Painter};

const HELP: HelpPage = HelpPage {
    label: "Arena",
    rules: [
        ("icon.flag", "Race: the first through the exit wins. In every game your kit is lent, and nothing is lost."),
        ("icon.skull", "Last Alive: arm yourself in the truce, stay inside the closing dark, and outlive the rest."),
        ("icon.crux", "Score Attack: hold the most Crux at the bell. A fall spills a third of yours."),
        ("icon.boss", "Co-op: follow the flag to the lair, and slay its boss as one team."),
        (
            "icon.treasure",
            "The Delve: fetch the crown from the deepest level before the roof falls. No clock says when.",
        ),
    ],
};

const TOWN_SCREENS: &[TownScreen] =
    &[TownScreen { id: ScreenId::Arena, open: |keeper, _| Box::new(LobbyBrowser::new(&keeper.greeting)) }];

pub(super) struct ArenaMode;

impl ClientMode for ArenaMode {
    fn new_state(&self) -> Box<dyn ModeState> {
        Box::new(ArenaState::default())
    }

    fn is_active(&self, session: &Session) -> bool {
        session.in_run() && session.replica().loadout().contest.is_some()
    }

    fn route(&self, session: &Session) -> Option<Route> {
        match session.phase {
            Phase::World if session.social.lobby.is_some() => {
                Some(Route::new(ScreenId::Lobby, |_| Box::new(LobbyScreen::default())))
            }
            Phase::Result(ref report) if report.podium.is_some() => {
                Some(Route::new(ScreenId::Result, |context| Box::new(ArenaResultScreen::new(context))))
            }
            _ => None,
        }
    }

    fn help_page(&self) -> &'static HelpPage {
        &HELP
    }

    fn town_screens(&self) -> &'static [TownScreen] {
        TOWN_SCREENS
    }

    fn chat_setup(&self, session: &Session) -> Option<ChatSetup> {
        session.social.lobby.is_some().then_some(ChatSetup { channel: Channel::Team, phrases: None })
    }

    fn give_up_dialog(&self) -> Dialog {
        Dialog::new("Give up?", "You come last, and are paid nothing.", "Play on", "Give up")
    }

    fn leave_dialog(&self, session: &Session) -> Option<Dialog> {
        let text = "It goes on without you. Nothing of yours is at stake.";
        (!session.is_local()).then(|| Dialog::new("Leave in mid-match?", text, "Stay", "Leave"))
    }

    fn draw_objective(&self, ui: &mut Painter, top: i32, context: &Context, run: &RunStatus) -> i32 {
        objective::draw(ui, top, context, run)
    }
}
