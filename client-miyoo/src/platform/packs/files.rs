//! `PackFiles`: the files of one pack, whether it is built in, a folder or a zip.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, DirEntry};
use parking_lot::Mutex;
use server::os::content_dir::list_files;
use zip::ZipArchive;

pub(super) const MANIFEST: &str = "pack.toml";
const MAX_FILES: usize = 10_000;
const MAX_ZIP_BYTES: u64 = 200_000_000;

enum Source {
    Embedded(&'static Dir<'static>),
    Folder(PathBuf),
    Zip(Mutex<ZipArchive<BufReader<File>>>),
}

/// A file's path in its source, and its size in bytes.
type Stored = (String, u64);

#[derive(Clone)]
pub(super) struct PackFiles {
    source: Arc<Source>,
    /// The files, by their paths from the manifest's folder.
    files: Arc<BTreeMap<String, Stored>>,
}

impl PackFiles {
    pub fn embedded(dir: &'static Dir<'static>) -> Result<Self> {
        let inner = dir.entries().iter().chain(dir.dirs().flat_map(Dir::entries)).filter_map(DirEntry::as_file);
        let stored = inner.map(|file| (file.path().to_string_lossy().into_owned(), file.contents().len() as u64));
        Self::new(Source::Embedded(dir), stored.collect())
    }

    /// Opens a folder or a zip.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let sized = |file: String| Ok((fs::metadata(path.join(&file)).with_context(|| file.clone())?.len(), file));
            let stored = list_files(path)?.into_iter().map(|file| sized(file).map(|(size, file)| (file, size)));
            return Self::new(Source::Folder(path.into()), stored.collect::<Result<_>>()?);
        }
        let file = File::open(path)?;
        ensure!(file.metadata()?.len() <= MAX_ZIP_BYTES, "a zip is at most 200 MB");
        let mut zip = ZipArchive::new(BufReader::new(file)).context("it is not a whole zip")?;
        let mut stored = Vec::new();
        for index in 0..zip.len().min(MAX_FILES + 1) {
            let entry = zip.by_index_raw(index).context("it is not a whole zip")?;
            stored.push((entry.name()?.into_owned(), entry.size()));
        }
        Self::new(Source::Zip(zip.into()), stored)
    }

    /// Finds the manifest, which may be in a folder that wraps the pack, as it is in most zips.
    fn new(source: Source, stored: Vec<Stored>) -> Result<Self> {
        ensure!(stored.len() <= MAX_FILES, "a pack has at most {MAX_FILES} files");
        let mut files: Vec<(String, Stored)> = stored.into_iter().map(|it| (it.0.replace('\\', "/"), it)).collect();
        files.retain(|(path, _)| !path.ends_with('/') && !path.split('/').any(is_hidden));
        let name_of = |path: &str| path.rsplit('/').next().unwrap_or_default().to_lowercase();
        let manifests = files.iter().map(|(path, _)| path).filter(|path| name_of(path).starts_with(MANIFEST));
        let Some(manifest) = manifests.min_by_key(|path| path.len()).cloned() else { bail!("it has no {MANIFEST}") };
        let Some(root) = manifest.strip_suffix(MANIFEST) else { bail!("{manifest} must be called {MANIFEST}") };
        let inside = files.into_iter().filter_map(|(path, stored)| Some((path.strip_prefix(root)?.to_owned(), stored)));
        Ok(Self { source: source.into(), files: Arc::new(inside.collect()) })
    }

    /// Returns each file's path and size, in order of path.
    pub fn list(&self) -> impl Iterator<Item = (&str, u64)> {
        self.files.iter().map(|(path, (_, size))| (path.as_str(), *size))
    }

    /// Reads a whole file, unless it is longer than `max_bytes`. The error does not name the file.
    pub fn read(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let bytes = self.read_start(path, max_bytes + 1)?;
        ensure!(bytes.len() as u64 <= max_bytes, "it is over its limit of {} kB", max_bytes / 1000);
        Ok(bytes)
    }

    pub fn read_text(&self, path: &str, max_bytes: u64) -> Result<String> {
        let text =
            self.read(path, max_bytes).and_then(|bytes| String::from_utf8(bytes).ok().context("save it as UTF-8"));
        text.with_context(|| path.to_owned())
    }

    /// Reads at most the first `count` bytes of a file. A zip that lies about a size therefore cannot fill the memory.
    pub fn read_start(&self, path: &str, count: u64) -> Result<Vec<u8>> {
        let (stored, size) = self.files.get(path).context("there is no such file")?;
        let mut bytes = Vec::with_capacity(count.min(*size) as usize);
        match &*self.source {
            Source::Embedded(dir) => {
                dir.get_file(stored).map_or(&[][..], |it| it.contents()).take(count).read_to_end(&mut bytes)
            }
            Source::Folder(folder) => File::open(folder.join(stored))?.take(count).read_to_end(&mut bytes),
            Source::Zip(zip) => zip.lock().by_name(stored)?.take(count).read_to_end(&mut bytes),
        }?;
        Ok(bytes)
    }
}

/// Returns whether a file or folder is one that an operating system leaves beside a person's own.
pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && name != "." || name == "__MACOSX"
}
