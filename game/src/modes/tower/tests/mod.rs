//! Helpers for the Tower's tests.

mod bosses;
mod moves;
mod rules;
mod traits;

use std::sync::{Arc, LazyLock};

use protocol::{
    BattleAction, BattleEvent, BattleStage, BattleState, Command, Cooldown, GameEvent, HitKind, Target, Tell,
};

use super::*;
use crate::content::{Content, Sources};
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

/// Returns the content with floor 2 holding these enemies, which have `health_scale` times their listed health.
fn content_with(enemies: &[&str], health_scale: u32) -> Arc<Content> {
    let mut sources = Sources::embedded();
    let tower = sources.get("content/tower.toml").unwrap();
    let tower = tower.replacen("[\"ratguard\"],", &format!("{enemies:?},"), 1);
    let growth = format!("health = [{}, 0]", (health_scale - 1) * 5000);
    sources.set("content/tower.toml", &tower.replace("health = [700, 22]", &growth));
    Arc::new(Content::load(&sources).unwrap())
}

/// Returns a player with three common animals of one species, at level 1.
fn team_of(species: &str) -> PlayerSetup {
    let mut player = with_supplies(TeamPreset::Starter);
    for (animal, _) in &mut player.animals {
        animal.species = species.into();
    }
    player
}

/// Returns the total damage to animals in these events.
fn damage_taken(events: &[BattleEvent]) -> u32 {
    let amount = |event: &BattleEvent| match *event {
        BattleEvent::Hurt(Target::Animal { .. }, amount, _) => amount,
        _ => 0,
    };
    events.iter().map(amount).sum()
}

/// Returns each hit on an enemy in these events, as its index, the damage and the kind.
fn hits(events: &[BattleEvent]) -> Vec<(u8, u32, HitKind)> {
    let hit = |event: &BattleEvent| match *event {
        BattleEvent::Hurt(Target::Enemy(enemy), amount, kind) => Some((enemy, amount, kind)),
        _ => None,
    };
    events.iter().filter_map(hit).collect()
}

/// A battle that a test drives one input at a time.
struct TestBattle {
    battle: Battle,
    result: Option<BattleResult>,
    /// Every event so far.
    events: Vec<BattleEvent>,
}

impl TestBattle {
    /// Starts a battle and advances to the end of its first intermission.
    fn start(floor: u8, squad: Vec<PlayerSetup>) -> Self {
        Self::start_with(content(), floor, squad)
    }

    fn start_with(content: Arc<Content>, floor: u8, squad: Vec<PlayerSetup>) -> Self {
        let seats = (0..squad.len() as u8).map(|seat| (Seat(seat), Input::Connected)).collect::<Vec<_>>();
        let battle = Battle::new(&Setup { seed: 1.into(), floor, squad }, content).unwrap();
        let mut fight = Self { battle, result: None, events: Vec::new() };
        fight.step(&seats);
        fight.advance_until(|state| state.stage == BattleStage::Fighting);
        fight
    }

    fn step(&mut self, inputs: &[(Seat, Input)]) {
        let mut effects = Vec::new();
        self.battle.step(inputs, &mut effects);
        for (seat, effect) in effects {
            match effect {
                Effect::Commit(Commit::Battle(result)) => assert!(self.result.replace(*result).is_none()),
                Effect::Event(GameEvent::Battle(event)) if seat == Seat(0) => self.events.push(event),
                _ => {}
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

    fn act(&mut self, seat: u8, act: BattleAction) {
        self.step(&[(Seat(seat), Input::Command(Command::Act(act)))]);
    }

    /// Waits until the first player's attack is ready, attacks, and returns the events of that tick.
    fn attack(&mut self, enemy: u8) -> Vec<BattleEvent> {
        self.advance_until(|state| {
            state.tick + 1 >= state.cooldowns[Cooldown::Attack as usize].ready_tick.max(state.players[0].guard_until)
        });
        let before = self.events.len();
        self.act(0, BattleAction::Attack(enemy));
        self.events[before..].to_vec()
    }

    /// Advances to the end of an enemy's next windup, calls `respond`, and returns the events until it has landed.
    fn meet_blow(&mut self, enemy: usize, respond: impl Fn(&mut Self)) -> Vec<BattleEvent> {
        self.advance_until(|state| state.enemies[enemy].attack.is_some_and(|blow| blow.windup.end == state.tick));
        let before = self.events.len();
        respond(self);
        self.advance_until(|state| state.enemies[enemy].attack.is_none());
        self.events[before..].to_vec()
    }

    fn use_supply(&mut self, seat: u8, id: &str, player: u8) {
        self.act(seat, BattleAction::Use { supply: supply(id) as u8, player });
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
