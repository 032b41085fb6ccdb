//! A character's profile: everything that it owns.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::progression::character::{CharacterCard, PerkCard};
use crate::progression::item::{ItemCard, StatLine};
use crate::town::market::Market;
use crate::town::portal::PortalCard;

/// Everything that a character owns, as stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// The character's id, name, class, appearance and level.
    pub character: CharacterCard,
    /// Whether the account has a password, so that another device can log in to it.
    pub has_password: bool,
    /// The experience gained in this level, out of the amount that the level requires.
    pub experience: Gauge<u32>,
    /// The Crux (the main currency) in the purse. Part of it is lost on death.
    pub crux: u64,
    /// The banked Crux, which is never lost.
    pub bank: u64,
    /// The Aether owned, which pays for portals and the forge.
    pub aether: u64,
    /// The Aether Cores owned, which open the strongest portal.
    pub cores: u64,
    /// The number of healing potions that the character takes into a run.
    pub potions: u8,
    /// The character's stats, including worn gear.
    pub stats: Vec<StatLine>,
    /// The worn items, at most one per slot.
    pub worn: Vec<ItemCard>,
    /// The stashed items. There may be more than `stash_size`, in which case the character cannot enter a portal. A
    /// very long list is truncated.
    pub stash: Vec<ItemCard>,
    /// The stash's capacity, in items.
    pub stash_size: u16,
    /// The portals (dungeon tiers), each with whether this character can enter.
    pub portals: Vec<PortalCard>,
    /// All of the class's perks, ordered by level.
    pub perks: Vec<PerkCard>,
    /// What this character can buy, forge and earn in town.
    pub market: Market,
}
