//! `Setup`: what a Candy Cannon match starts from.

use serde::{Deserialize, Serialize};

use crate::content::Difficulty;
use crate::core::rng::Seed;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub seed: Seed,
    /// Indexed by seat: the player's name, and a difficulty if it is a bot.
    pub roster: Vec<(String, Option<Difficulty>)>,
    pub seconds: u16,
    pub volley_seconds: u16,
    pub shots: u16,
}
