//! Tests of connection limits and rate limits: each rejects with a reason, and leaves other clients unaffected.

use protocol::{ClientLink, LinkError, Password, RejectReason};

use super::*;

async fn start_with_limits(folder: &Path, limits: Limits) -> Server {
    start_with_settings(folder, Settings { limits, ..Settings::default() }).await
}

/// Sends `bytes`. Returns the error that a client would decode from the reply, and how long the server took to close.
async fn expect_rejection(mut stream: DuplexStream, bytes: &[u8]) -> (LinkError, Duration) {
    let began = Instant::now();
    let mut link = ClientLink::connect(SecretKey([9; 32]));
    let mut answer = Vec::new();
    stream.write_all(bytes).await.unwrap();
    stream.read_to_end(&mut answer).await.unwrap();
    link.receive(&answer);
    (link.poll().unwrap_err(), began.elapsed())
}

#[tokio::test(start_paused = true)]
async fn garbage_a_huge_frame_and_a_stalled_handshake_are_each_rejected_with_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let handshake = ClientLink::connect(SecretKey([9; 32])).outgoing().to_vec();
    for (bytes, reason, seconds) in [
        (b"GET / HTTP/1.1\r\n".to_vec(), RejectReason::Malformed, 0),
        ([&handshake[..], &[0xff, 0xff]].concat(), RejectReason::TooLong, 0),
        ([&handshake[..], &[32, 0, 1]].concat(), RejectReason::HandshakeTimeout, 5),
    ] {
        assert_eq!(
            expect_rejection(open_stream(&server), &bytes).await,
            (LinkError::Rejected(reason), Duration::from_secs(seconds))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn connections_are_limited_per_address_and_in_total() {
    let folder = tempfile::tempdir().unwrap();
    let limits =
        Limits { max_connections: 3, address_connections: 2, address_connects_a_minute: 3, ..Limits::default() };
    let server = start_with_limits(folder.path(), limits).await;
    let refused = async |address, reason| {
        assert_eq!(
            expect_rejection(open_stream_from(address, &server), b"").await,
            (LinkError::Rejected(reason), Duration::ZERO)
        );
    };
    let pair = [
        TestClient::connect_from("192.0.2.1", &server, 1).await,
        TestClient::connect_from("192.0.2.1", &server, 2).await,
    ];
    refused("192.0.2.1", RejectReason::TooManyFromAddress).await;
    let _other = TestClient::connect_from("192.0.2.2", &server, 3).await;
    refused("192.0.2.3", RejectReason::Full).await;
    drop(pair);
    tokio::time::sleep(Duration::from_secs(1)).await;
    let _third = TestClient::connect_from("192.0.2.1", &server, 1).await;
    refused("192.0.2.1", RejectReason::RateLimited).await;
}

#[tokio::test(start_paused = true)]
async fn new_accounts_and_password_attempts_are_rate_limited_per_address() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { address_accounts_an_hour: 1, address_passwords_a_minute: 2, ..Limits::default() };
    let server = start_with_limits(folder.path(), limits).await;
    let create = |name: &str| Request::CreateCharacter { name: name.into(), class: "warden".into(), look: 0 };
    let mut first = TestClient::connect_from("192.0.2.1", &server, 1).await;
    let mut second = TestClient::connect_from("192.0.2.1", &server, 2).await;
    assert!(first.request(create("?")).await.is_err(), "a refused name must not count against the rate limit");
    assert_eq!((first.request(create("Wren")).await, first.request(create("Ash")).await), (Ok(()), Ok(())));
    assert!(second.request(create("Elm")).await.unwrap_err().contains("Too many accounts"));
    assert_eq!(TestClient::connect_from("192.0.2.2", &server, 3).await.request(create("Elm")).await, Ok(()));
    for expected in ["No account", "No account", "Too many passwords"] {
        let guess = Request::LogIn { name: "Nobody".into(), password: Password("sloe gin".into()) };
        assert!(second.request(guess).await.unwrap_err().contains(expected));
    }
}

#[tokio::test(start_paused = true)]
async fn the_rate_limit_allows_inputs_after_a_long_stall_but_not_a_flood_of_other_messages() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, _) = TestClient::new_player(&server).await;
    let input = protocol::Input { sequence: 0, controls: Controls::NONE, client_tick: 0, snapshots_received: 0 };
    for _ in 0..10 * 31 {
        client.send(ClientMessage::Input(input));
    }
    assert_eq!(client.request(Request::LeaveQueue).await, Ok(()));
    for _ in 0..130 {
        client.send(ClientMessage::GetPlayerList);
    }
    assert!(wait_for!(client, ServerMessage::Goodbye { reason, .. } => reason).contains("too many messages"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_never_reads_gets_backpressure_and_times_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, _) = TestClient::new_player(&server).await;
    let began = Instant::now();
    while server.0.address_limiter.connection_count() > 0 {
        assert!(began.elapsed() < Duration::from_secs(15));
        client.send(ClientMessage::GetProfile);
        let count = client.stream.write(client.client.outgoing()).await.unwrap_or(0);
        client.client.mark_sent(count);
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert!(began.elapsed() > Duration::from_secs(10), "it should have timed out, not overflowed");
}

#[tokio::test(start_paused = true)]
async fn password_guesses_from_one_address_do_not_lock_the_owner_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [mut owner] = TestClient::new_players(&server).await;
    owner.request(Request::SetPassword(Password("sloe gin".into()))).await.unwrap();
    let log_in = |password: &str| Request::LogIn { name: "P0".into(), password: Password(password.into()) };
    let mut stranger = TestClient::connect_from("192.0.2.1", &server, 8).await;
    for _ in 0..5 {
        stranger.request(log_in("a guess")).await.unwrap_err();
    }
    assert!(stranger.request(log_in("a guess")).await.unwrap_err().contains("too often"));
    assert_eq!(TestClient::connect_from("192.0.2.2", &server, 9).await.request(log_in("sloe gin")).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn leaving_the_town_does_not_reset_the_chat_rate_limit() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, profile) = TestClient::new_player(&server).await;
    let say = || ClientMessage::Chat(protocol::Channel::Everyone, "Buy my wares".into());
    for _ in 0..4 {
        client.send(say());
    }
    client.send(ClientMessage::Leave);
    client.send(ClientMessage::Play { character: profile.character.id, resuming: false });
    client.send(say());
    assert!(wait_for!(client, ServerMessage::Notice { text, .. } => text).contains("so fast"));
}

