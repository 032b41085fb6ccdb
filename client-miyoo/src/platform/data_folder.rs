//! The data folder on disk, as the saves' `Storage`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use server::os::files;

use super::entropy;
use super::miyoo::Firmware;
use crate::saves::{Durability, Saves, Storage, StorageLock};

/// Returns the data folder to use without `--data-dir`, or `None` if there is no home folder.
pub fn default_path() -> Option<PathBuf> {
    if let Some(firmware) = Firmware::detect() {
        return Some(firmware.saves_folder());
    }
    let data = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(data.or_else(|| Some(std::env::home_dir()?.join(".local/share")))?.join("blackthorn"))
}

/// Loads the saves in `folder`, which is created if it is missing.
pub fn open_saves(folder: &Path) -> Saves {
    Saves::open(Box::new(DataFolder(folder.into())), entropy::secret)
}

/// Loads the saves in `folder`, and never changes a file.
pub fn preview_saves(folder: &Path) -> Saves {
    Saves::preview(Box::new(DataFolder(folder.into())))
}

struct DataFolder(PathBuf);

impl Storage for DataFolder {
    fn location(&self) -> String {
        self.0.display().to_string()
    }

    fn prepare(&self) -> io::Result<()> {
        files::make_folder(&self.0)?;
        Ok(rustix::fs::access(&self.0, rustix::fs::Access::WRITE_OK)?)
    }

    /// Locks the folder. An SD card's file system may lack locks, but the handheld runs only one client at a time.
    fn lock(&self) -> Option<StorageLock> {
        let folder = File::open(&self.0).ok()?;
        folder.lock().ok()?;
        Some(Box::new(folder))
    }

    fn exists(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(name))
    }

    fn write(&self, name: &str, text: &str, durability: Durability) -> io::Result<()> {
        let path = self.0.join(name);
        match durability {
            Durability::Synced => files::overwrite(&path, text.as_bytes())?.sync_all(),
            Durability::Unsynced => files::overwrite(&path, text.as_bytes()).map(drop),
            Durability::Padded => files::overwrite_padded(&path, text, str::to_owned).map(drop),
        }
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.0.join(from), self.0.join(to))
    }

    fn make_private(&self, name: &str) {
        files::make_private(&self.0.join(name));
    }
}
