//! Single-player tests against the real server: extraction, death, restarts, pausing and character creation.

use std::collections::BTreeSet;
use std::path::PathBuf;

use blackthorn::app::{App, Name};
use blackthorn::scene::{Layer, Look};
use serde_json::Value;
use tempfile::TempDir;

use crate::rig::{Host, Player, shows};

/// The server's seed, chosen so that the bot survives its first dungeon.
const SEED: u8 = 6;

struct Table {
    host: Host,
    device: PathBuf,
    folder: TempDir,
}

impl Table {
    async fn set(address: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), address);
        host.restart(SEED).await;
        Self { host, device: folder.path().join("device"), folder }
    }

    fn launch(&self) -> Player {
        self.host.launch(&self.device, Some("Wren"))
    }

    /// Launches a player, extracts from one run, and returns to the hub.
    async fn veteran(&self) -> Player {
        let mut player = self.launch();
        player.play("autoplay result").await;
        assert!(shows(&player.0, "Extracted"));
        player.play("tap A; until hub").await;
        player
    }
}

fn items(state: &Value) -> BTreeSet<i64> {
    state["items"].as_array().unwrap().iter().map(|id| id.as_i64().unwrap()).collect()
}

/// Returns the item ids, the Crux and the Aether.
fn holdings(state: &Value) -> (BTreeSet<i64>, u64, u64) {
    (items(state), state["crux"].as_u64().unwrap(), state["aether"].as_u64().unwrap())
}

fn worn(app: &App) -> BTreeSet<i64> {
    app.world().unwrap().0.loadout().worn.iter().map(|item| item.id.0).collect()
}

#[tokio::test(start_paused = true)]
async fn what_is_extracted_is_there_after_the_server_restarts() {
    let table = Table::set(Some("pi")).await;
    let mut player = table.launch();
    let kit = items(&player.play("until hub").await);
    assert!(player.play_until("autoplay result", |app| shows(app, "Extracting")).await);
    let (world, _) = player.0.world().unwrap();
    let carried = &worn(&player.0) | &world.loadout().bag.iter().map(|item| item.id.0).collect();
    assert!(carried.len() > kit.len());
    let told = player.play("autoplay result").await;
    assert!(shows(&player.0, "Extracted") && holdings(&told).1 > 0);
    drop(player);

    table.host.restart(SEED + 1).await;
    let mut player = table.launch();
    let found = player.play("until result; tap A; until hub").await;
    assert_eq!((items(&found), holdings(&found)), (carried, holdings(&told)));
}

