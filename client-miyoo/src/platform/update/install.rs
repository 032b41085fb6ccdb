//! Installs an update into a slot: makes room, downloads, verifies, and writes the slot's marker last.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::mpsc::Sender;
use std::time::Duration;

use protocol::{Gauge, Manifest, ManifestFile};

use super::download::{DownloadConnection, DownloadError};
use super::marker::{Marker, SlotState};
use super::slot::Slot;
use crate::net::transport::Address;
use crate::net::updater::{InstallEvent, SavedRunPolicy};

/// The space that an update leaves free, so that the saves can still grow and be migrated.
const RESERVED_BYTES: u64 = 16_000_000;
/// How often the progress is synced to the card, and so the most that a power cut loses.
const CHECKPOINT_BYTES: u64 = 1024 * 1024;
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// The offline world's saved runs. An error is a sentence for the player.
pub trait SavedRuns: Send {
    fn exist(&self) -> Result<bool, String>;

    /// Ends them as extractions.
    fn extract(&self) -> Result<(), String>;
}

/// The reason why an installation has ended early, as a sentence for the player.
#[derive(Debug, thiserror::Error)]
enum InstallError {
    #[error("The player stopped the download.")]
    Stopped,
    #[error(transparent)]
    Download(#[from] DownloadError),
    #[error("The card is too full for the update. Free {0} MB on it.")]
    CardFull(u64),
    #[error("The update cannot be written to the card: {}.", .0.kind())]
    Card(#[from] io::Error),
    #[error("The update is refused: its file {0} is not the one that was signed.")]
    WrongHash(String),
    #[error("{0}")]
    OfflineWorld(String),
}

pub(super) struct Installer {
    pub server: Address,
    pub manifest: Manifest,
    pub slot: Slot,
    pub events: Sender<InstallEvent>,
}

impl Installer {
    pub fn run(self, saved_runs: &dyn SavedRuns, policy: SavedRunPolicy) {
        let ending = self.install(saved_runs, policy).unwrap_or_else(|error| InstallEvent::Failed(error.to_string()));
        tracing::info!("update to version {}: {ending:?}", self.manifest.version);
        // The player may have left.
        let _ = self.events.send(ending);
    }

    fn install(&self, saved_runs: &dyn SavedRuns, policy: SavedRunPolicy) -> Result<InstallEvent, InstallError> {
        if policy == SavedRunPolicy::Stop && saved_runs.exist().map_err(InstallError::OfflineWorld)? {
            return Ok(InstallEvent::FoundSavedRun);
        }
        let mut received = self.prepare_slot()?;
        let mut file_start = 0;
        for listed in &self.manifest.files {
            self.download_with_retries(listed, file_start, &mut received)?;
            file_start += u64::from(listed.size);
        }

        self.report_progress(received)?;
        self.report(InstallEvent::Verifying)?;
        for listed in &self.manifest.files {
            if !self.slot.holds(listed)? {
                self.mark(SlotState::Loading, 0)?;
                return Err(InstallError::WrongHash(listed.name.clone()));
            }
        }
        if policy == SavedRunPolicy::Extract {
            saved_runs.extract().map_err(InstallError::OfflineWorld)?;
        }
        self.mark(SlotState::New, 0)?;
        Ok(InstallEvent::Installed)
    }

    /// Makes the slot ready for the files' contents. Returns the bytes that an earlier download has left in it.
    fn prepare_slot(&self) -> Result<u64, InstallError> {
        let is_this_download = |it: &Marker| it.state == SlotState::Loading && it.serial == self.manifest.serial;
        if let Some(marker) = self.slot.marker().filter(is_this_download)
            && self.slot.is_allocated(&self.manifest)
        {
            return Ok(marker.count);
        }
        let missing = (self.manifest.total_bytes() + RESERVED_BYTES).saturating_sub(self.slot.available_bytes()?);
        if missing > 0 {
            return Err(InstallError::CardFull(missing.div_ceil(1_000_000)));
        }
        self.slot.allocate(&self.manifest)?;
        self.mark(SlotState::Loading, 0)?;
        Ok(0)
    }

    /// Downloads the rest of one file. `received` counts the bytes of all the files, among which this one's begin at
    /// `file_start`.
    fn download_with_retries(
        &self,
        listed: &ManifestFile,
        file_start: u64,
        received: &mut u64,
    ) -> Result<(), InstallError> {
        if *received >= file_start + u64::from(listed.size) {
            return Ok(());
        }
        let file = self.slot.open_for_writing(listed)?;
        self.report_progress(*received)?;
        loop {
            let before = *received;
            let outcome = self.download(listed, &file, file_start, received);
            if *received > before {
                self.checkpoint(&file, *received)?;
            }
            match outcome {
                Err(InstallError::Download(error)) if error.is_temporary() => {
                    self.report(InstallEvent::Interrupted(error.to_string()))?;
                    std::thread::sleep(RETRY_DELAY);
                }
                outcome => return outcome,
            }
        }
    }

    /// Downloads over one connection, and never reads past the signed size.
    fn download(
        &self,
        listed: &ManifestFile,
        file: &File,
        file_start: u64,
        received: &mut u64,
    ) -> Result<(), InstallError> {
        let size = u64::from(listed.size);
        let mut connection = DownloadConnection::open(&self.server)?;
        let sent = connection.request(&listed.name, *received - file_start)?;
        if sent != size {
            return Err(DownloadError::WrongSize { name: listed.name.clone(), sent, allowed: size }.into());
        }
        let mut buffer = vec![0; 32 * 1024];
        let mut synced = *received;
        while *received < file_start + size {
            let offset = *received - file_start;
            let wanted = (size - offset).min(buffer.len() as u64) as usize;
            let count = connection.read(&mut buffer[..wanted])?;
            file.write_all_at(&buffer[..count], offset)?;
            *received += count as u64;
            if *received - synced >= CHECKPOINT_BYTES {
                self.checkpoint(file, *received)?;
                synced = *received;
            }
            self.report_progress(*received)?;
        }
        Ok(())
    }

    fn checkpoint(&self, file: &File, received: u64) -> io::Result<()> {
        file.sync_data()?;
        self.mark(SlotState::Loading, received)
    }

    fn mark(&self, state: SlotState, count: u64) -> io::Result<()> {
        let Manifest { serial, version, .. } = &self.manifest;
        self.slot.set_marker(Some(&Marker { serial: *serial, state, count, version: version.clone() }))
    }

    fn report_progress(&self, received: u64) -> Result<(), InstallError> {
        self.report(InstallEvent::Downloading(Gauge::new(received, self.manifest.total_bytes())))
    }

    fn report(&self, event: InstallEvent) -> Result<(), InstallError> {
        self.events.send(event).or(Err(InstallError::Stopped))
    }
}
