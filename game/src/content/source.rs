//! The text of the content files, and errors that point into it.

use std::collections::BTreeMap;

use include_dir::{Dir, DirEntry, include_dir};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/content");
static MAPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/maps");

/// A mistake in a content file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ContentError {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
}

/// Content files by their path under `assets/`.
#[derive(Clone, Debug)]
pub struct Sources(BTreeMap<String, String>);

impl Sources {
    pub fn embedded() -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.add_folder("content", &CONTENT);
        sources.add_folder("maps", &MAPS);
        sources
    }

    /// Adds a file, or replaces one. Line ends and a byte order mark make no difference.
    pub fn set(&mut self, path: &str, text: &str) {
        self.0.insert(path.into(), text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    /// Changes whenever any file does.
    pub(super) fn digest(&self) -> [u8; 32] {
        let files = self.0.iter().flat_map(|(path, text)| [path.as_bytes(), &[0], text.as_bytes(), &[0]]);
        files.fold(Sha256::new(), Sha256::chain_update).finalize().into()
    }

    /// The names, without `.toml`, of the files in `folder`.
    pub(super) fn stems<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter_map(move |path| path.strip_prefix(folder)?.strip_suffix(".toml"))
    }

    pub(super) fn parse<T: DeserializeOwned>(&self, file: &str) -> Result<T, ContentError> {
        let text = self.get(file).ok_or_else(|| self.blame(file, "", "the file is missing"))?;
        toml::from_str(text).map_err(|error| ContentError {
            file: file.into(),
            line: error.span().map(|span| line_at(text, span.start)),
            cause: error.message().into(),
        })
    }

    /// An error at the first line of `file` that holds `word`.
    pub(super) fn blame(&self, file: &str, word: &str, cause: impl Into<String>) -> ContentError {
        let line = self.get(file).filter(|_| !word.is_empty()).and_then(|text| Some(line_at(text, text.find(word)?)));
        ContentError { file: file.into(), line, cause: cause.into() }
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

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
