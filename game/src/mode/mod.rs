//! The `GameMode` trait that every mode implements: a step takes inputs and produces effects and player views.

pub mod replay;
pub mod setup;
pub mod teams;

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::{
    Act, BattleCard, BattleState, CandyView, Command, Controls, GameEvent, ItemId, PingKind, Podium, RunOutcome, View,
};
use serde::{Deserialize, Serialize};

use crate::progression::animal::NewAnimal;
use crate::progression::character::CharacterSetup;
use crate::progression::codex::Encounters;
use crate::progression::item::Item;

/// The lag compensation limit: how far back a hit or dodge may be evaluated (half a second). A client's display is
/// behind by the round trip, its jitter and about 130 ms of interpolation, so a lower limit would fail players on
/// ordinary Wi-Fi.
pub const MAX_REWIND_TICKS: u8 = 15;

/// A player's index in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat(pub u8);

impl Seat {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// An external event that a world reacts to. A replay stores the inputs of each tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// One tick of buttons, pressed while the client displayed the world of `lag` ticks ago. A second one from the same
    /// seat in the same tick is ignored.
    Controls {
        controls: Controls,
        lag: u8,
    },
    Wear(ItemId),
    Drop(ItemId),
    GiveUp,
    Search,
    Take(ItemId),
    Ping(PingKind),
    Watch,
    Depart,
    Sell(ItemId),
    Act(Act),
    /// Puts a character in a free seat, in a mode that has no fixed roster.
    Join(Box<CharacterSetup>),
    Connected,
    Disconnected,
    /// The store has committed this seat's [`Effect::CommitRun`], [`Effect::CommitBattle`] or [`Effect::CommitArena`].
    Settled,
    /// The store has committed this seat's [`Effect::Sell`].
    Sold(ItemId),
}

impl From<Command> for Input {
    fn from(command: Command) -> Self {
        match command {
            Command::Wear(item) => Self::Wear(item),
            Command::Drop(item) => Self::Drop(item),
            Command::GiveUp => Self::GiveUp,
            Command::Search => Self::Search,
            Command::Take(item) => Self::Take(item),
            Command::Ping(signal) => Self::Ping(signal),
            Command::SpectateNext => Self::Watch,
            Command::StopSpectating => Self::Depart,
            Command::Sell(item) => Self::Sell(item),
            Command::Act(act) => Self::Act(act),
        }
    }
}

/// A side effect that a step asks the server to perform for one seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Send this event to the player.
    Event(GameEvent),
    /// The hero drank a potion that was brought into the run, so a refund must not return it.
    PotionSpent,
    /// Destroy this item in the store, so that a refund cannot return it, then reply with [`Input::Sold`]. The hero is
    /// paid only after the reply.
    Sell(Box<Item>),
    /// Commit a dungeon run's result, then reply with [`Input::Settled`]. The player sees no result until then.
    CommitRun(Box<RunResult>),
    /// Like `CommitRun`, for a whole Tower battle. The seat does not matter.
    CommitBattle(Box<BattleResult>),
    /// Like `CommitRun`, for one player of an arena match.
    CommitArena(Box<ArenaResult>),
    /// The player has finished and can leave the instance.
    Release,
}

impl Effect {
    /// Describes a commit effect as a line of a replay's outcome, and returns `None` for other effects. Replays are
    /// verified against this text, so changing it is a change of rules.
    pub(crate) fn describe_result(&self) -> Option<String> {
        let list = |words: Vec<String>| if words.is_empty() { "nothing".into() } else { words.join(", ") };
        Some(match self {
            Self::CommitRun(it) => {
                let fate = match &it.outcome {
                    RunOutcome::Extracted => "extracted".into(),
                    RunOutcome::Died { killer } => format!("killed by {killer}"),
                    RunOutcome::Withdrew | RunOutcome::Refunded => "withdrew".into(),
                };
                let found = it.worn.iter().chain(&it.carried).filter(|item| !it.brought.contains(&item.id));
                let found =
                    list(found.map(|item| format!("{} {}", item.rarity.name().to_lowercase(), item.base)).collect());
                format!(
                    "{fate} after {} s with {} kills, {} Crux and {} Aether; brought out {found}",
                    it.seconds, it.kills, it.crux, it.aether
                )
            }
            Self::CommitBattle(it) => {
                let outcome = ["cleared", "wiped", "abandoned"][it.outcome as usize];
                format!(
                    "{outcome}, with wounds of {}",
                    list(it.players.iter().flat_map(|it| &it.0).map(u32::to_string).collect())
                )
            }
            Self::CommitArena(it) => {
                let rows = it.podium.rows.iter().map(|(place, name, score)| format!("{place} {name} ({score})"));
                format!("{}, for {} Crux; {}", it.podium.heading, it.crux, list(rows.collect()))
            }
            Self::Event(_) | Self::PotionSpent | Self::Sell(_) | Self::Release => return None,
        })
    }
}

