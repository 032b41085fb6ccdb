//! The offline world's files: opening them for a server, and settling a saved run before an update.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result};
use server::os::{catalogue_file, content_dir, memory};
use server::{
    Database, Entropy, OpenOutcome, Server, ServerDeps, Settings, StorageKind, Updates, WriterMode, system_wall_clock,
};

use crate::platform::update::SavedRuns;

/// The limit on concurrent runs, since a handheld has only one core to spare.
const MAX_RUNS: u16 = 4;

/// The offline world's data folder, and its custom content folder if it has one.
#[derive(Clone)]
pub struct OfflineWorld {
    folder: PathBuf,
    content: Option<PathBuf>,
}

impl OfflineWorld {
    pub fn new(data_folder: &Path, content: Option<PathBuf>) -> Self {
        Self { folder: data_folder.join("offline"), content }
    }

    /// Opens the world for a server on the current runtime. It `is_offline` unless it is hosted for friends.
    pub(super) fn open(&self, is_offline: bool) -> Result<ServerDeps> {
        let entropy = Entropy::from_system().map_err(Error::msg)?;
        let mut content = content_dir::load(self.content.as_deref())?;
        // The player was shown this at launch.
        if let Err(error) = catalogue_file::apply(&mut content, None, self.content.as_deref()) {
            tracing::warn!("{error:#}; the built-in catalogue is in use");
        }
        memory::release_start_up_pages();
        Ok(ServerDeps {
            content: Arc::new(content),
            database: Database::open(&self.folder, StorageKind::SdCard, system_wall_clock, &entropy)?,
            writer: WriterMode::OwnThread,
            instance_runtime: tokio::runtime::Handle::current(),
            entropy,
            settings: Settings { name: "A friend's game".into(), max_runs: MAX_RUNS, ..Settings::default() },
            updates: Updates::default(),
            is_offline,
        })
    }
}

impl SavedRuns for OfflineWorld {
    fn exist(&self) -> Result<bool, String> {
        if !server::has_world(&self.folder) {
            return Ok(false);
        }
        let checked = block_on(async {
            let deps = self.open(true)?;
            let outcome = deps.database.open_outcome().clone();
            Ok((Server::has_saved_run(deps).await?, outcome))
        });
        match checked {
            // A loss is reported only by the opening that finds it.
            Ok((_, OpenOutcome::ProgressLost(losses))) => Err(losses.join(" ")),
            Ok((has_saved_run, _)) => Ok(has_saved_run),
            // A world that this version cannot open has no run that it could finish, and may need the update.
            Err(error) => {
                tracing::warn!("cannot look for a saved run: {error:#}");
                Ok(false)
            }
        }
    }

    fn extract(&self) -> Result<(), String> {
        block_on(async { Server::extract_saved_runs(self.open(true)?).await })
            .map_err(|error| format!("The saved run cannot be ended: {error:#}."))
    }
}

/// Runs `job` on a new runtime, on this thread.
pub(super) fn block_on<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(job)
}
