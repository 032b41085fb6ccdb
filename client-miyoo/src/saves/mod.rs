//! The player's data folder: the settings and the device key, each with a backup copy, and the match history.
//!
//! A rename is not safe against a power cut on FAT32, so each file is overwritten in place. The settings and the key
//! are each written to their two files one after the other, so a power cut can damage only one of the two. A checksum
//! shows whether a backup is intact.

mod device_key;
mod history;
mod integrity;
mod merge;
mod settings;
mod storage;
mod toml_file;
mod view;

use std::io;

use protocol::SecretKey;

use self::device_key::KEY_FILES;
pub use self::device_key::KeySource;
pub use self::history::{FairnessStatus, History};
use self::integrity::{read_checked, read_text, set_aside, with_checksum};
pub use self::settings::Settings;
use self::storage::ReadOnlyStorage;
pub use self::storage::{Durability, Storage, StorageLock};
pub(crate) use self::toml_file::parse_toml;
pub use self::view::{StyleId, Zoom};

const SETTINGS: &str = "settings.toml";
const SETTINGS_BACKUP: &str = "settings.bak";
const HISTORY: &str = "history.json";

/// The last line of the settings' backup: `WRITING_MARKER` until `settings.toml` has been written too, and then
/// `WRITTEN_MARKER`. The two must be equally long, because the second write is not synced.
const WRITING_MARKER: &str = "# copied\n";
const WRITTEN_MARKER: &str = "# stored\n";

/// The player's saved data.
pub struct Saves {
    storage: Box<dyn Storage>,
    key_source: KeySource,
    pub settings: Settings,
    /// The settings as last read or written, even if the write failed. This is the base for merging.
    stored_settings: Settings,
    pub history: History,
    stored_history: History,
    key: Option<SecretKey>,
    /// Error messages for the player, kept until they are taken to be shown.
    pub errors: Vec<String>,
}

impl Saves {
    /// Loads the saves. This never fails: the game can start without them, and problems go to `errors`.
    pub fn open(storage: Box<dyn Storage>, key_source: KeySource) -> Self {
        let mut saves = Self {
            storage,
            key_source,
            settings: Settings::default(),
            stored_settings: Settings::default(),
            history: History::default(),
            stored_history: History::default(),
            key: None,
            errors: Vec::new(),
        };
        if let Err(error) = saves.storage.prepare() {
            saves.report_write_error(&error);
        }
        for name in KEY_FILES {
            saves.storage.make_private(name);
        }
        let _lock = saves.storage.lock();
        saves.settings = saves.read_settings().unwrap_or_default();
        saves.stored_settings = saves.settings.clone();
        saves.history = saves.read_history().unwrap_or_default();
        saves.stored_history = saves.history.clone();
        saves
    }

    /// Returns default saves that are stored nowhere. They have no device key, so only a local server accepts them.
    pub fn temporary() -> Self {
        Self::open_read_only(None)
    }

    /// Loads the saves, and never writes to them. Their problems are left for a later `open` to report.
    pub fn preview(storage: Box<dyn Storage>) -> Self {
        Self { errors: Vec::new(), ..Self::open_read_only(Some(storage)) }
    }

    fn open_read_only(storage: Option<Box<dyn Storage>>) -> Self {
        Self::open(Box::new(ReadOnlyStorage(storage)), || Err("none was provided".into()))
    }

    /// Writes the settings and the history, if they have changed.
    pub fn store(&mut self) {
        if self.settings != self.stored_settings {
            self.sync_settings();
        }
        if self.history != self.stored_history {
            let _lock = self.storage.lock();
            if let Some(theirs) = self.read_history() {
                self.history = self.history.merged(&self.stored_history, &theirs);
            }
            self.stored_history = self.history.clone();
            if let Err(error) = self.write_history() {
                self.report_write_error(&error);
            }
        }
    }

    /// Merges in changes to the settings from another running client or a text editor, and writes this client's
    /// changes.
    pub fn sync_settings(&mut self) {
        let _lock = self.storage.lock();
        let theirs = self.read_settings();
        if let Some(merged) =
            theirs.as_ref().and_then(|theirs| self.settings.merged(&self.stored_settings, theirs).ok())
        {
            self.settings = merged;
        }
        let is_stored = self.settings == *theirs.as_ref().unwrap_or(&self.stored_settings);
        self.stored_settings = self.settings.clone();
        if !is_stored && let Err(error) = self.write_settings(&self.settings) {
            self.report_write_error(&error);
        }
    }

