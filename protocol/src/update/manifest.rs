//! `Manifest`: the signed description of one release of the client.

use serde::{Deserialize, Serialize};

const MAX_FILES: usize = 16;
const MAX_NAME_BYTES: usize = 64;
const MAX_VERSION_BYTES: usize = 16;

/// The contents of `manifest.json`. A later release may add keys, which earlier ones ignore.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The program's name.
    pub product: String,
    /// The Rust target that the program was built for.
    pub target: String,
    /// The version that players are shown.
    pub version: String,
    /// A number that is higher in every later release.
    pub serial: u64,
    /// The files to install.
    pub files: Vec<ManifestFile>,
}

/// One file of an update.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ManifestFile {
    /// The file's name, without a folder.
    pub name: String,
    /// The file's size, in bytes. FAT32 holds no larger file.
    pub size: u32,
    /// The SHA-256 of the file's contents.
    #[serde(with = "hex")]
    pub sha256: [u8; 32],
}

/// The reason why a manifest cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's error text documents it")]
pub enum ManifestError {
    #[error("its version is not a plain word of up to {MAX_VERSION_BYTES} characters")]
    Version,
    #[error("it lists more than {MAX_FILES} files")]
    TooManyFiles,
    #[error("a file's name is repeated, or is not a plain word of up to {MAX_NAME_BYTES} characters")]
    FileName,
    #[error("it does not list the program")]
    NoProgram,
}

impl Manifest {
    /// The manifest's file name.
    pub const FILE: &str = "manifest.json";
    /// The file name of the manifest's signature, in minisign's format.
    pub const SIGNATURE_FILE: &str = "manifest.json.minisig";
    /// The maximum size of the manifest, and of its signature, in bytes.
    pub const MAX_BYTES: u64 = 16 * 1024;
    /// The game's `product`, which is also the name of its program among the `files`.
    pub const PRODUCT: &str = "blackthorn";

    /// Checks that the names are safe to use as paths and to show. It does not check the signature.
    pub fn validate(&self) -> Result<(), ManifestError> {
        let count = |name: &str| self.files.iter().filter(|file| file.name.eq_ignore_ascii_case(name)).count();
        if !is_plain_word(&self.version, MAX_VERSION_BYTES) {
            Err(ManifestError::Version)
        } else if self.files.len() > MAX_FILES {
            Err(ManifestError::TooManyFiles)
        } else if !self.files.iter().all(|file| is_plain_word(&file.name, MAX_NAME_BYTES) && count(&file.name) == 1) {
            Err(ManifestError::FileName)
        } else if !self.files.iter().any(|file| file.name == self.product) {
            Err(ManifestError::NoProgram)
        } else {
            Ok(())
        }
    }

    /// Returns the size of all the files together, in bytes.
    pub fn total_bytes(&self) -> u64 {
        self.files.iter().map(|file| u64::from(file.size)).sum()
    }
}

fn is_plain_word(text: &str, max_bytes: usize) -> bool {
    text.len() <= max_bytes
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_+".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn manifest(version: &str, names: &[&str]) -> Manifest {
        let files = names.iter().map(|&name| ManifestFile { name: name.into(), size: 1, sha256: [0; 32] }).collect();
        Manifest { product: "blackthorn".into(), target: String::new(), version: version.into(), serial: 1, files }
    }

    #[test]
    fn no_name_can_leave_its_folder_or_replace_another_file() {
        assert_eq!(manifest("0.2.0-rc.1+x", &["blackthorn", "LICENSES.txt"]).validate(), Ok(()));
        for name in ["../launch.sh", "..", "/etc/passwd", "a/b", "", "a b", "BLACKTHORN", &"a".repeat(65)] {
            assert_eq!(manifest("1", &["blackthorn", name]).validate(), Err(ManifestError::FileName), "{name}");
        }
        assert_eq!(manifest("1 good", &["blackthorn"]).validate(), Err(ManifestError::Version));
        assert_eq!(manifest("1", &["other"]).validate(), Err(ManifestError::NoProgram));
        assert_eq!(manifest("1", &["blackthorn"; 17]).validate(), Err(ManifestError::TooManyFiles));
    }
}
