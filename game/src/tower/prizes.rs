//! Tower rewards: the contents of crates, and rare drops from floors.

use protocol::{ItemId, Prize, Rarity, Slot};

use super::floor::Floor;
use crate::animal::Foundling;
use crate::chance::Dice;
use crate::content::{Content, Crate};
use crate::item::Item;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Find {
    Animal(Foundling),
    Gear(Item),
}

impl Find {
    pub fn prize(&self, source: &str, content: &Content) -> Prize {
        match self {
            Self::Animal(foundling) => foundling.prize(source, content),
            Self::Gear(item) => {
                let card = item.card(content);
                Prize { name: card.name, art: card.icon, rarity: item.rarity, is_animal: false, source: source.into() }
            }
        }
    }
}

/// Rolls a crate's contents. `id` is used if it holds an item. Animals and uniques with no drop weight come only from
/// crates.
pub fn open_crate(kind: &Crate, id: ItemId, content: &Content, dice: &mut Dice) -> Find {
    let rarity = dice.weighted(Rarity::ALL.into_iter().zip(kind.odds.map(u16::from))).unwrap_or(Rarity::Common);
    let (is_animal, is_exclusive) = (dice.percent(kind.animal.into()), dice.percent(kind.exclusive.into()));
    if is_animal {
        let fabulous: Vec<_> = content.animals.iter().filter(|(_, breed)| breed.weight == 0).collect();
        return Find::Animal(match dice.pick(&fabulous).filter(|_| is_exclusive && rarity >= Rarity::Epic) {
            Some(&(species, _)) => Foundling { species: species.clone(), rarity },
            None => Foundling::wild(rarity, content, dice),
        });
    }
    let relics: Vec<_> = content.uniques.iter().filter(|(_, unique)| unique.weight == 0).collect();
    Find::Gear(match dice.pick(&relics).filter(|_| is_exclusive && rarity == Rarity::Legendary) {
        Some((base, _)) => Item::relic(id, base, content, dice),
        None => Item::of_rarity(id, rarity, content, dice),
    })
}

/// Rolls the drop, if any, for a floor's first clear in a cycle. It is always a weapon, since animals can equip those.
pub fn rare_drop(floor: Floor, id: ItemId, content: &Content, dice: &mut Dice) -> Option<Item> {
    let drops = &content.tower.drops;
    let drops_one = dice.percent(if floor.has_boss() { drops.boss_chance } else { drops.chance }.into());
    let rarity = dice.weighted(Rarity::ALL.into_iter().zip(drops.rarity)).filter(|_| drops_one)?;
    Some(weapon(id, rarity, content, dice))
}

pub(super) fn weapon(id: ItemId, rarity: Rarity, content: &Content, dice: &mut Dice) -> Item {
    let weapons = content.bases.iter().filter(|(_, base)| base.slot == Slot::Weapon);
    let base = dice.weighted(weapons.map(|(id, base)| (id, base.weight))).expect("content has a weapon that drops");
    Item::plain(id, base, content).enchanted(rarity, content, dice)
}
