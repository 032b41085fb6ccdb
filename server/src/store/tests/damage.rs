//! Corruption tests: flipped bits and lost bytes in an offline world and its backups.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

const LIVE: &str = "blackthorn.db";
const WAL: &str = "blackthorn.db-wal";
const MIRROR: &str = "backup-a.db";
const SNAPSHOT: &str = "backup-b.db";
const SUMMARY: &str = "summary";

type Files = BTreeMap<&'static str, Vec<u8>>;

/// A recorded world: its profile after each commit, and its files after two kinds of stop.
struct History {
    profiles: Vec<Profile>,
    /// The files after a clean stop.
    stopped: Files,
    /// The files after a crash that came before the mirror had the last commit.
    crashed: Files,
}

fn read_files(folder: &Path) -> Files {
    [LIVE, WAL, MIRROR, SNAPSHOT, SUMMARY]
        .into_iter()
        .filter_map(|name| Some((name, fs::read(folder.join(name)).ok()?)))
        .collect()
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

/// The history that every case starts from. The snapshot backup holds the first profile, and each later commit adds one
/// item and some Crux.
static HISTORY: LazyLock<History> = LazyLock::new(|| {
    runtime().block_on(async {
        let mut world = TestWorld::on_sd_card(100).await;
        world.gear_up(12).await;
        world.reopen().await;
        let mut profiles = vec![world.profile().await];
        for seed in 0..3u64 {
            tokio::time::sleep(Duration::from_secs(2)).await;
            let add_loot = world.call(move |tx, hero| {
                let item = Item::roll(
                    items::reserve_ids(tx, 1)?,
                    [1; 5],
                    tx.content,
                    &mut game::core::rng::Rng::new(seed.into(), RngStream::Loot),
                );
                items::insert_if_new(tx, &item, Holder::Stash(hero))?;
                ledger::post(tx, hero, Currency::Crux, 7, TestReason)
            });
            add_loot.await.unwrap();
            profiles.push(world.profile().await);
        }
        let crashed = read_files(world.folder.path());
        world.store.close().await;
        History { profiles, stopped: read_files(world.folder.path()), crashed }
    })
});

#[derive(Clone, Debug)]
enum Corruption {
    Flip(Vec<(Index, u8)>),
    /// Flips a bit of a non-zero byte, since random flips mostly hit unused space.
    FlipInUse(Index, u8),
    /// Like `FlipInUse`, but skips the SQLite pages that hold the schema, which has most of the non-zero bytes.
    FlipInRows(Index, u8),
    /// Flips a bit in the first 108 bytes: the headers of the file and of its first page.
    FlipInHeader(Index, u8),
    Truncate(Index),
    CutOut(Index, usize),
    Zero(Index, usize),
}

impl Corruption {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let length = bytes.len();
        let span = |at: &Index, count: usize| at.index(length)..length.min(at.index(length) + count);
        match self {
            Self::Flip(bits) => {
                for (at, bit) in bits {
                    bytes[at.index(length)] ^= 1 << bit;
                }
            }
            Self::FlipInUse(at, bit) => {
                let in_use: Vec<usize> = (0..length).filter(|&at| bytes[at] != 0).collect();
                bytes[*at.get(&in_use)] ^= 1 << bit;
            }
            Self::FlipInRows(at, bit) => {
                let is_schema: Vec<bool> =
                    bytes.chunks(4096).map(|page| page.windows(7).any(|it| it == b"CREATE ")).collect();
                let in_rows: Vec<usize> = (0..length).filter(|&at| bytes[at] != 0 && !is_schema[at / 4096]).collect();
                bytes[*at.get(&in_rows)] ^= 1 << bit;
            }
            Self::FlipInHeader(at, bit) => bytes[at.index(108)] ^= 1 << bit,
            Self::Truncate(at) => bytes.truncate(if at.index(4) == 0 { 0 } else { at.index(length) }),
            Self::CutOut(at, count) => drop(bytes.drain(span(at, *count))),
            Self::Zero(at, count) => bytes[span(at, *count)].fill(0),
        }
    }
}

