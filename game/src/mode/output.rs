//! The registry of what each mode produces: its commits to the store, its player view, and the encoder of that view.

use std::sync::Arc;

use protocol::{BattleCard, BattleState, CandyView, Encoder, GameEvent, RunOutcome, ServerMessage, View};
use serde_json::{Value, json};

use super::input::Input;
use crate::modes::arena::ArenaResult;
use crate::modes::candy::CandyEncoder;
use crate::modes::dungeon::RunResult;
use crate::modes::tower::{BattleEncoder, BattleResult};
use crate::progression::item::Item;

/// A change to the store that a mode asks for. The player is shown no result until it has been committed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Commit {
    /// The hero drank a potion that was brought into the run, so it must not be returned if the run is refunded.
    PotionSpent,
    /// The hero used a consumable of this id that was brought into the run, so it must not be returned either.
    ConsumableSpent(String),
    /// The hero sold this item during the run, so it must not be returned if the run is refunded. The hero is paid on
    /// `Input::SaleCommitted`.
    Sale(Box<Item>),
    /// One hero's result in a dungeon run.
    Run(Box<RunResult>),
    /// The result of a whole Tower battle. It is sent once, for all players, whatever seat its effect names.
    Battle(Box<BattleResult>),
    /// One player's result in an arena match.
    Arena(Box<ArenaResult>),
}

impl Commit {
    /// Returns the input that tells the mode that the store has committed this, if the mode waits for one.
    pub fn confirmation(&self) -> Option<Input> {
        match self {
            Self::PotionSpent | Self::ConsumableSpent(_) => None,
            Self::Sale(item) => Some(Input::SaleCommitted(item.id)),
            Self::Run(_) | Self::Battle(_) | Self::Arena(_) => Some(Input::ResultCommitted),
        }
    }

    /// Returns whether this ends a player's part in the match.
    pub(crate) fn is_result(&self) -> bool {
        !matches!(self, Self::PotionSpent | Self::ConsumableSpent(_) | Self::Sale(_))
    }

    /// Returns what a replay records of a result, or `None` for any other commit. It holds only ids and numbers, so
    /// that a replay stays valid when the content's text is reworded.
    pub(crate) fn result_figures(&self) -> Option<Value> {
        match self {
            Self::PotionSpent | Self::ConsumableSpent(_) | Self::Sale(_) => None,
            Self::Run(run) => Some(json!({
                "extracted": run.outcome == RunOutcome::Extracted,
                "died": matches!(run.outcome, RunOutcome::Died { .. }),
                "seconds": run.seconds,
                "kills": run.kills,
                "crux": run.crux,
                "aether": run.aether,
                "worn": run.worn,
                "carried": run.carried,
            })),
            Self::Battle(battle) => Some(json!({ "outcome": battle.outcome, "players": battle.players })),
            Self::Arena(arena) => Some(json!({
                "won": arena.podium.is_won,
                "places": Vec::from_iter(arena.podium.rows.iter().map(|row| row.place)),
                "seconds": arena.seconds,
                "crux": arena.crux,
            })),
        }
    }

    /// Describes a result in words, or returns `None` for any other commit.
    pub(crate) fn describe_result(&self) -> Option<String> {
        match self {
            Self::PotionSpent | Self::ConsumableSpent(_) | Self::Sale(_) => None,
            Self::Run(result) => Some(result.to_string()),
            Self::Battle(result) => Some(result.to_string()),
            Self::Arena(result) => Some(result.to_string()),
        }
    }
}

/// What one player sees after one tick.
#[derive(Clone, Debug)]
pub enum PlayerView {
    World(Box<View>),
    Battle(Arc<BattleCard>, BattleState),
    Candy(CandyView),
}

/// Turns one player's views into messages, leaving out what earlier messages held. Create a new one each time the
/// player enters an instance.
#[derive(Default)]
pub struct ViewEncoder {
    world: Encoder,
    battle: BattleEncoder,
    candy: CandyEncoder,
}

impl ViewEncoder {
    /// Creates an encoder for a client whose bandwidth is free.
    pub fn exact() -> Self {
        Self { world: Encoder::exact(), ..Self::default() }
    }

    /// Encodes `view`, with the sequence number of the last input that it includes and the events since the last view.
    pub fn encode(&mut self, view: PlayerView, acked_input: Option<u8>, events: Vec<GameEvent>) -> ServerMessage {
        match view {
            PlayerView::World(view) => ServerMessage::Snapshot(self.world.encode(&view, acked_input, &events)),
            PlayerView::Battle(card, state) => self.battle.encode(&card, state, events),
            PlayerView::Candy(view) => self.candy.encode(view, acked_input, events),
        }
    }
}
