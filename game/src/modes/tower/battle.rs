//! The `GameMode` for one Tower battle: tick order, input buffering, timeouts and the result.

use std::sync::Arc;

use protocol::{
    ActiveMechanic, BattleAction, BattleCard, BattleEnemyState, BattleEvent, BattlePlayerCard, BattlePlayerState,
    BattleStage, BattleState, Combatant, Command, Cooldown, CooldownState, GameEvent, HitKind, TEAM_SIZE, Target,
};
use serde::{Deserialize, Serialize};

use super::combat::Combat;
use super::floor::Floor;
use super::player::{Player, PlayerSetup};
use super::result::{BattleOutcome, BattleResult};
use crate::content::{BattleTicks, Content, MechanicDef, MoveDef, Supply, TraitDef};
use crate::core::digest::StateHasher;
use crate::core::rng::Seed;
use crate::mode::{Commit, Effect, Effects, GameMode, Input, PlayerView, Seat};
use crate::progression::animal::Animal;

const TICKS_PER_SECOND: u32 = BattleTicks::PER_SECOND;
/// How long a battle stays paused with every player disconnected, before it is abandoned.
const DISCONNECT_TIMEOUT_TICKS: u32 = 15 * TICKS_PER_SECOND;
/// A battle is abandoned after this long without a valid action.
const IDLE_TIMEOUT_TICKS: u32 = 6 * 60 * TICKS_PER_SECOND;
/// How long the end of the battle stays on screen.
const END_SCREEN_TICKS: u32 = 16;
/// An action that arrives up to this long before its cooldown ends is buffered, because network jitter bunches inputs.
const INPUT_BUFFER_TICKS: u32 = 4;
/// The hint for a boss mechanic whose content has none.
const DEFAULT_MECHANIC_HINT: &str = "There is a trick to this one. Watch it closely.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub seed: Seed,
    pub floor: u8,
    /// The players, indexed by seat.
    pub squad: Vec<PlayerSetup>,
}

/// Why a battle cannot be created from its setup.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BattleSetupError {
    #[error("there is no battle on floor {0}")]
    Floor(u8),
    #[error("a battle takes 1 to 3 players, with 1 to 3 animals each")]
    Squad,
}

pub struct Battle {
    combat: Combat,
    squad: Vec<PlayerSetup>,
    /// The battle's unchanging details (floor, combatants, supplies), with one copy for each seat.
    cards: Vec<Arc<BattleCard>>,
    /// The number of steps run. `Combat::now` differs, because it stops while every player is disconnected.
    steps: u32,
    paused_ticks: u32,
    idle_ticks: u32,
    outcome: Option<BattleOutcome>,
    /// The step on which the store committed the result.
    committed_step: Option<u32>,
}

impl Battle {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, BattleSetupError> {
        let floor =
            Floor::new(setup.floor).filter(|floor| !floor.is_safe()).ok_or(BattleSetupError::Floor(setup.floor))?;
        let fits = |count: usize| (1..=TEAM_SIZE).contains(&count);
        if !fits(setup.squad.len()) || !setup.squad.iter().all(|member| fits(member.animals.len())) {
            return Err(BattleSetupError::Squad);
        }
        let combat = Combat::new(setup.seed, floor, &setup.squad, content);
        Ok(Self {
            cards: (0..setup.squad.len() as u8)
                .map(|me| Arc::new(build_card(floor, &setup.squad, me, &combat)))
                .collect(),
            combat,
            squad: setup.squad.clone(),
            steps: 0,
            paused_ticks: 0,
            idle_ticks: 0,
            outcome: None,
            committed_step: None,
        })
    }

