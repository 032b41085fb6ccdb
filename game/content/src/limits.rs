//! Size limits for custom content files. Their strings are sent to players, and these limits keep every message far
//! below the protocol's maximum, whatever a character owns.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

const MAX_FILE_BYTES: usize = 256 * 1024;
/// The limit for a TOML string value, other than a `name` or an `id`.
const MAX_TEXT_BYTES: usize = 1000;
/// The limit for a TOML key, and for the value of a `name` or an `id`.
const MAX_NAME_BYTES: usize = 100;

pub(super) struct Violation {
    /// The byte offset in the file.
    pub offset: usize,
    pub cause: String,
}

/// Returns the first limit that a file exceeds. Invalid TOML is left for the parser to reject.
pub(super) fn find_violation(text: &str) -> Option<Violation> {
    if text.len() > MAX_FILE_BYTES {
        return Some(Violation { offset: 0, cause: format!("a table's file is at most {} KB", MAX_FILE_BYTES / 1024) });
    }
    check_table(DeTable::parse(text).ok()?.get_ref())
}

fn check_table(table: &DeTable) -> Option<Violation> {
    table.iter().find_map(|(key, value)| match key.get_ref().as_ref() {
        long if long.len() > MAX_NAME_BYTES => {
            Some(Violation { offset: key.span().start, cause: format!("an id is at most {MAX_NAME_BYTES} bytes") })
        }
        key @ ("name" | "id") => check_value(key, value, MAX_NAME_BYTES),
        key => check_value(key, value, MAX_TEXT_BYTES),
    })
}

fn check_value(key: &str, value: &Spanned<DeValue>, max: usize) -> Option<Violation> {
    match value.get_ref() {
        DeValue::String(text) if text.len() > max => {
            let cause = format!("{key} is at most {max} bytes, and this one has {}", text.len());
            Some(Violation { offset: value.span().start, cause })
        }
        DeValue::Array(values) => values.iter().find_map(|value| check_value(key, value, max)),
        DeValue::Table(table) => check_table(table),
        _ => None,
    }
}
