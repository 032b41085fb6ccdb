//! The player's data folder: the settings and the device key, each with a backup copy, and the match history.
//!
//! A rename is not safe against a power cut on FAT32. Each file is therefore written in place, and an important one has
//! a checksummed copy, which is written at a different time.

mod history;
mod merge;
mod settings;

use std::path::{Path, PathBuf};
use std::{fs, io};

use protocol::SecretKey;
use server::os::files;

pub use self::history::{FairnessStatus, History};
pub use self::settings::Settings;

const SETTINGS: &str = "settings.toml";
const SETTINGS_COPY: &str = "settings.bak";
const HISTORY: &str = "history.json";
const KEY_FILES: [&str; 2] = ["device.key", "device.key.bak"];

/// The last line of the settings' backup: `WRITING` until `settings.toml` has been written too, and then `WRITTEN`.
const WRITING: &str = "# copied\n";
const WRITTEN: &str = "# stored\n";

/// The player's saved data. The default value has no folder, and stores nothing.
#[derive(Default)]
pub struct Saves {
    folder: PathBuf,
    pub settings: Settings,
    /// The settings as last read or written, even if the write failed. This is the base for merging.
    stored: Settings,
    pub history: History,
    stored_history: History,
    key: Option<SecretKey>,
    /// Error messages for the player, kept until they are taken to be shown.
    pub errors: Vec<String>,
}

impl Saves {
    /// Loads the data folder. This never fails: the game can start without the folder, and problems go to `errors`.
    pub fn open(folder: &Path) -> Self {
        let mut saves = Self { folder: folder.into(), ..Self::default() };
        if let Err(error) = prepare_folder(folder) {
            saves.report_write_error(&error);
        }
        KEY_FILES.iter().for_each(|name| files::make_private(&folder.join(name)));
        let _lock = saves.lock();
        saves.settings = saves.read_settings().unwrap_or_default();
        saves.stored = saves.settings.clone();
        saves.history = saves.read_history().unwrap_or_default();
        saves.stored_history = saves.history.clone();
        saves
    }

    /// Writes the settings and the history, if they have changed.
    pub fn store(&mut self) {
        if self.settings != self.stored {
            self.sync_settings();
        }
        if self.history != self.stored_history && !self.folder.as_os_str().is_empty() {
            let _lock = self.lock();
            if let Some(theirs) = self.read_history() {
                self.history = self.history.merged(&self.stored_history, &theirs);
            }
            self.stored_history = self.history.clone();
            self.write_history().unwrap_or_else(|error| self.report_write_error(&error));
        }
    }

    /// Merges in changes to the settings from another game or a text editor, and writes this game's changes.
    pub fn sync_settings(&mut self) {
        if self.folder.as_os_str().is_empty() {
            return;
        }
        let _lock = self.lock();
        let theirs = self.read_settings();
        if let Some(merged) = theirs.as_ref().and_then(|theirs| self.settings.merged(&self.stored, theirs).ok()) {
            self.settings = merged;
        }
        let is_stored = self.settings == *theirs.as_ref().unwrap_or(&self.stored);
        self.stored = self.settings.clone();
        if !is_stored {
            self.write_settings(&self.settings).unwrap_or_else(|error| self.report_write_error(&error));
        }
    }

    /// Locks the folder against other games until the result is dropped. An SD card may lack locks, and needs none.
    fn lock(&self) -> Option<fs::File> {
        fs::File::open(&self.folder).ok().filter(|folder| folder.lock().is_ok())
    }

    /// Returns the device's login key. A new key is synced to disk first, since losing it would lose the account.
    pub fn device_key(&mut self) -> Result<SecretKey, String> {
        if let Some(key) = &self.key {
            return Ok(key.clone());
        }
        let _lock = self.lock();
        let paths = KEY_FILES.map(|name| self.folder.join(name));
        let copies =
            paths.each_ref().map(|path| hex::FromHex::from_hex(files::read_checked(path)?.trim()).ok().map(SecretKey));
        let found = copies.iter().flatten().next().cloned();
        let key = found.clone().map_or_else(|| self.new_key(&paths), Ok)?;
        for (path, _) in paths.iter().zip(copies).filter(|(_, copy)| copy.as_ref() != Some(&key)) {
            let aside = if path.exists() { set_aside(path).map(drop) } else { Ok(()) };
            let written =
                aside.and_then(|()| write_synced(path, &files::with_checksum(&format!("{}\n", hex::encode(key.0)))));
            if let (Err(error), None) = (written, &found) {
                return Err(format!(
                    "This device's login cannot be saved in {}: {error}. Make that folder writable.",
                    self.folder.display()
                ));
            }
        }
        Ok(self.key.insert(key).clone())
    }

