//! `Pouch`: the consumables that a character has.

use std::collections::BTreeMap;

use protocol::ConsumableCard;
use serde::{Deserialize, Serialize};

use crate::content::{ConsumableDef, Content};

/// The count of each kind of consumable, by id. No count is 0. A kind that the content no longer has is kept, but is
/// not shown and takes no room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pouch(BTreeMap<String, u8>);

impl Pouch {
    pub fn count(&self, id: &str) -> u8 {
        self.0.get(id).copied().unwrap_or(0)
    }

    pub fn counts(&self) -> impl Iterator<Item = (&str, u8)> {
        self.0.iter().map(|(id, &count)| (id.as_str(), count))
    }

    pub fn has_room(&self, content: &Content) -> bool {
        let total: u32 = content.consumables.kinds.keys().map(|id| u32::from(self.count(id))).sum();
        total < content.consumables.pouch_size.into()
    }

    pub fn add(&mut self, id: &str) {
        *self.0.entry(id.into()).or_default() += 1;
    }

    /// Removes one of a kind, and returns whether there was one.
    pub fn take(&mut self, id: &str) -> bool {
        let Some(count) = self.0.get_mut(id) else { return false };
        *count -= 1;
        self.0.retain(|_, count| *count > 0);
        true
    }

    pub fn cards(&self, content: &Content) -> Vec<ConsumableCard> {
        let cards = kinds(content).map(|(number, id, kind)| card(number, kind, self.count(id)));
        cards.filter(|card| card.count > 0).collect()
    }
}

impl FromIterator<(String, u8)> for Pouch {
    fn from_iter<I: IntoIterator<Item = (String, u8)>>(counts: I) -> Self {
        Self(counts.into_iter().filter(|&(_, count)| count > 0).collect())
    }
}

/// Returns every kind of consumable, with its [`ConsumableCard::number`] and its id.
pub fn kinds(content: &Content) -> impl Iterator<Item = (u16, &str, &ConsumableDef)> + Clone {
    (0..).zip(&content.consumables.kinds).map(|(number, (id, kind))| (number, id.as_str(), kind))
}

/// Returns the id and the definition of the kind with this [`ConsumableCard::number`].
pub(crate) fn kind(number: u16, content: &Content) -> Option<(&str, &ConsumableDef)> {
    kinds(content).nth(number.into()).map(|(_, id, kind)| (id, kind))
}

pub fn card(number: u16, kind: &ConsumableDef, count: u8) -> ConsumableCard {
    let ConsumableDef { name, icon, text, usage, .. } = kind;
    ConsumableCard { number, name: name.clone(), icon: icon.clone(), text: text.clone(), usage: *usage, count }
}
