//! Tests that what earlier releases saved still loads or is refunded, and that an update loses no saved run.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use blackthorn::app::App;
use blackthorn::net::session::Phase;
use blackthorn::net::updater::Rejoin;
use blackthorn::platform::data_folder::open_saves;
use blackthorn::saves::{StyleId, Zoom};
use game::content::Content;
use game::mode::replay::{Header, replay, verify};
use protocol::{QuestStage, RunOutcome, Slot};
use server::Server;
use tempfile::TempDir;

use super::story;
use crate::rig::{self, Host, shows};

/// Copies the data folder that a release wrote into a temporary folder.
fn copy_fixture(release: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(release);
    fs::create_dir(folder.path().join("offline")).unwrap();
    for file in
        ["device.key", "device.key.bak", "history.json", "settings.toml", "settings.bak", "offline/blackthorn.db"]
    {
        fs::copy(fixture.join(file), folder.path().join(file)).unwrap();
    }
    folder
}

#[tokio::test(start_paused = true)]
async fn a_data_folder_of_the_first_release_loads_without_loss_and_its_character_can_finish_the_story() {
    let folder = copy_fixture("release-1");
    let mut saves = open_saves(folder.path());
    assert_eq!(
        hex::encode(saves.device_key().unwrap().0),
        "a29631dacaa9afeae8cf04328edf39d250e17c331f925e6f6bf2b4f161b08ca0"
    );
    let settings = &saves.settings;
    assert_eq!((settings.music, settings.shake, settings.is_muted("Ash"), settings.learnt.len()), (3, false, true, 5));
    assert!(hex::encode(settings.key_of("127.0.0.1:7555").unwrap().0).starts_with("27974378"));
    assert_eq!((saves.history.entries().len(), &saves.errors[..]), (7, &[][..]));

    let host = Host::new(&folder.path().join("offline"), None).at_30_fps();
    host.restart_with(1, &story::short_content()).await;
    let mut player = host.launch(folder.path(), Some("Wren"));
    let state = player.play("until hub").await;
    let profile = player.app.session().profile.as_ref().unwrap();
    let weapons: Vec<_> = profile.worn.iter().chain(&profile.stash).filter(|it| it.slot == Slot::Weapon).collect();
    assert!(!weapons.is_empty() && weapons.iter().all(|weapon| !weapon.family.is_empty()));
    assert_eq!((&state["crux"], &state["aether"]), (&330.into(), &50.into()));
    assert_eq!(state["items"].to_string(), "[327696,327697,327698,327700,327699,327701,327702]");
    story::play_to_the_credits(&mut player).await;
}

#[tokio::test(start_paused = true)]
async fn a_data_folder_of_the_second_release_loads_without_loss() {
    let folder = copy_fixture("release-2");
    let mut saves = open_saves(folder.path());
    assert_eq!(
        hex::encode(saves.device_key().unwrap().0),
        "ca8b243239d3b46843d31bf606b9e6e2e8d6ac469a9ffe34a8ad909a5952ee78"
    );
    assert_eq!((saves.settings.style, saves.settings.zoom), (StyleId::Ascii, Zoom::Near));
    assert!(hex::encode(saves.settings.key_of("127.0.0.1:17555").unwrap().0).starts_with("2342864c"));
    assert_eq!((saves.history.entries().len(), &saves.errors[..]), (2, &[][..]));

    let host = Host::new(&folder.path().join("offline"), None).at_30_fps();
    host.restart(1).await;
    let mut player = host.launch(folder.path(), Some("Wren"));
    let state = player.play("until hub").await;
    assert_eq!(["crux", "aether", "credits"].map(|key| state[key].as_u64()), [247, 1, 5].map(Some));
    assert_eq!(state["items"].to_string(), "[6,7,13,15,17,8,9,10,11,12,14,16]");
    let quests = &player.app.session().profile.as_ref().unwrap().campaign.quests;
    assert!(quests.iter().any(|quest| quest.id == "first_light" && quest.stage == QuestStage::Done));
}