#[tokio::test(start_paused = true)]
async fn a_full_server_evicts_the_longest_idle_player_outside_a_match() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_limits(folder.path(), Limits { max_connections: 4, ..Limits::default() }).await;
    let [in_a_run, active, in_town] = TestClient::new_players(&server).await;
    let mut clients = vec![in_a_run, active, in_town];
    clients[0].enter_run().await.unwrap();
    advance_time(&mut clients, 5).await;
    clients.push(TestClient::connect_from("192.0.2.1", &server, 4).await);
    advance_time(&mut clients, 10).await;
    // The client sends this on a timer, so it is no sign of a player.
    clients[2].send(ClientMessage::GetLeaderboard);
    clients[1].request(Request::LeaveQueue).await.unwrap();

    let mut newcomers = Vec::new();
    for device in [5, 6] {
        newcomers.push(TestClient::connect_from("192.0.2.2", &server, device).await);
        let mut evicted = clients.remove(2);
        assert!(wait_for!(evicted, ServerMessage::Goodbye { reason, reconnect: false } => reason).contains("idle"));
    }
    assert_eq!(
        expect_rejection(open_stream_from("192.0.2.3", &server), b"").await.0,
        LinkError::Rejected(RejectReason::Full)
    );
    advance_time(&mut clients, 1).await;
}
