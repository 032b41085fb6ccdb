//! Tests of a full disk, a locked database, the audit and backup rotation.

use std::time::Duration;

use rusqlite::Connection;

use super::*;

fn failure<T>(result: Result<T>) -> String {
    let Err(error @ StoreError::Unavailable(_)) = result else { panic!("it did not fail") };
    error.to_string()
}

#[tokio::test(start_paused = true)]
async fn on_a_full_disk_each_job_that_fails_says_so_and_none_is_half_done() {
    let world = TestWorld::with_balances(100, 0).await;
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    let set_max_pages =
        |pages: u32| world.store.call(move |tx| Ok(tx.db.pragma_update(None, "max_page_count", pages)?));
    set_max_pages(1).await.unwrap();
    let result = world.extraction_result(&setup, 80);
    let deposit = || world.call(|tx, hero| trade::deposit(tx, hero, 50));
    let (before, committed, after) =
        tokio::join!(deposit(), world.store.call(move |tx| runs::commit_result(tx, run, Seat(0), &result)), deposit());
    // The file cannot grow, but a deposit fits in its existing pages. SQLite may roll back only the run's result, or
    // the deposits in the same transaction too.
    let (kept, undone): (Vec<_>, Vec<_>) = [before, after].into_iter().partition(Result::is_ok);
    for failure in
        undone.into_iter().map(failure).chain([failure(committed), world.store.health_error().await.unwrap()])
    {
        assert_eq!(failure, "the world could not be saved: the disk is full");
    }
    let profile = world.profile().await;
    assert_eq!((profile.crux, profile.stash.len()), (100 - 50 * kept.len() as u64, 0));

    set_max_pages(u32::MAX / 2).await.unwrap();
    world.commit_result(run, world.extraction_result(&setup, 80)).await;
    assert_eq!(world.profile().await.stash.len(), 80);
    tokio::time::advance(Duration::from_secs(60)).await;
    assert_eq!(world.store.health_error().await, None);
}

#[tokio::test]
async fn a_locked_database_can_be_read_and_says_why_it_cannot_be_written() {
    let world = TestWorld::with_balances(100, 0).await;
    let other_program = Connection::open(world.folder.path().join("blackthorn.db")).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(world.store.health_error().await.unwrap().ends_with("another program has locked the database"));
    assert!(failure(world.call(|tx, hero| trade::deposit(tx, hero, 50)).await).contains("locked"));
    assert_eq!(world.profile().await.crux, 100);
    drop(other_program);
    assert_eq!(world.call(|tx, hero| trade::deposit(tx, hero, 50)).await, Ok(()));
}

#[tokio::test]
async fn the_audit_names_each_kind_of_fault() {
    let world = TestWorld::with_balances(100, 0).await;
    world.gear_up(2).await;
    world.enter(1, "unstable").await.unwrap();
    let copy = world.folder.path().join("copy.db");
    for (corruption, fault) in [
        ("DELETE FROM world", "the world has no key"),
        ("DELETE FROM accounts", "refers to a row of accounts that is missing"),
        ("UPDATE world SET next_item_id = 1", "will be given out again"),
        ("UPDATE runs SET state = 'finished'", "is held by run 2, which has ended"),
        ("UPDATE runs SET state = 'finished'", "Wren has no result for run 2"),
        ("DELETE FROM seats", "by someone who has no seat there"),
        ("DELETE FROM seats", "run 2 is open, and nobody is in it"),
        ("UPDATE characters SET crux = 151", "Wren has 151 crux, and the ledger says 150"),
        ("INSERT INTO stock VALUES (1, 'crate', 'oak', 2)", "Wren has 2 of the crate oak, and the ledger says 0"),
        ("UPDATE items SET rolls = '[]'", "cannot be read"),
        ("UPDATE animals SET rarity = 'commoo'", "a row of animals cannot be read"),
        ("UPDATE characters SET look = 300", "a row of characters cannot be read"),
        ("UPDATE seats SET result = '{}' WHERE NOT seen", "a row of seats cannot be read"),
        (
            "INSERT INTO climbers (climb_id, character_id, solo, wounds) VALUES (1, 1, 1, '{}')",
            "a row of climbers cannot be read",
        ),
        ("UPDATE items SET holder = 'stash'", "does not have exactly one holder"),
        ("UPDATE items SET character_id = 1 WHERE holder = 'run'", "does not have exactly one holder"),
        ("UPDATE characters SET core = -1", "Wren has a negative balance"),
        ("INSERT INTO climbers (climb_id, character_id, solo) VALUES (1, 1, 1)", "in the Tower and in a run at once"),
        (
            "UPDATE animals SET is_free = 1, place = NULL;
             UPDATE items SET holder = 'animal', character_id = NULL, animal_id = 1 WHERE holder = 'stash'",
            "an animal that has been set free",
        ),
    ] {
        let _ = std::fs::remove_file(&copy);
        assert!(archive::back_up(world.folder.path(), &copy).unwrap().1.faults.is_empty());
        let unguarded = format!("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; {corruption}");
        Connection::open(&copy).unwrap().execute_batch(&unguarded).unwrap();
        let faults = archive::audit_path(&copy).unwrap().faults;
        assert!(faults.iter().any(|it| it.contains(fault)), "{corruption}: {faults:?}");
    }
}

