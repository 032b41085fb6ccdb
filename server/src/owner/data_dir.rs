//! Which data folder a command means. A wrong guess would start a second world, so doubt is an error.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Result, ensure};

use crate::store::db::holds_a_world;

/// The data folder's name if none is given. It lies beside the configuration file, or else in the working folder.
pub const DEFAULT: &str = "blackthorn-data";

pub struct DataDir<'a> {
    pub path: &'a Path,
    /// Whether a flag, a variable or the configuration file names it.
    pub is_named: bool,
    pub config: Option<&'a Path>,
}

impl DataDir<'_> {
    /// For serving. It may be new, unless a world lies where the same words could also lead.
    pub fn to_serve(&self) -> Result<&Path> {
        let is_another =
            |other: &PathBuf| holds_a_world(other) && other.canonicalize().ok() != self.path.canonicalize().ok();
        if let Some(other) = self.other_readings().into_iter().find(is_another) {
            let [here, there] = [absolute(self.path)?, absolute(other)?];
            let [here, there] = [here.display(), there.display()];
            ensure!(
                holds_a_world(self.path),
                "there is no world in {here}, but there is one in {there}; move it there, or name the folder in full with \
                 --data-dir or data_dir"
            );
            tracing::warn!("the world in {here} is in use, and not the one in {there}; --data-dir or data_dir chooses");
        }
        Ok(self.path)
    }

    /// For a subcommand, which starts no world in a folder that nobody named.
    pub fn existing(&self) -> Result<&Path> {
        let path = self.to_serve()?;
        let full = absolute(path)?;
        ensure!(
            self.is_named || holds_a_world(path),
            "there is no world in {}; name its folder with --data-dir",
            full.display()
        );
        Ok(path)
    }

    /// The default in the working folder, or a path under the home folder with its `~` taken literally.
    fn other_readings(&self) -> Vec<PathBuf> {
        if !self.is_named {
            return vec![DEFAULT.into()];
        }
        let home = std::env::home_dir();
        let Some(rest) = home.and_then(|home| self.path.strip_prefix(home).ok()) else { return Vec::new() };
        let literal = Path::new("~").join(rest);
        self.config.map(|config| config.with_file_name(&literal)).into_iter().chain([literal.clone()]).collect()
    }
}
