//! What a character has, and what a run has changed of it.

use serde::{Deserialize, Serialize};

use crate::arena::Podium;
use crate::card::{CharacterCard, ItemCard, PerkCard, PortalCard, Price, StatLine};
use crate::market::Market;
use crate::tower::Prize;

/// Everything that a character owns, as stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Who.
    pub character: CharacterCard,
    /// Whether another device can log in to its account.
    pub has_password: bool,
    /// Experience gained in this level, and what the level takes.
    pub experience: (u32, u32),
    /// The purse, part of which a death takes.
    pub crux: u64,
    /// Crux that is safe.
    pub bank: u64,
    /// Aether.
    pub aether: u64,
    /// Aether Cores.
    pub cores: u64,
    /// On the belt.
    pub potions: u8,
    /// With what is worn.
    pub stats: Vec<StatLine>,
    /// At most one for each slot.
    pub worn: Vec<ItemCard>,
    /// May hold more than `stash_size`; the surplus bars the portal.
    pub stash: Vec<ItemCard>,
    /// How many items the stash is meant for.
    pub stash_size: u16,
    /// Where the character could go.
    pub portals: Vec<PortalCard>,
    /// All of its class's, by level.
    pub perks: Vec<PerkCard>,
    /// What the town offers it.
    pub market: Market,
}

/// How a run ended for one hero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fate {
    /// Out, with everything carried.
    Extracted,
    /// Dead.
    Died {
        /// A name, such as "Rattler".
        killer: String,
    },
    /// Out after a lost connection, with only what was brought.
    Withdrew,
    /// The run was called off, and what was brought and paid has been returned.
    Refunded,
}

/// The stored result of a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// How it ended.
    pub fate: Fate,
    /// Time inside.
    pub seconds: u32,
    /// Enemies slain.
    pub kills: u32,
    /// Kept whatever the fate.
    pub experience: u32,
    /// Currency gained.
    pub gained: Vec<Price>,
    /// Currency lost, counting what was found inside.
    pub lost: Vec<Price>,
    /// New items brought home; after a refund, those returned.
    pub items_gained: Vec<ItemCard>,
    /// Items that are gone.
    pub items_lost: Vec<ItemCard>,
    /// How many of those a teammate could still bring back.
    pub recoverable: u16,
    /// How many items of fallen teammates went back to them.
    pub rescued: u16,
    /// Those freed from cages: in the stable after an extraction, and otherwise lost.
    pub animals: Vec<Prize>,
    /// For an arena match that was played out. Its fate is then `Extracted`, and it has gained nothing but Crux.
    pub podium: Option<Podium>,
}