#[tokio::test]
async fn backups_rotate_only_when_due_and_changed_and_a_faulty_world_evicts_none() {
    let world = TestWorld::with_balances(100, 0).await;
    let folder = world.folder.path();
    let change = || world.call(|tx, hero| trade::deposit(tx, hero, 10));
    let rotate = |hours: u64| {
        archive::BackupSchedule { interval: Duration::from_secs(3600 * hours), max_backups: 2 }
            .rotate(folder, false)?;
        anyhow::Ok(layout::list_numbered_backups(folder).into_iter().map(|backup| backup.number).collect::<Vec<_>>())
    };
    assert_eq!([rotate(1).unwrap(), rotate(0).unwrap()], [[1], [1]]);
    std::fs::write(folder.join("backups/backup-0.db"), "the owner's").unwrap();
    for (hours, backup_list) in [(1, &[1][..]), (0, &[1, 2]), (0, &[2, 3])] {
        change().await.unwrap();
        assert_eq!(rotate(hours).unwrap(), backup_list);
    }
    world.call(|tx, _| tx.execute("UPDATE characters SET bank = 9999", [])).await.unwrap();
    assert!(rotate(0).unwrap_err().to_string().contains("Wren has 9999 bank"));
    assert_eq!(layout::list_numbered_backups(folder).len(), 2);
    assert_eq!(archive::audit_path(&folder.join("backups/backup-000004.db.suspect")).unwrap().faults.len(), 1);
}

#[tokio::test]
async fn a_first_character_and_a_stop_are_backed_up_and_restarts_evict_no_older_backup() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_owned();
    let store = Store::start(open(folder.path(), StorageKind::Disk).unwrap(), content(), WriterMode::Task);
    let rotate = |is_stopping| {
        archive::BackupSchedule { interval: Duration::from_secs(3600), max_backups: 3 }
            .rotate(&path, is_stopping)
            .unwrap();
        layout::list_numbered_backups(&path).into_iter().map(|backup| backup.number).collect::<Vec<_>>()
    };
    assert_eq!(rotate(false), [1]);
    let world = TestWorld::in_store(store.unwrap(), folder, 100, 0).await;
    assert_eq!([rotate(false), rotate(true)], [[1, 2]; 2]);
    for newest in 3..8 {
        world.call(|tx, hero| trade::deposit(tx, hero, 10)).await.unwrap();
        assert_eq!([rotate(false), rotate(true)], [[1, newest - 1], [1, newest]]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_job_blocked_by_a_lock_is_retried_before_any_later_write() {
    let world = TestWorld::with_balances(0, 0).await;
    world.gear_up(1).await;
    let (run, _) = world.enter(1, "unstable").await.unwrap().unwrap();
    let other_program = Connection::open(world.folder.path().join("blackthorn.db")).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    drop(world.store.call_with_retries(move |tx| runs::spend_potion(tx, run, Seat(0))).await);
    tokio::time::sleep(Duration::from_secs(300)).await;
    assert_eq!(world.profile().await.potions, 2);
    drop(other_program);
    world.refund(run).await;
    assert_eq!(world.profile().await.potions, 1);
}

#[tokio::test]
async fn an_arena_match_does_not_start_without_a_player_whose_row_cannot_be_read() {
    let world = TestWorld::with_balances(0, 0).await;
    let begin = world.call(|tx, host| {
        let guest = roster::create(tx, PublicKey([2; 32]), "Ash", "warden", 0)?;
        tx.execute("INSERT INTO seats (character_id, result) VALUES (?, '{}')", [guest.0])?;
        let settings = game::modes::arena::lobby::LobbySettings::new(game::modes::arena::lobby::CANDY_ID, tx.content);
        crate::store::arena::begin(tx, &settings, &[host, guest], 1.into()).map(|(.., players)| players)
    });
    assert!(matches!(begin.await, Err(StoreError::Damaged(_))));
}
