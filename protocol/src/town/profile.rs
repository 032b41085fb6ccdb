//! A character's profile (everything that it owns), and the report of a run's result.

use serde::{Deserialize, Serialize};

use crate::modes::arena::Podium;
use crate::modes::tower::Prize;
use crate::town::cards::{CharacterCard, ItemCard, PerkCard, PortalCard, Price, StatLine};
use crate::town::market::Market;

/// Everything that a character owns, as stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// The character's summary.
    pub character: CharacterCard,
    /// Whether the account has a password, so that another device can log in to it.
    pub has_password: bool,
    /// The experience gained in this level, and the amount that the level requires.
    pub experience: (u32, u32),
    /// The Crux in the purse. Part of it is lost on death.
    pub crux: u64,
    /// The banked Crux, which is never lost.
    pub bank: u64,
    /// The Aether owned.
    pub aether: u64,
    /// The Aether Cores owned.
    pub cores: u64,
    /// The potions on the belt.
    pub potions: u8,
    /// The character's stats, including worn gear.
    pub stats: Vec<StatLine>,
    /// The worn items, at most one per slot.
    pub worn: Vec<ItemCard>,
    /// The stashed items. There may be more than `stash_size`, in which case the character cannot enter a portal.
    pub stash: Vec<ItemCard>,
    /// The stash's capacity, in items.
    pub stash_size: u16,
    /// The portal tiers.
    pub portals: Vec<PortalCard>,
    /// All of the class's perks, ordered by level.
    pub perks: Vec<PerkCard>,
    /// The town's offers to this character.
    pub market: Market,
}

/// How a run ended for one hero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RunOutcome {
    /// The hero extracted with everything carried.
    Extracted,
    /// The hero died.
    Died {
        /// The killer's name, such as "Rattler".
        killer: String,
    },
    /// The hero was withdrawn after a disconnection, keeping only what it brought.
    Withdrew,
    /// The run was aborted. The fee and the items brought were returned.
    Refunded,
}

/// The stored result of a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunReport {
    /// How the run ended.
    pub outcome: RunOutcome,
    /// The time spent in the run.
    pub seconds: u32,
    /// The number of enemies killed.
    pub kills: u32,
    /// The experience gained, which is kept whatever the outcome.
    pub experience: u32,
    /// Currency gained.
    pub gained: Vec<Price>,
    /// Currency lost, including what was found during the run.
    pub lost: Vec<Price>,
    /// The new items brought home; or, after a refund, the items returned.
    pub items_gained: Vec<ItemCard>,
    /// The items lost.
    pub items_lost: Vec<ItemCard>,
    /// The number of lost items that a teammate could still recover.
    pub recoverable: u16,
    /// The number of dead teammates' items that this hero returned to them.
    pub rescued: u16,
    /// The animals freed from cages. They go to the stable after an extraction, and are otherwise lost.
    pub animals: Vec<Prize>,
    /// The scoreboard of a completed arena match. The outcome is then `Extracted`, and the only gain is Crux.
    pub podium: Option<Podium>,
}
