//! Resolves the data folder. A wrong guess would start a second world, so an ambiguous path is an error.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Result, ensure};

use crate::store::has_world;

/// The data folder's default name. That folder is beside the configuration file, if any, or else in the working folder.
pub const DEFAULT_NAME: &str = "blackthorn-data";

pub struct DataDir<'a> {
    pub path: &'a Path,
    /// Whether a flag, an environment variable or the configuration file sets the path.
    pub is_explicit: bool,
    pub config: Option<&'a Path>,
}

impl DataDir<'_> {
    /// Returns the folder to serve. Fails if it holds no world while one of `alternative_paths` does.
    pub fn for_serving(&self) -> Result<&Path> {
        let is_other_world =
            |other: &PathBuf| has_world(other) && other.canonicalize().ok() != self.path.canonicalize().ok();
        if let Some(other) = self.alternative_paths().into_iter().find(is_other_world) {
            let [here, there] = [absolute(self.path)?, absolute(other)?];
            let [here, there] = [here.display(), there.display()];
            ensure!(
                has_world(self.path),
                "there is no world in {here}, but there is one in {there}; move that world to {here}, or name its folder in \
                 full with --data-dir or data_dir"
            );
            tracing::warn!("using the world in {here}, not the one in {there}; choose with --data-dir or data_dir");
        }
        Ok(self.path)
    }

    /// Returns the folder for a subcommand. It must already hold a world, unless it was set explicitly.
    pub fn for_subcommand(&self) -> Result<&Path> {
        let path = self.for_serving()?;
        let full = absolute(path)?;
        ensure!(
            self.is_explicit || has_world(path),
            "there is no world in {}; name its folder with --data-dir",
            full.display()
        );
        Ok(path)
    }

    /// Returns other folders that the user may have meant. For the default path, that is the default name in the
    /// working folder. For an explicit path such as `~/x`, it is `x` inside a folder that is literally named `~`.
    fn alternative_paths(&self) -> Vec<PathBuf> {
        if !self.is_explicit {
            return vec![DEFAULT_NAME.into()];
        }
        let home = std::env::home_dir();
        let Some(rest) = home.and_then(|home| self.path.strip_prefix(home).ok()) else { return Vec::new() };
        let literal = Path::new("~").join(rest);
        self.config.map(|config| config.with_file_name(&literal)).into_iter().chain([literal.clone()]).collect()
    }
}
