//! Tests of opening a data folder: its lock, format and permissions, and files that go missing or are replaced.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use super::db::columns::scalar;
use super::db::schema;
use super::*;

const FIRST_RELEASE: &[u8] = include_bytes!("../../../tests/release-1/blackthorn.db");

fn refusal(folder: &Path, storage: StorageKind) -> String {
    format!("{:#}", open(folder, storage).err().expect("the folder should be refused"))
}

#[test]
fn a_folder_is_locked_while_open_and_keeps_its_key() {
    let folder = tempfile::tempdir().unwrap();
    let first = open(folder.path(), StorageKind::Disk).unwrap();
    assert!(refusal(folder.path(), StorageKind::Disk).contains("in use by another Blackthorn"));
    let key = first.key().clone();
    assert_eq!(*first.open_outcome(), OpenOutcome::New);
    drop(first);
    let second = open(folder.path(), StorageKind::Disk).unwrap();
    assert_eq!((second.key(), second.open_outcome()), (&key, &OpenOutcome::Existing));
}

#[test]
fn a_newer_database_is_refused_untouched_and_a_damaged_format_number_is_not_taken_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("blackthorn.db");
    drop(open(folder.path(), StorageKind::SdCard).unwrap());
    schema::open_writable(&path).unwrap().pragma_update(None, "user_version", schema::FORMAT_VERSION + 1).unwrap();
    assert_eq!(*open(folder.path(), StorageKind::SdCard).unwrap().open_outcome(), OpenOutcome::Repaired);

    let later = [schema::MIGRATIONS, &["DROP TABLE requests"]].concat();
    schema::upgrade(&schema::open_writable(&path).unwrap(), &later).unwrap();
    let bytes = fs::read(&path).unwrap();
    assert!(
        refusal(folder.path(), StorageKind::SdCard).contains(&format!("newer Blackthorn (format {})", later.len()))
    );
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn an_older_database_is_copied_before_its_migration_and_all_its_copies_are_made_private() {
    let folder = tempfile::tempdir().unwrap();
    let old_files = ["blackthorn.db", "before-restore-1.db", "backups/backup-000001.db", "replays/run-1.replay"];
    for path in old_files.map(|name| folder.path().join(name)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, FIRST_RELEASE).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    }
    let world = open(folder.path(), StorageKind::SdCard).unwrap();
    let copy =
        copies::open_read_only(&folder.path().join(format!("before-format-{}.db", schema::FORMAT_VERSION))).unwrap();
    assert_eq!(
        [&copy, &world.db].map(|db| schema::format_version(db).unwrap()),
        [Some(1), Some(schema::FORMAT_VERSION)]
    );
    for entry in walkdir::WalkDir::new(folder.path()).min_depth(1).into_iter().map(std::result::Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
    }
}

#[test]
fn a_migration_keeps_the_requests_that_release_1_had_granted() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("blackthorn.db"), FIRST_RELEASE).unwrap();
    let world = open(folder.path(), StorageKind::Disk).unwrap();
    let copy =
        copies::open_read_only(&folder.path().join(format!("before-format-{}.db", schema::FORMAT_VERSION))).unwrap();
    let sql = "SELECT group_concat(hex(device_key) || ':' || request_id ORDER BY number) FROM requests";
    let [before, after] = [&copy, &world.db].map(|db| db.query_row(sql, [], scalar::<String>).unwrap());
    assert_eq!(after, before);
}

#[test]
fn damage_to_the_first_format_is_found_without_checksums() {
    for (from, to) in [("common", "commoo"), ("CHECK (crux >= 0)", "CHECK (crux >= 1)"), ("daily", "dailx")] {
        let folder = tempfile::tempdir().unwrap();
        let mut bytes = FIRST_RELEASE.to_vec();
        let offsets: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(from.as_bytes())).collect();
        for at in offsets {
            bytes[at..at + to.len()].copy_from_slice(to.as_bytes());
        }
        fs::write(folder.path().join("blackthorn.db"), bytes).unwrap();
        assert!(refusal(folder.path(), StorageKind::Disk).contains("is damaged"), "{from}");
    }
}