    fn new_key(&self, paths: &[PathBuf]) -> Result<SecretKey, String> {
        if paths.iter().any(|path| path.exists()) {
            return Err(format!(
                "Both copies of this device's login in {} are damaged or unreadable. Restore {} from a backup, or remove both to start a new account.",
                self.folder.display(),
                KEY_FILES[0]
            ));
        }
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| format!("This device has no source of randomness: {error}."))?;
        Ok(SecretKey(bytes))
    }

    /// Reads the settings, or returns `None` if neither file has any. A damaged `settings.toml` is renamed, and
    /// rewritten from its backup.
    fn read_settings(&mut self) -> Option<Settings> {
        let (path, copy) = (self.folder.join(SETTINGS), files::read_checked(&self.folder.join(SETTINGS_COPY)));
        let backup = copy.as_deref().and_then(|text| Settings::parse(text).ok());
        let cause = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return backup,
            Err(error) => error.to_string(),
            Ok(text) if copy.is_some_and(|copy| is_truncated(&text, &copy)) => "it is cut short".into(),
            Ok(text) => match Settings::parse(&text) {
                Ok(settings) => return Some(settings),
                Err(cause) => cause,
            },
        };
        let remedy = if backup.is_some() { "Its second copy is" } else { "The defaults are" };
        let settings = backup.unwrap_or_else(|| self.stored.clone());
        let kept = set_aside(&path)
            .and_then(|name| self.write_settings(&settings).map(|()| format!(", and it is kept as {name}")));
        self.errors.push(format!("{SETTINGS} is damaged ({cause}). {remedy} in use{}.", kept.unwrap_or_default()));
        Some(settings)
    }

    /// Reads the history, or returns `None` if there is none. A damaged file is renamed.
    fn read_history(&mut self) -> Option<History> {
        let path = self.folder.join(HISTORY);
        let parsed = serde_json::from_slice(&fs::read(&path).ok()?);
        if let Err(cause) = &parsed {
            let kept = set_aside(&path).map(|name| format!(", and it is kept as {name}")).unwrap_or_default();
            self.errors.push(format!("{HISTORY} is damaged ({cause}). A new history begins{kept}."));
        }
        parsed.ok()
    }

    /// Writes the backup and then `settings.toml`, so that one of the two is always intact.
    fn write_settings(&self, settings: &Settings) -> io::Result<()> {
        let (text, copy) = (toml::to_string(settings).map_err(io::Error::other)?, self.folder.join(SETTINGS_COPY));
        write_synced(&copy, &files::with_checksum(&format!("{text}{WRITING}")))?;
        write_synced(&self.folder.join(SETTINGS), &text)?;
        // The length does not change, so this needs no sync.
        files::overwrite(&copy, files::with_checksum(&format!("{text}{WRITTEN}")).as_bytes()).map(drop)
    }

    /// Writes the history without syncing, since it changes at the start of every fight and no item or currency depends
    /// on it.
    fn write_history(&self) -> io::Result<()> {
        files::overwrite_padded(&self.folder.join(HISTORY), &serde_json::to_string(&self.history)?, str::to_owned)
            .map(drop)
    }

    fn report_write_error(&mut self, error: &io::Error) {
        self.errors
            .push(format!("Nothing can be saved in {}: {error}. Make that folder writable.", self.folder.display()));
    }
}

fn write_synced(path: &Path, text: &str) -> io::Result<()> {
    files::overwrite(path, text.as_bytes())?.sync_all()
}

/// Moves a damaged file out of the way, and returns its new name.
fn set_aside(path: &Path) -> io::Result<String> {
    let name = path.file_name().unwrap_or_default().display();
    let mut names = (1..).map(|number| format!("damaged-{number}-{name}"));
    let free = names.find(|name| !path.with_file_name(name).exists()).unwrap_or_default();
    fs::rename(path, path.with_file_name(&free))?;
    files::make_private(&path.with_file_name(&free));
    Ok(free)
}

/// Whether `settings.toml` was truncated rather than edited, since a truncated file may still parse. A person deletes
/// whole lines, and a power cut truncates the file only while it is being written.
fn is_truncated(text: &str, copy: &str) -> bool {
    let body = copy.strip_suffix(WRITING).or(copy.strip_suffix(WRITTEN)).unwrap_or(copy);
    let Some(rest) = body.strip_prefix(text).filter(|rest| !rest.trim().is_empty()) else { return false };
    copy.ends_with(WRITING) || !(text.ends_with('\n') || rest.starts_with('\n'))
}

