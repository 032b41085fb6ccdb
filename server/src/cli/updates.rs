//! The options for the handheld's update, and finding the one that came with the server.

use std::path::PathBuf;

use clap::ValueHint;
use protocol::Manifest;

use crate::Updates;
use crate::os::args;

/// Where the update is, relative to the program: in an unpacked package, and after installing into `/usr/local`.
const DEFAULT_FOLDERS: [&str; 2] = ["updates", "../share/blackthorn/updates"];

#[derive(clap::Args)]
#[group(id = "updating")]
#[command(next_help_heading = "The handheld's update")]
pub struct Options {
    /// The folder with the signed update that handhelds are offered. The default is "updates" beside this program, or
    /// else "../share/blackthorn/updates"
    #[arg(long, value_name = "DIR", env = "BLACKTHORN_UPDATES", value_parser = args::path_parser(),
        value_hint = ValueHint::DirPath)]
    updates: Option<PathBuf>,

    /// The maximum bandwidth of all downloads together, in kB per second
    #[arg(long, value_name = "KB", env = "BLACKTHORN_UPDATE_KB_PER_SECOND", default_value_t = 1000,
        value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    update_kb_per_second: u32,
}

impl Options {
    /// Opens the update. If it cannot be used the cause is logged, and players who need none can still play.
    pub(super) fn open(&self) -> Updates {
        let Some(folder) = self.updates.clone().or_else(default_folder) else { return Updates::default() };
        let updates = Updates::open(&folder, self.update_kb_per_second * 1000).unwrap_or_else(|error| {
            tracing::error!("{error:#}; handhelds are offered no update");
            Updates::default()
        });
        let own_version = env!("CARGO_PKG_VERSION");
        if let Some(Manifest { version, .. }) = updates.manifest().filter(|it| it.version != own_version) {
            tracing::warn!(
                "{} holds version {version} of the game, and this server is {own_version}",
                folder.display()
            );
        }
        updates
    }
}

fn default_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    DEFAULT_FOLDERS.iter().map(|folder| program.with_file_name(folder)).find(|folder| folder.is_dir())
}
