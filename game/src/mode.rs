//! The one shape that every mode has: inputs go in, a step runs, and effects and views come out.

use protocol::{Controls, Cue, Fate, ItemId, View};
use serde::{Deserialize, Serialize};

use crate::character::Entrant;
use crate::item::Item;

/// How many ticks back a hit or a dodge may be judged: 300 ms.
pub const MOST_LAG: u8 = 9;

/// A player's place in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat(pub u8);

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
    /// Takes a free seat, in a mode that has no fixed roster.
    Join(Box<Entrant>),
    Connected,
    Disconnected,
    /// The store has committed this seat's [`Effect::Settle`].
    Settled,
}

/// Something that a step asks the outside to do for one seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Cue(Cue),
    /// A potion that was brought in has been drunk, so a refund must not return it.
    PotionSpent,
    /// Commit this, and answer with [`Input::Settled`]. The player is shown nothing of it until then.
    Settle(Box<Settlement>),
    /// The player is done here.
    Release,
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
    /// The belt afterwards.
    pub potions: u8,
    pub purse_lost_percent: u8,
    /// Comes home on the hero.
    pub worn: Vec<Item>,
    /// Comes home to the stash.
    pub carried: Vec<Item>,
    pub destroyed: Vec<Item>,
    /// Stays with the run, and is destroyed when that ends.
    pub left: Vec<Item>,
}

pub type Effects = Vec<(Seat, Effect)>;

pub trait Mode: Send {
    /// Ticks a second.
    fn tick_rate(&self) -> u32;

    /// How many steps have run.
    fn tick(&self) -> u32;

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects);

    /// What `seat` may see, if it is taken.
    fn view(&self, seat: Seat) -> Option<View>;

    /// Whether nothing more can happen.
    fn is_over(&self) -> bool;

    /// A hash of the whole world, equal on every machine.
    fn digest(&self) -> u64;
}
