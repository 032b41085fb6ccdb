//! Tests of admin commands and their effects on players.

use protocol::{Channel, Password};

use super::*;
use crate::owner::admin::Order;
use crate::owner::office::obey;

async fn order(server: &Server, order: Order) -> serde_json::Value {
    obey(&server.0, order).await.unwrap().json
}

async fn goodbye(client: &mut Client) -> String {
    hear!(client, ServerMessage::Goodbye { reason, come_back: false } => reason)
}

async fn come_back(server: &Server) -> Client {
    let mut client = Client::connect(server, 1).await;
    client.play(false);
    client
}

#[tokio::test(start_paused = true)]
async fn the_owner_sees_who_is_where_and_is_heard_by_all() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut crowd: [Client; 2] = Client::crowd(&server).await;
    crowd[1].enter().await.unwrap();
    let table = obey(&server.0, Order::Players).await.unwrap().text;
    let lines = [
        "NAME  CLASS   LEVEL  PLACE  ADDRESS",
        "P0    Warden  1      town   127.0.0.1:1",
        "P1    Warden  1      run    127.0.0.1:1",
    ];
    assert_eq!(table, lines.join("\n"));
    let runs = serde_json::json!([{ "run": 1, "title": "Unstable PvE", "seconds": 0, "players": ["P1"] }]);
    assert_eq!(order(&server, Order::Instances).await, runs);

    order(&server, Order::Announce { text: "Back in 5'; {soon}".into() }).await;
    for client in &mut crowd {
        let line = hear!(client, ServerMessage::Chat(line) => line);
        assert_eq!((&*line.speaker, &*line.text), ("[Server]", "Back in 5'; {soon}"));
    }
    for (order, words) in [
        (Order::Announce { text: "x".repeat(61) }, "1 to 60 letters"),
        (Order::Kick { name: "Nobody".into() }, "no character is called \"Nobody\""),
    ] {
        assert!(obey(&server.0, order).await.unwrap_err().to_string().contains(words));
    }
}

#[tokio::test(start_paused = true)]
async fn a_kick_ends_a_connection_and_a_ban_outlasts_a_restart_and_takes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = Client::newcomer(&server).await;
    order(&server, Order::Kick { name: "wren".into() }).await;
    assert!(goodbye(&mut client).await.contains("has disconnected you"));
    let mut client = come_back(&server).await;
    hear!(client, ServerMessage::Profile(profile) => drop(profile));
    order(&server, Order::Ban { name: "Wren".into(), reason: "Be kind.".into() }).await;
    assert_eq!(goodbye(&mut client).await, "You are banned from this server. Be kind.");

    server.stop().await;
    let server = start(folder.path()).await;
    assert!(goodbye(&mut come_back(&server).await).await.contains("banned"));
    assert_eq!(order(&server, Order::Bans).await[0]["reason"], "Be kind.");
    order(&server, Order::Unban { name: "Wren".into() }).await;
    let mut client = come_back(&server).await;
    assert_eq!(hear!(client, ServerMessage::Profile(profile) => *profile), before);
}

#[tokio::test(start_paused = true)]
async fn a_mute_outlasts_a_restart_and_ends_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, _) = Client::newcomer(&server).await;
    let say = async |client: &mut Client| {
        client.send(ClientMessage::Say(Channel::Everyone, "Hello".into()));
        hear!(client, ServerMessage::Notice { text, .. } | ServerMessage::Chat(protocol::ChatLine { text, .. }) => text)
    };
    order(&server, Order::Mute { name: "Wren".into(), minutes: 1 }).await;
    assert_eq!(say(&mut client).await, "The server's owner has muted you for 1 min.");
    server.stop().await;
    let server = start(folder.path()).await;
    let mut client = [come_back(&server).await];
    assert!(say(&mut client[0]).await.contains("muted"));
    pass(&mut client, 60).await;
    assert_eq!(say(&mut client[0]).await, "Hello");
}

#[tokio::test(start_paused = true)]
async fn a_reset_password_logs_every_device_out_and_lets_a_new_one_in() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut lost, before) = Client::newcomer(&server).await;
    let reset = order(&server, Order::ResetPassword { name: "Wren".into() }).await;
    assert!(goodbye(&mut lost).await.contains("was reset"));
    assert!(goodbye(&mut come_back(&server).await).await.contains("does not have that character"));
    let (mut new, password) = (Client::connect(&server, 2).await, Password(reset["password"].as_str().unwrap().into()));
    assert_eq!(new.ask(Request::LogIn { name: "Wren".into(), password }).await, Ok(()));
    new.play(false);
    assert_eq!(hear!(new, ServerMessage::Profile(profile) => *profile), Profile { has_password: true, ..before });
}

#[tokio::test(start_paused = true)]
async fn a_reset_does_not_let_a_banned_device_start_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    Client::newcomer(&server).await;
    order(&server, Order::Ban { name: "Wren".into(), reason: String::new() }).await;
    order(&server, Order::ResetPassword { name: "Wren".into() }).await;
    let create = Request::Create { name: "Again".into(), class: "warden".into(), look: 0 };
    assert!(Client::connect(&server, 1).await.ask(create).await.unwrap_err().contains("banned"));
}
