//! Formats an admin command's list, as a table and as JSON.

use serde_json::Value;

use super::client::Reply;

/// Formats rows as aligned text columns, and as a JSON array of objects keyed by the headings.
pub(super) fn table_reply<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [Value; N]>) -> Reply {
    fn cell_text(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(values) => values.iter().map(cell_text).collect::<Vec<_>>().join(", "),
            Value::Null => "-".into(),
            other => other.to_string(),
        }
    }
    let rows: Vec<_> = rows.collect();
    let cells = rows.iter().map(|row| row.each_ref().map(cell_text));
    let lines: Vec<[String; N]> = [headings.map(str::to_uppercase)].into_iter().chain(cells).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| lines.iter().map(|it| it[at].chars().count()).fold(0, usize::max));
    let align = |line: &[String; N]| {
        line.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    let object = |row: [Value; N]| Value::Object(headings.map(String::from).into_iter().zip(row).collect());
    Reply { text: lines.iter().map(align).collect::<Vec<_>>().join("\n"), json: rows.into_iter().map(object).collect() }
}