#[tokio::test]
async fn a_server_never_starts_a_new_world_where_one_has_been() {
    let world = TestWorld::with_balances(0, 0).await;
    world.store.close().await;
    let folder = world.folder.path();
    let live = world.folder.path().join("blackthorn.db");
    fs::write(&live, "").unwrap();
    assert!(refusal(folder, StorageKind::Disk).contains("no valid backup") && live.exists());
    fs::remove_file(&live).unwrap();
    assert!(refusal(folder, StorageKind::Disk).contains("missing or empty") && !live.exists());
}

#[tokio::test(start_paused = true)]
async fn files_that_are_removed_or_replaced_in_use_are_written_again() {
    let accidents: [fn(&Path); 4] = [
        |live| {
            for suffix in ["", "-wal", "-shm"] {
                fs::remove_file(crate::os::files::with_suffix(live, suffix)).unwrap();
            }
        },
        |live| fs::remove_file(crate::os::files::with_suffix(live, "-wal")).unwrap(),
        |live| fs::remove_dir_all(live.parent().unwrap()).unwrap(),
        |live| {
            fs::write(live.with_extension("new"), "mine")
                .and_then(|()| fs::rename(live.with_extension("new"), live))
                .unwrap()
        },
    ];
    for (number, accident) in accidents.into_iter().enumerate() {
        let mut world = TestWorld::on_sd_card(100).await;
        accident(&world.folder.path().join("blackthorn.db"));
        tokio::time::sleep(Duration::from_millis(1100)).await;
        assert_eq!(archive::audit_path(world.folder.path()).unwrap().characters, 1, "{number}");
        assert!(world.store.health_error().await.unwrap().contains("removed or replaced"));
        world.call(|tx, hero| trade::deposit(tx, hero, 50)).await.unwrap();
        world.store.close().await;
        assert_eq!(
            archive::audit_path(&world.folder.path().join("backup-a.db")).unwrap().ledger_entries,
            5,
            "{number}"
        );
        world.reopen().await;
        assert_eq!(world.profile().await.bank, 45);
        assert_eq!(fs::read(world.folder.path().join("copied-in-1.db")).ok(), (number == 3).then(|| b"mine".into()));
    }
}

#[tokio::test]
async fn a_backup_copied_in_by_hand_is_a_restore_and_the_world_that_it_replaces_is_kept() {
    let mut world = TestWorld::on_sd_card(100).await;
    let old_backup = world.folder.path().join("monday");
    let live = world.folder.path().join("blackthorn.db");
    archive::back_up(world.folder.path(), &old_backup).unwrap();
    let (run, _) = world.enter(1, "unstable").await.unwrap().unwrap();
    world.store.close().await;
    fs::copy(old_backup, live).unwrap();
    world.reopen().await;
    assert_eq!(archive::audit_path(&world.folder.path().join("before-restore-1.db")).unwrap().open_runs, 1);
    assert!(world.enter(1, "unstable").await.unwrap().unwrap().0 > run);
}

#[tokio::test]
async fn an_edit_by_another_program_is_not_damage_and_the_table_is_checksummed_again() {
    let mut world = TestWorld::on_sd_card(0).await;
    let live = world.folder.path().join("blackthorn.db");
    world.store.close().await;
    rusqlite::Connection::open(&live).unwrap().execute_batch("UPDATE characters SET name = 'Wrenna'; ANALYZE").unwrap();
    world.reopen().await;
    assert_eq!(world.profile().await.character.name, "Wrenna");
    world.store.close().await;
    // This connection neither updates nor clears the checksums, which simulates corruption.
    schema::open_writable(&live).unwrap().execute_batch("UPDATE characters SET experience = 1").unwrap();
    assert!(archive::audit_path(&live).unwrap().faults[0].contains("characters fails its checksum"));
}

