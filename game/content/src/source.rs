//! The source text of the content files, and errors that name a file and line.

use std::collections::BTreeMap;

use include_dir::{Dir, DirEntry, include_dir};

use super::limits::{Violation, find_violation};

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../assets/content");
static MAPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../assets/maps");
/// The folders in which custom content may add files of any name.
pub const EXTENSIBLE_FOLDERS: [&str; 11] = [
    "content/biomes",
    "content/bosses",
    "content/dialogue",
    "content/enemies",
    "content/hunters",
    "content/modifiers",
    "content/portals",
    "content/rulesets",
    "content/traps",
    "content/uniques",
    "maps",
];

/// An error in a content file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ContentError {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
}

/// The text of each content file, keyed by its path under `assets/`.
#[derive(Clone, Debug)]
pub struct Sources(BTreeMap<String, String>);

impl Sources {
    pub fn embedded() -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.add_folder("content", &CONTENT);
        sources.add_folder("maps", &MAPS);
        sources
    }

    /// Returns each file's path and text.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// Adds or replaces a file from a custom content folder. Rejects one that is empty, not UTF-8, over the size
    /// limits, or at a path that the game never reads.
    pub fn override_file(&mut self, path: &str, bytes: &[u8]) -> Result<(), ContentError> {
        let make_error = |line, cause: &str| ContentError { file: path.into(), line, cause: cause.into() };
        let is_extension = path.rsplit_once('/').is_some_and(|(folder, _)| EXTENSIBLE_FOLDERS.contains(&folder));
        if !self.0.contains_key(path) && !is_extension {
            return Err(make_error(None, "the game reads no file of this name; check its spelling"));
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            make_error(Some(line_at(bytes, error.valid_up_to())), "the file must be saved as UTF-8")
        })?;
        if text.trim().is_empty() {
            return Err(make_error(None, "the file is empty; remove it to use the built-in one"));
        }
        if path.starts_with("content/")
            && let Some(Violation { offset, cause }) = find_violation(text)
        {
            return Err(make_error(Some(line_at(text.as_bytes(), offset)), &cause));
        }
        self.set(path, text);
        Ok(())
    }

    /// Adds or replaces a file without checks. Normalises line endings and strips a byte order mark.
    pub fn set(&mut self, path: &str, text: &str) {
        self.0.insert(path.into(), text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    fn add_folder(&mut self, prefix: &str, folder: &Dir) {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(inner) => self.add_folder(prefix, inner),
                DirEntry::File(file) => {
                    let path = format!("{prefix}/{}", file.path().display());
                    self.set(&path, &String::from_utf8_lossy(file.contents()));
                }
            }
        }
    }
}

/// Returns the number, from 1, of the line that holds the byte at `offset`.
pub(super) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
