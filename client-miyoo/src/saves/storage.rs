//! `Storage`: the flat set of named files that saves are kept in. The platform provides it.

use std::any::Any;
use std::io;

/// How a write is protected against a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// The file is on the disk when the write returns.
    Synced,
    /// The file is not synced, so a power cut may lose the write. Use this only if the file's length stays the same: on
    /// a FAT32 card, a power cut after an unsynced change of length can corrupt the file system, which Linux then makes
    /// read-only.
    Unsynced,
    /// The text is padded with spaces so that the file's length seldom changes, and is synced only when it does.
    Padded,
}

/// An exclusive lock on a [`Storage`] against other running clients, released on drop.
pub type StorageLock = Box<dyn Any>;

/// A flat set of named files for the player's saves, such as the data folder.
pub trait Storage {
    /// Returns the storage's path or name, for error messages.
    fn location(&self) -> String;

    /// Creates the storage if it is missing, and checks that it can be written to.
    fn prepare(&self) -> io::Result<()>;

    /// Waits for exclusive access. Returns `None` if the storage does not support locks.
    fn lock(&self) -> Option<StorageLock>;

    fn exists(&self, name: &str) -> bool;

    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Overwrites a file in place. A new file is readable only by its owner.
    fn write(&self, name: &str, text: &str, durability: Durability) -> io::Result<()>;

    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    /// Makes a file readable only by its owner, if the storage supports permissions.
    fn make_private(&self, name: &str);
}

/// A storage that discards what is written to it. It reads from the storage inside it, or else is empty.
pub(super) struct ReadOnlyStorage(pub Option<Box<dyn Storage>>);

impl Storage for ReadOnlyStorage {
    fn location(&self) -> String {
        String::new()
    }

    fn prepare(&self) -> io::Result<()> {
        Ok(())
    }

    fn lock(&self) -> Option<StorageLock> {
        None
    }

    fn exists(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|storage| storage.exists(name))
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.0.as_ref().ok_or(io::ErrorKind::NotFound)?.read(name)
    }

    fn write(&self, _: &str, _: &str, _: Durability) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, _: &str, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn make_private(&self, _: &str) {}
}