    pub fn state(&self, seat: Seat) -> Option<BattleState> {
        let combat = &self.combat;
        let now = self.combat.now;
        let me = combat.players.get(seat.index()).filter(|_| !self.is_over())?;
        let cooldown = |which: Cooldown| CooldownState {
            ready_tick: me.ready_ticks[which as usize],
            next_ticks: combat.cooldown_ticks(me, which).min(65_535) as u16,
        };
        let describe_slot = |slot: u8| {
            let index = combat.enemy_in_slot(slot);
            let enemy = &combat.enemies[index];
            let is_real = combat.slot_of(index) == slot;
            let is_present = is_real || combat.mechanic.as_ref().is_some_and(|it| it.has_copies()) && enemy.health > 0;
            BattleEnemyState {
                health: is_present.then_some(enemy.health),
                attack: enemy.attack.filter(|_| is_present),
                has_shadow: is_real,
                status: enemy.status(now),
                trait_percent: enemy.trait_percent(now),
            }
        };
        Some(BattleState {
            tick: now,
            stage: match (self.outcome, self.committed_step) {
                (Some(BattleOutcome::Cleared), Some(_)) => BattleStage::Won,
                (Some(_), Some(_)) => BattleStage::Lost,
                (None, _) if now >= combat.resume_tick => BattleStage::Fighting,
                _ => BattleStage::Intermission,
            },
            players: combat
                .players
                .iter()
                .map(|player| BattlePlayerState { status: player.buffs.flags(now), ..player.state.clone() })
                .collect(),
            enemies: (0..combat.slot_count()).map(describe_slot).collect(),
            mechanic: combat.mechanic.as_ref().map(|mechanic| ActiveMechanic {
                index: combat.phases_cleared as u8,
                tell: mechanic.tell(now, me, &combat.enemies[0]),
            }),
            cooldowns: [Cooldown::Attack, Cooldown::Defend, Cooldown::Heal, Cooldown::Use].map(cooldown),
            guard_ticks: combat.content.tower.fight.guard.0 as u8,
            supplies: me.supplies.clone().into(),
        })
    }

    fn apply_input(&mut self, seat: Seat, input: &Input) {
        let now = self.combat.now;
        let is_running = self.outcome.is_none();
        let Some(player) = self.combat.players.get_mut(seat.index()) else { return };
        match *input {
            Input::Connected => player.state.is_disconnected = false,
            Input::Disconnected => player.state.is_disconnected = true,
            Input::ResultCommitted if !is_running => _ = self.committed_step.get_or_insert(self.steps),
            Input::Command(Command::GiveUp) if is_running => {
                player.damage_percent(100, HitKind::Normal, &mut self.combat.events)
            }
            Input::Command(Command::Act(act)) if is_running && now >= player.ready_tick(act) => {
                self.apply_action(seat, act)
            }
            Input::Command(Command::Act(act)) if is_running && now + INPUT_BUFFER_TICKS >= player.ready_tick(act) => {
                if let Some(cooldown) = act.cooldown() {
                    player.buffered[cooldown as usize] = Some(act);
                }
            }
            _ => {}
        }
    }

    fn apply_action(&mut self, seat: Seat, act: BattleAction) {
        if self.combat.apply_action(seat.index(), act) {
            self.idle_ticks = 0;
        }
    }

    /// Runs buffered actions, enemies and timeouts for one tick. Returns the outcome if the battle has ended.
    fn update_combat(&mut self, anyone_connected: bool) -> Option<BattleOutcome> {
        if !anyone_connected {
            self.paused_ticks += 1;
            return (self.paused_ticks >= DISCONNECT_TIMEOUT_TICKS).then_some(BattleOutcome::Abandoned);
        }
        self.paused_ticks = 0;
        self.idle_ticks += 1;
        for (seat, cooldown) in (0..self.combat.players.len()).flat_map(|seat| [0, 1, 2, 3].map(|it| (seat, it))) {
            let player = &mut self.combat.players[seat];
            let now = self.combat.now;
            let Some(act) = player.buffered[cooldown] else { continue };
            // An attack must wait for the player's guard to end. If a guard has delayed a buffered attack by more than
            // `INPUT_BUFFER_TICKS`, the attack is dropped.
            let ready = player.ready_tick(act);
            if ready <= now || ready > now + INPUT_BUFFER_TICKS {
                player.buffered[cooldown] = None;
            }
            if ready <= now {
                self.apply_action(Seat(seat as u8), act);
            }
        }
        self.combat.update_enemies();
        match self.combat.has_won() {
            Some(true) => Some(BattleOutcome::Cleared),
            Some(false) => Some(BattleOutcome::Wiped),
            None => (self.idle_ticks >= IDLE_TIMEOUT_TICKS).then_some(BattleOutcome::Abandoned),
        }
    }

    fn result(&self, outcome: BattleOutcome) -> BattleResult {
        let player_result = |(player, member): (&Player, &PlayerSetup)| {
            let left = self.combat.content.tower.supply.iter().zip(&player.supplies);
            let spent =
                left.filter_map(|(supply, left)| Some((supply.id.clone(), member.supplies.get(&supply.id)? - left)));
            ((0..player.stats.len() as u8).map(|animal| player.missing_health(animal)).collect(), spent.collect())
        };
        BattleResult { outcome, players: self.combat.players.iter().zip(&self.squad).map(player_result).collect() }
    }

