//! The screens and HUD of a dungeon run.

mod bag;
mod hud;
mod loot;
mod map;
mod minimap;
mod objective;
mod play;
pub(crate) mod result;
mod team;
mod tutorial;

pub use self::hud::is_last_minute;
pub use self::play::DungeonScreen;
