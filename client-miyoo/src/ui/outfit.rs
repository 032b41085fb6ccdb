//! `Outfit`: what a hero wears, and how other items compare with it.

use protocol::{ItemCard, Loadout, Profile, Rarity, Slot};

#[derive(Clone, Copy, Default)]
pub struct Outfit<'a> {
    pub worn: &'a [ItemCard],
    /// The names of the weapon families that the hero's class favours.
    pub favoured: &'a [String],
}

impl<'a> From<&'a Profile> for Outfit<'a> {
    fn from(profile: &'a Profile) -> Self {
        Self { worn: &profile.worn, favoured: &profile.favoured }
    }
}

impl<'a> From<&'a Loadout> for Outfit<'a> {
    fn from(loadout: &'a Loadout) -> Self {
        Self { worn: &loadout.worn, favoured: &loadout.favoured }
    }
}

impl<'a> Outfit<'a> {
    pub fn in_slot(self, slot: Slot) -> Option<&'a ItemCard> {
        self.worn.iter().find(|item| item.slot == slot)
    }

    pub fn is_upgrade(self, item: &ItemCard) -> bool {
        self.in_slot(item.slot).is_none_or(|worn| worn.rating(self.favoured) < item.rating(self.favoured))
    }

    /// Returns the best of `items` for each slot in which it beats what is worn.
    pub fn best_upgrades(
        self,
        items: impl IntoIterator<Item = &'a ItemCard> + Clone,
    ) -> impl Iterator<Item = &'a ItemCard> {
        Slot::ALL.into_iter().filter_map(move |slot| {
            let upgrades = items.clone().into_iter().filter(|item| item.slot == slot && self.is_upgrade(item));
            upgrades.max_by_key(|item| item.rating(self.favoured))
        })
    }

    /// Returns whether an item is safe to sell unseen: it is common or uncommon, is no upgrade, and its owner has
    /// neither locked nor augmented it.
    pub fn is_junk(self, item: &ItemCard) -> bool {
        let is_treasured = item.is_locked || item.augments.iter().any(Option::is_some);
        item.rarity < Rarity::Rare && !is_treasured && !self.is_upgrade(item)
    }
}

#[cfg(test)]
mod tests {
    use protocol::{ItemId, SellValue};

    use super::*;

    fn weapon(id: i64, family: &str, power: u16) -> ItemCard {
        ItemCard {
            id: ItemId(id),
            name: String::new(),
            icon: String::new(),
            slot: Slot::Weapon,
            family: family.into(),
            rarity: Rarity::Common,
            stats: Vec::new(),
            note: String::new(),
            augments: Vec::new(),
            power,
            sell_value: SellValue::default(),
            is_starter: false,
            is_locked: false,
        }
    }

    #[test]
    fn the_best_upgrade_counts_the_favoured_family_and_fills_an_empty_slot() {
        let outfit = Outfit { worn: &[weapon(1, "Bow", 30)], favoured: &["Bow".into()] };
        let boots = ItemCard { slot: Slot::Boots, ..weapon(5, "", 1) };
        let items = [weapon(2, "Axe", 44), weapon(3, "Bow", 36), weapon(4, "Axe", 39), boots];
        assert_eq!(Vec::from_iter(outfit.best_upgrades(&items).map(|item| item.id.0)), [3, 5]);
        assert_eq!(items.each_ref().map(|item| outfit.is_upgrade(item)), [true, true, false, true]);
    }

    #[test]
    fn junk_is_never_rare_locked_or_better_than_what_is_worn() {
        let outfit = Outfit { worn: &[weapon(1, "Bow", 30)], favoured: &[] };
        let poor = weapon(2, "Axe", 20);
        let others = [
            ItemCard { rarity: Rarity::Rare, ..poor.clone() },
            ItemCard { is_locked: true, ..poor.clone() },
            ItemCard { power: 31, ..poor.clone() },
        ];
        assert!(outfit.is_junk(&poor));
        assert!(!others.iter().any(|item| outfit.is_junk(item)));
    }
}
