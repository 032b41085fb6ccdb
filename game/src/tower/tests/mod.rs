//! Helpers for the Tower's tests.

mod bosses;
mod rules;

use std::sync::{Arc, LazyLock};

use protocol::{Act, BattleStage, BattleState, Tell};

use super::simulation::{Team, challenger};
use super::*;
use crate::chance::{Dice, Stream};
use crate::content::Content;
use crate::mode::{Effect, Ending, Input, Mode, Seat, Verdict};

fn content() -> Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| Arc::new(Content::embedded().unwrap()));
    CONTENT.clone()
}

fn floor(number: u8) -> Floor {
    Floor::new(number).unwrap()
}

/// Returns a player who holds three of every supply.
fn stocked(team: Team) -> Challenger {
    let supplies = content().tower.supply.iter().map(|supply| (supply.id.clone(), 3)).collect();
    Challenger { supplies, ..challenger(team, &content(), &mut Dice::new(1.into(), Stream::Muster)) }
}

/// A battle that a test drives one input at a time.
struct Bout {
    battle: Battle,
    verdict: Option<Verdict>,
}

impl Bout {
    /// Starts a battle and advances to the end of its first intermission.
    fn begin(floor: u8, squad: Vec<Challenger>) -> Self {
        let seats = (0..squad.len() as u8).map(|seat| (Seat(seat), Input::Connected)).collect::<Vec<_>>();
        let battle = Battle::new(&Setup { seed: 1.into(), floor, squad }, content()).unwrap();
        let mut bout = Self { battle, verdict: None };
        bout.step(&seats);
        bout.until(|state| state.stage == BattleStage::Fighting);
        bout
    }

    fn step(&mut self, inputs: &[(Seat, Input)]) {
        let mut effects = Vec::new();
        self.battle.step(inputs, &mut effects);
        for (_, effect) in effects {
            if let Effect::Conclude(verdict) = effect {
                assert!(self.verdict.replace(*verdict).is_none());
            }
        }
    }

    fn pass(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step(&[]));
    }

    fn until(&mut self, holds: impl Fn(&BattleState) -> bool) {
        for _ in 0..600 {
            if holds(&self.state()) {
                return;
            }
            self.step(&[]);
        }
        panic!("it never came");
    }

    fn act(&mut self, seat: u8, act: Act) {
        self.step(&[(Seat(seat), Input::Act(act))]);
    }

    fn spend(&mut self, seat: u8, id: &str, player: u8) {
        self.act(seat, Act::Use { supply: supply(id) as u8, player });
    }

    fn state(&self) -> BattleState {
        self.battle.state(Seat(0)).unwrap()
    }

    fn tell(&self) -> Tell {
        self.state().tell.unwrap().1
    }

    fn health(&self, player: usize) -> u32 {
        self.state().players[player].health.iter().sum()
    }

    fn foes_health(&self) -> u32 {
        self.state().foes.iter().filter(|foe| foe.has_shadow).filter_map(|foe| foe.health).sum()
    }

    fn ending(&self) -> Option<Ending> {
        self.verdict.as_ref().map(|verdict| verdict.ending)
    }
}

fn supply(id: &str) -> usize {
    content().tower.supply.iter().position(|supply| supply.id == id).unwrap()
}
