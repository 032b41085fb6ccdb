//! Tests of logging in, editing characters and server restores, through the real client.

use blackthorn::app::ScreenId;
use blackthorn::platform::data_folder::open_saves;
use blackthorn::saves::FairnessStatus;

use crate::rig::{self, Host, assert_legible, play_all_until, shows};

const TO_CHARACTER_SELECT: &str = "tap Start; tap Up; tap Up; tap Up; tap A; until characters; wait 400";

#[tokio::test(start_paused = true)]
async fn a_device_that_was_logged_out_says_so_and_offers_to_log_in_first() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2"));
    host.restart(1).await;
    let set_password = |text| {
        format!("until hub; tap Start; tap Down; tap Down; tap Down; tap A; type {text}; tap Start; until pause")
    };
    let first = folder.path().join("first");
    let second = folder.path().join("second");
    let before = host.launch(&first, Some("Wren")).play(&set_password("sloe gin")).await;
    let mut other = host.launch(&second, Some("Ash"));
    other
        .play(&format!(
            "until hub; {TO_CHARACTER_SELECT}; tap X; type Wren; tap Start; type sloe gin; tap Start; until characters"
        ))
        .await;
    assert!(shows(&other.app, "Wren") && shows(&other.app, "Ash"));
    other.play(&format!("tap A; {}", set_password("bramble"))).await;
    drop(other);

    let mut player = host.launch(&first, None);
    player.play("until title; tap Down; tap A; until loggedout; wait 400").await;
    assert!(shows(&player.app, "You were logged out"));
    assert_legible(&player.app);
    let after = player.play("tap A; until login; type bramble; tap Start; until characters; tap A; until hub").await;
    assert_eq!((&after["name"], &after["items"]), (&before["name"], &before["items"]));
}

#[tokio::test(start_paused = true)]
async fn a_character_is_renamed_deleted_and_brought_back() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("offline"), None);
    host.restart(1).await;
    let mut player = host.launch(folder.path(), Some("Wrne"));
    let before = player.play("until hub").await;
    player
        .play(&format!("{TO_CHARACTER_SELECT}; tap Y; until edit; tap A; type Wren; tap Start; until characters"))
        .await;
    player.play("tap Y; until edit; tap Down; tap A; tap Down; tap A; until characters; wait 100").await;
    assert!(shows(&player.app, "7 days left"));
    let after = player.play("tap Down; tap A; wait 200; tap A; until hub").await;
    assert_eq!((&after["name"], &after["items"]), (&"Wren".into(), &before["items"]));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_a_restore_has_undone_shows_as_aborted() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("server");
    let backup = folder.path().join("monday.db");
    let host = Host::new(&data, Some("10.0.0.2"));
    let launch = |name: &str| host.launch(&folder.path().join(name), Some(name));
    host.restart(1).await;
    launch("Ann").play("until hub").await;
    server::admin::backup::back_up(&data, &backup).unwrap();
    launch("Ann").play("autoplay dungeon; wait 500").await;
    host.stop().await;
    server::admin::backup::restore(&data, &backup, false).unwrap();
    host.restart(2).await;
    launch("Bob").play("autoplay dungeon; wait 500").await;
    host.restart(3).await;

    assert!(!launch("Ann").play_until("until hub; wait 12000", |app| shows(app, "false secret")).await);
    assert_eq!(open_saves(&folder.path().join("Ann")).history.entries()[0].fairness, FairnessStatus::Aborted);
}

#[tokio::test(start_paused = true)]
async fn an_error_that_ends_every_connection_is_shown_and_not_retried_for_ever() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2"));
    host.restart(1).await;
    host.launch(folder.path(), Some("Wren")).play("until hub").await;
    // Entering town now has to write new bounties, which fails because the database is locked.
    let lock_holder = host.database();
    lock_holder.execute_batch("DELETE FROM bounties; BEGIN IMMEDIATE").unwrap();
    let mut player = [host.launch(folder.path(), Some("Wren"))];
    assert!(play_all_until(&mut player, &["wait 20000"], |all| all[0].app.screen() == ScreenId::Error).await);
    drop(lock_holder);
    rig::play_all(&mut player, &["wait 500"]).await;
    assert!(shows(&player[0].app, "locked"));
    rig::play_all(&mut player, &["tap A; until characters; tap A; until hub"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_player_who_has_put_off_logging_in_can_still_go_back_after_an_outage() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2"));
    host.restart(1).await;
    host.launch(folder.path(), Some("Wren")).play("until hub").await;
    host.database().execute_batch("UPDATE logins SET is_logged_out = 1").unwrap();
    let mut player = host.launch(folder.path(), None);
    player.play("until title; tap Down; tap A; until loggedout; tap Down; tap A; until create").await;
    host.restart(1).await;
    player.play("wait 3000; tap B; wait 1000").await;
    assert_eq!(player.app.screen(), ScreenId::Title);
}
