//! A character's holdings (items, currency and other counted resources) and changes to them.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{Currency, GEAR_SETS, ItemCard, ItemId, Profile, TowerCard};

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
    /// A consumable, by its number.
    Consumable(u16),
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
    pub choices: Choices,
}

/// What a character has chosen, and only its own request can change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub ability: String,
    pub gear_sets: [BTreeSet<ItemId>; GEAR_SETS],
}

/// The number of kinds of consumable that the model counts, which is more than the content has.
pub const CONSUMABLE_KINDS: u16 = 16;

impl ShownState {
    pub fn items(&self) -> impl Iterator<Item = &ItemCard> {
        let weapons = self.tower.animals.iter().flat_map(|animal| &animal.weapon);
        self.profile.worn.iter().chain(&self.profile.stash).chain(weapons).filter(|item| !item.is_starter)
    }

    pub fn choices(&self) -> Choices {
        let ability = self.profile.abilities.iter().find(|ability| ability.is_chosen);
        Choices {
            ability: ability.map(|ability| ability.id.clone()).unwrap_or_default(),
            gear_sets: self.profile.gear_sets.each_ref().map(|set| set.iter().copied().collect()),
        }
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
        let held = |number| profile.pouch.iter().find(|card| card.number == number).map_or(0, |card| card.count.into());
        let pouch = (0..CONSUMABLE_KINDS).map(|number| (Resource::Consumable(number), held(number)));
        let counts = fixed
            .into_iter()
            .chain(pouch)
            .chain(supplies)
            .chain(crates)
            .map(|(resource, count)| (resource, count.cast_signed()));
        Holdings {
            counts: counts.collect(),
            items: self.items().map(|item| item.id).collect(),
            choices: self.choices(),
        }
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
    /// The character's choices afterwards, if the request changes them.
    pub choices: Option<Choices>,
}
