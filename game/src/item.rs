//! Gear: how it is rolled, what it does, and how it is described.

use protocol::{ItemCard, ItemId, Rarity, Slot};
use serde::{Deserialize, Serialize};

use crate::chance::Dice;
use crate::content::Content;
use crate::stats::Stats;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub base: String,
    pub slot: Slot,
    pub rarity: Rarity,
    /// Each affix's id, and what it rolled.
    pub affixes: Vec<(String, i32)>,
    pub augment_slots: u8,
    /// Lent by the free kit: worth nothing, and gone as soon as it is taken off.
    pub starter: bool,
    pub locked: bool,
}

impl Item {
    /// A piece of the free kit. `base` must be in the content.
    pub fn starter(id: ItemId, base: &str, content: &Content) -> Self {
        Self { starter: true, ..Self::plain(id, base, content) }
    }

    /// A common item. `base` must be in the content.
    pub fn plain(id: ItemId, base: &str, content: &Content) -> Self {
        Self {
            id,
            base: base.into(),
            slot: content.bases[base].slot,
            rarity: Rarity::Common,
            affixes: Vec::new(),
            augment_slots: 0,
            starter: false,
            locked: false,
        }
    }

    /// A drop, with one affix for each step of rarity above common.
    pub fn roll(id: ItemId, rarity_weights: [u16; 5], content: &Content, dice: &mut Dice) -> Self {
        let base = dice.weighted(content.bases.iter().map(|(id, base)| (id, base.weight)));
        let plain = Self::plain(id, base.expect("content has a base that drops"), content);
        let rarity = dice.weighted(Rarity::ALL.into_iter().zip(rarity_weights)).unwrap_or(Rarity::Common);
        let mut deck: Vec<_> = content.affixes.iter().filter(|(_, affix)| affix.slots.contains(&plain.slot)).collect();
        dice.shuffle(&mut deck);
        deck.truncate(rarity as usize);
        let affixes = deck.into_iter().map(|(id, affix)| (id.clone(), affix.roll.roll(dice) as i32)).collect();
        let augment_slots = (0..3).filter(|_| dice.percent(10 + 18 * rarity as i32)).count() as u8;
        Self { rarity, affixes, augment_slots, ..plain }
    }

    /// A base or an affix that the content no longer has adds nothing, but the item is kept.
    pub fn stats(&self, content: &Content) -> Stats {
        let base = content.bases.get(&self.base).map(|base| base.stats).unwrap_or_default();
        let affixes =
            self.affixes.iter().filter_map(|(id, roll)| Some(Stats::only(content.affixes.get(id)?.stat, *roll)));
        affixes.fold(base.scaled([100, 115, 130, 150, 175][self.rarity as usize]), |sum, stats| sum + stats)
    }

    pub fn name(&self, content: &Content) -> String {
        let words = || self.affixes.iter().filter_map(|(id, _)| Some(content.affixes.get(id)?.name.as_str()));
        let follows = |word: &&str| word.starts_with("of ");
        let base = content.bases.get(&self.base).map_or("Forgotten Relic", |base| &base.name);
        let parts = [words().find(|word| !follows(word)), Some(base), words().find(follows)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    pub fn card(&self, content: &Content) -> ItemCard {
        let stats = self.stats(content);
        ItemCard {
            id: self.id,
            name: self.name(content),
            icon: content.bases.get(&self.base).map(|base| base.icon.clone()).unwrap_or_default(),
            slot: self.slot,
            rarity: self.rarity,
            stats: stats.lines(),
            augments: vec![None; self.augment_slots.into()],
            power: stats.power(),
            starter: self.starter,
            locked: self.locked,
        }
    }
}

pub fn cards<'a>(items: impl IntoIterator<Item = &'a Item>, content: &Content) -> Vec<ItemCard> {
    items.into_iter().map(|item| item.card(content)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chance::{Seed, Stream};

    #[test]
    fn a_drop_has_affixes_by_rarity_that_suit_its_slot() {
        let (content, mut dice) = (Content::embedded().unwrap(), Dice::new(Seed::from(1), Stream::Loot));
        for _ in 0..500 {
            let item = Item::roll(ItemId(1), [1; 5], &content, &mut dice);
            assert!(content.bases[&item.base].weight > 0 && item.augment_slots <= 3);
            assert_eq!(item.affixes.len(), item.rarity as usize);
            assert!(item.affixes.iter().all(|(id, _)| content.affixes[id].slots.contains(&item.slot)));
        }
    }

    #[test]
    fn an_item_outlives_its_content() {
        let content = Content::embedded().unwrap();
        let affixes = vec![("oak".into(), 9), ("gone".into(), 1), ("keen".into(), 2)];
        let item = Item { base: "gone".into(), affixes, ..Item::plain(ItemId(1), "mace", &content) };
        assert_eq!(item.name(&content), "Keen Forgotten Relic of the Oak");
        assert_eq!(item.card(&content).stats.iter().map(|line| line.value).collect::<Vec<_>>(), [9, 2]);
    }
}
