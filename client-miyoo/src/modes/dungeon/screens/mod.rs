//! The screens that open over a dungeon run, and the one that ends it.

mod bag;
mod boon_choice;
mod build;
mod loot;
mod map;
mod result;
mod result_summary;

pub(super) use self::bag::Bag;
pub(super) use self::boon_choice::{BoonChoice, BoonOfferWatcher};
pub(super) use self::loot::LootScreen;
pub(super) use self::map::MapScreen;
pub(crate) use self::result::RunResultScreen;
