//! `ClientMode`: everything that the shared screens and the app ask of a game mode.

use protocol::{Channel, Currency, RunStatus};

use crate::net::session::{ModeState, Session};
use crate::screens::town::vendors::TownScreen;
use crate::screens::{Context, Route};
use crate::ui::{Dialog, Painter};

/// A game mode's client side. Implementors hold no data: the session holds the mode's state, and its base screen holds
/// its view.
pub(crate) trait ClientMode {
    /// Creates the state that handles the mode's messages, for a new session.
    fn new_state(&self) -> Box<dyn ModeState>;

    /// Returns whether the player is playing this mode. At most one mode is active.
    fn is_active(&self, session: &Session) -> bool;

    /// Returns the base screen, if the session is in a phase that this mode shows.
    fn route(&self, session: &Session) -> Option<Route>;

    fn help_page(&self) -> &'static HelpPage;

    /// Returns the mode's screens that are opened by using an NPC or object in town.
    fn town_screens(&self) -> &'static [TownScreen] {
        &[]
    }

    /// Returns a pending invitation to this mode, for the town's prompt that says where to answer it.
    fn town_invitation<'a>(&self, _context: &'a Context) -> Option<TownInvitation<'a>> {
        None
    }

    /// Returns the badge and balance that the mode adds to the inventory's Character tab.
    fn character_summary<'a>(&self, _session: &'a Session) -> Option<CharacterSummary<'a>> {
        None
    }

    /// Returns the mode's own chat channel, whose tab is always shown.
    fn chat_channel(&self) -> Option<ChatChannel> {
        None
    }

    /// Returns the chat's initial channel and quick phrases, if the player is in this mode's lobby, squad or battle. It
    /// is not called in a dungeon.
    fn chat_setup(&self, _session: &Session) -> Option<ChatSetup> {
        None
    }

    /// Returns the pause menu's title between matches, in place of the town's name. Called only on the active mode.
    fn place_name<'a>(&self, _session: &'a Session) -> Option<&'a str> {
        None
    }

    /// Returns the dialog that confirms the pause menu's "Give up". Called only on the active mode.
    fn give_up_dialog(&self) -> Dialog;

    /// Returns the dialog that confirms leaving the server, or `None` to leave without asking. Called only on the
    /// active mode.
    fn leave_dialog(&self, session: &Session) -> Option<Dialog>;

    /// Draws the objective at the left of the dungeon HUD from `top`, and returns the next free y. Called only on the
    /// active mode.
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
    /// The prompt's text, which says where in town to answer. The inviter's name is drawn after it.
    pub directions: &'static str,
    pub host: &'a str,
}

pub(crate) struct CharacterSummary<'a> {
    /// The sprite name of the character's rank badge in this mode.
    pub badge: &'a str,
    pub currency: Currency,
    pub currency_label: &'static str,
    pub balance: u64,
}

/// The preset messages that the chat can send with one press.
pub(crate) type Phrases = [&'static str; 8];

#[derive(Clone, Copy)]
pub(crate) struct ChatChannel {
    pub channel: Channel,
    pub label: &'static str,
    pub keyboard_title: &'static str,
    /// The channel's own quick phrases. If `None`, they depend on where the player is.
    pub phrases: Option<&'static Phrases>,
}

pub(crate) struct ChatSetup {
    /// The channel whose tab is open at first.
    pub channel: Channel,
    /// The quick phrases to offer, or `None` for the town's.
    pub phrases: Option<&'static Phrases>,
}
