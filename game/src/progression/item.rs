//! Items: random generation, stats, sale value and display cards.

use std::collections::BTreeMap;

use protocol::{ItemCard, ItemId, Rarity, SellValue, Slot};
use serde::{Deserialize, Serialize};

use crate::content::{Class, Content, ItemBase, SetDef, Stats};
use crate::core::rng::Rng;

/// The worth of one Aether in Crux. Aether cannot be bought, so this is a convention: the forge charges about this much
/// Crux for each Aether.
pub(crate) const AETHER_IN_CRUX: u32 = 5;
const MAX_AUGMENT_SLOTS: usize = 3;
/// The percentage by which each rarity scales a base's stats.
const STAT_PERCENT_BY_RARITY: [i32; 5] = [100, 115, 130, 150, 175];

/// The id of an affix or augment, and its rolled value.
pub type ModifierRoll = (String, i32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    /// The id of an item base or a unique.
    pub base: String,
    pub slot: Slot,
    pub rarity: Rarity,
    pub affixes: Vec<ModifierRoll>,
    /// One entry for each augment slot; `None` is an empty slot.
    pub augments: Vec<Option<ModifierRoll>>,
    /// Whether the item is from the free starter kit. It is then worth nothing, cannot be unequipped, and is destroyed
    /// when replaced.
    pub starter: bool,
    /// Whether the player has locked the item, so that it cannot be sold, discarded or given away.
    pub locked: bool,
}

impl Item {
    /// Creates a starter kit item. `base` must be in the content.
    pub fn starter(id: ItemId, base: &str, content: &Content) -> Self {
        Self { starter: true, ..Self::plain(id, base, content) }
    }

    /// Creates an item with no affixes or augment slots. `base` must be in the content.
    pub fn plain(id: ItemId, base: &str, content: &Content) -> Self {
        Self {
            id,
            base: base.into(),
            slot: content.item_base(base).expect("the base is in the content").slot,
            rarity: if content.uniques.contains_key(base) { Rarity::Legendary } else { Rarity::Common },
            affixes: Vec::new(),
            augments: Vec::new(),
            starter: false,
            locked: false,
        }
    }

    /// Creates the item that the trader sells as `base`, or returns `None` if the trader does not sell it.
    pub fn from_trader(id: ItemId, base: &str, content: &Content) -> Option<Self> {
        let trader = &content.trade.trader;
        let augments = vec![None; trader.augment_slots.into()];
        trader.gear.contains_key(base).then(|| Self { augments, ..Self::plain(id, base, content) })
    }

    /// Rolls a random drop, choosing its rarity by these weights.
    pub fn roll(id: ItemId, rarity_weights: [u16; 5], content: &Content, rng: &mut Rng) -> Self {
        let rarity = rng.weighted(Rarity::ALL.into_iter().zip(rarity_weights)).unwrap_or(Rarity::Common);
        Self::roll_with_rarity(id, rarity, content, rng)
    }

    /// Rolls a random drop of this rarity. A legendary drop has a chance of being a unique.
    pub fn roll_with_rarity(id: ItemId, rarity: Rarity, content: &Content, rng: &mut Rng) -> Self {
        if rarity == Rarity::Legendary
            && rng.percent(content.loot.unique_chance.into())
            && let Some(unique) = Self::roll_unique(id, content, rng)
        {
            return unique;
        }
        let base = rng.weighted(content.item_bases.iter().map(|(id, base)| (id, base.weight)));
        Self::plain(id, base.expect("content has a base that drops"), content).with_affixes(rarity, content, rng)
    }

    /// Rolls a random weapon, choosing its rarity by these weights. Returns `None` if no weapon has a drop weight.
    pub fn roll_weapon(id: ItemId, rarity_weights: [u16; 5], content: &Content, rng: &mut Rng) -> Option<Self> {
        let rarity = rng.weighted(Rarity::ALL.into_iter().zip(rarity_weights)).unwrap_or(Rarity::Common);
        Self::roll_for_slot(id, Slot::Weapon, rarity, content, rng)
    }

