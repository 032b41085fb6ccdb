//! Tests of admin commands and their effects on players.

use protocol::{Channel, Password};

use super::*;
use crate::admin::client::AdminCommand;
use crate::admin::server::execute;

async fn run_admin_command(server: &Server, command: AdminCommand) -> serde_json::Value {
    execute(&server.0, command).await.unwrap().json
}

async fn disconnect_reason(client: &mut TestClient) -> String {
    wait_for!(client, ServerMessage::Goodbye { reason, reconnect: false } => reason)
}

async fn reconnect(server: &Server) -> TestClient {
    let mut client = TestClient::connect(server, 1).await;
    client.select_character(false);
    client
}

#[tokio::test(start_paused = true)]
async fn admin_lists_players_and_instances_and_announces_to_all() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    clients[1].enter_run().await.unwrap();
    let table = execute(&server.0, AdminCommand::Players).await.unwrap().text;
    let lines = [
        "NAME  CLASS   LEVEL  PLACE  ADDRESS",
        "P0    Warden  1      town   127.0.0.1:1",
        "P1    Warden  1      run    127.0.0.1:1",
    ];
    assert_eq!(table, lines.join("\n"));
    let runs = serde_json::json!([{ "run": 1, "title": "Unstable PvE", "seconds": 0, "players": ["P1"] }]);
    assert_eq!(run_admin_command(&server, AdminCommand::Instances).await, runs);

    run_admin_command(&server, AdminCommand::Announce { text: "Back in 5'; {soon}".into() }).await;
    for client in &mut clients {
        let line = wait_for!(client, ServerMessage::Chat(line) => line);
        assert_eq!((&*line.speaker, &*line.text), ("[Server]", "Back in 5'; {soon}"));
    }
    for (command, expected) in [
        (AdminCommand::Announce { text: "x".repeat(61) }, "1 to 60 letters"),
        (AdminCommand::Kick { name: "Nobody".into() }, "no character is called \"Nobody\""),
    ] {
        assert!(execute(&server.0, command).await.unwrap_err().to_string().contains(expected));
    }
}

#[tokio::test(start_paused = true)]
async fn a_kick_ends_a_connection_and_a_ban_outlasts_a_restart_and_takes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = TestClient::new_player(&server).await;
    run_admin_command(&server, AdminCommand::Kick { name: "wren".into() }).await;
    assert!(disconnect_reason(&mut client).await.contains("has disconnected you"));
    let mut client = reconnect(&server).await;
    wait_for!(client, ServerMessage::Profile(profile) => drop(profile));
    run_admin_command(&server, AdminCommand::Ban { name: "Wren".into(), reason: "Be kind.".into() }).await;
    assert_eq!(disconnect_reason(&mut client).await, "You are banned from this server. Be kind.");

    server.stop().await;
    let server = start(folder.path()).await;
    assert!(disconnect_reason(&mut reconnect(&server).await).await.contains("banned"));
    assert_eq!(run_admin_command(&server, AdminCommand::Bans).await[0]["reason"], "Be kind.");
    run_admin_command(&server, AdminCommand::Unban { name: "Wren".into() }).await;
    let mut client = reconnect(&server).await;
    assert_eq!(wait_for!(client, ServerMessage::Profile(profile) => *profile), before);
}

#[tokio::test(start_paused = true)]
async fn a_mute_outlasts_a_restart_and_ends_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, _) = TestClient::new_player(&server).await;
    let say = async |client: &mut TestClient| {
        client.send(ClientMessage::Chat(Channel::Everyone, "Hello".into()));
        wait_for!(client, ServerMessage::Notice { text, .. } | ServerMessage::Chat(protocol::ChatLine { text, .. }) => text)
    };
    run_admin_command(&server, AdminCommand::Mute { name: "Wren".into(), minutes: 1 }).await;
    assert_eq!(say(&mut client).await, "The server's owner has muted you for 1 min.");
    server.stop().await;
    let server = start(folder.path()).await;
    let mut client = [reconnect(&server).await];
    assert!(say(&mut client[0]).await.contains("muted"));
    advance_time(&mut client, 60).await;
    assert_eq!(say(&mut client[0]).await, "Hello");
}

#[tokio::test(start_paused = true)]
async fn a_reset_password_logs_every_device_out_and_lets_a_new_one_in() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut lost, before) = TestClient::new_player(&server).await;
    let reset = run_admin_command(&server, AdminCommand::ResetPassword { name: "Wren".into() }).await;
    assert!(disconnect_reason(&mut lost).await.contains("was reset"));
    assert!(disconnect_reason(&mut reconnect(&server).await).await.contains("does not have that character"));
    let mut new = TestClient::connect(&server, 2).await;
    let password = Password(reset["password"].as_str().unwrap().into());
    assert_eq!(new.request(Request::LogIn { name: "Wren".into(), password }).await, Ok(()));
    new.select_character(false);
    assert_eq!(wait_for!(new, ServerMessage::Profile(profile) => *profile), Profile { has_password: true, ..before });
}

#[tokio::test(start_paused = true)]
async fn a_reset_does_not_let_a_banned_device_start_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    TestClient::new_player(&server).await;
    run_admin_command(&server, AdminCommand::Ban { name: "Wren".into(), reason: String::new() }).await;
    run_admin_command(&server, AdminCommand::ResetPassword { name: "Wren".into() }).await;
    let create = Request::CreateCharacter { name: "Again".into(), class: "warden".into(), look: 0 };
    assert!(TestClient::connect(&server, 1).await.request(create).await.unwrap_err().contains("banned"));
}
