//! Tests of passwords, logins from a second device, and LAN discovery.

use protocol::Password;
use tokio::net::UdpSocket;

use super::*;

fn log_in(name: &str, password: &str) -> Request {
    Request::LogIn { name: name.into(), password: Password(password.into()) }
}

fn set_password(password: &str) -> Request {
    Request::SetPassword(Password(password.into()))
}

#[tokio::test(start_paused = true)]
async fn a_password_brings_an_account_to_a_second_device_and_a_new_one_logs_that_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut first, profile) = TestClient::new_player(&server).await;
    let mut second = TestClient::connect(&server, 2).await;
    assert!(second.request(log_in("Wren", "")).await.unwrap_err().contains("No account"));
    assert!(first.request(set_password("short")).await.unwrap_err().contains("6 to 32"));
    first.request(set_password("sloe gin")).await.unwrap();
    assert!(second.request(log_in("Wren", "sloe gun")).await.unwrap_err().contains("No account"));
    second.request(log_in("wren", "sloe gin")).await.unwrap();

    second.select_character(true);
    assert!(wait_for!(second, ServerMessage::Goodbye { reason, .. } => reason).contains("another device"));
    let mut second = TestClient::connect(&server, 2).await;
    second.select_character(false);
    assert_eq!(
        wait_for!(second, ServerMessage::Profile(profile) => *profile),
        Profile { has_password: true, ..profile }
    );
    assert!(wait_for!(first, ServerMessage::Goodbye { reason, .. } => reason).contains("somewhere else"));

    let mut first = TestClient::connect(&server, 1).await;
    first.request(Request::CreateCharacter { name: "Ash".into(), class: "warden".into(), look: 0 }).await.unwrap();
    first.send(ClientMessage::Play { character: CharacterId(2), resuming: false });
    wait_for!(first, ServerMessage::Profile(profile) => profile);
    second.request(set_password("bramble")).await.unwrap();
    assert!(!wait_for!(first, ServerMessage::Goodbye { reconnect, .. } => reconnect));
    assert_eq!(TestClient::connect(&server, 1).await.character, None);
    server.stop().await;
    let stored = String::from_utf8_lossy(&std::fs::read(folder.path().join("blackthorn.db")).unwrap()).into_owned();
    assert!(stored.contains("$argon2id$") && !stored.contains("bramble"));
}

#[tokio::test(start_paused = true)]
async fn logins_are_rate_limited_and_a_device_that_logs_in_keeps_its_own_characters() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [mut owner, mut other] = TestClient::new_players(&server).await;
    owner.request(set_password("sloe gin")).await.unwrap();
    other.send(ClientMessage::Leave);
    other.request(log_in("P0", "sloe gin")).await.unwrap();
    other.request(Request::CreateCharacter { name: "Own".into(), class: "warden".into(), look: 0 }).await.unwrap();
    let names =
        |client: &TestClient| client.character_list().characters.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    assert_eq!(names(&other), ["P0", "P1", "Own"]);
    owner.request(set_password("sloe gin")).await.unwrap();
    let other = TestClient::connect(&server, 2).await;
    assert_eq!(
        (names(&other), other.character_list().logged_out_of.as_deref()),
        (vec!["P1".into(), "Own".into()], Some("P0"))
    );
    let mut guesser = [TestClient::connect(&server, 9).await];
    for _ in 0..4 {
        guesser[0].request(log_in("P0", "a guess")).await.unwrap_err();
    }
    assert!(guesser[0].request(log_in("P0", "sloe gin")).await.unwrap_err().contains("too often"));
    advance_time(&mut guesser, 61).await;
    assert_eq!(guesser[0].request(log_in("P0", "sloe gin")).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn the_hosts_own_login_is_refused_from_the_network() {
    let folder = tempfile::tempdir().unwrap();
    let mut guest = TestClient::with_key(&start(folder.path()).await, SecretKey::LOCAL);
    assert!(
        wait_for!(guest, ServerMessage::Goodbye { reason, .. } => reason).contains("only for the device that hosts")
    );
    assert!(!guest.received.iter().any(|message| matches!(message, ServerMessage::CharacterList(_))));
}

#[tokio::test]
async fn discovery_answers_a_valid_query_and_ignores_other_datagrams() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_settings(folder.path(), Settings { name: "The Pi".into(), ..Settings::default() }).await;
    let _player = TestClient::new_player(&server).await;
    let listener = Listener::bind("127.0.0.1:0".parse().unwrap()).await.unwrap();
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let mut answer = [0; 512];
    socket.connect(listener.address().unwrap()).await.unwrap();
    for datagram in [&b"BLKT?"[..], &[0; 200], &Beacon::query()] {
        socket.send(datagram).await.unwrap();
    }
    let length = tokio::select! {
        () = server.listen(listener) => unreachable!(),
        length = socket.recv(&mut answer) => length.unwrap(),
    };
    assert_eq!(Beacon::parse(&answer[..length]), Some(Beacon { name: "The Pi".into(), player_count: 1 }));
    assert!(length <= Beacon::query().len() && socket.try_recv(&mut answer).is_err());
}
