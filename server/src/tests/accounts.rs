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
    let (mut first, profile) = Client::newcomer(&server).await;
    let mut second = Client::connect(&server, 2).await;
    assert!(second.ask(log_in("Wren", "")).await.unwrap_err().contains("No account"));
    assert!(first.ask(set_password("short")).await.unwrap_err().contains("6 to 32"));
    first.ask(set_password("sloe gin")).await.unwrap();
    assert!(second.ask(log_in("Wren", "sloe gun")).await.unwrap_err().contains("No account"));
    second.ask(log_in("wren", "sloe gin")).await.unwrap();

    second.play(true);
    assert!(hear!(second, ServerMessage::Goodbye { reason, .. } => reason).contains("another device"));
    let mut second = Client::connect(&server, 2).await;
    second.play(false);
    assert_eq!(hear!(second, ServerMessage::Profile(profile) => *profile), Profile { has_password: true, ..profile });
    assert!(hear!(first, ServerMessage::Goodbye { reason, .. } => reason).contains("somewhere else"));

    let mut first = Client::connect(&server, 1).await;
    first.ask(Request::Create { name: "Ash".into(), class: "warden".into(), look: 0 }).await.unwrap();
    first.send(ClientMessage::Play { character: CharacterId(2), resuming: false });
    hear!(first, ServerMessage::Profile(profile) => profile);
    second.ask(set_password("bramble")).await.unwrap();
    assert!(!hear!(first, ServerMessage::Goodbye { come_back, .. } => come_back));
    assert_eq!(Client::connect(&server, 1).await.character, None);
    server.stop().await;
    let stored = String::from_utf8_lossy(&std::fs::read(folder.path().join("blackthorn.db")).unwrap()).into_owned();
    assert!(stored.contains("$argon2id$") && !stored.contains("bramble"));
}

#[tokio::test(start_paused = true)]
async fn guessing_is_slowed_and_a_device_that_logs_in_keeps_its_own_characters() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [mut owner, mut other] = Client::crowd(&server).await;
    owner.ask(set_password("sloe gin")).await.unwrap();
    other.send(ClientMessage::Leave);
    other.ask(log_in("P0", "sloe gin")).await.unwrap();
    other.ask(Request::Create { name: "Own".into(), class: "warden".into(), look: 0 }).await.unwrap();
    let names = |client: &Client| client.lobby().characters.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    assert_eq!(names(&other), ["P0", "P1", "Own"]);
    owner.ask(set_password("sloe gin")).await.unwrap();
    let other = Client::connect(&server, 2).await;
    assert_eq!((names(&other), other.lobby().logged_out_of.as_deref()), (vec!["P1".into(), "Own".into()], Some("P0")));
    let mut guesser = [Client::connect(&server, 9).await];
    for _ in 0..4 {
        guesser[0].ask(log_in("P0", "a guess")).await.unwrap_err();
    }
    assert!(guesser[0].ask(log_in("P0", "sloe gin")).await.unwrap_err().contains("too often"));
    pass(&mut guesser, 61).await;
    assert_eq!(guesser[0].ask(log_in("P0", "sloe gin")).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn the_hosts_own_login_is_refused_from_the_network() {
    let folder = tempfile::tempdir().unwrap();
    let mut guest = Client::dial(&start(folder.path()).await, SecretKey::LOCAL);
    assert!(hear!(guest, ServerMessage::Goodbye { reason, .. } => reason).contains("only for the device that hosts"));
    assert!(!guest.heard.iter().any(|message| matches!(message, ServerMessage::Lobby(_))));
}

#[tokio::test]
async fn a_server_answers_a_query_on_loopback_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with(folder.path(), Settings { name: "The Pi".into(), ..Settings::default() }).await;
    let _player = Client::newcomer(&server).await;
    let doorway = Doorway::open("127.0.0.1:0".parse().unwrap()).await.unwrap();
    let (seeker, mut answer) = (UdpSocket::bind("127.0.0.1:0").await.unwrap(), [0; 512]);
    seeker.connect(doorway.address().unwrap()).await.unwrap();
    for datagram in [&b"BLKT?"[..], &[0; 200], &Beacon::query()] {
        seeker.send(datagram).await.unwrap();
    }
    let length = tokio::select! {
        () = server.listen(doorway) => unreachable!(),
        length = seeker.recv(&mut answer) => length.unwrap(),
    };
    assert_eq!(Beacon::read(&answer[..length]), Some(Beacon { name: "The Pi".into(), players: 1 }));
    assert!(length <= Beacon::query().len() && seeker.try_recv(&mut answer).is_err());
}
