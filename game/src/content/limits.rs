//! Size limits for custom content files. Their strings are sent to players, and these limits keep every message far
//! below the protocol's maximum, whatever a character owns.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

const MAX_FILE: usize = 256 * 1024;
/// The limit for any string value.
const MAX_TEXT: usize = 1000;
/// The limit for a key, a name or an id.
const MAX_NAME: usize = 100;

/// Returns the byte offset and description of the first limit that a file exceeds. Invalid TOML is left for the parser
/// to reject.
pub(super) fn excess(text: &str) -> Option<(usize, String)> {
    if text.len() > MAX_FILE {
        return Some((0, format!("a table's file is at most {} KB", MAX_FILE / 1024)));
    }
    in_table(DeTable::parse(text).ok()?.get_ref())
}

fn in_table(table: &DeTable) -> Option<(usize, String)> {
    table.iter().find_map(|(key, value)| match key.get_ref().as_ref() {
        long if long.len() > MAX_NAME => Some((key.span().start, format!("an id is at most {MAX_NAME} bytes"))),
        key @ ("name" | "id") => in_value(key, value, MAX_NAME),
        key => in_value(key, value, MAX_TEXT),
    })
}

fn in_value(key: &str, value: &Spanned<DeValue>, max: usize) -> Option<(usize, String)> {
    match value.get_ref() {
        DeValue::String(text) if text.len() > max => {
            Some((value.span().start, format!("{key} is at most {max} bytes, and this one has {}", text.len())))
        }
        DeValue::Array(values) => values.iter().find_map(|value| in_value(key, value, max)),
        DeValue::Table(table) => in_table(table),
        _ => None,
    }
}
