//! Single-player tests against the real server: extraction, death, restarts, pausing and character creation.

use std::collections::BTreeSet;
use std::path::PathBuf;

use blackthorn::app::{App, ScreenId};
use blackthorn::gfx::draw_list::{Layer, Primitive};
use serde_json::Value;
use tempfile::TempDir;

use crate::rig::{Host, Player, shows};

/// The server's seed, chosen so that the bot survives its first dungeon.
const SEED: u8 = 6;

struct Fixture {
    host: Host,
    device: PathBuf,
    folder: TempDir,
}

impl Fixture {
    async fn new(address: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), address).at_30_fps();
        host.restart(SEED).await;
        Self { host, device: folder.path().join("device"), folder }
    }

    fn launch(&self) -> Player {
        self.host.launch(&self.device, Some("Wren"))
    }

    /// Launches a client, autoplays one run to a successful extraction, and returns to the hub.
    async fn launch_and_extract(&self) -> Player {
        let mut player = self.launch();
        player.play("autoplay result").await;
        assert!(shows(&player.app, "Extracted"));
        player.play("tap A; until hub").await;
        player
    }
}

fn items(state: &Value) -> BTreeSet<i64> {
    state["items"].as_array().unwrap().iter().map(|id| id.as_i64().unwrap()).collect()
}

#[derive(Debug, PartialEq, Eq)]
struct Holdings {
    items: BTreeSet<i64>,
    crux: u64,
    aether: u64,
}

fn holdings(state: &Value) -> Holdings {
    Holdings { items: items(state), crux: state["crux"].as_u64().unwrap(), aether: state["aether"].as_u64().unwrap() }
}

fn worn(app: &App) -> BTreeSet<i64> {
    app.replica_and_body().unwrap().0.loadout().worn.iter().map(|item| item.id.0).collect()
}

#[tokio::test(start_paused = true)]
async fn what_is_extracted_is_there_after_the_server_restarts() {
    let fixture = Fixture::new(Some("pi")).await;
    let mut player = fixture.launch();
    let kit = items(&player.play("until hub").await);
    assert!(player.play_until("autoplay result", |app| shows(app, "Extracting")).await);
    let (world, _) = player.app.replica_and_body().unwrap();
    let carried = &worn(&player.app) | &world.loadout().bag.iter().map(|item| item.id.0).collect();
    assert!(carried.len() > kit.len());
    let reported = player.play("autoplay result").await;
    assert!(shows(&player.app, "Extracted") && holdings(&reported).crux > 0);
    drop(player);

    fixture.host.restart(SEED + 1).await;
    let mut player = fixture.launch();
    let found = player.play("until result; tap A; until hub").await;
    assert_eq!((items(&found), holdings(&found)), (carried, holdings(&reported)));
}

#[tokio::test(start_paused = true)]
async fn what_a_death_takes_is_gone_after_the_server_restarts_and_the_stash_is_not() {
    let fixture = Fixture::new(Some("pi")).await;
    let mut player = fixture.launch_and_extract().await;
    let before = player.play("autoplay stash; tap A; wait 200; autoplay dungeon").await;
    let risked = worn(&player.app);
    let is_attacked = |app: &App| {
        app.screen() == ScreenId::Dungeon
            && app.draw_list().world.commands().any(|command| matches!(command.primitive, Primitive::Telegraph { .. }))
    };
    while player.play_until("autoplay result", is_attacked).await {
        player.play("wait 30000").await;
    }
    let reported = player.play("").await;
    assert!(shows(&player.app, "You died") && !shows(&player.app, "No items"));
    player.play("tap A; until hub").await;
    drop(player);

    fixture.host.restart(SEED + 1).await;
    let found = fixture.launch().play("until hub").await;
    assert_eq!(holdings(&found), holdings(&reported));
    let stash = &items(&before) - &risked;
    let crux = holdings(&before).crux;
    assert!(!stash.is_empty());
    assert_eq!(&items(&found) & &items(&before), stash);
    assert!((crux * 70 / 100..=crux * 80 / 100 + 1).contains(&holdings(&found).crux));
}

#[tokio::test(start_paused = true)]
async fn the_client_reconnects_and_is_refunded_when_the_server_stops_in_mid_run() {
    let fixture = Fixture::new(Some("pi")).await;
    let mut player = fixture.launch_and_extract().await;
    let before = player.play("autoplay stash; tap A; wait 200; tap B").await;
    player.play("autoplay dungeon; wait 2000").await;
    fixture.host.stop().await;
    player.play("wait 3000").await;
    assert!(shows(&player.app, "Reconnecting"));
    fixture.host.restart(SEED + 1).await;
    let after = player.play("until result 2000").await;
    assert!(shows(&player.app, "Called off"));
    assert_eq!(holdings(&after), holdings(&before));
}

