//! Currencies and prices.

use serde::{Deserialize, Serialize};

/// A resource that is stored as a count, not as items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Currency {
    /// The main currency, as carried in the purse.
    Crux,
    /// The currency that pays for portals and the forge.
    Aether,
    /// An Aether Core, which opens the strongest portal.
    Core,
    /// A potion on the belt.
    Potion,
    /// Banked Crux, which is not lost on death.
    Bank,
    /// The Tower's currency.
    Token,
}

impl Currency {
    /// Returns the display name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crux => "Crux",
            Self::Aether => "Aether",
            Self::Core => "Aether Core",
            Self::Potion => "Potion",
            Self::Bank => "Banked Crux",
            Self::Token => "Tower Token",
        }
    }
}

/// An amount of one currency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Price {
    /// The currency.
    pub currency: Currency,
    /// The amount.
    pub amount: u32,
}
