//! The screens and HUD of a dungeon run.

mod hud;
mod play;
mod screens;

pub(super) use self::hud::seconds_until;
pub(crate) use self::play::DungeonScreen;
pub(crate) use self::screens::RunResultScreen;
