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
    /// The [`PlaceCard::id`] of the place to go to. With `None`, the server picks one of those on offer.
    pub place: Option<String>,
    /// The [`crate::VowCard::id`] of each vow to take, in ascending order.
    pub vows: Vec<String>,
}

impl RunChoice {
    /// Returns whether two choices wait in one queue. The place does not divide a queue: a run goes to the place of the
    /// party that has waited longest.
    pub fn shares_queue_with(&self, other: &Self) -> bool {
        self.is_same_kind(other) && self.vows == other.vows
    }

    /// Returns whether two choices differ only in their places and vows.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        (&self.portal, &self.ruleset, self.fill) == (&other.portal, &other.ruleset, other.fill)
    }
}

/// A biome that the portals lead to today, with its modifier of the day.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaceCard {
    /// The id for [`RunChoice::place`].
    pub id: String,
    /// The biome's display name.
    pub name: String,
    /// The art name of the biome's picture.
    pub art: String,
    /// The modifier's display name. It is empty if there is none.
    pub modifier: String,
    /// A description of the modifier.
    pub modifier_text: String,
}

/// How dangerous a run is for one hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum Danger {
    Low,
    Fair,
    High,
    Deadly,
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
    /// An estimate of the danger for this character, as it is equipped now.
    pub danger: Danger,
}

/// A portal (a dungeon tier, with its own fee and time limit), ready to display.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortalCard {
    /// The id for [`RunChoice::portal`].
    pub id: String,
    /// The only place that the portal leads to, if it does not lead to [`crate::Profile::places`].
    pub place: Option<PlaceCard>,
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
