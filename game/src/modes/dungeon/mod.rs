//! The dungeon game mode. [`Dungeon::step`] lists the stages of one tick in order.

mod bench;
pub mod bot;
mod collapse;
mod combat;
mod enemy;
pub(super) mod hero;
pub(super) mod level;
mod mapgen;
pub(super) mod objective;
mod quests;
mod result;
mod setup;
mod start;
mod summary;
#[cfg(test)]
mod tests;
mod tick;
mod view;
pub(super) mod world;

use protocol::View;

use self::objective::Objective;
pub use self::result::{RunResult, RunSummary};
pub use self::setup::{ITEM_IDS_PER_RUN, MAX_HEROES, MatchOptions, Setup};
use self::tick::{broadcast, clock, heroes, indirect_damage, input, outcome, special_rooms};
use self::world::{Digest, World};
use crate::content::TICK_RATE;
use crate::core::digest::StateHasher;
use crate::mode::{Effects, GameMode, Input, PlayerView, Seat};

/// A match that is played in a dungeon: the world, and what its heroes are there to do.
pub struct Dungeon {
    world: World,
    objective: Box<dyn Objective>,
}

impl Dungeon {
    /// Returns the view for `seat`, or `None` if the seat is empty or its player has left.
    pub fn view(&self, seat: Seat) -> Option<View> {
        let hero = self.world.heroes.get(seat.index()).filter(|hero| !hero.is_gone())?;
        Some(view::build(&self.world, hero, self.objective.status(&self.world, hero)))
    }
}

impl GameMode for Dungeon {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.world.sim.now
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        let world = &mut self.world;
        let objective = self.objective.as_mut();

        world.sim.now += 1;
        clock::run_timed_events(world, objective, effects);
        let controls = input::apply(world, objective, inputs, effects);
        objective.before_gameplay(world, effects);
        if objective.is_decided() {
            heroes::move_only(world, &controls);
        } else {
            let mut hits = Vec::new();
            world.update_enemies();
            heroes::update(world, objective, &controls, &mut hits, effects);
            indirect_damage::apply(world, &mut hits, effects);
            special_rooms::update(world, effects);
            broadcast::send_hits_and_share_rewards(world, &hits, effects);
            broadcast::send_announcements(world, effects);
            quests::update(world, effects);
            outcome::update(world, objective, effects);
        }
        world.end_tick();
        objective.after_gameplay(world, effects);
    }

    fn player_view(&self, seat: Seat) -> Option<PlayerView> {
        self.view(seat).map(|view| PlayerView::World(Box::new(view)))
    }

    fn is_over(&self) -> bool {
        self.objective.is_over(&self.world)
    }

    fn digest(&self) -> u64 {
        let mut hasher = StateHasher::new();
        self.world.add_to(&mut hasher);
        self.objective.add_to(&mut hasher);
        hasher.finish()
    }
}
