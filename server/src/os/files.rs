//! Helpers for writing private files that survive a power cut on a FAT32 card. The server and the client both use them.
//!
//! On FAT32, syncing a file writes its directory entry and then the card's whole allocation table, but no other file's
//! entry. Linux makes the card read-only if it meets an entry and a table that disagree, so:
//!
//! - A file that has been deleted or has shrunk is synced at once, before another sync writes its space as free.
//! - Before a file that has grown is synced, its folder is, which writes the table first.
//! - A power cut between those two syncs leaves the file with more space than its length. Setting the length again
//!   frees that space, and is done before the file grows.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// The `f_type` that Linux reports for FAT.
const MSDOS_SUPER_MAGIC: u16 = 0x4d44;
const CHECKSUM_PREFIX: &str = "# checksum ";

/// Creates a private folder if it is missing, and syncs it. Until a new folder's directory entry is written, even
/// synced files inside it can be lost.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    rustix::fs::syncfs(File::open(folder)?)?;
    // Linux's FAT32 driver treats a new folder's blocks as its parent's, so syncing the folder writes none of its
    // entries until the parent has been synced.
    //
    // Errors are ignored: a parent that cannot be opened is not one that this call created.
    for parent in std::path::absolute(folder)?.ancestors().skip(1) {
        let _ = File::open(parent).and_then(|parent| parent.sync_all());
    }
    Ok(())
}

/// Opens a file for reading and writing, without truncating it. A new file is private from creation, and its directory
/// entry is synced, which syncing the file does not do.
pub fn open_private(path: &Path) -> io::Result<File> {
    let is_new = !path.exists();
    let file = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
    if is_new {
        sync_parent_dir(path)?;
    }
    Ok(file)
}

/// Removes group and other permissions from a file or folder. This is best effort, because FAT32 has no permissions.
pub fn make_private(path: &Path) {
    if let Ok(mode) = fs::metadata(path).map(|file| file.mode() & 0o777)
        && mode & 0o077 != 0
    {
        let _ = fs::set_permissions(path, Permissions::from_mode(mode & 0o700));
    }
}

/// Overwrites a private file in place, so that it keeps its allocated space. The caller decides whether to sync it.
pub fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = open_private(path)?;
    write_growing(&mut file, path, bytes)?;
    file.set_len(bytes.len() as u64)?;
    Ok(file)
}

/// Appends to a file that exists. The caller decides whether to sync it.
pub fn append(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = File::options().append(true).open(path)?;
    write_growing(&mut file, path, bytes)?;
    Ok(file)
}

/// Writes bytes that may make a file grow, in the order that FAT32 needs.
fn write_growing(file: &mut File, path: &Path, bytes: &[u8]) -> io::Result<()> {
    if !is_on_fat(path) {
        return file.write_all(bytes);
    }
    let before = file.metadata()?;
    file.set_len(before.len())?;
    file.write_all(bytes)?;
    if file.metadata()?.blocks() > before.blocks() { sync_parent_dir(path) } else { Ok(()) }
}

/// Returns whether an existing file is on a FAT file system.
pub(crate) fn is_on_fat(path: &Path) -> bool {
    cfg!(target_os = "linux") && rustix::fs::statfs(path).is_ok_and(|it| it.f_type.try_into() == Ok(MSDOS_SUPER_MAGIC))
}

/// Overwrites a file that changes too often to sync each time. It is synced only when its length changes, because an
/// unsynced change of length can damage a FAT32 card (see the module's comment). To make that rare, `text` is padded
/// with spaces before `wrap` turns it into the file's contents.
pub fn overwrite_padded(path: &Path, text: &str, wrap: fn(&str) -> String) -> io::Result<File> {
    let length = fs::metadata(path).map_or(0, |file| file.len() as usize);
    let needed = wrap(text).len();
    let padded = if needed <= length { length } else { needed.next_power_of_two() };
    let file = overwrite(path, wrap(&(text.to_owned() + &" ".repeat(padded - needed))).as_bytes())?;
    if padded != length {
        file.sync_all()?;
    }
    Ok(file)
}

/// Returns `text` prefixed with a line that holds its CRC-32.
pub fn with_checksum(text: &str) -> String {
    format!("{CHECKSUM_PREFIX}{:08x}\n{text}", crc32fast::hash(text.as_bytes()))
}

/// Returns the text of a file that was written [`with_checksum`], or `None` if it is missing or corrupt.
pub fn read_checked(path: &Path) -> Option<String> {
    let contents = fs::read_to_string(path).ok()?;
    let (_, text) = contents.split_once('\n')?;
    (with_checksum(text) == contents).then(|| text.into())
}

/// Deletes a file, and syncs its folder.
pub fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file).and_then(|()| sync_parent_dir(file))
}

pub(crate) fn remove_if_present(file: &Path) -> io::Result<()> {
    match remove(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Syncs the directory that contains, or contained, `file`.
pub fn sync_parent_dir(file: &Path) -> io::Result<()> {
    let file = std::path::absolute(file)?;
    File::open(file.parent().unwrap_or(&file))?.sync_all()
}

/// Lists a folder's entries. The list is empty if the folder cannot be read.
pub fn list_dir(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Returns the device and inode numbers, which show whether a path still refers to the file that was opened.
pub(crate) fn inode(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_padded_file_never_shrinks_and_seldom_grows() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("summary");
        let lengths = [300, 400, 10, 600, 900].map(|length| {
            let text = "x".repeat(length);
            let file = overwrite_padded(&path, &text, with_checksum).unwrap();
            assert_eq!(read_checked(&path).unwrap().trim_end(), text);
            file.metadata().unwrap().len()
        });
        assert_eq!(lengths, [512, 512, 512, 1024, 1024]);
    }
}
