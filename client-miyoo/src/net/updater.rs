//! `Updater`: what the platform provides for updating the game from a server. Its work never blocks a frame.

use std::sync::mpsc::{self, Receiver};

use protocol::{Gauge, Manifest};
use serde::{Deserialize, Serialize};

use super::address::Address;

/// A newer version whose signature has been checked, and which this game can install.
#[derive(Clone, Debug)]
pub struct Offer {
    pub manifest: Manifest,
    /// Whether this very version was installed before, and did not start.
    pub has_failed_before: bool,
}

/// The reason why a server has nothing to install, as a sentence for the player.
#[derive(Debug)]
pub struct NoOffer {
    pub reason: String,
    /// Whether the player should be told even though they can play on this server.
    pub is_notable: bool,
}

pub type PendingOffer = Receiver<Result<Offer, NoOffer>>;

/// What an installation does if the offline world holds a saved run, which the new version may be unable to resume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedRunPolicy {
    /// It ends with [`InstallEvent::FoundSavedRun`], and changes nothing.
    Stop,
    /// It ends the run as an extraction, once the download has been verified.
    Extract,
}

/// The progress of an installation. It ends with one of the last three.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InstallEvent {
    Preparing,
    /// The bytes that have arrived.
    Downloading(Gauge<u64>),
    /// The download has stopped for this reason, and will resume by itself.
    Interrupted(String),
    Verifying,
    FoundSavedRun,
    Failed(String),
    Installed,
}

/// Where the player returns to after the restart. The next release reads it, so its keys must stay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejoin {
    pub server: String,
    pub character: Option<String>,
}

pub trait Updater {
    /// Asks `server` for a newer version.
    fn check(&mut self, server: &Address) -> PendingOffer;

    /// Downloads and installs an offer. Dropping the receiver stops the download, which a later call resumes.
    fn install(&mut self, server: &Address, offer: &Offer, saved_run: SavedRunPolicy) -> Receiver<InstallEvent>;
}

/// An updater that never answers.
pub struct NoUpdater;

impl Updater for NoUpdater {
    fn check(&mut self, _: &Address) -> PendingOffer {
        mpsc::channel().1
    }

    fn install(&mut self, _: &Address, _: &Offer, _: SavedRunPolicy) -> Receiver<InstallEvent> {
        mpsc::channel().1
    }
}
