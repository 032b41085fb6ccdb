//! Tests of the saves, most of them in a real folder.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;

use server::os::files;

use super::*;
use crate::platform::data_folder::{open_saves, preview_saves};

fn saved() -> (tempfile::TempDir, Settings, SecretKey) {
    let folder = tempfile::tempdir().unwrap();
    let mut saves = open_saves(folder.path());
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
        let saves = open_saves(folder.path());
        assert_eq!(saves.settings, settings);
        assert!(
            saves.errors[0].contains(cause) && saves.errors[0].contains("damaged-1-settings.toml"),
            "{:?}",
            saves.errors
        );
        assert_eq!(fs::read(folder.path().join("damaged-1-settings.toml")).unwrap(), damage);
        assert!(open_saves(folder.path()).errors.is_empty());
    }
}

#[test]
fn an_entry_deleted_by_hand_stays_deleted_unless_a_write_was_interrupted() {
    for was_cut_off in [false, true] {
        let (folder, settings, _) = saved();
        let text = fs::read_to_string(folder.path().join(SETTINGS)).unwrap();
        fs::write(folder.path().join(SETTINGS), text.split("[[servers]]").next().unwrap()).unwrap();
        if was_cut_off {
            fs::write(folder.path().join(SETTINGS_BACKUP), files::with_checksum(&(text + WRITING_MARKER))).unwrap();
        }
        let saves = open_saves(folder.path());
        assert_eq!(saves.settings.servers, if was_cut_off { settings.servers } else { Vec::new() });
        assert_eq!(saves.errors.len(), usize::from(was_cut_off));
    }
}

#[test]
fn two_games_on_one_folder_keep_each_others_changes() {
    let (folder, _, key) = saved();
    let mut games = [(); 2].map(|()| open_saves(folder.path()));
    games[0].settings.music = 7;
    games[1].settings.servers.clear();
    for (run, game) in (1..).zip(&mut games) {
        game.settings.remember_server(&format!("server{run}"), key.public());
        let pledge =
            protocol::Pledge { run: protocol::RunId(run), title: "Race".into(), roster: vec![], hash: [run as u8; 32] };
        game.history.record_pledge(key.public(), pledge, [2; 32]);
        game.store();
    }
    let Saves { settings, history, .. } = open_saves(folder.path());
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
    for path in paths.iter() {
        fs::set_permissions(path, fs::Permissions::from_mode(0o644)).unwrap();
    }
    open_saves(folder.path());
    assert_eq!(modes(), [0o600; 2]);
}

#[test]
fn settings_edited_on_windows_or_by_a_later_release_are_read() {
    let (folder, settings, _) = saved();
    let text =
        fs::read_to_string(folder.path().join(SETTINGS)).unwrap().replace("music = 2", "music = 5\nsubtitles = true");
    fs::write(folder.path().join(SETTINGS), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(open_saves(folder.path()).settings, Settings { music: 5, ..settings });
}

#[test]
fn a_history_that_cannot_be_read_is_named_and_kept() {
    let (folder, ..) = saved();
    // Reading a folder fails with an I/O error, even for root.
    fs::create_dir(folder.path().join(HISTORY)).unwrap();
    let errors = open_saves(folder.path()).errors;
    assert!(errors[0].contains("kept as damaged-1-history.json"), "{errors:?}");
    assert!(folder.path().join("damaged-1-history.json").exists());
}

#[test]
fn a_history_that_gets_shorter_keeps_its_space_and_still_opens() {
    let (folder, _, key) = saved();
    let mut saves = open_saves(folder.path());
    let size = || fs::metadata(folder.path().join(HISTORY)).unwrap().len();
    let pledge = protocol::Pledge { run: protocol::RunId(1), title: "Race".into(), roster: vec![], hash: [1; 32] };
    saves.history.record_pledge(key.public(), pledge, [2; 32]);
    saves.store();
    let before = size();
    saves.history = History::default();
    saves.store();
    let opened = open_saves(folder.path());
    assert_eq!((size(), opened.history, opened.errors), (before, History::default(), vec![]));
}

#[test]
fn the_key_outlives_either_copy_and_is_never_replaced_by_a_new_one() {
    let (folder, _, key) = saved();
    let corrupt = |name| fs::write(folder.path().join(name), "# checksum 0\nbeef").unwrap();
    for name in KEY_FILES {
        corrupt(name);
        assert_eq!(open_saves(folder.path()).device_key(), Ok(key.clone()));
    }
    for name in KEY_FILES {
        corrupt(name);
    }
    assert!(open_saves(folder.path()).device_key().unwrap_err().contains("Both copies"));
}

/// An empty storage that records the name and durability of each write.
struct WriteLog(Rc<RefCell<Vec<(String, Durability)>>>);

impl Storage for WriteLog {
    fn location(&self) -> String {
        "the log".into()
    }

    fn prepare(&self) -> io::Result<()> {
        Ok(())
    }

    fn lock(&self) -> Option<StorageLock> {
        None
    }

    fn exists(&self, _: &str) -> bool {
        false
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        ReadOnlyStorage(None).read(name)
    }

    fn write(&self, name: &str, _: &str, durability: Durability) -> io::Result<()> {
        self.0.borrow_mut().push((name.into(), durability));
        Ok(())
    }

    fn rename(&self, _: &str, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn make_private(&self, _: &str) {}
}

#[test]
fn files_are_written_and_synced_in_an_order_that_survives_a_power_cut() {
    let writes = Rc::new(RefCell::new(Vec::new()));
    let mut saves = Saves::open(Box::new(WriteLog(Rc::clone(&writes))), || Ok([7; 32]));
    let key = saves.device_key().unwrap();
    saves.settings.music = 2;
    let pledge = protocol::Pledge { run: protocol::RunId(1), title: "Race".into(), roster: vec![], hash: [1; 32] };
    saves.history.record_pledge(key.public(), pledge, [2; 32]);
    saves.store();
    saves.store();
    let expected = [
        ("device.key", Durability::Synced),
        ("device.key.bak", Durability::Synced),
        ("settings.bak", Durability::Synced),
        ("settings.toml", Durability::Synced),
        ("settings.bak", Durability::Unsynced),
        ("history.json", Durability::Padded),
    ];
    assert_eq!(*writes.borrow(), expected.map(|(name, durability)| (name.to_owned(), durability)));
}

#[test]
fn a_preview_reads_the_saves_and_changes_no_file_even_to_repair_it() {
    let (folder, settings, _) = saved();
    fs::write(folder.path().join(SETTINGS), "music = loud").unwrap();
    let contents = || Vec::from_iter(files::list_dir(folder.path()).map(|file| (fs::read(&file).unwrap(), file)));
    let before = contents();
    let mut saves = preview_saves(folder.path());
    assert_eq!((&saves.settings, saves.errors.len()), (&settings, 0));
    saves.settings.music = 9;
    saves.store();
    assert_eq!(contents(), before);
}
