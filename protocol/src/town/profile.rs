//! A character's profile: everything that it owns.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::progression::character::{AbilityCard, CharacterCard, PerkCard};
use crate::progression::item::{ItemCard, ItemId, StatLine};
use crate::town::campaign::CampaignCard;
use crate::town::cosmetics::CosmeticKind;
use crate::town::market::Market;
use crate::town::portal::{PlaceCard, PortalCard};
use crate::world::build::ConsumableCard;

/// The number of gear sets that a character can save.
pub const GEAR_SETS: usize = 3;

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
    /// The consumables that the character takes into a run.
    pub pouch: Vec<ConsumableCard>,
    /// The most consumables that the character can have, of all kinds together.
    pub pouch_size: u8,
    /// The names of the weapon families that the character's class favours.
    pub favoured: Vec<String>,
    /// The items of each saved gear set. Any that the character no longer has are still listed.
    pub gear_sets: [Vec<ItemId>; GEAR_SETS],
    /// The character's stats, including worn gear.
    pub stats: Vec<StatLine>,
    /// The worn items, at most one per slot.
    pub worn: Vec<ItemCard>,
    /// The stashed items. There may be more than `stash_size`, in which case the character cannot enter a portal. A
    /// very long list is truncated.
    pub stash: Vec<ItemCard>,
    /// The stash's capacity, in items.
    pub stash_size: u16,
    /// The portals (dungeon tiers) that the story has opened, each with whether this character can enter.
    pub portals: Vec<PortalCard>,
    /// The places that the portals lead to: those of the day, and those that the character has a quest in.
    pub places: Vec<PlaceCard>,
    /// All of the class's abilities, ordered by level.
    pub abilities: Vec<AbilityCard>,
    /// All of the class's perks, ordered by level.
    pub perks: Vec<PerkCard>,
    /// What this character can buy, forge and earn in town.
    pub market: Market,
    /// The character's quests, and what its story has changed in town.
    pub campaign: CampaignCard,
    /// The account's credits, which unlock cosmetics and are never spent.
    pub credits: u64,
    /// The ids of the cosmetics that the character wears.
    pub worn_cosmetics: Vec<String>,
    /// The styles and packs that the account has not unlocked, each as its kind and its own id.
    pub locked_styles_and_packs: Vec<(CosmeticKind, String)>,
}