#[tokio::test(start_paused = true)]
async fn an_offline_run_freezes_while_paused_and_resumes_after_quitting() {
    let fixture = Fixture::new(None).await;
    let mut player = fixture.launch();
    let has_loot = |app: &App| app.replica_and_body().is_some_and(|(world, _)| !world.loadout().bag.is_empty());
    assert!(player.play_until("autoplay result", has_loot).await);
    let loadout_and_position =
        |app: &App| app.replica_and_body().map(|(world, body)| (world.loadout().clone(), body.position)).unwrap();
    player.play("wait 300").await;
    let before = loadout_and_position(&player.app);
    let tick = player.app.replica_and_body().unwrap().0.tick();
    player.play("tap Start; wait 700000; tap Up; tap A").await;
    assert!(player.app.has_quit());
    drop(player);

    fixture.host.restart(SEED + 1).await;
    let mut player = fixture.launch();
    player.play("until dungeon; wait 700000; tap L1").await;
    assert_eq!(loadout_and_position(&player.app), before);
    assert!(player.app.replica_and_body().unwrap().0.tick().abs_diff(tick) < 15);
    let end = player.play("autoplay result").await;
    assert!(shows(&player.app, "Extracted"), "{end}");
}

#[tokio::test(start_paused = true)]
async fn bot_allies_keep_up_with_an_offline_player_before_and_after_quitting() {
    let fixture = Fixture::new(None).await;
    let mut player = fixture.launch();
    player.play("autoplay entry; wait 300; tap Down; tap A; until dungeon").await;
    for seconds in [15, 45] {
        let is_time = |app: &App| app.replica_and_body().is_some_and(|(world, _)| world.tick() > 30 * seconds);
        assert!(player.play_until("autoplay result", is_time).await);
        let allies_are_near = |app: &App| {
            let Some((world, hero)) = app.replica_and_body() else { return false };
            let allies = world.team().filter_map(|(mate, _)| world.thing(mate.thing));
            allies.filter(|ally| hero.position.within(ally.position, 3 * protocol::TILE)).count() == 2
        };
        // The allies finish any fight before they follow.
        assert!(player.play_until("autoplay dungeon; wait 15000", allies_are_near).await);
        drop(player);
        fixture.host.restart(SEED + 1).await;
        player = fixture.launch();
    }
}

#[tokio::test(start_paused = true)]
async fn the_stash_wears_locks_and_discards_only_after_asking() {
    let fixture = Fixture::new(None).await;
    let mut player = fixture.launch_and_extract().await;
    let before = items(&player.play("autoplay stash; tap X; wait 100; tap Y").await);
    assert!(shows(&player.app, "That item is locked"));
    assert_eq!(items(&player.play("tap X; wait 100; tap Y; tap A; wait 100").await), before);
    let after = items(&player.play("tap Y; tap Down; tap A; wait 100").await);
    assert_eq!((before.len() - after.len(), after.is_subset(&before)), (1, true));
}

#[tokio::test(start_paused = true)]
async fn a_server_whose_key_has_changed_is_sent_nothing_until_the_player_agrees() {
    let mut fixture = Fixture::new(Some("pi")).await;
    fixture.launch().play("until hub").await;
    fixture.host = Host::new(&fixture.folder.path().join("another"), Some("pi"));
    fixture.host.restart(SEED + 1).await;
    fixture.launch().play("until trust; wait 15000; tap A; until title").await;
    let mut player = fixture.host.launch(&fixture.device, None);
    player.play("until title; tap Down; tap A; until trust; tap Down; tap A; until create; tap B; until title").await;
    assert_eq!(player.play("tap Down; tap A; until create; tap A; until hub").await["screen"], "hub");
}

#[tokio::test(start_paused = true)]
async fn a_name_that_is_taken_or_ill_formed_says_so_and_can_be_changed() {
    let fixture = Fixture::new(Some("pi")).await;
    fixture.launch().play("until hub").await;
    let mut player = fixture.host.launch(&fixture.folder.path().join("another"), Some("WREN"));
    player.play("until create").await;
    assert!(shows(&player.app, "The name WREN is taken"));
    player.play("tap Down; tap A; type {}<b>%s").await;
    assert!(shows(&player.app, "bs") && shows(&player.app, "A name is made of"));
    player.play("tap B; tap Start; tap A; wait 100").await;
    assert!(shows(&player.app, "A name has 2 to"));
    let state = player
        .play("tap Down; tap A; tap Right; tap A; tap Left; tap A; tap A; tap B; tap Start; tap A; until hub")
        .await;
    assert_eq!(state["name"], "Ba");
}

#[tokio::test(start_paused = true)]
async fn a_swing_and_a_dodge_show_on_the_frame_of_the_press() {
    // The fixture's clients skip drawing some frames.
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("pi"));
    host.restart(SEED).await;
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    player.play("autoplay dungeon; wait 1000").await;
    for script in ["tap A", "wait 17; tap B"] {
        let sprites = |app: &App| app.draw_list().world.layer(Layer::Air).len();
        let still = sprites(&player.app);
        let mut frames = 0;
        let has_begun = |app: &App| {
            frames += 1;
            sprites(app) > still
        };
        assert!(player.play_until(script, has_begun).await);
        assert_eq!(frames, script.split(';').count());
        player.play("wait 1000").await;
    }
}
