//! Self-update on the handheld: checking a server's offer, and installing it for the launcher to start.

mod download;
mod install;
mod launcher;
mod marker;
mod offer;
mod slot;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use parking_lot::Mutex;

use self::install::Installer;
pub use self::install::SavedRuns;
pub use self::launcher::{Launcher, RESTART_EXIT_CODE};
pub use self::offer::is_authentic;
use crate::net::transport::Address;
use crate::net::updater::{InstallEvent, Offer, PendingOffer, SavedRunPolicy, Updater};

/// The real `Updater`, which works on threads. Without a launcher it only tells the player where they stand.
pub struct NativeUpdater {
    launcher: Option<Launcher>,
    /// The lock makes an installation wait for a stopped one, which may still be writing to the slot.
    saved_runs: Arc<Mutex<dyn SavedRuns>>,
}

impl NativeUpdater {
    pub fn new(launcher: Option<Launcher>, saved_runs: impl SavedRuns + 'static) -> Self {
        Self { launcher, saved_runs: Arc::new(Mutex::new(saved_runs)) }
    }
}

impl Updater for NativeUpdater {
    fn check(&mut self, server: &Address) -> PendingOffer {
        let (sender, pending) = mpsc::channel();
        let server = server.clone();
        let launcher = self.launcher.clone();
        thread::spawn(move || sender.send(offer::check(&server, launcher.as_ref())));
        pending
    }

    fn install(&mut self, server: &Address, offer: &Offer, policy: SavedRunPolicy) -> Receiver<InstallEvent> {
        let (events, receiver) = mpsc::channel();
        if let Some(launcher) = &self.launcher {
            let installer = Installer {
                server: server.clone(),
                manifest: offer.manifest.clone(),
                slot: launcher.spare_slot(),
                events,
            };
            let saved_runs = self.saved_runs.clone();
            thread::spawn(move || installer.run(&*saved_runs.lock(), policy));
        }
        receiver
    }
}