/// One player's result in an arena match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArenaResult {
    pub podium: Podium,
    pub crux: u32,
    pub seconds: u32,
}

/// One hero's result in a dungeon run: everything that the store must change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunResult {
    pub outcome: RunOutcome,
    pub seconds: u32,
    pub kills: u32,
    pub experience: u32,
    /// Crux found in the run. Like `aether`, `cores` and `animals`, it is kept on extraction and lost otherwise.
    pub crux: u32,
    pub aether: u32,
    pub cores: u8,
    pub animals: Vec<NewAnimal>,
    /// The number of new drops of each rarity that this hero was first to pick up. Like `encounters`, it counts
    /// whatever the outcome.
    pub finds_by_rarity: [u16; 5],
    pub encounters: Encounters,
    /// The number of potions on the belt after the run.
    pub potions: u8,
    pub purse_lost_percent: u8,
    /// The items that the hero entered with.
    pub brought: Vec<ItemId>,
    /// The items that stay equipped on the hero.
    pub worn: Vec<Item>,
    /// The items that go to the stash.
    pub carried: Vec<Item>,
    pub destroyed: Vec<Item>,
    /// Items sold in the run, whose sale the store may not have committed yet.
    pub sold: Vec<Item>,
    /// Items left in the dungeon. They are destroyed when the run ends, unless someone carries them out.
    pub left_behind: Vec<Item>,
    /// Whether `left_behind` still belongs to this hero, so that a teammate can rescue it.
    pub is_rescuable: bool,
    /// Rescued items, each with the dead teammate whose stash it goes to.
    pub rescued: Vec<(Seat, ItemId)>,
}

/// How a Tower battle ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BattleOutcome {
    Cleared,
    Wiped,
    /// Every player disconnected and did not return in time, or nobody acted for six minutes.
    Abandoned,
}

/// A Tower battle's result. Nothing in the store changes until it is committed, so an interrupted battle costs nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BattleResult {
    pub outcome: BattleOutcome,
    /// Indexed by seat: each animal's missing health, and the number used of each supply.
    pub players: Vec<(Vec<u32>, BTreeMap<String, u16>)>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("there is no ruleset \"{0}\"")]
    Ruleset(String),
    #[error("there is no portal \"{0}\"")]
    Portal(String),
    #[error("a match takes 1 to 8 players")]
    Roster,
    #[error("there is no battle on floor {0}")]
    Floor(u8),
    #[error("a battle takes 1 to 3 players, with 1 to 3 animals each")]
    Squad,
}

/// What one player sees after one tick.
#[derive(Clone, Debug)]
pub enum PlayerView {
    World(Box<View>),
    Battle(Arc<BattleCard>, BattleState),
    Candy(CandyView),
}

pub type Effects = Vec<(Seat, Effect)>;

/// A deterministic, fixed-tick simulation of one world.
pub trait GameMode: Send {
    /// Returns the number of ticks per second.
    fn tick_rate(&self) -> u32;

    /// Returns the number of steps that have run.
    fn tick(&self) -> u32;

    /// Advances the world by one tick, and appends the resulting effects.
    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects);

    /// Returns what the player in `seat` may see, or `None` if the seat is empty.
    fn player_view(&self, seat: Seat) -> Option<PlayerView>;

    /// Returns whether the world has finished.
    fn is_over(&self) -> bool;

    /// Returns a hash of the world's state that is equal on every machine.
    fn digest(&self) -> u64;
}

/// Formats a duration as `m:ss`.
pub fn format_duration(seconds: u32) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
