//! The Tower mode: floors, a squad's progress, battles and rewards.

mod battle;
mod boss_mechanic;
mod bot;
mod combat;
mod encoder;
mod enemy;
mod floor;
mod player;
mod progress;
mod result;
mod rewards;
mod start;
mod status;
#[cfg(test)]
mod tests;

pub use self::battle::{Battle, BattleSetupError, Setup};
pub use self::bot::{Bot, BotStyle};
pub(crate) use self::encoder::BattleEncoder;
pub use self::floor::Floor;
pub use self::player::{PlayerSetup, wounds_after_supply};
pub use self::progress::{DefeatPenalty, Progress, rank};
pub use self::result::{BattleOutcome, BattleResult};
pub(crate) use self::rewards::roll_weapon;
pub use self::rewards::{TowerReward, open_crate, roll_rare_drop};