    fn broadcast_events(&mut self, effects: &mut Effects) {
        let to_slot = |target| match target {
            Target::Enemy(enemy) => Target::Enemy(self.combat.slot_of(enemy.into())),
            animal => animal,
        };
        let battle_events = self.combat.events.iter().map(|&event| match event {
            BattleEvent::Hurt(target, amount, impact) => BattleEvent::Hurt(to_slot(target), amount, impact),
            BattleEvent::Healed(target, amount) => BattleEvent::Healed(to_slot(target), amount),
            BattleEvent::MoveUsed { player, animal, enemy } => {
                BattleEvent::MoveUsed { player, animal, enemy: self.combat.slot_of(enemy.into()) }
            }
            other => other,
        });
        for game_event in battle_events.map(GameEvent::Battle).chain(self.combat.notices.iter().cloned()) {
            effects.extend((0..self.squad.len() as u8).map(|seat| (Seat(seat), Effect::Event(game_event.clone()))));
        }
        self.combat.events.clear();
        self.combat.notices.clear();
    }
}

fn build_card(floor: Floor, squad: &[PlayerSetup], me: u8, combat: &Combat) -> BattleCard {
    let content = &combat.content;
    let animal = |animal: &Animal| {
        let species = content.animal_def(&animal.species);
        Combatant {
            name: species.name.clone(),
            art: species.art.clone(),
            max_health: animal.max_health(content),
            lead_move: species.lead_move.as_ref().map(MoveDef::card),
            enemy_trait: None,
        }
    };
    let team = |it: &PlayerSetup| BattlePlayerCard {
        name: it.name.clone(),
        animals: it.animals.iter().map(|(it, _)| animal(it)).collect(),
    };
    let describe_slot = |slot| {
        let index = combat.enemy_in_slot(slot);
        let def = &combat.enemy_defs[index];
        Combatant {
            name: def.name.clone(),
            art: def.art.clone(),
            max_health: combat.enemies[index].max_health,
            lead_move: None,
            enemy_trait: def.enemy_trait.as_ref().map(TraitDef::card),
        }
    };
    let knows_answer = squad[usize::from(me)].knows_answer;
    let mechanic_card = |def: &MechanicDef| {
        let hint = if knows_answer { &def.description } else { def.hint.as_deref().unwrap_or(DEFAULT_MECHANIC_HINT) };
        protocol::MechanicCard { icon: def.icon.clone(), hint: hint.into() }
    };
    BattleCard {
        floor: floor.number(),
        scenery: floor.scenery(content),
        players: squad.iter().map(team).collect(),
        me,
        enemies: (0..combat.slot_count()).map(describe_slot).collect(),
        mechanics: combat.enemy_defs[0].mechanics.iter().map(mechanic_card).collect(),
        knows_answer,
        new_trait: combat.new_trait,
        supplies: content.tower.supply.iter().map(Supply::card).collect(),
    }
}

impl GameMode for Battle {
    fn tick_rate(&self) -> u32 {
        TICKS_PER_SECOND
    }

    fn tick(&self) -> u32 {
        self.steps
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        self.steps += 1;
        let anyone_connected = self.combat.players.iter().any(|player| !player.state.is_disconnected);
        self.combat.now += u32::from(anyone_connected);
        for (seat, input) in inputs {
            self.apply_input(*seat, input);
        }
        if self.outcome.is_none() {
            self.outcome = self.update_combat(anyone_connected);
            if let Some(outcome) = self.outcome {
                effects.push((Seat(0), Effect::Commit(Commit::Battle(Box::new(self.result(outcome))))));
            }
        }
        self.broadcast_events(effects);
    }

    fn player_view(&self, seat: Seat) -> Option<PlayerView> {
        Some(PlayerView::Battle(self.cards.get(seat.index())?.clone(), self.state(seat)?))
    }

    fn is_over(&self) -> bool {
        self.committed_step.is_some_and(|step| self.steps >= step + END_SCREEN_TICKS)
    }

    fn digest(&self) -> u64 {
        let mut hasher = StateHasher::new();
        hasher.number(self.steps).number(self.paused_ticks).number(self.idle_ticks);
        hasher.numbers(self.outcome.map(|outcome| outcome as u8)).numbers(self.committed_step);
        self.combat.digest(&mut hasher);
        hasher.finish()
    }
}