fn corruption() -> impl Strategy<Value = Option<Corruption>> {
    let bit = || (any::<Index>(), 0..8u8);
    let span = || (any::<Index>(), 1..5000usize);
    proptest::option::of(prop_oneof![
        1 => proptest::collection::vec(bit(), 1..20).prop_map(Corruption::Flip),
        2 => bit().prop_map(|(at, bit)| Corruption::FlipInUse(at, bit)),
        4 => bit().prop_map(|(at, bit)| Corruption::FlipInRows(at, bit)),
        1 => bit().prop_map(|(at, bit)| Corruption::FlipInHeader(at, bit)),
        1 => any::<Index>().prop_map(Corruption::Truncate),
        1 => span().prop_map(|(at, count)| Corruption::CutOut(at, count)),
        1 => span().prop_map(|(at, count)| Corruption::Zero(at, count)),
    ])
}

/// Returns the loss report that the player should see, computed from two profiles.
fn expected_loss(before: &Profile, now: Option<&Profile>) -> String {
    let kept: Vec<ItemId> = now.iter().flat_map(|now| now.worn.iter().chain(&now.stash)).map(|item| item.id).collect();
    let mut items: Vec<_> =
        before.worn.iter().chain(&before.stash).filter(|it| !it.is_starter && !kept.contains(&it.id)).collect();
    items.sort_by_key(|item| item.id);
    let items = items.iter().map(|item| item.name.as_str()).collect::<Vec<_>>().join(", ");
    match now {
        Some(now) => format!("Wren has lost: {} Crux, {items}.", before.crux - now.crux),
        None => {
            format!("Wren, level 1, is gone, with: 10 experience, {} Crux, 5 Aether, 2 Potion, {items}, ", before.crux)
        }
    }
}

/// Returns the profile with its bounty timers zeroed, since restoring a backup does not rewind the game clock.
fn without_timers(profile: &Profile) -> Profile {
    let mut profile = profile.clone();
    for bounty in &mut profile.market.bounties {
        bounty.seconds_left = 0;
    }
    profile
}

fn check_recovery(corruptions: &[Option<Corruption>; 5], had_crashed: bool) {
    let History { profiles, stopped, crashed } = &*HISTORY;
    let original = if had_crashed { crashed } else { stopped };
    let folder = tempfile::tempdir().unwrap();
    let mut files = original.clone();
    for (name, corruption) in [LIVE, WAL, MIRROR, SNAPSHOT, SUMMARY].into_iter().zip(corruptions) {
        if let Some(bytes) = files.get_mut(name) {
            if let Some(corruption) = corruption {
                corruption.apply(bytes);
            }
            fs::write(folder.path().join(name), bytes).unwrap();
        }
    }
    let is_intact = |name| files.get(name) == original.get(name);
    let last = profiles.len() - 1;
    let copies = [
        (is_intact(LIVE) && is_intact(WAL), last),
        (is_intact(MIRROR), last - usize::from(had_crashed)),
        (is_intact(SNAPSHOT) || is_intact(LIVE), 0),
    ];
    let newest_intact = copies.into_iter().find(|&(is_intact, _)| is_intact).map(|(_, commit)| commit);

    let database = open(folder.path(), StorageKind::SdCard).unwrap();
    let outcome = database.open_outcome().clone();
    let profile = runtime().block_on(async {
        let store = Store::start(database, content(), WriterMode::Task).unwrap();
        let profile = store.call(|tx| profile::load(tx, CharacterId(1))).await.ok();
        store.close().await;
        profile
    });
    let commit_of = |profile| {
        profiles
            .iter()
            .position(|it| without_timers(it) == without_timers(profile))
            .expect("the recovered profile should match a commit")
    };
    let commit = profile.as_ref().map(commit_of);
    assert!(commit >= newest_intact, "it is at {commit:?}, and an intact copy held {newest_intact:?}");
    if commit != Some(last) {
        let OpenOutcome::ProgressLost(paragraphs) = &outcome else {
            panic!("it is at {commit:?}, and {outcome:?} does not say so")
        };
        let expected =
            if is_intact(SUMMARY) { expected_loss(&profiles[last], profile.as_ref()) } else { "No record".into() };
        assert!(paragraphs[1].contains(&expected), "{paragraphs:?} should say {expected}");
    } else if is_intact(SUMMARY) {
        assert!(matches!(outcome, OpenOutcome::Existing | OpenOutcome::Repaired), "{outcome:?}");
    }
    // Both backups are valid again, and each holds all the items of the recovered world.
    for name in [LIVE, MIRROR, SNAPSHOT] {
        let audit = archive::audit_path(&folder.path().join(name)).unwrap();
        let items = profile.as_ref().map_or(0, |profile| profile.worn.len() + profile.stash.len());
        assert_eq!((audit.faults, audit.items), (Vec::new(), items as i64), "{name}");
    }
    if matches!(&outcome, OpenOutcome::ProgressLost(paragraphs) if paragraphs[0].contains("backup"))
        && !is_intact(LIVE)
        && newest_intact.is_none()
    {
        assert!(
            fs::read(folder.path().join("damaged-1.db")).unwrap() == files[LIVE],
            "the damaged file was not kept as it was found"
        );
    }
}

