//! The handheld's update, which the server only carries: the client checks its signature.

mod download;
mod folder;
mod limiter;

use std::path::Path;

use anyhow::Result;
use protocol::Manifest;

pub(crate) use self::download::serve_downloads;
use self::folder::UpdateFolder;
use self::limiter::DownloadLimiter;

/// The update that a server offers, and the limits on downloading it. The default offers none.
#[derive(Default)]
pub struct Updates(Option<Offer>);

struct Offer {
    folder: UpdateFolder,
    limiter: DownloadLimiter,
}

impl Updates {
    /// Opens a folder like `dist/updates/`, to send at `bytes_per_second` to all clients together.
    pub fn open(folder: &Path, bytes_per_second: u32) -> Result<Self> {
        Ok(Self(Some(Offer { folder: UpdateFolder::open(folder)?, limiter: DownloadLimiter::new(bytes_per_second) })))
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.0.as_ref().map(|offer| &offer.folder.manifest)
    }
}
