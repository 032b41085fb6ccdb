//! Tests of connection limits and rate limits: each rejects with a reason, and leaves other clients unaffected.

use protocol::{LinkError, Password, Rebuff};

use super::*;

async fn strict(folder: &Path, limits: Limits) -> Server {
    start_with(folder, Settings { limits, ..Settings::default() }).await
}

/// Sends `bytes`. Returns the error that a client would decode from the reply, and how long the server took to close.
async fn knock(mut stream: DuplexStream, bytes: &[u8]) -> (LinkError, Duration) {
    let (began, mut link, mut answer) = (Instant::now(), ClientLink::connect(SecretKey([9; 32])), Vec::new());
    stream.write_all(bytes).await.unwrap();
    stream.read_to_end(&mut answer).await.unwrap();
    link.receive(&answer);
    (link.poll().unwrap_err(), began.elapsed())
}

#[tokio::test(start_paused = true)]
async fn garbage_a_huge_frame_and_a_stalled_handshake_are_each_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let greeting = ClientLink::connect(SecretKey([9; 32])).outgoing().to_vec();
    for (bytes, rebuff, seconds) in [
        (b"GET / HTTP/1.1\r\n".to_vec(), Rebuff::Garbled, 0),
        ([&greeting[..], &[0xff, 0xff]].concat(), Rebuff::TooLong, 0),
        ([&greeting[..], &[32, 0, 1]].concat(), Rebuff::Slow, 5),
    ] {
        assert_eq!(knock(pipe_to(&server), &bytes).await, (LinkError::Rebuffed(rebuff), Duration::from_secs(seconds)));
    }
}

#[tokio::test(start_paused = true)]
async fn an_address_and_the_server_each_hold_only_so_many_connections() {
    let folder = tempfile::tempdir().unwrap();
    let limits =
        Limits { max_connections: 3, address_connections: 2, address_connects_a_minute: 3, ..Limits::default() };
    let server = strict(folder.path(), limits).await;
    let refused = async |address, rebuff| {
        assert_eq!(knock(pipe_from(address, &server), b"").await, (LinkError::Rebuffed(rebuff), Duration::ZERO));
    };
    let pair = [Client::from("192.0.2.1", &server, 1).await, Client::from("192.0.2.1", &server, 2).await];
    refused("192.0.2.1", Rebuff::Crowded).await;
    let _other = Client::from("192.0.2.2", &server, 3).await;
    refused("192.0.2.3", Rebuff::Full).await;
    drop(pair);
    tokio::time::sleep(Duration::from_secs(1)).await;
    let _third = Client::from("192.0.2.1", &server, 1).await;
    refused("192.0.2.1", Rebuff::Hasty).await;
}

#[tokio::test(start_paused = true)]
async fn an_address_opens_few_accounts_and_tries_few_passwords() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { address_accounts_an_hour: 1, address_passwords_a_minute: 2, ..Limits::default() };
    let server = strict(folder.path(), limits).await;
    let create = |name: &str| Request::Create { name: name.into(), class: "warden".into(), look: 0 };
    let (mut first, mut second) =
        (Client::from("192.0.2.1", &server, 1).await, Client::from("192.0.2.1", &server, 2).await);
    assert!(first.ask(create("?")).await.is_err(), "a mistake must not use the allowance up");
    assert_eq!((first.ask(create("Wren")).await, first.ask(create("Ash")).await), (Ok(()), Ok(())));
    assert!(second.ask(create("Elm")).await.unwrap_err().contains("Too many accounts"));
    assert_eq!(Client::from("192.0.2.2", &server, 3).await.ask(create("Elm")).await, Ok(()));
    for words in ["No account", "No account", "Too many passwords"] {
        let guess = Request::LogIn { name: "Nobody".into(), password: Password("sloe gin".into()) };
        assert!(second.ask(guess).await.unwrap_err().contains(words));
    }
}

#[tokio::test(start_paused = true)]
async fn the_inputs_of_a_long_stall_pass_and_a_flood_of_errands_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, _) = Client::newcomer(&server).await;
    let input = protocol::Input { number: 0, controls: protocol::Controls::NONE, seen: 0, received: 0 };
    (0..10 * 31).for_each(|_| client.send(ClientMessage::Input(input)));
    assert_eq!(client.ask(Request::StopWaiting).await, Ok(()));
    (0..130).for_each(|_| client.send(ClientMessage::Look));
    assert!(hear!(client, ServerMessage::Goodbye { reason, .. } => reason).contains("too many messages"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_never_reads_is_not_listened_to_and_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, _) = Client::newcomer(&server).await;
    let began = Instant::now();
    while server.0.porter.connections() > 0 {
        assert!(began.elapsed() < Duration::from_secs(15));
        client.send(ClientMessage::Refresh);
        let count = client.stream.write(client.link.outgoing()).await.unwrap_or(0);
        client.link.sent(count);
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert!(began.elapsed() > Duration::from_secs(10), "it should have fallen silent, not have overflowed");
}

#[tokio::test(start_paused = true)]
async fn a_stranger_who_guesses_does_not_keep_the_owner_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [mut owner] = Client::crowd(&server).await;
    owner.ask(Request::SetPassword(Password("sloe gin".into()))).await.unwrap();
    let log_in = |password: &str| Request::LogIn { name: "P0".into(), password: Password(password.into()) };
    let mut stranger = Client::from("192.0.2.1", &server, 8).await;
    for _ in 0..5 {
        stranger.ask(log_in("a guess")).await.unwrap_err();
    }
    assert!(stranger.ask(log_in("a guess")).await.unwrap_err().contains("too often"));
    assert_eq!(Client::from("192.0.2.2", &server, 9).await.ask(log_in("sloe gin")).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn leaving_the_town_does_not_renew_the_right_to_speak() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, profile) = Client::newcomer(&server).await;
    let say = || ClientMessage::Say(protocol::Channel::Everyone, "Buy my wares".into());
    (0..4).for_each(|_| client.send(say()));
    client.send(ClientMessage::Leave);
    client.send(ClientMessage::Play { character: profile.character.id, resuming: false });
    client.send(say());
    assert!(hear!(client, ServerMessage::Notice { text, .. } => text).contains("so fast"));
}

#[tokio::test(start_paused = true)]
async fn on_a_full_server_the_longest_idle_outside_a_match_makes_room() {
    let folder = tempfile::tempdir().unwrap();
    let server = strict(folder.path(), Limits { max_connections: 4, ..Limits::default() }).await;
    let [in_a_run, active, in_town] = Client::crowd(&server).await;
    let mut clients = vec![in_a_run, active, in_town];
    clients[0].enter().await.unwrap();
    pass(&mut clients, 5).await;
    clients.push(Client::from("192.0.2.1", &server, 4).await);
    pass(&mut clients, 10).await;
    clients[1].ask(Request::StopWaiting).await.unwrap();

    let mut newcomers = Vec::new();
    for device in [5, 6] {
        newcomers.push(Client::from("192.0.2.2", &server, device).await);
        let mut evicted = clients.remove(2);
        assert!(hear!(evicted, ServerMessage::Goodbye { reason, come_back: false } => reason).contains("idle"));
    }
    assert_eq!(knock(pipe_from("192.0.2.3", &server), b"").await.0, LinkError::Rebuffed(Rebuff::Full));
    pass(&mut clients, 1).await;
}
