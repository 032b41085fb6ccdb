//! The inventory in town: gear, the stash, gear sets, perks and abilities.

mod abilities;
mod equipment;
mod gift;
mod perks;
mod sets;
mod slot;
mod stash;

pub(crate) use self::equipment::wear_best_request;
pub(super) use self::perks::has_unchosen_perk;
pub(super) use self::stash::Stash;
