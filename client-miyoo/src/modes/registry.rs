//! The list of the client's game modes.

use super::arena::ArenaMode;
use super::candy::CandyMode;
use super::mode::ClientMode;
use super::tower::TowerMode;
use crate::net::session::{ModeState, Session};

/// Every mode, in the order of their help pages and chat tabs.
pub(crate) const MODES: &[&dyn ClientMode] = &[&TowerMode, &ArenaMode, &CandyMode];

/// Returns the mode that the player is playing, or `None` in town and in an ordinary dungeon run.
pub(crate) fn active_mode(session: &Session) -> Option<&'static dyn ClientMode> {
    MODES.iter().copied().find(|mode| mode.is_active(session))
}

pub(crate) fn new_mode_states() -> Vec<Box<dyn ModeState>> {
    MODES.iter().map(|mode| mode.new_state()).collect()
}
