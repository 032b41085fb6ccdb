//! Helpers for the Tower's tests.

mod bosses;
mod rules;

use std::sync::{Arc, LazyLock};

use protocol::{Act, BattleStage, BattleState, Command, Tell};

use super::*;
use crate::content::Content;
use crate::core::rng::{Rng, RngStream};
use crate::mode::{Commit, Effect, GameMode, Input, Seat};
use crate::sim::tower::{TeamPreset, player_setup};

fn content() -> Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| Arc::new(Content::embedded().unwrap()));
    CONTENT.clone()
}

fn floor(number: u8) -> Floor {
    Floor::new(number).unwrap()
}

/// Returns a player who holds three of every supply.
fn with_supplies(team: TeamPreset) -> PlayerSetup {
    let supplies = content().tower.supply.iter().map(|supply| (supply.id.clone(), 3)).collect();
    PlayerSetup { supplies, ..player_setup(team, &content(), &mut Rng::new(1.into(), RngStream::Roster)) }
}

/// A battle that a test drives one input at a time.
struct TestBattle {
    battle: Battle,
    result: Option<BattleResult>,
}

impl TestBattle {
    /// Starts a battle and advances to the end of its first intermission.
    fn start(floor: u8, squad: Vec<PlayerSetup>) -> Self {
        let seats = (0..squad.len() as u8).map(|seat| (Seat(seat), Input::Connected)).collect::<Vec<_>>();
        let battle = Battle::new(&Setup { seed: 1.into(), floor, squad }, content()).unwrap();
        let mut fight = Self { battle, result: None };
        fight.step(&seats);
        fight.advance_until(|state| state.stage == BattleStage::Fighting);
        fight
    }

    fn step(&mut self, inputs: &[(Seat, Input)]) {
        let mut effects = Vec::new();
        self.battle.step(inputs, &mut effects);
        for (_, effect) in effects {
            if let Effect::Commit(Commit::Battle(result)) = effect {
                assert!(self.result.replace(*result).is_none());
            }
        }
    }

    fn advance(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.step(&[]);
        }
    }

    fn advance_until(&mut self, condition: impl Fn(&BattleState) -> bool) {
        for _ in 0..600 {
            if condition(&self.state()) {
                return;
            }
            self.step(&[]);
        }
        panic!("the condition did not hold within a minute");
    }

    fn act(&mut self, seat: u8, act: Act) {
        self.step(&[(Seat(seat), Input::Command(Command::Act(act)))]);
    }

    fn use_supply(&mut self, seat: u8, id: &str, player: u8) {
        self.act(seat, Act::Use { supply: supply(id) as u8, player });
    }

    fn state(&self) -> BattleState {
        self.battle.state(Seat(0)).unwrap()
    }

    fn tell(&self) -> Tell {
        self.state().tell().unwrap()
    }

    fn health(&self, player: usize) -> u32 {
        self.state().players[player].health.iter().sum()
    }

    fn enemy_health(&self) -> u32 {
        self.state().enemies.iter().filter(|enemy| enemy.has_shadow).filter_map(|enemy| enemy.health).sum()
    }

    fn outcome(&self) -> Option<BattleOutcome> {
        self.result.as_ref().map(|result| result.outcome)
    }
}

fn supply(id: &str) -> usize {
    content().tower.supply.iter().position(|supply| supply.id == id).unwrap()
}
