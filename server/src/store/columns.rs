//! Conversions between game values and SQL columns. The stored names must never change, even if the protocol does.

use game::bounty::Period;
use game::codex::Subject;
use game::content::Task;
use protocol::{Currency, Rarity, Slot};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An enum that is stored as a fixed name for each value.
pub(super) trait Spelt: Copy + 'static {
    const ALL: &[Self];
    fn word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.word() == word)
    }
}

impl Spelt for Slot {
    const ALL: &[Self] = &Self::ALL;
    fn word(self) -> &'static str {
        match self {
            Self::Weapon => "weapon",
            Self::Offhand => "offhand",
            Self::Head => "head",
            Self::Body => "body",
            Self::Boots => "boots",
            Self::Charm => "charm",
        }
    }
}

impl Spelt for Rarity {
    const ALL: &[Self] = &Self::ALL;
    fn word(self) -> &'static str {
        match self {
            Self::Common => "common",
            Self::Uncommon => "uncommon",
            Self::Rare => "rare",
            Self::Epic => "epic",
            Self::Legendary => "legendary",
        }
    }
}

/// Each currency's name is also a column of `characters`.
impl Spelt for Currency {
    const ALL: &[Self] = &[Self::Crux, Self::Aether, Self::Core, Self::Potion, Self::Bank, Self::Token];
    fn word(self) -> &'static str {
        match self {
            Self::Crux => "crux",
            Self::Aether => "aether",
            Self::Core => "core",
            Self::Potion => "potion",
            Self::Bank => "bank",
            Self::Token => "token",
        }
    }
}

impl Spelt for Period {
    const ALL: &[Self] = &Self::ALL;
    fn word(self) -> &'static str {
        match self {
            Self::Daily => "daily",
            Self::Weekly => "weekly",
        }
    }
}

impl Spelt for Task {
    const ALL: &[Self] = {
        use {Rarity::*, Task::*};
        &[Kill, Extract, Collect(Common), Collect(Uncommon), Collect(Rare), Collect(Epic), Collect(Legendary)]
    };
    fn word(self) -> &'static str {
        match self {
            Self::Kill => "kill",
            Self::Extract => "extract",
            Self::Collect(Rarity::Common) => "collect common",
            Self::Collect(Rarity::Uncommon) => "collect uncommon",
            Self::Collect(Rarity::Rare) => "collect rare",
            Self::Collect(Rarity::Epic) => "collect epic",
            Self::Collect(Rarity::Legendary) => "collect legendary",
        }
    }
}

impl Spelt for Subject {
    const ALL: &[Self] = &[Self::Foe, Self::Biome, Self::Unique];
    fn word(self) -> &'static str {
        match self {
            Self::Foe => "foe",
            Self::Biome => "biome",
            Self::Unique => "unique",
        }
    }
}

/// An enum stored as its `db_name`, in a column or in JSON.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<T>(pub T);

impl<T: Spelt> ToSql for Word<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.0.word().into())
    }
}

impl<T: Spelt> FromSql for Word<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        T::from_word(value.as_str()?).map(Self).ok_or(FromSqlError::InvalidType)
    }
}

impl<T: Spelt> Serialize for Word<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.word().serialize(serializer)
    }
}

impl<'de, T: Spelt> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let word = String::deserialize(deserializer)?;
        T::from_word(&word).map(Self).ok_or_else(|| D::Error::custom(format!("unknown word \"{word}\"")))
    }
}

/// A value stored as JSON text.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0)
            .map(Into::into)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}