#[tokio::test(start_paused = true)]
async fn what_a_death_takes_is_gone_after_the_server_restarts_and_the_stash_is_not() {
    let table = Table::set(Some("pi")).await;
    let mut player = table.veteran().await;
    let before = player.play("autoplay stash; tap A; wait 200; autoplay dungeon").await;
    let risked = worn(&player.0);
    let is_attacked = |app: &App| {
        app.screen() == Name::Dungeon
            && app.scene().world.stamps().any(|stamp| matches!(stamp.look, Look::Warning { .. }))
    };
    while player.play_until("autoplay result", is_attacked).await {
        player.play("wait 30000").await;
    }
    let told = player.play("").await;
    assert!(shows(&player.0, "You died") && !shows(&player.0, "No items"));
    player.play("tap A; until hub").await;
    drop(player);

    table.host.restart(SEED + 1).await;
    let found = table.launch().play("until hub").await;
    assert_eq!(holdings(&found), holdings(&told));
    let (stash, purse) = (&items(&before) - &risked, holdings(&before).1);
    assert!(!stash.is_empty());
    assert_eq!(&items(&found) & &items(&before), stash);
    assert!((purse * 70 / 100..=purse * 80 / 100 + 1).contains(&holdings(&found).1));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_stops_in_mid_run_is_found_again_and_gives_everything_back() {
    let table = Table::set(Some("pi")).await;
    let mut player = table.veteran().await;
    let before = player.play("autoplay stash; tap A; wait 200; tap B").await;
    player.play("autoplay dungeon; wait 2000").await;
    table.host.stop().await;
    player.play("wait 3000").await;
    assert!(shows(&player.0, "Reconnecting"));
    table.host.restart(SEED + 1).await;
    let after = player.play("until result 2000").await;
    assert!(shows(&player.0, "Called off"));
    assert_eq!(holdings(&after), holdings(&before));
}

#[tokio::test(start_paused = true)]
async fn an_offline_run_stands_still_while_paused_and_resumes_after_quitting() {
    let table = Table::set(None).await;
    let mut player = table.launch();
    let has_loot = |app: &App| app.world().is_some_and(|(world, _)| !world.loadout().bag.is_empty());
    assert!(player.play_until("autoplay result", has_loot).await);
    let standing = |app: &App| app.world().map(|(world, body)| (world.loadout().clone(), body.position)).unwrap();
    player.play("wait 300").await;
    let (before, tick) = (standing(&player.0), player.0.world().unwrap().0.tick());
    player.play("tap Start; wait 700000; tap Up; tap A").await;
    assert!(player.0.has_quit());
    drop(player);

    table.host.restart(SEED + 1).await;
    let mut player = table.launch();
    player.play("until dungeon; wait 700000; tap L1").await;
    assert_eq!(standing(&player.0), before);
    assert!(player.0.world().unwrap().0.tick().abs_diff(tick) < 15);
    let end = player.play("autoplay result").await;
    assert!(shows(&player.0, "Extracted"), "{end}");
}

#[tokio::test(start_paused = true)]
async fn bot_allies_keep_up_with_an_offline_player_before_and_after_quitting() {
    let table = Table::set(None).await;
    let mut player = table.launch();
    player.play("autoplay entry; wait 300; tap Down; tap A; until dungeon").await;
    for seconds in [15, 45] {
        let is_time = |app: &App| app.world().is_some_and(|(world, _)| world.tick() > 30 * seconds);
        assert!(player.play_until("autoplay result", is_time).await);
        let are_at_heel = |app: &App| {
            let Some((world, hero)) = app.world() else { return false };
            let allies = world.team().filter_map(|(mate, _)| world.thing(mate.thing));
            allies.filter(|ally| hero.position.within(ally.position, 3 * protocol::TILE)).count() == 2
        };
        // The allies finish any fight before they follow.
        assert!(player.play_until("autoplay dungeon; wait 15000", are_at_heel).await);
        drop(player);
        table.host.restart(SEED + 1).await;
        player = table.launch();
    }
}

#[tokio::test(start_paused = true)]
async fn the_stash_wears_locks_and_discards_only_after_asking() {
    let table = Table::set(None).await;
    let mut player = table.veteran().await;
    let before = items(&player.play("autoplay stash; tap X; wait 100; tap Y").await);
    assert!(shows(&player.0, "That item is locked"));
    assert_eq!(items(&player.play("tap X; wait 100; tap Y; tap A; wait 100").await), before);
    let after = items(&player.play("tap Y; tap Down; tap A; wait 100").await);
    assert_eq!((before.len() - after.len(), after.is_subset(&before)), (1, true));
}

#[tokio::test(start_paused = true)]
async fn a_server_whose_key_has_changed_is_told_nothing_until_the_player_agrees() {
    let mut table = Table::set(Some("pi")).await;
    table.launch().play("until hub").await;
    table.host = Host::new(&table.folder.path().join("another"), Some("pi"));
    table.host.restart(SEED + 1).await;
    table.launch().play("until trust; wait 15000; tap A; until title").await;
    let mut player = table.host.launch(&table.device, None);
    player.play("until title; tap Down; tap A; until trust; tap Down; tap A; until create; tap B; until title").await;
    assert_eq!(player.play("tap Down; tap A; until create; tap A; until hub").await["screen"], "hub");
}

#[tokio::test(start_paused = true)]
async fn a_name_that_is_taken_or_ill_formed_says_so_and_can_be_changed() {
    let table = Table::set(Some("pi")).await;
    table.launch().play("until hub").await;
    let mut player = table.host.launch(&table.folder.path().join("another"), Some("WREN"));
    player.play("until create").await;
    assert!(shows(&player.0, "The name WREN is taken"));
    player.play("tap Down; tap A; type {}<b>%s").await;
    assert!(shows(&player.0, "bs") && shows(&player.0, "A name is made of"));
    player.play("tap B; tap Start; tap A; wait 100").await;
    assert!(shows(&player.0, "A name has 2 to"));
    let state = player
        .play("tap Down; tap A; tap Right; tap A; tap Left; tap A; tap A; tap B; tap Start; tap A; until hub")
        .await;
    assert_eq!(state["name"], "Ba");
}

#[tokio::test(start_paused = true)]
async fn a_swing_and_a_dodge_show_on_the_frame_of_the_press() {
    let table = Table::set(Some("pi")).await;
    let mut player = table.launch();
    player.play("autoplay dungeon; wait 1000").await;
    for script in ["tap A", "wait 17; tap B"] {
        let sprites = |app: &App| app.scene().world.layer(Layer::Air).len();
        let (still, mut frames) = (sprites(&player.0), 0);
        let has_begun = |app: &App| {
            frames += 1;
            sprites(app) > still
        };
        assert!(player.play_until(script, has_begun).await);
        assert_eq!(frames, script.split(';').count());
        player.play("wait 1000").await;
    }
}