    /// Returns the device's login key, which is made on first use.
    pub fn device_key(&mut self) -> Result<SecretKey, String> {
        if let Some(key) = &self.key {
            return Ok(key.clone());
        }
        let key = device_key::load_or_create(self.storage.as_ref(), self.key_source)?;
        Ok(self.key.insert(key).clone())
    }

    /// Reads the settings, or returns `None` if `settings.toml` is missing and has no intact backup. A damaged
    /// `settings.toml` is reported in `errors`, renamed, and rewritten from its backup or else from `stored_settings`.
    fn read_settings(&mut self) -> Option<Settings> {
        let copy = read_checked(self.storage.as_ref(), SETTINGS_BACKUP);
        let backup = copy.as_deref().and_then(|text| Settings::parse(text).ok());
        let cause = match read_text(self.storage.as_ref(), SETTINGS) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return backup,
            Err(error) => error.to_string(),
            Ok(text) if copy.is_some_and(|copy| is_truncated(&text, &copy)) => "it is cut short".into(),
            Ok(text) => match Settings::parse(&text) {
                Ok(settings) => return Some(settings),
                Err(cause) => cause,
            },
        };
        let remedy = if backup.is_some() { "Its backup is" } else { "The defaults are" };
        let settings = backup.unwrap_or_else(|| self.stored_settings.clone());
        let kept = set_aside(self.storage.as_ref(), SETTINGS)
            .and_then(|name| self.write_settings(&settings).map(|()| format!(", and it is kept as {name}")));
        self.errors.push(format!("{SETTINGS} is damaged ({cause}). {remedy} in use{}.", kept.unwrap_or_default()));
        Some(settings)
    }

    /// Reads the history, or returns `None` if it is missing, damaged or unreadable. A file that is there is then
    /// reported in `errors` and renamed, so that it is not overwritten.
    fn read_history(&mut self) -> Option<History> {
        let parsed = match self.storage.read(HISTORY) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        if let Err(cause) = &parsed {
            let kept = set_aside(self.storage.as_ref(), HISTORY)
                .map(|name| format!(", and it is kept as {name}"))
                .unwrap_or_default();
            self.errors.push(format!("{HISTORY} is damaged ({cause}). A new history begins{kept}."));
        }
        parsed.ok()
    }

    /// Writes the backup and then `settings.toml`, so that one of the two is always intact.
    fn write_settings(&self, settings: &Settings) -> io::Result<()> {
        let text = toml::to_string(settings).map_err(io::Error::other)?;
        self.storage.write(SETTINGS_BACKUP, &with_checksum(&format!("{text}{WRITING_MARKER}")), Durability::Synced)?;
        self.storage.write(SETTINGS, &text, Durability::Synced)?;
        // This write needs no sync, because the file's length does not change (see `Durability::Unsynced`).
        self.storage.write(SETTINGS_BACKUP, &with_checksum(&format!("{text}{WRITTEN_MARKER}")), Durability::Unsynced)
    }

    /// Writes the history. It is written for every match and no item or currency depends on it, so it is usually not
    /// synced (see `Durability::Padded`).
    fn write_history(&self) -> io::Result<()> {
        self.storage.write(HISTORY, &serde_json::to_string(&self.history)?, Durability::Padded)
    }

    fn report_write_error(&mut self, error: &io::Error) {
        let location = self.storage.location();
        self.errors.push(format!("Nothing can be saved in {location}: {error}. Make that folder writable."));
    }
}

/// Whether `text` (from `settings.toml`) is a truncated form of its backup `copy`, since a truncated file may still
/// parse. A prefix that ends at a line break counts as a person's edit, unless the backup shows that a write was
/// interrupted.
fn is_truncated(text: &str, copy: &str) -> bool {
    let body = copy.strip_suffix(WRITING_MARKER).or(copy.strip_suffix(WRITTEN_MARKER)).unwrap_or(copy);
    let Some(rest) = body.strip_prefix(text).filter(|rest| !rest.trim().is_empty()) else { return false };
    copy.ends_with(WRITING_MARKER) || !(text.ends_with('\n') || rest.starts_with('\n'))
}

#[cfg(test)]
mod tests;