#[tokio::test(start_paused = true)]
async fn a_run_saved_under_older_rules_is_refunded_with_the_reason_and_its_replay_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let world = folder.path().join("offline");
    let device = folder.path().join("device");
    let host = Host::new(&world, None).at_30_fps();
    host.restart(6).await;
    let mut player = host.launch(&device, Some("Wren"));
    let before = player.play("until hub").await;
    player.play("autoplay dungeon; wait 6000").await;
    drop(player);
    host.stop().await;

    let content = Arc::new(Content::load(&rig::easy_content()).unwrap());
    let file = fs::read_dir(world.join("replays")).unwrap().next().unwrap().unwrap().path();
    let log = fs::read(&file).unwrap();
    let header = replay(&log, content.clone()).unwrap().header;
    let mut fields = serde_json::to_value(&header).unwrap();
    fields["rules"] = 1.into();
    let older =
        [&serde_json::from_value::<Header>(fields).unwrap().to_bytes(), &log[header.to_bytes().len()..]].concat();
    fs::write(&file, &older).unwrap();

    host.restart(7).await;
    let mut player = host.launch(&device, Some("Wren"));
    player.play("until result").await;
    assert!(matches!(&player.app.session().phase, Phase::Result(report) if report.outcome == RunOutcome::Refunded));
    assert!(player.play_until("wait 400; tap A; until hub; wait 2000", |app| shows(app, "updated")).await);
    let after = player.play("until hub").await;
    assert_eq!((&after["items"], &after["crux"]), (&before["items"], &before["crux"]));
    host.stop().await;
    assert_eq!(fs::read(&file).unwrap(), older);
    assert!(verify(&older, content).err().unwrap().to_string().contains("release 0.1.0"));
}

#[tokio::test(start_paused = true)]
async fn a_saved_run_that_is_ended_for_an_update_keeps_its_bag_under_any_later_rules() {
    let folder = tempfile::tempdir().unwrap();
    let device = folder.path().join("device");
    let host = Host::new(&folder.path().join("offline"), None).at_30_fps();
    let content = rig::easy_content();
    host.restart(6).await;
    let mut player = host.launch(&device, Some("Wren"));
    let has_loot = |app: &App| app.replica_and_body().is_some_and(|(world, _)| !world.loadout().bag.is_empty());
    assert!(player.play_until("autoplay result", has_loot).await);
    let in_run = player.play("").await;
    let bag = player.app.session().replica().loadout().bag.clone();
    drop(player);
    host.stop().await;

    assert!(Server::has_saved_run(host.open(7, &content)).await.unwrap());
    for _ in 0..2 {
        Server::extract_saved_runs(host.open(7, &content)).await.unwrap();
        assert!(!Server::has_saved_run(host.open(7, &content)).await.unwrap());
    }
    let log = fs::read(folder.path().join("offline/replays/run-1.replay")).unwrap();
    assert!(verify(&log, Arc::new(Content::load(&content).unwrap())).is_ok());

    host.restart_with(8, &rig::edit_content(content, "content/loot.toml", "stash = 80", "stash = 79")).await;
    let mut player = host.launch(&device, Some("Wren"));
    let after = player.play("until result").await;
    assert_eq!(player.app.session().phase.report().unwrap().outcome, RunOutcome::Extracted);
    let ids = |state: &serde_json::Value| {
        BTreeSet::from_iter(state["items"].as_array().unwrap().iter().flat_map(|id| id.as_i64()))
    };
    assert_eq!(ids(&after), ids(&in_run).into_iter().chain(bag.iter().map(|item| item.id.0)).collect());
}

#[tokio::test(start_paused = true)]
async fn after_an_update_the_player_rejoins_their_character_and_none_is_created() {
    let folder = tempfile::tempdir().unwrap();
    let device = folder.path().join("device");
    let host = Host::new(&folder.path().join("server"), Some("pi")).at_30_fps();
    host.restart(1).await;
    host.launch(&device, Some("Wren")).play("until hub").await;
    for (server, name, script) in [
        ("pi", "Wren", "until hub"),
        ("pi", "Ash", "until characters"),
        ("elsewhere", "Wren", "until error; tap B; until title; tap Down; tap A; until characters; wait 500"),
    ] {
        let mut player = host.launch(&device, None);
        player.app.rejoin(Rejoin { server: server.into(), character: Some(name.into()) });
        player.play(script).await;
        assert_eq!(player.app.session().character_list.as_ref().unwrap().characters.len(), 1);
        assert_eq!(player.app.session().character().is_some(), script == "until hub");
    }
}
