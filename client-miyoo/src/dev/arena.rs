//! Autoplay for the arena: hosts a lobby, and starts its match.

use super::autoplay::mode::{Decision, Entrance, ModeAutoplay};
use crate::app::{App, ScreenId};
use crate::input::button::Button;

pub(super) struct ArenaAutoplay;

fn needs_lobby(goal: ScreenId) -> bool {
    matches!(goal, ScreenId::Lobby | ScreenId::Candy)
}

impl ModeAutoplay for ArenaAutoplay {
    fn entrance(&self, goal: ScreenId) -> Option<Entrance> {
        needs_lobby(goal).then(|| Entrance::near_town_square(ScreenId::Arena))
    }

    fn decide(&mut self, app: &App, goal: ScreenId) -> Option<Decision> {
        match (app.screen(), goal) {
            (ScreenId::Arena, _) if needs_lobby(goal) => Some(Decision::Tap(Button::A)),
            (ScreenId::Lobby, ScreenId::Candy | ScreenId::Dungeon | ScreenId::Result) => Some(Decision::StartMatch),
            _ => None,
        }
    }
}
