//! The `check`, `backup` and `restore` subcommands. Each returns the text to print.

use std::path::Path;

use anyhow::{Result, bail};

use crate::os::entropy::Entropy;
use crate::store::backup::archive;
use crate::store::backup::restore::{self, RestoreOutcome};

/// Audits a database. Prints any faults, and returns an error that counts them.
pub fn check(path: &Path) -> Result<String> {
    let audit = archive::audit_path(path)?;
    if audit.faults.is_empty() {
        return Ok(format!("{} is sound ({audit}).\n", path.display()));
    }
    for fault in &audit.faults {
        println!("{fault}");
    }
    bail!("{} fails its check (faults: {}); restore a backup", path.display(), audit.faults.len())
}

pub fn back_up(folder: &Path, to: &Path) -> Result<String> {
    let (file, audit) = archive::back_up(folder, to)?;
    Ok(format!("Backed up to {} ({audit}). It holds the server's key, so keep it private.\n", file.display()))
}

pub fn restore(folder: &Path, file: &Path, other_world: bool) -> Result<String> {
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    let RestoreOutcome { audit, replaced_file: aside, kept_sanctions } =
        restore::restore(folder, file, other_world, &entropy)?;
    let aside = aside.map(|aside| format!(" What was there is now {}.", aside.display())).unwrap_or_default();
    let sanctions = if kept_sanctions {
        "Bans, mutes and changed passwords still stand."
    } else {
        "No later database of this world could be read. Any ban, mute or password reset since the backup is undone, and \
         devices that were logged out since may play again: run those admin commands again."
    };
    let folder = std::path::absolute(folder)?;
    Ok(format!("Restored {} into {} ({audit}).{aside}\n{sanctions}\n", file.display(), folder.display()))
}
