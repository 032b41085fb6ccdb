//! Conversions between game values and SQL columns. The stored names must never change, even if the protocol does.

use std::str::FromStr;

use game::content::Task;
use game::progression::bounty::Period;
use game::progression::codex::CodexSubject;
use protocol::{Currency, NoticeKind, Rarity, Slot};
use rusqlite::Row;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An enum that is stored as a fixed name for each value.
pub(crate) trait DbEnum: Copy {
    fn db_name(self) -> &'static str;
    fn from_db_name(name: &str) -> Option<Self>;
}

/// Marks an enum that is stored under its `strum` names (`IntoStaticStr` and `EnumString`).
pub(crate) trait StrumNamed: Copy + Into<&'static str> + FromStr {}

impl<T: StrumNamed> DbEnum for T {
    fn db_name(self) -> &'static str {
        self.into()
    }

    fn from_db_name(name: &str) -> Option<Self> {
        name.parse().ok()
    }
}

impl StrumNamed for NoticeKind {}

/// Implements [`DbEnum`] for another crate's enum, so that renaming a variant there cannot change what is stored.
macro_rules! db_names {
    ($type:ty { $($variant:ident $(($field:path))? => $name:literal,)* }) => {
        impl DbEnum for $type {
            fn db_name(self) -> &'static str {
                match self {
                    $(Self::$variant $(($field))? => $name,)*
                }
            }

            fn from_db_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant $(($field))?),)*
                    _ => None,
                }
            }
        }
    };
}

db_names!(Slot {
    Weapon => "weapon",
    Offhand => "offhand",
    Head => "head",
    Body => "body",
    Boots => "boots",
    Charm => "charm",
});

db_names!(Rarity {
    Common => "common",
    Uncommon => "uncommon",
    Rare => "rare",
    Epic => "epic",
    Legendary => "legendary",
});

// Each currency's name is also a column of `characters`.
db_names!(Currency {
    Crux => "crux",
    Aether => "aether",
    Core => "core",
    Potion => "potion",
    Bank => "bank",
    Token => "token",
});

db_names!(Period {
    Daily => "daily",
    Weekly => "weekly",
});

db_names!(Task {
    Kill => "kill",
    Extract => "extract",
    Hunt => "hunt",
    Fetch => "fetch",
    Escort => "escort",
    Collect(Rarity::Common) => "collect common",
    Collect(Rarity::Uncommon) => "collect uncommon",
    Collect(Rarity::Rare) => "collect rare",
    Collect(Rarity::Epic) => "collect epic",
    Collect(Rarity::Legendary) => "collect legendary",
});

db_names!(CodexSubject {
    Enemy => "foe",
    Biome => "biome",
    Unique => "unique",
});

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
        T::from_db_name(&name).map(Self).ok_or_else(|| D::Error::custom(format!("unknown enum name \"{name}\"")))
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

/// Extends `Row` with getters for enum, JSON and nullable id columns.
pub(crate) trait RowExt {
    fn get_enum<T: DbEnum>(&self, column: &str) -> rusqlite::Result<T>;
    fn get_json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<T>;
    fn get_optional_json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<Option<T>>;
    /// Reads a nullable id. `wrap` is the id type's constructor.
    fn get_optional_id<T>(&self, column: &str, wrap: fn(i64) -> T) -> rusqlite::Result<Option<T>>;
}

impl RowExt for Row<'_> {
    fn get_enum<T: DbEnum>(&self, column: &str) -> rusqlite::Result<T> {
        Ok(self.get::<_, Text<T>>(column)?.0)
    }

    fn get_json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<T> {
        Ok(self.get::<_, Json<T>>(column)?.0)
    }

    fn get_optional_json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Json<T>>>(column)?.map(|json| json.0))
    }

    fn get_optional_id<T>(&self, column: &str, wrap: fn(i64) -> T) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<i64>>(column)?.map(wrap))
    }
}

/// Reads a row that has only one column.
pub(crate) fn scalar<T: FromSql>(row: &Row) -> rusqlite::Result<T> {
    row.get(0)
}
