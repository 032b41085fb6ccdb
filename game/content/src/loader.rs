//! `Loader`: parses each content file once, for its table, its digest and the locations of its errors.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::digest::digest_file;
use super::location::{Document, Location};
use super::source::{ContentError, Sources, line_at};
use super::spec::FileSpec;

pub(super) struct Loader<'a> {
    sources: &'a Sources,
    /// The files that have been read, by path.
    documents: BTreeMap<String, Document<'a>>,
    digests: BTreeMap<String, [u8; 32]>,
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, documents: BTreeMap::new(), digests: BTreeMap::new() }
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.sources.get(path).is_some()
    }

    pub fn read<T: DeserializeOwned>(&mut self, file: &FileSpec) -> Result<T, ContentError> {
        self.read_path(file.path, file)
    }

    /// Reads a split table: its own file, and then each file in its parts folder.
    pub fn read_parts<T: DeserializeOwned>(&mut self, spec: &FileSpec) -> Result<Vec<T>, ContentError> {
        let (first, mut document) = self.parse(spec.path, spec)?;
        let mut values = vec![first];
        let folder = spec.parts_folder();
        for (path, _) in self.sources.files().filter(|(path, _)| path.starts_with(&folder)) {
            let (value, part) = self.parse(path, spec)?;
            values.push(value);
            document.parts.push(part);
        }
        self.documents.insert(spec.path.into(), document);
        Ok(values)
    }

    /// Reads a split table that is keyed by id. Of two rows with one id, the first that `read_parts` reads is used.
    pub fn read_rows<T: DeserializeOwned>(&mut self, spec: &FileSpec) -> Result<BTreeMap<String, T>, ContentError> {
        let mut rows = BTreeMap::new();
        for mut part in self.read_parts(spec)?.into_iter().rev() {
            rows.append(&mut part);
        }
        Ok(rows)
    }

    /// Reads every file in `folder`, keyed by its name without `.toml`.
    pub fn read_folder<T: DeserializeOwned>(&mut self, folder: &FileSpec) -> Result<BTreeMap<String, T>, ContentError> {
        let ids = self.sources.files().filter_map(|(path, _)| path.strip_prefix(folder.path)?.strip_suffix(".toml"));
        ids.map(|id| Ok((id.to_owned(), self.read_path(&folder.path_of(id), folder)?))).collect()
    }

    pub fn read_path<T: DeserializeOwned>(&mut self, path: &str, spec: &FileSpec) -> Result<T, ContentError> {
        let (value, document) = self.parse(path, spec)?;
        self.documents.insert(path.into(), document);
        Ok(value)
    }

    fn parse<T: DeserializeOwned>(&mut self, path: &str, spec: &FileSpec) -> Result<(T, Document<'a>), ContentError> {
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
        self.digests.insert(path.into(), digest_file(&root, spec));
        Ok((value, Document { path: path.into(), text, root, parts: Vec::new() }))
    }

    /// Returns the location of a file's root table. Panics if the file has not been read.
    pub fn root(&self, path: &str) -> Location<'_> {
        Location::root(self.documents.get(path).expect("a file is read before it is validated"))
    }

    /// Returns a SHA-256 of every file's path and digest. A file that was never parsed is hashed as raw text.
    pub fn digest(&self) -> [u8; 32] {
        let mut sha = Sha256::new();
        for (path, text) in self.sources.files() {
            sha.update(path);
            sha.update([0]);
            sha.update(self.digests.get(path).copied().unwrap_or_else(|| Sha256::digest(text).into()));
        }
        sha.finalize().into()
    }
}
