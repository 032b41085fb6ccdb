//! `BattleResult`: how a Tower battle ended, with each player's wounds and used supplies.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::core::text::comma_list;

/// How a Tower battle ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum BattleOutcome {
    Cleared,
    Wiped,
    /// Every player disconnected and did not return in time, or nobody acted for six minutes.
    Abandoned,
}

/// A Tower battle's result. Nothing in the store changes until it is committed, so an interrupted battle costs nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BattleResult {
    pub outcome: BattleOutcome,
    /// Indexed by seat: each animal's missing health, and the number used of each supply.
    pub players: Vec<(Vec<u32>, BTreeMap<String, u16>)>,
}

impl fmt::Display for BattleResult {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let wounds = comma_list(self.players.iter().flat_map(|(wounds, _)| wounds).map(u32::to_string));
        write!(formatter, "{}, with wounds of {wounds}", self.outcome)
    }
}
