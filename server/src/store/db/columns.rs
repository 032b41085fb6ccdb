//! Conversions between game values and SQL columns. The stored names must never change, even if the protocol does.

use game::content::Task;
use game::progression::bounty::Period;
use game::progression::codex::CodexSubject;
use protocol::{Currency, Rarity, Slot};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An enum that is stored as a fixed name for each value.
pub(crate) trait DbEnum: Copy + 'static {
    const ALL: &[Self];
    fn db_name(self) -> &'static str;

    fn from_db_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.db_name() == name)
    }
}

impl DbEnum for Slot {
    const ALL: &[Self] = &Self::ALL;
    fn db_name(self) -> &'static str {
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

impl DbEnum for Rarity {
    const ALL: &[Self] = &Self::ALL;
    fn db_name(self) -> &'static str {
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
impl DbEnum for Currency {
    const ALL: &[Self] = &[Self::Crux, Self::Aether, Self::Core, Self::Potion, Self::Bank, Self::Token];
    fn db_name(self) -> &'static str {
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

impl DbEnum for Period {
    const ALL: &[Self] = &Self::ALL;
    fn db_name(self) -> &'static str {
        match self {
            Self::Daily => "daily",
            Self::Weekly => "weekly",
        }
    }
}

impl DbEnum for Task {
    const ALL: &[Self] = {
        use Rarity::*;
        use Task::*;
        &[Kill, Extract, Collect(Common), Collect(Uncommon), Collect(Rare), Collect(Epic), Collect(Legendary)]
    };
    fn db_name(self) -> &'static str {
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

impl DbEnum for CodexSubject {
    const ALL: &[Self] = &[Self::Enemy, Self::Biome, Self::Unique];
    fn db_name(self) -> &'static str {
        match self {
            Self::Enemy => "foe",
            Self::Biome => "biome",
            Self::Unique => "unique",
        }
    }
}

/// An enum stored as its `db_name`, in a column or in JSON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text<T>(pub T);

impl<T: DbEnum> ToSql for Text<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.0.db_name().into())
    }
}

impl<T: DbEnum> FromSql for Text<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        T::from_db_name(value.as_str()?).map(Self).ok_or(FromSqlError::InvalidType)
    }
}

impl<T: DbEnum> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.db_name().serialize(serializer)
    }
}

impl<'de, T: DbEnum> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        T::from_db_name(&name).map(Self).ok_or_else(|| D::Error::custom(format!("unknown word \"{name}\"")))
    }
}

/// A value stored as JSON text.
pub(crate) struct Json<T>(pub T);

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
