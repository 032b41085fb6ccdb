//! The `Screen` and `BaseScreen` traits, their flags, and the transitions between screens.

use std::any::Any;

use bitflags::bitflags;
use protocol::ItemCard;

use super::backdrop;
use super::context::Context;
use super::id::ScreenId;
use crate::net::session::Session;
use crate::ui::Painter;

bitflags! {
    /// How the app treats a screen. A plain menu has none of these.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct ScreenFlags: u16 {
        /// The world or backdrop behind the screen is not dimmed.
        const UNDIMMED = 1 << 0;
        /// The player's own button bindings apply.
        const PLAYER_BINDINGS = 1 << 1;
        /// Every press is delivered. Without this flag, a confirm that follows another press in the same frame is
        /// ignored, because the first press may have changed what it would confirm.
        const EVERY_PRESS = 1 << 2;
        /// The A button is ignored just after the screen opens, because it can open by itself while the player is
        /// pressing A.
        const IGNORES_EARLY_CONFIRM = 1 << 3;
        /// An offline match is paused while the screen is on the stack.
        const PAUSES_GAME = 1 << 4;
        /// The screen shows chat itself, so a new line gets no toast.
        const SHOWS_CHAT = 1 << 5;
        /// The screen shows party invitations itself, so a new one gets no toast.
        const SHOWS_INVITATIONS = 1 << 6;
        /// For a base screen: the prompt to join a party member's queue may open over it.
        const ALLOWS_JOIN_PROMPT = 1 << 7;
        /// For a base screen: when a saved offline match is resumed on it, the match stays paused until a button is
        /// pressed.
        const WAITS_TO_RESUME = 1 << 8;
        /// The default choice leads towards a run, so autoplay confirms it. Autoplay backs out of other menus.
        const AUTOPLAY_CONFIRMS = 1 << 9;
        /// Autoplay presses nothing, since the screen ends by itself or needs a person's decision.
        const AUTOPLAY_WAITS = 1 << 10;
    }
}

/// A screen on the stack. Only the top one is updated and drawn, over the base screen's world.
pub(crate) trait Screen {
    fn id(&self) -> ScreenId;

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::empty()
    }

    /// Handles input or advances time. Each frame calls it in two stages:
    ///
    /// - Once for each press, auto-repeat or typed character, with `elapsed_ms` zero. The server's messages have not
    ///   been handled yet, so the input acts on what the player saw.
    /// - Once with no press, after those messages, to advance by the frame's elapsed time. A screen that has not been
    ///   drawn yet gets one more such call, with `elapsed_ms` zero.
    fn update(&mut self, context: &mut Context) -> Transition;

    fn draw(&self, ui: &mut Painter, context: &Context);

    /// Draws on top of what `draw` drew, such as floating numbers or the battery indicator.
    fn draw_overlay(&self, _ui: &mut Painter, _context: &Context) {}

    /// Returns the y above which toasts are stacked at the left, so that they do not cover this screen's prompts or
    /// controls. With `None`, toasts are centred above the hint bar.
    fn toasts_bottom(&self) -> Option<i32> {
        None
    }

    /// Returns the item whose card is showing, if any. The app opens its terms on `item::TERMS_BUTTON`.
    fn shown_item<'a>(&'a self, _context: &'a Context) -> Option<&'a ItemCard> {
        None
    }

    /// Returns the music that replaces the base screen's while this screen is on top.
    fn music(&self) -> Option<&str> {
        None
    }

    /// Returns whether an on-screen keyboard is open.
    fn is_typing(&self) -> bool {
        false
    }
}

/// A screen at the bottom of the stack, which provides the world and the music for all screens above it. The session's
/// phase decides which screen it is. By default it has the title screen's backdrop and music.
pub(crate) trait BaseScreen: Screen + Any {
    /// Advances a view that the screen owns. It is called once per frame, even when another screen is on top.
    fn update_world(&mut self, _context: &mut Context, _elapsed_ms: u32) {}

    fn draw_world(&self, ui: &mut Painter, _context: &Context) {
        backdrop::draw_title(ui);
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(&["title"]);
    }

    /// Returns whether a confirmation dialog is open. If so, the Menu button cancels the dialog instead of opening the
    /// pause menu, and the "Reconnecting" overlay stays small.
    fn has_dialog(&self) -> bool {
        false
    }

    /// Returns whether the device must not sleep on this screen, because disconnecting would harm the player or others.
    /// A match's screen need not override this, because the app keeps the device awake in every online match.
    fn must_stay_awake(&self, _session: &Session) -> bool {
        false
    }
}

/// Identifies a base screen, and says how to create it. Each frame the app chooses a route from the session's state,
/// and replaces the screen stack if its `id` or `stage` has changed.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub id: ScreenId,
    /// Tells consecutive screens of one kind apart, such as the levels of a dungeon.
    pub stage: u8,
    pub open: fn(&mut Context) -> Box<dyn BaseScreen>,
}

impl Route {
    pub const fn new(id: ScreenId, open: fn(&mut Context) -> Box<dyn BaseScreen>) -> Self {
        Self { id, stage: 0, open }
    }

    pub const fn at_stage(self, stage: u8) -> Self {
        Self { stage, ..self }
    }
}

/// A change to the screen stack. The base screen is never set by a transition: it follows the session's phase.
pub(crate) enum Transition {
    Stay,
    Open(Box<dyn Screen>),
    /// Opens the chat, which the app builds from every mode's channels.
    OpenChat,
    Close,
    Quit,
}

impl Transition {
    pub fn open(screen: impl Screen + 'static) -> Self {
        Self::Open(Box::new(screen))
    }

    pub fn close_if(done: bool) -> Self {
        if done { Self::Close } else { Self::Stay }
    }
}
