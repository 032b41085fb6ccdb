//! Small files that must survive a power cut on FAT32, where a rename is not safe. Each is written in place, with a
//! checksum, and has a twin that is written at another moment.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

const SEAL: &str = "# checksum ";

pub(super) fn write(path: &Path, text: &str) -> io::Result<()> {
    overwrite(path, text.as_bytes())?.sync_all()
}

/// Keeps the space that the file has. If that were freed, a power cut could leave the file pointing at nothing.
pub(super) fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64).map(|()| file)
}

pub(super) fn seal(text: &str) -> String {
    format!("{SEAL}{:08x}\n{text}", crc32fast::hash(text.as_bytes()))
}

/// The text of a sealed file, if it is there and whole.
pub(super) fn read(path: &Path) -> Option<String> {
    let sealed = fs::read_to_string(path).ok()?;
    let (_, text) = sealed.split_once('\n')?;
    (seal(text) == sealed).then(|| text.into())
}

/// Moves a damaged file out of the way, and returns its new name.
pub(super) fn set_aside(path: &Path) -> io::Result<String> {
    let name = path.file_name().unwrap_or_default().display();
    let free = (1..)
        .map(|n| format!("damaged-{n}-{name}"))
        .find(|name| !path.with_file_name(name).exists())
        .unwrap_or_default();
    fs::rename(path, path.with_file_name(&free)).map(|()| free)
}
