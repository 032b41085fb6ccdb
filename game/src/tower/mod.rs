//! The Tower mode: floors, a squad's progress, battles and rewards.

mod ascent;
mod battle;
mod bot;
mod floor;
mod foe;
mod fray;
mod player;
mod prizes;
mod riddle;
pub mod simulation;
mod supply;
#[cfg(test)]
mod tests;

pub use self::ascent::{DefeatPenalty, Progress, rank};
pub use self::battle::{Battle, Setup};
pub use self::bot::{Bot, BotStyle};
pub use self::floor::Floor;
pub use self::player::PlayerSetup;
pub use self::prizes::{TowerReward, open_crate, roll_rare_drop};