fn prepare_folder(folder: &Path) -> io::Result<()> {
    files::make_folder(folder)?;
    Ok(rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved() -> (tempfile::TempDir, Settings, SecretKey) {
        let folder = tempfile::tempdir().unwrap();
        let mut saves = Saves::open(folder.path());
        let key = saves.device_key().unwrap();
        saves.settings.music = 2;
        saves.settings.remember_server("pi", key.public());
        saves.store();
        assert_eq!(saves.errors, [""; 0]);
        (folder, saves.settings, key)
    }

    #[test]
    fn damaged_settings_are_named_kept_and_replaced_by_their_copy() {
        let damages: [(&[u8], &str); 5] = [
            (b"", "cut short"),
            (b"music = 2\neffects = 9\nsha", "cut short"),
            (b"\n\nmusic = loud", "line 3"),
            (&[0xff; 90], "UTF-8"),
            (b"music = 11", "0 to 10"),
        ];
        for (damage, cause) in damages {
            let (folder, settings, _) = saved();
            fs::write(folder.path().join(SETTINGS), damage).unwrap();
            let saves = Saves::open(folder.path());
            assert_eq!(saves.settings, settings);
            assert!(
                saves.errors[0].contains(cause) && saves.errors[0].contains("damaged-1-settings.toml"),
                "{:?}",
                saves.errors
            );
            assert_eq!(fs::read(folder.path().join("damaged-1-settings.toml")).unwrap(), damage);
            assert!(Saves::open(folder.path()).errors.is_empty());
        }
    }

    #[test]
    fn an_entry_deleted_by_hand_stays_deleted_unless_a_write_was_interrupted() {
        for was_cut_off in [false, true] {
            let (folder, settings, _) = saved();
            let text = fs::read_to_string(folder.path().join(SETTINGS)).unwrap();
            fs::write(folder.path().join(SETTINGS), text.split("[[servers]]").next().unwrap()).unwrap();
            if was_cut_off {
                fs::write(folder.path().join(SETTINGS_COPY), files::with_checksum(&(text + WRITING))).unwrap();
            }
            let saves = Saves::open(folder.path());
            assert_eq!(saves.settings.servers, if was_cut_off { settings.servers } else { Vec::new() });
            assert_eq!(saves.errors.len(), usize::from(was_cut_off));
        }
    }

    #[test]
    fn two_games_on_one_folder_keep_each_others_changes() {
        let (folder, _, key) = saved();
        let mut games = [(); 2].map(|()| Saves::open(folder.path()));
        games[0].settings.music = 7;
        games[1].settings.servers.clear();
        for (run, game) in (1..).zip(&mut games) {
            game.settings.remember_server(&format!("server{run}"), key.public());
            let pledge = protocol::Pledge {
                run: protocol::RunId(run),
                title: "Race".into(),
                roster: vec![],
                hash: [run as u8; 32],
            };
            game.history.record_pledge(key.public(), pledge, [2; 32]);
            game.store();
        }
        let Saves { settings, history, .. } = Saves::open(folder.path());
        let servers: Vec<&str> = settings.servers.iter().map(|server| &*server.address).collect();
        assert_eq!((settings.music, servers, history.entries().len()), (7, vec!["server2", "server1"], 2));
    }

    #[test]
    fn the_key_is_private_in_a_folder_that_is_not_and_an_open_one_is_tightened() {
        use std::os::unix::fs::PermissionsExt;
        let (folder, ..) = saved();
        let paths = KEY_FILES.map(|name| folder.path().join(name));
        let modes = || paths.each_ref().map(|path| fs::metadata(path).unwrap().permissions().mode() & 0o777);
        assert_eq!(modes(), [0o600; 2]);
        paths.iter().for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o644)).unwrap());
        Saves::open(folder.path());
        assert_eq!(modes(), [0o600; 2]);
    }

    #[test]
    fn settings_edited_on_windows_or_by_a_later_release_are_read() {
        let (folder, settings, _) = saved();
        let text = fs::read_to_string(folder.path().join(SETTINGS))
            .unwrap()
            .replace("music = 2", "music = 5\nsubtitles = true");
        fs::write(folder.path().join(SETTINGS), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!(Saves::open(folder.path()).settings, Settings { music: 5, ..settings });
    }

    #[test]
    fn a_history_that_gets_shorter_keeps_its_space_and_still_opens() {
        let (folder, _, key) = saved();
        let (mut saves, size) =
            (Saves::open(folder.path()), || fs::metadata(folder.path().join(HISTORY)).unwrap().len());
        let pledge = protocol::Pledge { run: protocol::RunId(1), title: "Race".into(), roster: vec![], hash: [1; 32] };
        saves.history.record_pledge(key.public(), pledge, [2; 32]);
        saves.store();
        let before = size();
        saves.history = History::default();
        saves.store();
        let opened = Saves::open(folder.path());
        assert_eq!((size(), opened.history, opened.errors), (before, History::default(), vec![]));
    }

    #[test]
    fn the_key_outlives_either_copy_and_is_never_replaced_by_a_new_one() {
        let (folder, _, key) = saved();
        let corrupt = |name| fs::write(folder.path().join(name), "# checksum 0\nbeef").unwrap();
        for name in KEY_FILES {
            corrupt(name);
            assert_eq!(Saves::open(folder.path()).device_key(), Ok(key.clone()));
        }
        KEY_FILES.into_iter().for_each(corrupt);
        assert!(Saves::open(folder.path()).device_key().unwrap_err().contains("Both copies"));
    }
}
