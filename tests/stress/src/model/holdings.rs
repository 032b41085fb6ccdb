//! A character's holdings (items, currency and other counted resources) and changes to them.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{Currency, ItemCard, ItemId, Profile, TowerCard};

/// Anything that is held as a count rather than as an item with an id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    Purse,
    Bank,
    Aether,
    Cores,
    Tokens,
    Potions,
    Animals,
    Supply(String),
    /// A Tower loot crate, keyed by its art name, because a battle's summary identifies it only by that.
    Crate(String),
}

impl From<Currency> for Resource {
    fn from(currency: Currency) -> Self {
        match currency {
            Currency::Crux => Self::Purse,
            Currency::Bank => Self::Bank,
            Currency::Aether => Self::Aether,
            Currency::Core => Self::Cores,
            Currency::Potion => Self::Potions,
            Currency::Token => Self::Tokens,
        }
    }
}

/// Everything that the server shows a character who is in town or between Tower battles.
#[derive(Clone, Debug)]
pub struct ShownState {
    pub profile: Profile,
    pub tower: TowerCard,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Holdings {
    pub counts: BTreeMap<Resource, i64>,
    /// The ids of all items held, except the starter kit.
    pub items: BTreeSet<ItemId>,
}

impl ShownState {
    pub fn items(&self) -> impl Iterator<Item = &ItemCard> {
        let weapons = self.tower.animals.iter().flat_map(|animal| &animal.weapon);
        self.profile.worn.iter().chain(&self.profile.stash).chain(weapons).filter(|item| !item.is_starter)
    }

    pub fn holdings(&self) -> Holdings {
        let Self { profile, tower } = self;
        let fixed = [
            (Resource::Purse, profile.crux),
            (Resource::Bank, profile.bank),
            (Resource::Aether, profile.aether),
            (Resource::Cores, profile.cores),
            (Resource::Tokens, tower.tokens),
            (Resource::Potions, profile.potions.into()),
            (Resource::Animals, tower.animals.len() as u64),
        ];
        let supplies = tower.supplies.iter().map(|it| (Resource::Supply(it.card.id.clone()), u64::from(it.owned)));
        let crates = tower.crates.iter().map(|card| (Resource::Crate(card.art.clone()), card.owned.into()));
        let counts =
            fixed.into_iter().chain(supplies).chain(crates).map(|(resource, count)| (resource, count.cast_signed()));
        Holdings { counts: counts.collect(), items: self.items().map(|item| item.id).collect() }
    }
}

/// The effect of a granted request on a character's holdings.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub counts: Vec<(Resource, i64)>,
    /// The items that the character no longer holds: discarded, sold or given away.
    pub removed: Vec<ItemId>,
    /// A sold item that is bought back.
    pub bought_back: Option<ItemId>,
    /// The number of new items, whose ids cannot be predicted.
    pub new_items: usize,
    /// The number of prizes, each of which is a new item or an animal.
    pub prizes: usize,
}