    /// Rolls a random item for a slot. Returns `None` if no item for it has a drop weight.
    pub fn roll_for_slot(id: ItemId, slot: Slot, rarity: Rarity, content: &Content, rng: &mut Rng) -> Option<Self> {
        let bases = content.item_bases.iter().filter(|(_, base)| base.slot == slot);
        let base = rng.weighted(bases.map(|(id, base)| (id, base.weight)))?;
        Some(Self::plain(id, base, content).with_affixes(rarity, content, rng))
    }

    /// Like [`Self::roll_for_slot`], but a weapon is of a family that the class favours.
    pub fn roll_for_class(
        id: ItemId,
        slot: Slot,
        rarity: Rarity,
        class: &Class,
        content: &Content,
        rng: &mut Rng,
    ) -> Option<Self> {
        let is_suitable = |base: &ItemBase| base.family.as_ref().is_none_or(|family| class.favours.contains(family));
        let bases = content.item_bases.iter().filter(|(_, base)| base.slot == slot && is_suitable(base));
        let base = rng.weighted(bases.map(|(id, base)| (id, base.weight)))?;
        Some(Self::plain(id, base, content).with_affixes(rarity, content, rng))
    }

    /// Rolls one of the uniques that drop anywhere, or returns `None` if none has a drop weight.
    pub fn roll_unique(id: ItemId, content: &Content, rng: &mut Rng) -> Option<Self> {
        Self::roll_unique_of(id, None, content, rng)
    }

    /// Rolls one of the uniques that only `boss` drops or, with `None`, that no one boss does.
    pub fn roll_unique_of(id: ItemId, boss: Option<&str>, content: &Content, rng: &mut Rng) -> Option<Self> {
        let uniques = content.uniques.iter().filter(|(_, unique)| unique.boss.as_deref() == boss);
        let base = rng.weighted(uniques.map(|(id, unique)| (id, unique.weight)))?;
        Some(Self::unique_from_base(id, base, content, rng))
    }

    /// Creates the unique `base` with random augment slots. It must be in the content.
    pub fn unique_from_base(id: ItemId, base: &str, content: &Content, rng: &mut Rng) -> Self {
        Self { augments: roll_augment_slots(Rarity::Legendary, rng), ..Self::plain(id, base, content) }
    }

    /// Sets the rarity, and rolls augment slots and one affix for each tier above common.
    pub fn with_affixes(self, rarity: Rarity, content: &Content, rng: &mut Rng) -> Self {
        let mut candidates: Vec<_> =
            content.affixes.iter().filter(|(_, affix)| affix.slots.contains(&self.slot)).collect();
        rng.shuffle(&mut candidates);
        candidates.truncate(rarity as usize);
        let affixes = candidates.into_iter().map(|(id, affix)| (id.clone(), rng.roll(affix.roll) as i32)).collect();
        Self { rarity, affixes, augments: roll_augment_slots(rarity, rng), ..self }
    }

    /// Returns the item's total stats. A base, affix or augment that the content no longer has adds nothing, but the
    /// item is kept.
    pub fn stats(&self, content: &Content) -> Stats {
        let scale = STAT_PERCENT_BY_RARITY[self.rarity as usize];
        let base = content.item_bases.get(&self.base).map(|base| base.stats.scaled(scale));
        let unique = content.uniques.get(&self.base).map(|unique| unique.stats);
        let affixes = self.affixes.iter().filter_map(|(id, roll)| {
            content.affixes.get(id).map(|affix| Stats::only(affix.stat, *roll) + affix.fixed_stats)
        });
        let augments = self.augments.iter().flatten();
        let augments = augments.filter_map(|(id, roll)| Some(Stats::only(content.augments.get(id)?.stat, *roll)));
        base.into_iter().chain(unique).chain(affixes).chain(augments).sum()
    }

