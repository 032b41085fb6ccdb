//! Portals, and the kinds of run that a player can queue for.

use serde::{Deserialize, Serialize};

use crate::progression::currency::CurrencyAmount;

/// How matchmaking fills the remaining seats of a player's or party's run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FillMode {
    /// The seats stay empty, and the run starts at once.
    Nobody,
    /// Bot allies fill the seats, and the run starts at once.
    Bots,
    /// Other queueing players fill the seats.
    Anyone,
}

/// The kind of run that a player queues for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunChoice {
    /// The id of the portal (dungeon tier).
    pub portal: String,
    /// The ruleset's id, such as `pve`.
    pub ruleset: String,
    /// How the remaining seats are filled.
    pub fill: FillMode,
}

/// One kind of run that a portal offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunChoiceCard {
    /// The value for [`crate::Request::JoinQueue`].
    pub choice: RunChoice,
    /// The display name of this kind of run.
    pub name: String,
    /// A description of the run.
    pub blurb: String,
    /// Whether the run has hostile heroes (PvP).
    pub has_rivals: bool,
}

/// A portal (a dungeon tier, with its own fee and time limit), ready to display.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortalCard {
    /// The portal's display name.
    pub name: String,
    /// The art name of the portal's emblem.
    pub art: String,
    /// A description of the tier.
    pub blurb: String,
    /// The entry fee. `None` if the portal is free.
    pub cost: Option<CurrencyAmount>,
    /// A run's time limit, in minutes.
    pub minutes: u16,
    /// The reason why this character cannot enter, if any.
    pub blocker: Option<String>,
    /// The kinds of run that the portal offers.
    pub choices: Vec<RunChoiceCard>,
}
