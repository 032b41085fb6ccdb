//! Tower rewards: the contents of crates, and rare drops from floors.

use protocol::{ItemId, Prize, Rarity, Slot};

use super::floor::Floor;
use crate::content::{Content, Crate};
use crate::core::rng::Rng;
use crate::progression::animal::NewAnimal;
use crate::progression::item::Item;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TowerReward {
    Animal(NewAnimal),
    Gear(Item),
}

impl TowerReward {
    pub fn prize(&self, source: &str, content: &Content) -> Prize {
        match self {
            Self::Animal(animal) => animal.prize(source, content),
            Self::Gear(item) => {
                let card = item.card(content);
                Prize { name: card.name, art: card.icon, rarity: item.rarity, is_animal: false, source: source.into() }
            }
        }
    }
}

/// Rolls a crate's prize. If the prize is an item, it gets the id `id`.
///
/// Crates are the only source of "exclusives": the animals and uniques whose drop weight is 0.
pub fn open_crate(kind: &Crate, id: ItemId, content: &Content, rng: &mut Rng) -> TowerReward {
    let rarity = rng.weighted(Rarity::ALL.into_iter().zip(kind.odds.map(u16::from))).unwrap_or(Rarity::Common);
    let is_animal = rng.percent(kind.animal.into());
    let is_exclusive = rng.percent(kind.exclusive.into());
    if is_animal {
        let exclusives: Vec<_> = content.animals.iter().filter(|(_, def)| def.weight == 0).collect();
        TowerReward::Animal(match rng.pick(&exclusives) {
            Some(&(species, _)) if is_exclusive && rarity >= Rarity::Epic => {
                NewAnimal { species: species.clone(), rarity }
            }
            _ => NewAnimal::roll_wild(rarity, content, rng),
        })
    } else {
        let exclusives: Vec<_> = content.uniques.iter().filter(|(_, unique)| unique.weight == 0).collect();
        TowerReward::Gear(match rng.pick(&exclusives) {
            Some((base, _)) if is_exclusive && rarity == Rarity::Legendary => {
                Item::unique_from_base(id, base, content, rng)
            }
            _ => Item::roll_with_rarity(id, rarity, content, rng),
        })
    }
}

/// Rolls the drop, if any, for a floor's first clear since the player last finished the Tower. It is always a weapon,
/// since animals can equip those.
pub fn roll_rare_drop(floor: Floor, id: ItemId, content: &Content, rng: &mut Rng) -> Option<Item> {
    let drops = &content.tower.drops;
    let has_drop = rng.percent(if floor.has_boss() { drops.boss_chance } else { drops.chance }.into());
    let rarity = rng.weighted(Rarity::ALL.into_iter().zip(drops.rarity))?;
    if !has_drop {
        return None;
    }
    Some(roll_weapon(id, rarity, content, rng))
}

pub(crate) fn roll_weapon(id: ItemId, rarity: Rarity, content: &Content, rng: &mut Rng) -> Item {
    let weapons = content.item_bases.iter().filter(|(_, base)| base.slot == Slot::Weapon);
    let base = rng.weighted(weapons.map(|(id, base)| (id, base.weight))).expect("content has a weapon that drops");
    Item::plain(id, base, content).with_affixes(rarity, content, rng)
}