    /// Returns the price that the item sells for in town. Augments add nothing, so that adding one is never profitable.
    pub fn sell_value(&self, content: &Content) -> SellValue {
        let compactor = &content.trade.compactor;
        let rarity = self.rarity as usize;
        if self.starter {
            SellValue::default()
        } else {
            SellValue { crux: compactor.crux[rarity].into(), aether: compactor.aether[rarity].into() }
        }
    }

    /// Returns the price that the item sells for during a run, at a Dungeon Compactor: `dungeon_rate` percent of the
    /// town price.
    pub fn dungeon_sell_value(&self, content: &Content) -> SellValue {
        let SellValue { crux, aether } = self.sell_value(content);
        let rate = u32::from(content.trade.compactor.dungeon_rate);
        SellValue { crux: crux * rate / 100, aether: aether * rate / 100 }
    }

    /// Returns the id of a weapon's family, if its base has one.
    pub fn family<'a>(&self, content: &'a Content) -> Option<&'a String> {
        content.item_base(&self.base)?.family.as_ref()
    }

    /// Returns the id of the set that the item is a piece of.
    pub fn set<'a>(&self, content: &'a Content) -> Option<&'a String> {
        content.item_base(&self.base)?.set.as_ref()
    }

    /// Returns the base's name with one prefix and one suffix. An affix that would repeat a word of the base's name, as
    /// in "Rimed Rime Wand", is passed over.
    pub fn name(&self, content: &Content) -> String {
        let base = content.item_base(&self.base).map_or("Forgotten Relic", |base| &base.name);
        let affix_names = || {
            let names = self.affixes.iter().filter_map(|(id, _)| Some(content.affixes.get(id)?.name.as_str()));
            names.filter(|name| !shares_a_word(name, base))
        };
        let is_suffix = |word: &&str| word.starts_with("of ");
        let parts = [affix_names().find(|word| !is_suffix(word)), Some(base), affix_names().find(is_suffix)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    pub fn card(&self, content: &Content) -> ItemCard {
        let stats = self.stats(content);
        let base = content.item_base(&self.base);
        let augment = |roll| describe_augment(roll, content);
        ItemCard {
            id: self.id,
            name: self.name(content),
            icon: base.map(|base| base.icon.clone()).unwrap_or_default(),
            slot: self.slot,
            family: self.family(content).map(|id| content.weapons.families[id].name.clone()).unwrap_or_default(),
            rarity: self.rarity,
            stats: stats.lines(),
            augments: self.augments.iter().map(|slot| slot.as_ref().map(augment)).collect(),
            note: match self.set(content) {
                Some(set) => describe_set(&content.sets[set]),
                None => base.map(|base| base.note.clone()).unwrap_or_default(),
            },
            sell_value: self.sell_value(content),
            power: stats.power(),
            is_starter: self.starter,
            is_locked: self.locked,
        }
    }
}

pub fn describe_augment((id, roll): &ModifierRoll, content: &Content) -> String {
    content.augments.get(id).map_or("Faded".into(), |augment| augment.stat.format_bonus(*roll))
}

/// Returns the number of pieces worn of each set that has any, by the set's id.
pub fn count_set_pieces<'a>(worn: &[&Item], content: &'a Content) -> BTreeMap<&'a String, u8> {
    let mut counts = BTreeMap::new();
    for set in worn.iter().filter_map(|item| item.set(content)) {
        *counts.entry(set).or_default() += 1;
    }
    counts
}

/// Returns the sum of the set bonuses that `worn` has enough pieces for.
pub(super) fn set_bonuses(worn: &[&Item], content: &Content) -> Stats {
    let earned = count_set_pieces(worn, content)
        .into_iter()
        .flat_map(|(set, count)| content.sets[set].bonuses.iter().filter(move |bonus| bonus.pieces <= count));
    earned.map(|bonus| bonus.stats).sum()
}

/// Returns a set's name and bonuses, such as "Set: Mourning. With 2: +1 ATK. With 3: +2 DEF."
pub(super) fn describe_set(set: &SetDef) -> String {
    let bonuses =
        set.bonuses.iter().map(|it| format!(" With {}: {}.", it.pieces, it.stats.format_bonuses().join(", ")));
    format!("Set: {}.{}", set.name, bonuses.collect::<String>())
}

