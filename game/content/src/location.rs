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
    /// The files that add rows to this table, if this is the root of a split table.
    parts: &'a [Document<'a>],
}

/// A parsed content file.
pub(super) struct Document<'a> {
    pub path: String,
    pub text: &'a str,
    pub root: DeValue<'a>,
    pub parts: Vec<Document<'a>>,
}

impl<'a> Location<'a> {
    pub fn root(Document { path, text, root, parts }: &'a Document<'a>) -> Self {
        Self { file: path, text, value: Some(root), offset: 0, parts }
    }

    /// Returns the location of a key of this table, in whichever of the table's files has it.
    pub fn key(self, key: &str) -> Self {
        let value_in = |file: Self| file.value.and_then(|table| table.get(key));
        let file = self.files().find(|&file| value_in(file).is_some()).unwrap_or(self);
        file.child(value_in(file))
    }

    /// Pairs each item that was read from the array `key`, in all of this table's files, with its location.
    pub fn split_items<'t, T>(self, key: &'static str, items: &'t [T]) -> impl Iterator<Item = (Self, &'t T)> {
        let locations = self.files().flat_map(move |file| {
            let array = file.value.and_then(|table| table.get(key)?.get_ref().as_array());
            array.into_iter().flatten().map(move |item| file.child(Some(item)))
        });
        locations.zip(items)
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

    fn files(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.parts.iter().map(Self::root))
    }

    fn child(self, value: Option<&'a Spanned<DeValue<'a>>>) -> Self {
        let offset = value.map_or(self.offset, |value| value.span().start);
        Self { value: value.map(Spanned::get_ref), offset, parts: &[], ..self }
    }
}
