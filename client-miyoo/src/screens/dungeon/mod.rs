//! The screens and HUD of a dungeon run.

mod bag;
mod chart;
mod contest;
mod hud;
mod loot;
mod map;
mod run;
mod team;
mod tutor;

pub use self::hud::is_last_minute;
pub use self::run::DungeonScreen;