/// Returns whether a capitalised word of one name begins with a capitalised word of the other.
fn shares_a_word(first: &str, second: &str) -> bool {
    let words = |name| str::split(name, ' ').filter(|word| word.starts_with(char::is_uppercase));
    words(first).any(|one| words(second).any(|other| one.starts_with(other) || other.starts_with(one)))
}

fn roll_augment_slots(rarity: Rarity, rng: &mut Rng) -> Vec<Option<ModifierRoll>> {
    let mut slots = Vec::new();
    for _ in 0..MAX_AUGMENT_SLOTS {
        if rng.percent(10 + 18 * rarity as i32) {
            slots.push(None);
        }
    }
    slots
}

pub fn cards<'a>(items: impl IntoIterator<Item = &'a Item>, content: &Content) -> Vec<ItemCard> {
    items.into_iter().map(|item| item.card(content)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::rng::{RngStream, Seed};

    #[test]
    fn a_drop_has_affixes_by_rarity_that_suit_its_slot_and_everything_drops_in_the_end() {
        let content = Content::embedded().unwrap();
        let mut rng = Rng::new(Seed::from(1), RngStream::Loot);
        let mut seen = std::collections::BTreeSet::new();
        for _ in 0..5000 {
            let item = Item::roll(ItemId(1), [1; 5], &content, &mut rng);
            let is_unique = content.uniques.contains_key(&item.base);
            assert!(content.item_base(&item.base).unwrap().weight > 0 && item.augments.len() <= 3);
            assert_eq!(item.affixes.len(), if is_unique { 0 } else { item.rarity as usize });
            assert!(item.affixes.iter().all(|(id, _)| content.affixes[id].slots.contains(&item.slot)));
            seen.extend(item.affixes.into_iter().map(|(id, _)| id).chain([item.base]));
        }
        assert!(seen.iter().all(|id| content.uniques.get(id).is_none_or(|unique| unique.boss.is_none())));
        for boss in content.bosses.keys() {
            let drops = (0..20).filter_map(|_| Item::roll_unique_of(ItemId(1), Some(boss), &content, &mut rng));
            seen.extend(drops.map(|item| item.base));
        }
        let drops =
            content.item_bases.iter().chain(&content.uniques).filter(|(_, base)| base.weight > 0).map(|(id, _)| id);
        for id in drops.chain(content.affixes.keys()) {
            assert!(seen.contains(id), "{id}");
        }
    }

    #[test]
    fn a_name_never_repeats_a_word_of_its_base() {
        let content = Content::embedded().unwrap();
        let name = |base, affixes: &[&str]| {
            let affixes = affixes.iter().map(|&id| (id.into(), 1)).collect();
            Item { affixes, ..Item::plain(ItemId(1), base, &content) }.name(&content)
        };
        assert_eq!(name("rime_wand", &["rimed", "oak"]), "Rime Wand of the Oak");
        assert_eq!(name("ash_staff", &["smouldering", "keen"]), "Keen Ash Staff");
        assert_eq!(name("longbow", &["long"]), "Longbow");
        assert_eq!(name("mace", &["rimed"]), "Rimed Mace");
    }

    #[test]
    fn an_item_still_works_after_its_content_is_removed() {
        let content = Content::embedded().unwrap();
        let affixes = vec![("oak".into(), 9), ("gone".into(), 1), ("keen".into(), 2)];
        let augments = vec![Some(("gone".into(), 4)), None];
        let item = Item { base: "gone".into(), affixes, augments, ..Item::plain(ItemId(1), "mace", &content) };
        assert_eq!(item.name(&content), "Keen Forgotten Relic of the Oak");
        assert_eq!(item.card(&content).stats.iter().map(|line| line.value).collect::<Vec<_>>(), [9, 2]);
        assert_eq!(item.card(&content).augments, [Some("Faded".into()), None]);
    }
}
