//! The Tower's screens.

mod armoury;
mod battle;
mod common;
mod crates;
mod entrance;
mod hud;
mod item_menu;
mod landing;
mod menu;
mod records;
mod shop;
mod squad;
mod stable;
mod supplies;

pub use self::battle::BattleScreen;
pub(super) use self::entrance::squad_invitations;
pub(super) use self::landing::LandingScreen;
pub(super) use self::menu::TowerMenu;
pub(super) use self::stable::Stable;
