//! Currencies and prices.

use serde::{Deserialize, Serialize};

/// A resource that is stored as a count, not as items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Currency {
    /// The main currency, as carried in the purse. Part of it is lost on death.
    Crux,
    /// The currency that pays for portal entry and for augments at the forge.
    Aether,
    /// An Aether Core, which opens the strongest portal.
    Core,
    /// A healing potion that the character takes into runs.
    Potion,
    /// Banked Crux, which is not lost on death.
    Bank,
    /// A Tower Token, which buys Tower supplies and trains animals.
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
pub struct CurrencyAmount {
    /// The currency that `amount` counts.
    pub currency: Currency,
    /// The number of units of `currency`.
    pub amount: u32,
}
