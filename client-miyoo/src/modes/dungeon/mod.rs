//! The screens and HUD of a dungeon run.

mod bag;
mod hud;
mod loot;
mod map;
mod minimap;
mod play;
mod result;
mod team;
mod tutorial;

pub(super) use self::hud::seconds_until;
pub(crate) use self::play::DungeonScreen;
pub(crate) use self::result::RunResultScreen;
