//! `ClientMode`: everything that the shared screens and the app ask of a game mode.

use protocol::{Channel, Currency, RunStatus};

use crate::net::session::{ModeState, Session};
use crate::screens::town::vendors::TownScreen;
use crate::screens::{Context, Route};
use crate::ui::{Dialog, Painter};

/// A game mode's client side. Its state is in the session, and its view belongs to its base screen.
pub(crate) trait ClientMode {
    /// Creates the state that handles the mode's messages, for a new session.
    fn new_state(&self) -> Box<dyn ModeState>;

    /// Returns whether the player is playing this mode. At most one mode is active.
    fn is_active(&self, session: &Session) -> bool;

    /// Returns the base screen, if the session is in a phase that this mode shows.
    fn route(&self, session: &Session) -> Option<Route>;

    fn help_page(&self) -> &'static HelpPage;

    /// Returns the screens that the mode's keepers in town open.
    fn town_screens(&self) -> &'static [TownScreen] {
        &[]
    }

    /// Returns an invitation that the player can answer somewhere in town.
    fn town_invitation<'a>(&self, _context: &'a Context) -> Option<TownInvitation<'a>> {
        None
    }

    /// Returns what the mode adds to the character's page.
    fn character_summary<'a>(&self, _session: &'a Session) -> Option<CharacterSummary<'a>> {
        None
    }

    /// Returns the mode's own chat channel, whose tab is always shown.
    fn chat_channel(&self) -> Option<ChatChannel> {
        None
    }

    /// Returns how the chat opens, if the player is in one of this mode's groups and not in a dungeon.
    fn chat_setup(&self, _session: &Session) -> Option<ChatSetup> {
        None
    }

    /// While active: returns the pause menu's title between matches, in place of the town's name.
    fn place_name<'a>(&self, _session: &'a Session) -> Option<&'a str> {
        None
    }

    /// While active: returns the dialog that confirms the pause menu's "Give up".
    fn give_up_dialog(&self) -> Dialog;

    /// While active: returns the dialog that confirms leaving the server, if leaving now costs something.
    fn leave_dialog(&self, session: &Session) -> Option<Dialog>;

    /// While active in a dungeon: draws the objective at the left of the HUD from `top`, and returns the next free y.
    fn draw_objective(&self, _ui: &mut Painter, top: i32, _context: &Context, _run: &RunStatus) -> i32 {
        top
    }
}

/// A page of rules in the help screen.
pub(crate) struct HelpPage {
    pub label: &'static str,
    /// The icon and the text of each rule.
    pub rules: [(&'static str, &'static str); 5],
}

pub(crate) struct TownInvitation<'a> {
    /// Where to walk. The host's name follows it.
    pub directions: &'static str,
    pub host: &'a str,
}

pub(crate) struct CharacterSummary<'a> {
    /// The art of the character's rank.
    pub badge: &'a str,
    pub currency: Currency,
    pub currency_label: &'static str,
    pub balance: u64,
}

/// The chat's quick phrases.
pub(crate) type Phrases = [&'static str; 8];

#[derive(Clone, Copy)]
pub(crate) struct ChatChannel {
    pub channel: Channel,
    pub label: &'static str,
    pub keyboard_title: &'static str,
    /// The channel's own phrases, in place of those that suit the situation.
    pub phrases: Option<&'static Phrases>,
}

pub(crate) struct ChatSetup {
    /// The channel whose tab is open at first.
    pub channel: Channel,
    /// The phrases that suit the situation, in place of the town's.
    pub phrases: Option<&'static Phrases>,
}
