//! The screen stack: one base screen, and the screens opened over it.

use crate::screens::{BaseScreen, Context, Route, Screen, ScreenFlags};

/// How long a new screen ignores A if it opens by itself or over a fight, since the player may still be pressing A for
/// the previous screen.
const CONFIRM_GUARD_MS: u32 = 200;

pub(super) struct ScreenStack {
    /// The route that opened `base`.
    pub route: Route,
    pub base: Box<dyn BaseScreen>,
    /// The screens over the base, bottom first.
    opened: Vec<Box<dyn Screen>>,
    /// The time since the top screen came to the top.
    top_age_ms: u32,
    /// Whether the draw list shows the top screen, rather than black or the previous screen.
    pub is_top_shown: bool,
}

impl ScreenStack {
    pub fn new(route: Route, context: &mut Context) -> Self {
        Self { route, base: (route.open)(context), opened: Vec::new(), top_age_ms: 0, is_top_shown: false }
    }

    pub fn advance(&mut self, elapsed_ms: u32) {
        self.top_age_ms = self.top_age_ms.saturating_add(elapsed_ms);
    }

    pub fn top(&self) -> &dyn Screen {
        match self.opened.last() {
            Some(screen) => screen.as_ref(),
            None => self.base.as_ref(),
        }
    }

    pub fn top_mut(&mut self) -> &mut dyn Screen {
        match self.opened.last_mut() {
            Some(screen) => screen.as_mut(),
            None => self.base.as_mut(),
        }
    }

    pub fn push(&mut self, screen: Box<dyn Screen>) {
        self.opened.push(screen);
        self.on_top_changed();
    }

    /// Opens a screen, and closes any earlier one of its kind.
    pub fn push_unique(&mut self, screen: Box<dyn Screen>) {
        self.opened.retain(|earlier| earlier.id() != screen.id());
        self.push(screen);
    }

    /// Closes the top screen, unless it is the base.
    pub fn pop(&mut self) {
        self.opened.pop();
        self.on_top_changed();
    }

    /// Returns how many screens are open over the base.
    pub fn depth(&self) -> usize {
        self.opened.len()
    }

    /// Whether the base screen shows alone, with no other screen or dialog over it.
    pub fn is_base_uncovered(&self) -> bool {
        self.opened.is_empty() && !self.base.has_dialog()
    }

    pub fn pauses_game(&self) -> bool {
        self.opened.iter().any(|screen| screen.flags().contains(ScreenFlags::PAUSES_GAME))
    }

    /// Whether the top screen came to the top within the last `CONFIRM_GUARD_MS`, so that a press may have been meant
    /// for the previous one.
    pub fn is_top_new(&self) -> bool {
        self.top_age_ms <= CONFIRM_GUARD_MS
    }

    fn on_top_changed(&mut self) {
        self.top_age_ms = 0;
        self.is_top_shown = false;
    }
}
