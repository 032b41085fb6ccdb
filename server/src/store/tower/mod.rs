//! The Tower's persistent state. [`handle_order`] is the entry point for a player's requests (`TowerOrder`).

mod answers;
pub(super) mod audit;
pub mod battles;
mod change;
pub(super) mod climbs;
mod orders;
pub(super) mod prizes;
pub mod profile;
pub mod records;
pub(super) mod refusal;
mod shop;
pub mod squads;
pub(super) mod stable;
mod supplies;

pub use self::change::TowerChange;
pub use self::climbs::{ClimbId, WipeCooldowns};
pub use self::orders::handle_order;
