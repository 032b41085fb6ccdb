//! The player's data folder: the settings and the device's key, each kept twice, and the run history.

mod history;
mod sealed;
mod settings;

use std::path::{Path, PathBuf};
use std::{fs, io};

use protocol::SecretKey;

pub use self::history::{History, Seal};
pub use self::settings::Settings;

const SETTINGS: &str = "settings.toml";
const SETTINGS_COPY: &str = "settings.bak";
const HISTORY: &str = "history.json";
const KEY_FILES: [&str; 2] = ["device.key", "device.key.bak"];

/// The default has no folder, and stores nothing.
#[derive(Default)]
pub struct Saves {
    folder: PathBuf,
    pub settings: Settings,
    /// What the files hold, or what they were last meant to.
    stored: Settings,
    pub history: History,
    stored_history: History,
    key: Option<SecretKey>,
    /// What went wrong, for the player, until it is taken to be shown.
    pub troubles: Vec<String>,
}

impl Saves {
    /// Always succeeds: the game can start without its folder, and says what it cannot do.
    pub fn open(folder: &Path) -> Self {
        let mut saves = Self { folder: folder.into(), ..Self::default() };
        if let Err(error) = prepare(folder) {
            saves.cannot_write(&error);
        }
        saves.load_settings();
        saves.load_history();
        saves
    }

    /// Writes the settings if they have changed. The sealed copy goes first, so one of the two is always whole.
    pub fn store(&mut self) {
        if self.settings != self.stored && !self.folder.as_os_str().is_empty() {
            self.stored = self.settings.clone();
            self.write_settings().unwrap_or_else(|error| self.cannot_write(&error));
        }
        if self.history != self.stored_history && !self.folder.as_os_str().is_empty() {
            self.stored_history = self.history.clone();
            self.write_history().unwrap_or_else(|error| self.cannot_write(&error));
        }
    }

    /// The device's login. A new one is on the disk before it is returned, or an account could be lost with it.
    pub fn device_key(&mut self) -> Result<SecretKey, String> {
        if let Some(key) = &self.key {
            return Ok(key.clone());
        }
        let paths = KEY_FILES.map(|name| self.folder.join(name));
        let copies =
            paths.each_ref().map(|path| hex::FromHex::from_hex(sealed::read(path)?.trim()).ok().map(SecretKey));
        let found = copies.iter().flatten().next().cloned();
        let key = found.clone().map_or_else(|| self.new_key(&paths), Ok)?;
        for (path, _) in paths.iter().zip(copies).filter(|(_, copy)| copy.as_ref() != Some(&key)) {
            let aside = if path.exists() { sealed::set_aside(path).map(drop) } else { Ok(()) };
            let written = aside.and_then(|()| sealed::write(path, &sealed::seal(&format!("{}\n", hex::encode(key.0)))));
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

    fn load_settings(&mut self) {
        let (path, copy) = (self.folder.join(SETTINGS), sealed::read(&self.folder.join(SETTINGS_COPY)));
        let spare = copy.as_deref().and_then(|text| Settings::parse(text).ok());
        let read = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(spare.clone().unwrap_or_default()),
            Err(error) => Err(error.to_string()),
            // A file that a power cut shortened may still parse.
            Ok(text) if copy.is_some_and(|copy| copy.trim_end().len() > text.len() && copy.starts_with(&text)) => {
                Err("it is cut short".into())
            }
            Ok(text) => Settings::parse(&text),
        };
        match read {
            Ok(settings) => self.settings = settings,
            Err(cause) => {
                let remedy = if spare.is_some() { "Its second copy is" } else { "The defaults are" };
                self.settings = spare.unwrap_or_default();
                let kept = sealed::set_aside(&path)
                    .and_then(|name| self.write_settings().map(|()| format!(", and it is kept as {name}")));
                self.troubles
                    .push(format!("{SETTINGS} is damaged ({cause}). {remedy} in use{}.", kept.unwrap_or_default()));
            }
        }
        self.stored = self.settings.clone();
    }

    fn load_history(&mut self) {
        let path = self.folder.join(HISTORY);
        match fs::read(&path).map(|text| serde_json::from_slice(&text)) {
            Ok(Ok(history)) => self.history = history,
            Ok(Err(cause)) => {
                let kept =
                    sealed::set_aside(&path).map(|name| format!(", and it is kept as {name}")).unwrap_or_default();
                self.troubles.push(format!("{HISTORY} is damaged ({cause}). A new history begins{kept}."));
            }
            Err(_) => {}
        }
        self.stored_history = self.history.clone();
    }

    fn write_settings(&self) -> io::Result<()> {
        let text = toml::to_string(&self.settings).map_err(io::Error::other)?;
        sealed::write(&self.folder.join(SETTINGS_COPY), &sealed::seal(&text))?;
        sealed::write(&self.folder.join(SETTINGS), &text)
    }

    /// Unsynced, since it changes at the start of every fight, and nothing that is owned depends on it. So it is padded
    /// and never shrinks: a power cut could leave a shortened file pointing at free space.
    fn write_history(&self) -> io::Result<()> {
        let (path, mut text) = (self.folder.join(HISTORY), serde_json::to_vec(&self.history)?);
        text.resize(text.len().max(fs::metadata(&path).map_or(0, |file| file.len() as usize)), b' ');
        sealed::overwrite(&path, &text).map(drop)
    }

    fn cannot_write(&mut self, error: &io::Error) {
        self.troubles
            .push(format!("Nothing can be saved in {}: {error}. Make that folder writable.", self.folder.display()));
    }
}

fn prepare(folder: &Path) -> io::Result<()> {
    server::make_folder(folder)?;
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
        saves.settings.remember("pi", key.public());
        saves.store();
        assert_eq!(saves.troubles, [""; 0]);
        (folder, saves.settings, key)
    }

    #[test]
    fn damaged_settings_are_named_kept_and_replaced_by_their_copy() {
        let damages: [(&[u8], &str); 5] = [
            (b"", "cut short"),
            (b"music = 2\n", "cut short"),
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
                saves.troubles[0].contains(cause) && saves.troubles[0].contains("damaged-1-settings.toml"),
                "{:?}",
                saves.troubles
            );
            assert_eq!(fs::read(folder.path().join("damaged-1-settings.toml")).unwrap(), damage);
            assert!(Saves::open(folder.path()).troubles.is_empty());
        }
    }

    #[test]
    fn settings_edited_on_windows_or_by_a_later_release_are_obeyed() {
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
        saves.history.answer(key.public(), pledge, [2; 32]);
        saves.store();
        let before = size();
        saves.history = History::default();
        saves.store();
        let opened = Saves::open(folder.path());
        assert_eq!((size(), opened.history, opened.troubles), (before, History::default(), vec![]));
    }

    #[test]
    fn the_key_outlives_either_copy_and_is_never_replaced_by_a_new_one() {
        let (folder, _, key) = saved();
        let spoil = |name| fs::write(folder.path().join(name), "# checksum 0\nbeef").unwrap();
        for name in KEY_FILES {
            spoil(name);
            assert_eq!(Saves::open(folder.path()).device_key(), Ok(key.clone()));
        }
        KEY_FILES.into_iter().for_each(spoil);
        assert!(Saves::open(folder.path()).device_key().unwrap_err().contains("Both copies"));
    }
}
