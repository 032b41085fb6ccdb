//! `Location`: the position of a value in a content file, so that a validation error can give its line.

use std::collections::BTreeMap;

use toml::Spanned;
use toml::de::DeValue;

use super::source::{ContentError, line_at};

pub(super) type Validation = Result<(), ContentError>;

/// The position of a value in a parsed file. A value that the file omits has the position of the enclosing table.
#[derive(Clone, Copy)]
pub(super) struct Location<'a> {
    file: &'a str,
    text: &'a str,
    value: Option<&'a DeValue<'a>>,
    /// The byte offset in `text`.
    offset: usize,
}

impl<'a> Location<'a> {
    pub fn root(file: &'a str, text: &'a str, root: &'a DeValue<'a>) -> Self {
        Self { file, text, value: Some(root), offset: 0 }
    }

    pub fn key(self, key: &str) -> Self {
        self.child(self.value.and_then(|table| table.get(key)))
    }

    /// Pairs each item that was read from this array with its location.
    pub fn items<T>(self, items: &[T]) -> impl Iterator<Item = (Self, &T)> {
        let locate = move |index: usize| self.child(self.value.and_then(|array| array.get(index)));
        (0..).map(locate).zip(items)
    }

    /// Pairs each entry that was read from this table with its location.
    pub fn entries<T>(self, table: &BTreeMap<String, T>) -> impl Iterator<Item = (Self, &str, &T)> {
        table.iter().map(move |(id, entry)| (self.key(id), id.as_str(), entry))
    }

    pub fn error(self, cause: impl Into<String>) -> ContentError {
        let line = Some(line_at(self.text.as_bytes(), self.offset));
        ContentError { file: self.file.into(), line, cause: cause.into() }
    }

    /// Fails with `cause` unless `condition` holds.
    pub fn require(self, condition: bool, cause: &str) -> Validation {
        if condition { Ok(()) } else { Err(self.error(cause)) }
    }

    /// Returns the entry for `id`, or fails if `table` has none. `table_name` names the table in the error.
    pub fn require_id<'t, T>(
        self,
        id: &str,
        table: &'t BTreeMap<String, T>,
        table_name: &str,
    ) -> Result<&'t T, ContentError> {
        table.get(id).ok_or_else(|| self.error(format!("\"{id}\" is not in {table_name}")))
    }

    fn child(self, value: Option<&'a Spanned<DeValue<'a>>>) -> Self {
        let offset = value.map_or(self.offset, |value| value.span().start);
        Self { value: value.map(Spanned::get_ref), offset, ..self }
    }
}
