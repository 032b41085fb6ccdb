//! The screens of a run.

mod bag;
mod chart;
mod hud;
mod map;
mod run;
mod tutor;

pub use self::hud::is_last_minute;
pub use self::run::Dungeon;
