//! Tests of arena lobbies, and of their hooks into chat and presence.

use protocol::{ArenaOrder, Channel};

use super::*;

/// Has P0 host a lobby, and P1 join it. P2 stays outside.
async fn lobby_of_two(server: &Server) -> [TestClient; 3] {
    let mut clients: [TestClient; 3] = TestClient::new_players(server).await;
    order(&mut clients, 0, ArenaOrder::Host).await;
    order(&mut clients, 1, ArenaOrder::Join("p0".into())).await;
    clients
}

async fn order(clients: &mut [TestClient], sender: usize, order: ArenaOrder) {
    clients[sender].send(ClientMessage::Arena(order));
    advance_time(clients, 1).await;
}

fn member_names(client: &TestClient) -> Vec<&str> {
    client.social.lobby.iter().flat_map(|lobby| &lobby.members).map(|member| member.character.name.as_str()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_lobby_has_its_own_team_chat_and_only_its_host_starts_the_match() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients = lobby_of_two(&server).await;
    clients[1].send(ClientMessage::Chat(Channel::Team, "Ready".into()));
    order(&mut clients, 1, ArenaOrder::Start).await;
    let has_chat =
        |client: &TestClient| client.received.iter().any(|message| matches!(message, ServerMessage::Chat(_)));
    assert_eq!(clients.each_ref().map(has_chat), [true, true, false]);
    assert!(clients[1].has_notice("Only a lobby's host can do that."));

    order(&mut clients, 0, ArenaOrder::Start).await;
    assert_eq!(clients.each_ref().map(TestClient::is_in_a_run), [true, true, false]);
}

#[tokio::test(start_paused = true)]
async fn a_disconnected_host_is_replaced_at_once_and_removed_after_the_grace_period() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [host, mut rest @ ..] = lobby_of_two(&server).await;
    drop(host);
    order(&mut rest, 1, ArenaOrder::Join("P1".into())).await;
    assert_eq!(member_names(&rest[1]), ["P1", "P0", "P2"]);
    advance_time(&mut rest, 60).await;
    assert_eq!(member_names(&rest[1]), ["P1", "P2"]);
    rest[0].send(ClientMessage::Quit);
    advance_time(&mut rest, 1).await;
    assert_eq!(member_names(&rest[1]), ["P2"]);
}
