//! `Loader`: parses each content file once, for its table, its digest and the locations of its errors.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::digest::digest_file;
use super::location::Location;
use super::source::{ContentError, Sources, line_at};
use super::spec::FileSpec;

pub(super) struct Loader<'a> {
    sources: &'a Sources,
    /// The files that have been read, by path.
    documents: BTreeMap<String, Document<'a>>,
}

struct Document<'a> {
    text: &'a str,
    root: DeValue<'a>,
    digest: [u8; 32],
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, documents: BTreeMap::new() }
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.sources.get(path).is_some()
    }

    pub fn read<T: DeserializeOwned>(&mut self, file: &FileSpec) -> Result<T, ContentError> {
        self.read_path(file.path, file)
    }

    /// Reads every file in `folder`, keyed by its name without `.toml`.
    pub fn read_folder<T: DeserializeOwned>(&mut self, folder: &FileSpec) -> Result<BTreeMap<String, T>, ContentError> {
        let ids = self.sources.files().filter_map(|(path, _)| path.strip_prefix(folder.path)?.strip_suffix(".toml"));
        ids.map(|id| Ok((id.to_owned(), self.read_path(&folder.path_of(id), folder)?))).collect()
    }

    pub fn read_path<T: DeserializeOwned>(&mut self, path: &str, spec: &FileSpec) -> Result<T, ContentError> {
        let missing = || ContentError { file: path.into(), line: None, cause: "the file is missing".into() };
        let text = self.sources.get(path).ok_or_else(missing)?;
        let locate = |error: toml::de::Error| ContentError {
            file: path.into(),
            line: error.span().map(|span| line_at(text.as_bytes(), span.start)),
            cause: error.message().into(),
        };
        let table = DeTable::parse(text).map_err(locate)?;
        let span = table.span();
        let root = DeValue::Table(table.into_inner());
        let value = T::deserialize(ValueDeserializer::from(Spanned::new(span, root.clone()))).map_err(locate)?;
        self.documents.insert(path.into(), Document { text, digest: digest_file(&root, spec), root });
        Ok(value)
    }

    /// Returns the location of a file's root table. Panics if the file has not been read.
    pub fn root(&self, path: &str) -> Location<'_> {
        let (path, document) = self.documents.get_key_value(path).expect("a file is read before it is validated");
        Location::root(path, document.text, &document.root)
    }

    /// Returns a SHA-256 of every file's path and digest. A file that was never parsed is hashed as raw text.
    pub fn digest(&self) -> [u8; 32] {
        let mut sha = Sha256::new();
        for (path, text) in self.sources.files() {
            sha.update(path);
            sha.update([0]);
            sha.update(self.documents.get(path).map_or_else(|| Sha256::digest(text).into(), |read| read.digest));
        }
        sha.finalize().into()
    }
}
