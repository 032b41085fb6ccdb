//! Detects damaged save files with a checksum, and sets them aside.

use std::io;

use super::storage::Storage;

/// Returns `text` prefixed with a line that holds its CRC-32.
pub(super) fn with_checksum(text: &str) -> String {
    format!("# checksum {:08x}\n{text}", crc32fast::hash(text.as_bytes()))
}

pub(super) fn read_text(storage: &dyn Storage, name: &str) -> io::Result<String> {
    io::read_to_string(storage.read(name)?.as_slice())
}

/// Returns the text of a file that was written [`with_checksum`], or `None` if it is missing or corrupt.
pub(super) fn read_checked(storage: &dyn Storage, name: &str) -> Option<String> {
    let contents = read_text(storage, name).ok()?;
    let (_, text) = contents.split_once('\n')?;
    (with_checksum(text) == contents).then(|| text.into())
}

/// Renames a damaged file, so that it is kept but no longer read. Returns its new name.
pub(super) fn set_aside(storage: &dyn Storage, name: &str) -> io::Result<String> {
    let mut new_names = (1..).map(|number| format!("damaged-{number}-{name}"));
    let new_name = new_names.find(|new_name| !storage.exists(new_name)).unwrap_or_default();
    storage.rename(name, &new_name)?;
    storage.make_private(&new_name);
    Ok(new_name)
}