#[tokio::test(start_paused = true)]
async fn a_file_that_is_overwritten_in_use_is_written_again_or_halts_the_world_and_one_that_is_touched_does_neither() {
    for damage in ["touch", "empty", "older copy", "bit rot"] {
        let mut world = TestWorld::with_balances(100, 0).await;
        let [live, older] = ["blackthorn.db", "older"].map(|name| world.folder.path().join(name));
        archive::back_up(world.folder.path(), &older).unwrap();
        world.gear_up(3).await;
        world.reopen().await;
        let before = world.profile().await;
        let file = fs::File::options().write(true).open(&live).unwrap();
        match damage {
            "touch" => file.set_modified(std::time::UNIX_EPOCH).unwrap(),
            "empty" => file.set_len(0).unwrap(),
            "older copy" => drop(fs::copy(&older, &live).unwrap()),
            _ => {
                let modified = file.metadata().unwrap().modified().unwrap();
                super::damage::flip_a_rarity(&live);
                file.set_modified(modified).unwrap();
                world.store.check_file().await;
            }
        }
        tokio::time::sleep(Duration::from_millis(1100)).await;
        assert_eq!(world.store.health_error().await.is_some(), damage != "touch", "{damage}");
        match world.call(|tx, hero| trade::deposit(tx, hero, 50)).await {
            Ok(_) => {
                world.reopen().await;
                let after = world.profile().await;
                assert_eq!((after.stash, after.bank), (before.stash, 45), "{damage}");
            }
            Err(error) => assert!(damage != "touch" && error.to_string().contains("damaged"), "{damage}: {error}"),
        }
    }
}

#[tokio::test]
async fn a_server_serves_an_older_database_or_another_worlds_only_after_a_restore() {
    let mut world = TestWorld::with_balances(100, 0).await;
    let folder = &world.folder.path().to_owned();
    let live = folder.join("blackthorn.db");
    let older = folder.join("older");
    archive::back_up(folder, &older).unwrap();
    let (run, _) = world.enter(1, "unstable").await.unwrap().unwrap();
    // Keep the summary from before the clean stop. With the older database, the folder then also looks as it would
    // after a crash that damaged the write-ahead log.
    let summary = fs::read(folder.join("summary")).unwrap();
    world.store.close().await;
    fs::write(folder.join("summary"), summary).unwrap();
    fs::copy(&older, &live).unwrap();
    assert!(refusal(folder, StorageKind::Disk).contains("lacks its last"));
    crate::admin::backup::restore(folder, &live, false).unwrap();
    world.reopen().await;
    assert!(world.enter(1, "unstable").await.unwrap().unwrap().0 > run);
    world.store.close().await;

    fs::write(&live, FIRST_RELEASE).unwrap();
    assert!(refusal(folder, StorageKind::Disk).contains("--other-world"));
    assert!(crate::admin::backup::restore(folder, &live, false).is_err());
    crate::admin::backup::restore(folder, &live, true).unwrap();
    assert_eq!(*open(folder, StorageKind::Disk).unwrap().open_outcome(), OpenOutcome::Existing);
}

#[test]
fn a_balance_edited_by_hand_is_kept_and_added_to_the_ledger_in_either_format() {
    for storage in [StorageKind::Disk, StorageKind::SdCard] {
        let folder = tempfile::tempdir().unwrap();
        let live = folder.path().join("blackthorn.db");
        fs::write(&live, FIRST_RELEASE).unwrap();
        for crux in [1000, 7] {
            let edit = format!("UPDATE characters SET crux = {crux}; UPDATE stock SET count = count + 1");
            rusqlite::Connection::open(&live).unwrap().execute_batch(&edit).unwrap();
            let world = open(folder.path(), storage).unwrap();
            assert_eq!(world.db.query_row("SELECT max(crux) FROM characters", [], scalar), Ok(crux));
            assert_eq!(
                (world.open_outcome(), archive::audit_path(&live).unwrap().faults),
                (&OpenOutcome::Existing, Vec::new())
            );
        }
    }
}
