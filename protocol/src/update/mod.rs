//! Self-update: the exchange with which a client downloads files from a server, and the manifest that lists them.
//!
//! Both must work between any two releases, even with no protocol version in common, so neither may ever change.
//! Nothing here is encrypted: the files are public, and the manifest is signed.

mod exchange;
mod manifest;

pub use self::exchange::{FileReply, FileRequest};
pub use self::manifest::{Manifest, ManifestError, ManifestFile};
