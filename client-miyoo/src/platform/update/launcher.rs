//! The game's side of its contract with `toolchain/handheld/launch.sh`. No update replaces that script, so the
//! variables, files and exit code here must never change.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::marker::{Marker, SlotState};
use super::slot::Slot;
use crate::net::updater::Rejoin;

/// The exit code that asks the launcher to start the newest version.
pub const RESTART_EXIT_CODE: u8 = 75;
/// The file that holds the serial of the program that was unzipped.
const SERIAL_FILE: &str = "serial.txt";

/// What the launcher has told this process.
#[derive(Clone, Debug)]
pub struct Launcher {
    game_folder: PathBuf,
    /// The slot that this program runs from, or `None` for the program that was unzipped.
    own_slot: Option<Slot>,
    /// The file whose existence tells the launcher that the game has started well.
    status_file: PathBuf,
    /// Where the version before the restart asked to return to.
    pub rejoin: Option<Rejoin>,
}

impl Launcher {
    /// `slot_name` is the folder that the program runs from: a slot's name, or else ".".
    pub fn new(game_folder: PathBuf, slot_name: &str, status_file: PathBuf) -> Self {
        let own_slot = Slot::NAMES.contains(&slot_name).then(|| Slot::new(&game_folder, slot_name));
        Self { game_folder, own_slot, status_file, rejoin: None }
    }

    /// Returns `None` if the game was not started by a launcher.
    pub fn from_environment() -> Option<Self> {
        let game_folder = env::var_os("BLACKTHORN_GAME_FOLDER")?.into();
        let status_file = env::var_os("BLACKTHORN_STATUS_FILE")?.into();
        let rejoin = env::var("BLACKTHORN_REJOIN").ok().and_then(|json| serde_json::from_str(&json).ok());
        Some(Self { rejoin, ..Self::new(game_folder, &env::var("BLACKTHORN_SLOT").ok()?, status_file) })
    }

    pub fn game_folder(&self) -> &Path {
        &self.game_folder
    }

    /// Whether this program is an update that has never had a good start.
    pub fn is_first_start(&self) -> bool {
        self.own_marker().is_some_and(|marker| marker.state == SlotState::New)
    }

    /// Records a good start. Returns the version that the launcher tried before this one, if any.
    ///
    /// The launcher tries the slots from the newest down, so one that is newer than this program has failed.
    pub fn confirm_start(&self) -> Option<String> {
        let mut failed_version = None;
        for slot in self.slots() {
            let Some(marker) = slot.marker().filter(Marker::is_installed) else { continue };
            let state = if self.own_slot.as_ref() == Some(&slot) {
                SlotState::Good
            } else if marker.serial > self.serial() {
                tracing::error!("version {} did not start, so the launcher went back", marker.version);
                failed_version = Some(marker.version.clone());
                SlotState::Failed
            } else {
                continue;
            };
            if (state, 0) != (marker.state, marker.count)
                && let Err(error) = slot.set_marker(Some(&Marker { state, count: 0, ..marker }))
            {
                tracing::error!("cannot mark a slot as {state}: {error}");
            }
        }
        if let Err(error) = fs::write(&self.status_file, "") {
            tracing::error!("cannot write {}: {error}", self.status_file.display());
        }
        failed_version
    }

    /// Leaves `rejoin` for the next version. The process must then exit with [`RESTART_EXIT_CODE`].
    pub fn prepare_restart(&self, rejoin: &Rejoin) -> Result<()> {
        fs::write(&self.status_file, serde_json::to_string(rejoin)?).context("cannot ask the launcher for a restart")
    }

    /// Returns this program's serial.
    pub(super) fn serial(&self) -> u64 {
        let unzipped = || fs::read_to_string(self.game_folder.join(SERIAL_FILE)).ok()?.trim().parse().ok();
        // Without a serial, no update can be shown to be newer.
        self.own_marker().map(|marker| marker.serial).or_else(unzipped).unwrap_or(u64::MAX)
    }

    pub(super) fn has_failed(&self, serial: u64) -> bool {
        self.slots().filter_map(|slot| slot.marker()).any(|it| it.serial == serial && it.state == SlotState::Failed)
    }

    /// Returns the slot to install into, which is never the running one.
    pub(super) fn spare_slot(&self) -> Slot {
        self.slots().find(|slot| Some(slot) != self.own_slot.as_ref()).expect("there are two slots")
    }

    fn own_marker(&self) -> Option<Marker> {
        self.own_slot.as_ref()?.marker()
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        Slot::NAMES.into_iter().map(|name| Slot::new(&self.game_folder, name))
    }
}
