//! What Onion OS tells a program, and expects of it, through files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub const SAVES: &str = "/mnt/SDCARD/Saves/CurrentProfile/saves/Blackthorn";

pub fn is_here() -> bool {
    Path::new("/tmp/deviceModel").exists()
}

/// Keeps Onion from suspending an idle handheld. The flag is removed on exit, unless someone else set it.
pub struct StayAwake {
    flag: Option<PathBuf>,
    wanted: bool,
    ours: bool,
}

impl StayAwake {
    pub fn detect() -> Self {
        Self { flag: is_here().then(|| "/tmp/stay_awake".into()), wanted: false, ours: false }
    }

    pub fn set(&mut self, wanted: bool) {
        let Some(flag) = self.flag.as_ref().filter(|_| self.wanted != wanted) else { return };
        self.wanted = wanted;
        if wanted {
            self.ours = File::create_new(flag).is_ok();
        } else if std::mem::take(&mut self.ours)
            && let Err(error) = fs::remove_file(flag)
        {
            tracing::warn!("cannot remove {}: {error}", flag.display());
        }
    }
}

impl Drop for StayAwake {
    fn drop(&mut self) {
        self.set(false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_is_held_while_wanted_and_anothers_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let flag = folder.path().join("stay_awake");
        for set_by_another in [false, true] {
            if set_by_another {
                File::create(&flag).unwrap();
            }
            let mut awake = StayAwake { flag: Some(flag.clone()), wanted: false, ours: false };
            awake.set(true);
            assert!(flag.exists());
            drop(awake);
            assert_eq!(flag.exists(), set_by_another);
        }
    }
}
