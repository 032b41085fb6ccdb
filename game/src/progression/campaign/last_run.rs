//! `LastRun`: what the keepers remember of a character's latest run.

use std::collections::{BTreeMap, BTreeSet};

use protocol::Rarity;
use serde::{Deserialize, Serialize};

use crate::content::{Content, ItemTag, RunTag};
use crate::progression::item::Item;

/// The facts that dialogue can react to. It is stored as JSON, so a field's name must not change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastRun {
    pub portal: String,
    pub biome: String,
    pub tags: BTreeSet<RunTag>,
    /// The display name of what killed the hero, and its id if it is an enemy or a trap.
    pub killer_name: String,
    pub killer: Option<String>,
    /// The ids of the bosses that were killed for the first time.
    pub first_bosses: Vec<String>,
    /// The name of one item of each kind that was carried out, and of each that was lost.
    pub found: BTreeMap<ItemTag, String>,
    pub lost: BTreeMap<ItemTag, String>,
}

/// Returns the name of one of `items` for each tag that any has.
pub(super) fn tag_items<'a>(items: impl Iterator<Item = &'a Item>, content: &Content) -> BTreeMap<ItemTag, String> {
    let tag = |item: &Item| match item.rarity {
        _ if item.set(content).is_some() => Some(ItemTag::Set),
        _ if content.uniques.contains_key(&item.base) => Some(ItemTag::Unique),
        Rarity::Legendary => Some(ItemTag::Legendary),
        Rarity::Epic => Some(ItemTag::Epic),
        _ => None,
    };
    items.filter_map(|item| Some((tag(item)?, content.item_base(&item.base)?.name.clone()))).collect()
}
