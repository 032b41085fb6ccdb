//! Tests of restoring a backup, as players experience it.

use std::fs;
use std::path::PathBuf;

use protocol::{Password, RunId};

use super::*;
use crate::admin::backup;
use crate::admin::client::AdminCommand;
use crate::admin::server::execute;

fn back_up(folder: &Path, name: &str) -> PathBuf {
    backup::back_up(folder, &folder.join(name)).unwrap();
    folder.join(name)
}

/// Starts a run. Returns its id, and the id of an item created after the run began.
async fn start_run(client: &mut TestClient, server: &Server) -> (RunId, i64) {
    client.enter_run().await.unwrap();
    let run = wait_for!(client, ServerMessage::Pledge(pledge) => pledge.run);
    advance_time(std::slice::from_mut(client), 1).await;
    let (_, profile) = TestClient::new_named_player(server, 9 + (run.0 % 200) as u8, &format!("N{}", run.0)).await;
    (run, profile.worn[0].id.0)
}

#[tokio::test(start_paused = true)]
async fn no_id_is_used_twice_and_an_undone_run_is_unknown_even_when_only_the_backup_is_left() {
    for is_elsewhere in [false, true] {
        let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let server = start(folder.path()).await;
        let [mut ann, _] = TestClient::new_players(&server).await;
        let backup = back_up(folder.path(), "monday");
        let (anns_run, anns_item) = start_run(&mut ann, &server).await;
        server.stop().await;
        let replay = folder.path().join(format!("replays/run-{}.replay", anns_run.0));
        let anns_replay = fs::read(&replay).unwrap();
        let target = if is_elsewhere { elsewhere.path() } else { folder.path() };

        backup::restore(target, &backup, false).unwrap();
        let server = start(target).await;
        let [mut ann, mut bob] = [TestClient::connect(&server, 1).await, TestClient::connect(&server, 2).await];
        bob.select_character(false);
        let (bobs_run, bobs_item) = start_run(&mut bob, &server).await;
        assert!(bobs_run > anns_run && bobs_item > anns_item && fs::read(&replay).unwrap() == anns_replay);
        ann.select_character(false);
        ann.send(ClientMessage::GetSeedReveal(anns_run));
        assert_eq!(wait_for!(ann, ServerMessage::UnknownRun(run) => run), anns_run);
    }
}

#[tokio::test(start_paused = true)]
async fn bans_and_resets_outlast_a_restore_or_the_owner_is_told_that_they_have_not() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    TestClient::new_players::<2>(&server).await;
    let backup = back_up(folder.path(), "monday");
    TestClient::new_named_player(&server, 3, "Latecomer").await;
    for name in ["P0", "Latecomer"] {
        execute(&server.0, AdminCommand::Ban { name: name.into(), reason: String::new() }).await.unwrap();
    }
    let reset = execute(&server.0, AdminCommand::ResetPassword { name: "P1".into() }).await.unwrap().json;
    server.stop().await;

    assert!(backup::restore(folder.path(), &backup, false).unwrap().contains("still stand"));
    let server = start(folder.path()).await;
    let bans = execute(&server.0, AdminCommand::Bans).await.unwrap().json;
    assert_eq!([&bans[0]["name"], &bans[1]["name"]], ["Latecomer", "P0"]);
    let create = || Request::CreateCharacter { name: "Again".into(), class: "warden".into(), look: 0 };
    assert!(TestClient::connect(&server, 3).await.request(create()).await.unwrap_err().contains("banned"));
    execute(&server.0, AdminCommand::Unban { name: "Latecomer".into() }).await.unwrap();
    assert_eq!(TestClient::connect(&server, 3).await.request(create()).await, Ok(()));
    let mut logged_out = TestClient::connect(&server, 2).await;
    assert_eq!(logged_out.character, None);
    let password = Password(reset["password"].as_str().unwrap().into());
    assert_eq!(logged_out.request(Request::LogIn { name: "P1".into(), password }).await, Ok(()));
    server.stop().await;

    fs::write(folder.path().join("blackthorn.db"), [7; 9000]).unwrap();
    assert!(backup::restore(folder.path(), &backup, false).unwrap().contains("Any ban, mute or password reset"));
}

#[tokio::test(start_paused = true)]
async fn a_backup_of_play_that_a_restore_has_undone_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let monday = back_up(folder.path(), "monday");
    TestClient::new_player(&server).await;
    let friday = back_up(folder.path(), "friday");
    server.stop().await;
    backup::restore(folder.path(), &monday, false).unwrap();
    let server = start(folder.path()).await;
    TestClient::new_players::<5>(&server).await;

    let before = fs::read(&friday).unwrap();
    assert!(format!("{:#}", backup::back_up(folder.path(), &friday).unwrap_err()).contains("holds later play"));
    assert_eq!(fs::read(&friday).unwrap(), before);
    assert!(backup::back_up(folder.path(), &monday).unwrap().contains("characters: 5"));
}

#[tokio::test(start_paused = true)]
async fn a_reset_outlasts_a_restore_from_before_its_account_and_then_one_from_after() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let monday = back_up(folder.path(), "monday");
    TestClient::new_player(&server).await;
    let friday = back_up(folder.path(), "friday");
    execute(&server.0, AdminCommand::ResetPassword { name: "Wren".into() }).await.unwrap();
    server.stop().await;
    for backup in [monday, friday] {
        backup::restore(folder.path(), &backup, false).unwrap();
    }
    assert_eq!(TestClient::connect(&start(folder.path()).await, 1).await.character, None);
}
