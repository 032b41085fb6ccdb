//! The files of an update on disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use protocol::Manifest;

/// The manifest, its signature and the files that it lists. They are opened once, so that no request names a path.
pub(super) struct UpdateFolder {
    pub manifest: Manifest,
    files: BTreeMap<String, OfferedFile>,
}

#[derive(Clone)]
pub(super) struct OfferedFile {
    file: Arc<File>,
    pub size: u64,
}

impl UpdateFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        let mut files = BTreeMap::new();
        for name in [Manifest::FILE, Manifest::SIGNATURE_FILE] {
            let offered = OfferedFile::open(&folder.join(name))?;
            ensure!(offered.size <= Manifest::MAX_BYTES, "{} is too long", folder.join(name).display());
            files.insert(name.to_owned(), offered);
        }
        let manifest = parse_manifest(&files[Manifest::FILE].file)
            .with_context(|| format!("{} is not an update's manifest", folder.join(Manifest::FILE).display()))?;
        for listed in &manifest.files {
            let path = folder.join(&listed.name);
            let offered = OfferedFile::open(&path)?;
            let (size, listed_size) = (offered.size, u64::from(listed.size));
            ensure!(size == listed_size, "{} has {size} bytes, and its manifest says {listed_size}", path.display());
            files.insert(listed.name.clone(), offered);
        }
        Ok(Self { manifest, files })
    }

    pub fn file(&self, name: &str) -> Option<&OfferedFile> {
        self.files.get(name)
    }
}

fn parse_manifest(mut file: &File) -> Result<Manifest> {
    let mut json = Vec::new();
    file.read_to_end(&mut json)?;
    let manifest: Manifest = serde_json::from_slice(&json)?;
    manifest.validate()?;
    Ok(manifest)
}

impl OfferedFile {
    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { size: file.metadata()?.len(), file: file.into() })
    }

    /// Reads on a blocking thread, so that a slow disk delays no player.
    pub async fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let file = self.file.clone();
        let read = move || {
            let mut bytes = vec![0; length];
            file.read_exact_at(&mut bytes, offset).map(|()| bytes)
        };
        tokio::task::spawn_blocking(read).await?
    }
}