#[test]
fn the_newest_valid_copy_is_recovered_or_the_losses_are_reported() {
    check_random_damage(40);
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn the_newest_valid_copy_is_recovered_in_many_cases() {
    check_random_damage(150);
}

fn check_random_damage(cases: u32) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Default::default()
    };
    let corruptions = [corruption(), corruption(), corruption(), corruption(), corruption()];
    proptest!(config, |(corruptions in corruptions, had_crashed in any::<bool>())| {
        check_recovery(&corruptions, had_crashed);
    });
}

/// Flips one bit of an item's rarity in the file.
pub(super) fn flip_a_rarity(file: &Path) {
    use std::os::unix::fs::FileExt;
    let bytes = fs::read(file).unwrap();
    let at = (0..bytes.len()).rfind(|&at| bytes[at..].starts_with(b"common{")).unwrap();
    fs::File::options().write(true).open(file).unwrap().write_all_at(b"b", at as u64).unwrap();
}

#[tokio::test]
async fn a_server_refuses_a_flipped_bit_and_names_its_newest_valid_backup() {
    let world = TestWorld::with_balances(100, 0).await;
    let folder = world.folder.path();
    let schedule = archive::BackupSchedule { interval: Duration::ZERO, max_backups: 8 };
    for _ in 0..3 {
        world.call(|tx, hero| trade::deposit(tx, hero, 10)).await.unwrap();
        schedule.rotate(folder, false).unwrap();
    }
    world.store.close().await;
    for name in [LIVE, "backups/backup-000003.db"] {
        flip_a_rarity(&folder.join(name));
    }
    let refusal = open(folder, StorageKind::Disk).err().unwrap().to_string();
    assert!(refusal.contains("items fails its checksum") && refusal.contains("backup-000002.db"), "{refusal}");
}

#[tokio::test(start_paused = true)]
async fn damage_in_mid_play_stops_the_world_and_never_reaches_the_mirror() {
    // The game cannot parse the first value. It can parse the second, so only a checksum reveals that damage.
    for damage in ["UPDATE items SET rarity = 'bommon'", "UPDATE characters SET crux = 356"] {
        let mut world = TestWorld::on_sd_card(100).await;
        let before = world.profile().await;
        tokio::time::sleep(Duration::from_secs(2)).await;
        db::schema::open_writable(&world.folder.path().join(LIVE)).unwrap().execute_batch(damage).unwrap();
        let _ = world.call(|tx, hero| profile::load(tx, hero).and_then(|_| trade::deposit(tx, hero, 300))).await;
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert!(matches!(world.call(|tx, hero| trade::deposit(tx, hero, 10)).await, Err(StoreError::Damaged(_))));
        assert!(world.store.health_error().await.unwrap().contains("fails its checksum"));
        world.reopen().await;
        assert_eq!(world.profile().await, before);
    }
}

#[tokio::test(start_paused = true)]
async fn a_large_world_is_backed_up_by_writing_what_has_changed() {
    let bytes_written = || -> u64 {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
    };
    let mut world = TestWorld::on_sd_card(100).await;
    let history = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10000)
                   INSERT INTO requests SELECT NULL, zeroblob(500), i FROM n";
    world.call(move |tx, _| tx.execute(history, [])).await.unwrap();
    world.reopen().await;
    assert!(fs::metadata(world.folder.path().join(LIVE)).unwrap().len() > 10_000_000);

    let before = bytes_written();
    world.gear_up(5).await;
    world.reopen().await;
    let profile = world.profile().await;
    world.store.close().await;
    let written = bytes_written() - before;
    assert!(written < 1_200_000, "a run and a restart wrote {written} bytes");
    for name in [MIRROR, SNAPSHOT] {
        assert_eq!(
            archive::audit_path(&world.folder.path().join(name)).unwrap().items,
            (profile.worn.len() + profile.stash.len()) as i64
        );
    }
}
