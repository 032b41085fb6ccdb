//! The one shape that every mode has: inputs go in, a step runs, and effects and views come out.

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::{Act, BattleCard, BattleState, CandyView, Command, Controls, Cue, Fate, ItemId, Podium, Signal, View};
use serde::{Deserialize, Serialize};

use crate::animal::Foundling;
use crate::character::Entrant;
use crate::codex::Encounters;
use crate::item::Item;

/// How many ticks back a hit or a dodge may be judged: half a second. A screen is behind by the round trip, its
/// jitter and some 130 ms of interpolation, so less would fail players on ordinary Wi-Fi.
pub const MOST_LAG: u8 = 15;

/// A player's place in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat(pub u8);

impl Seat {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Anything from outside that a world reacts to. The inputs of each tick are all that a replay holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// One tick of buttons, pressed while the screen showed the world of `lag` ticks ago. A second in one tick is ignored.
    Controls {
        controls: Controls,
        lag: u8,
    },
    Wear(ItemId),
    Drop(ItemId),
    GiveUp,
    Search,
    Take(ItemId),
    Ping(Signal),
    Watch,
    Depart,
    Sell(ItemId),
    Act(Act),
    /// Takes a free seat, in a mode that has no fixed roster.
    Join(Box<Entrant>),
    Connected,
    Disconnected,
    /// The store has committed this seat's [`Effect::Settle`], [`Effect::Conclude`] or [`Effect::Place`].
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
            Command::Watch => Self::Watch,
            Command::Depart => Self::Depart,
            Command::Sell(item) => Self::Sell(item),
            Command::Act(act) => Self::Act(act),
        }
    }
}

/// Something that a step asks the outside to do for one seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Cue(Cue),
    /// A potion that was brought in has been drunk, so a refund must not return it.
    PotionSpent,
    /// Destroy this, so that a refund does not return it, and answer with [`Input::Sold`]. It is paid for then.
    Sell(Box<Item>),
    /// Commit this, and answer with [`Input::Settled`]. The player is shown nothing of it until then.
    Settle(Box<Settlement>),
    /// The same for a whole battle, whatever the seat.
    Conclude(Box<Verdict>),
    /// The same for one player of an arena match.
    Place(Box<Placing>),
    /// The player is done here.
    Release,
}

impl Effect {
    /// For one that is a result: all that it decides, as a replay's outcome has it. A change here is a change of rules.
    pub(crate) fn result(&self) -> Option<String> {
        let list = |words: Vec<String>| if words.is_empty() { "nothing".into() } else { words.join(", ") };
        Some(match self {
            Self::Settle(it) => {
                let fate = match &it.fate {
                    Fate::Extracted => "extracted".into(),
                    Fate::Died { killer } => format!("killed by {killer}"),
                    Fate::Withdrew | Fate::Refunded => "withdrew".into(),
                };
                let found = it.worn.iter().chain(&it.carried).filter(|item| !it.brought.contains(&item.id));
                let found =
                    list(found.map(|item| format!("{} {}", item.rarity.name().to_lowercase(), item.base)).collect());
                format!(
                    "{fate} after {} s with {} kills, {} Crux and {} Aether; brought out {found}",
                    it.seconds, it.kills, it.crux, it.aether
                )
            }
            Self::Conclude(it) => {
                let ending = ["cleared", "wiped", "abandoned"][it.ending as usize];
                format!(
                    "{ending}, with wounds of {}",
                    list(it.players.iter().flat_map(|it| &it.0).map(u32::to_string).collect())
                )
            }
            Self::Place(it) => {
                let rows = it.podium.rows.iter().map(|(place, name, score)| format!("{place} {name} ({score})"));
                format!("{}, for {} Crux; {}", it.podium.heading, it.crux, list(rows.collect()))
            }
            Self::Cue(_) | Self::PotionSpent | Self::Sell(_) | Self::Release => return None,
        })
    }
}

/// Everything that an arena match changes for one player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placing {
    pub podium: Podium,
    pub crux: u32,
    pub seconds: u32,
}

/// Everything that the end of one hero's run changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settlement {
    pub fate: Fate,
    pub seconds: u32,
    pub kills: u32,
    pub experience: u32,
    /// Found in the run: kept on extraction, and lost otherwise.
    pub crux: u32,
    pub aether: u32,
    pub cores: u8,
    pub animals: Vec<Foundling>,
    /// Whatever the fate: how many new drops of each rarity this hero was the first to pick up, and what it met.
    pub finds: [u16; 5],
    pub met: Encounters,
    /// The belt afterwards.
    pub potions: u8,
    pub purse_lost_percent: u8,
    /// What the hero came in with.
    pub brought: Vec<ItemId>,
    /// Comes home on the hero.
    pub worn: Vec<Item>,
    /// Comes home to the stash.
    pub carried: Vec<Item>,
    pub destroyed: Vec<Item>,
    /// Sales that the store may not have heard of yet.
    pub sold: Vec<Item>,
    /// Stays with the run, and is destroyed when that ends unless someone carries it out.
    pub left: Vec<Item>,
    /// Whether what is left is still this hero's, for a teammate to bring back.
    pub is_rescuable: bool,
    /// Goes to the stashes of these fallen teammates.
    pub rescued: Vec<(Seat, ItemId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Cleared,
    Wiped,
    /// Everyone dropped and stayed away, or nobody acted for six minutes.
    Abandoned,
}

/// Everything that a battle in the Tower changes. Until it is committed nothing has, so one that is cut short costs
/// nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub ending: Ending,
    /// By seat: the health that each animal has lost, and how many of each supply were used.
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
pub enum Shown {
    World(Box<View>),
    Battle(Arc<BattleCard>, BattleState),
    Candy(CandyView),
}

pub type Effects = Vec<(Seat, Effect)>;

pub trait Mode: Send {
    /// Ticks a second.
    fn tick_rate(&self) -> u32;

    /// How many steps have run.
    fn tick(&self) -> u32;

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects);

    /// What `seat` may see, if anyone is in it.
    fn show(&self, seat: Seat) -> Option<Shown>;

    /// Whether nothing more can happen.
    fn is_over(&self) -> bool;

    /// A hash of the whole world, equal on every machine.
    fn digest(&self) -> u64;
}

/// Minutes and seconds.
pub fn clock(seconds: u32) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
