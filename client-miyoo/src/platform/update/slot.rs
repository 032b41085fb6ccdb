//! One of the two folders that updates are installed into, with its marker.
//!
//! FAT32 has no journal and no atomic rename, so nothing here renames a file or grows one that exists. A slot's files
//! get their full size before any of their contents, and from then on are only overwritten in place.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use protocol::{Manifest, ManifestFile};
use rustix::fs::{Advice, FallocateFlags};
use server::os::files;
use sha2::{Digest, Sha256};

use super::marker::Marker;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    folder: PathBuf,
    marker_file: PathBuf,
}

impl Slot {
    pub const NAMES: [&str; 2] = ["slot-a", "slot-b"];

    pub fn new(game_folder: &Path, name: &str) -> Self {
        Self { folder: game_folder.join(name), marker_file: game_folder.join(format!("{name}.txt")) }
    }

    pub fn marker(&self) -> Option<Marker> {
        Marker::parse(&fs::read_to_string(&self.marker_file).ok()?)
    }

    /// Replaces the marker, and waits until it is on the card.
    pub fn set_marker(&self, marker: Option<&Marker>) -> io::Result<()> {
        files::overwrite(&self.marker_file, Marker::to_text(marker).as_bytes())?.sync_all()
    }

    /// Returns the bytes that the card would have free if this slot were empty.
    pub fn available_bytes(&self) -> io::Result<u64> {
        let card = rustix::fs::statvfs(self.folder.parent().unwrap_or(&self.folder))?;
        let used: u64 = files::list_dir(&self.folder).filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        Ok(card.f_bavail * card.f_frsize + used)
    }

    /// Whether each of the manifest's files is there at its full size.
    pub fn is_allocated(&self, manifest: &Manifest) -> bool {
        let size = |file: &ManifestFile| fs::metadata(self.folder.join(&file.name)).map(|it| it.len()).ok();
        manifest.files.iter().all(|file| size(file) == Some(file.size.into()))
    }

    /// Empties the slot, and creates the manifest's files, filled with zeros.
    pub fn allocate(&self, manifest: &Manifest) -> io::Result<()> {
        self.set_marker(None)?;
        files::make_folder(&self.folder)?;
        for old_file in files::list_dir(&self.folder) {
            files::remove(&old_file)?;
        }
        for listed in &manifest.files {
            let path = self.folder.join(&listed.name);
            let file = File::options().write(true).create_new(true).mode(0o755).open(&path)?;
            files::sync_parent_dir(&path)?;
            // Syncing the marker writes the allocation table. The file's entry must follow it, or a power cut could
            // leave the entry pointing at free space. If the space cannot be reserved, `set_len` takes it or fails.
            let _ = rustix::fs::fallocate(&file, FallocateFlags::KEEP_SIZE, 0, listed.size.into());
            File::open(&self.marker_file)?.sync_all()?;
            file.set_len(listed.size.into())?;
            file.sync_all()?;
        }
        Ok(())
    }

    pub fn open_for_writing(&self, listed: &ManifestFile) -> io::Result<File> {
        File::options().write(true).open(self.folder.join(&listed.name))
    }

    /// Whether a file has the listed hash. It is read from the card, and not from the page cache.
    pub fn holds(&self, listed: &ManifestFile) -> io::Result<bool> {
        let mut file = File::open(self.folder.join(&listed.name))?;
        file.sync_all()?;
        rustix::fs::fadvise(&file, 0, None, Advice::DontNeed)?;
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 64 * 1024];
        while let count @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
        }
        Ok(hasher.finalize()[..] == listed.sha256)
    }
}
