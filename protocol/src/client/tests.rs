//! Tests of `Client`, against a bare `ServerLink`.

use super::*;
use crate::net::link::ServerLink;
use crate::progression::character::{CharacterId, CharacterList};
use crate::snapshot::encoder::tests::two_snapshots;
use crate::snapshot::format::Snapshot;

const DEVICE: SecretKey = SecretKey([1; 32]);
const SERVER: SecretKey = SecretKey([2; 32]);
const PLAY: ClientMessage = ClientMessage::Play { character: CharacterId(1), resuming: true };

/// Delivers the client's bytes, and returns the messages in them.
fn upload(client: &mut Client, server: &mut ServerLink) -> Vec<ClientMessage> {
    server.receive(client.outgoing());
    client.mark_sent(client.outgoing().len());
    let events = std::iter::from_fn(|| server.poll().unwrap());
    events.filter_map(|event| if let LinkEvent::Message(message) = event { Some(message) } else { None }).collect()
}

/// Delivers the server's bytes, and polls the client once.
fn download(server: &mut ServerLink, client: &mut Client) -> Result<Option<ClientEvent>, ClientError> {
    client.receive(server.outgoing());
    server.mark_sent(server.outgoing().len());
    client.poll()
}

fn deliver(message: ServerMessage, server: &mut ServerLink, client: &mut Client) -> ClientEvent {
    server.send(&message).unwrap();
    download(server, client).unwrap().unwrap()
}

/// Connects until the server has proved its key, without trusting it.
fn start_handshake(client: &mut Client) -> ServerLink {
    let mut server = ServerLink::accept(SERVER);
    client.connect(DEVICE);
    assert_eq!(download(&mut server, client), Ok(None));
    upload(client, &mut server);
    assert_eq!(download(&mut server, client), Ok(Some(ClientEvent::ServerKey(SERVER.public()))));
    server
}

/// Connects, trusts the server, and delivers an empty character list.
fn log_in(client: &mut Client) -> ServerLink {
    let mut server = start_handshake(client);
    client.trust_server();
    assert_eq!(upload(client, &mut server), []);
    let list = CharacterList {
        characters: vec![],
        can_create: true,
        deleted: vec![],
        logged_out_of: None,
        classes: vec![],
        glossary: vec![],
    };
    deliver(ServerMessage::CharacterList(list), &mut server, client);
    server
}

#[test]
fn nothing_is_sent_to_an_untrusted_server() {
    let mut client = Client::default();
    start_handshake(&mut client);
    client.send(&PLAY);
    client.request(RequestId(1), Request::LeaveQueue);
    client.advance(HEARTBEAT_INTERVAL);
    assert_eq!(client.poll(), Ok(None));
    assert!(!client.is_open() && client.outgoing().is_empty());
}

#[test]
fn a_heartbeat_is_sent_once_per_second() {
    let mut client = Client::default();
    let mut server = log_in(&mut client);
    for _ in 0..29 {
        client.advance(Duration::from_millis(100));
    }
    assert_eq!(upload(&mut client, &mut server), [ClientMessage::Heartbeat, ClientMessage::Heartbeat]);
}

#[test]
fn silence_times_out_after_the_received_messages_are_read() {
    let mut client = Client::default();
    let mut server = log_in(&mut client);
    client.advance(Duration::from_secs(3600));
    assert_eq!(client.poll(), Ok(None), "there is no timeout by default");

    client.set_silence_timeout(Some(Duration::from_secs(6)));
    deliver(ServerMessage::Heartbeat, &mut server, &mut client);
    client.advance(Duration::from_secs(6));
    assert_eq!(client.poll(), Ok(None));

    server.send(&ServerMessage::Heartbeat).unwrap();
    client.receive(server.outgoing());
    client.advance(Duration::from_secs(7));
    assert_eq!(client.poll(), Ok(Some(ClientEvent::Message(ServerMessage::Heartbeat))));
    assert_eq!(client.poll(), Err(ClientError::TimedOut));
    assert!(!client.is_open());
}

#[test]
fn a_message_that_is_too_long_is_reported_by_the_next_poll() {
    let mut client = Client::default();
    log_in(&mut client);
    client.request(RequestId(1), Request::Buy("x".repeat(3000)));
    assert!(matches!(client.poll(), Err(ClientError::Link(LinkError::TooLong(_)))));
}

#[test]
fn one_request_is_pending_until_its_own_answer() {
    let mut client = Client::default();
    let mut server = log_in(&mut client);
    for id in [RequestId(1), RequestId(2)] {
        client.request(id, Request::Deposit(5));
        client.request(RequestId(9), Request::Withdraw(5));
        let stray = ServerMessage::Answer(RequestId(9), Ok(()));
        assert_eq!(deliver(stray.clone(), &mut server, &mut client), ClientEvent::Message(stray));
        assert_eq!(upload(&mut client, &mut server), [ClientMessage::Request(id, Request::Deposit(5))]);

        let answer = deliver(ServerMessage::Answer(id, Ok(())), &mut server, &mut client);
        assert_eq!(answer, ClientEvent::Answer { request: Request::Deposit(5), result: Ok(()) });
        assert!(!client.has_pending_request());
    }
}

#[test]
fn a_new_connection_repeats_the_pending_request_after_the_character_is_chosen() {
    let mut client = Client::default();
    log_in(&mut client);
    client.request(RequestId(1), Request::LeaveQueue);

    let mut server = log_in(&mut client);
    client.send(&PLAY);
    assert_eq!(client.poll(), Ok(None));
    assert_eq!(client.poll(), Ok(None));
    assert_eq!(upload(&mut client, &mut server), [PLAY, ClientMessage::Request(RequestId(1), Request::LeaveQueue)]);
}

#[test]
fn inputs_are_numbered_and_acknowledge_only_this_connections_snapshots() {
    let mut client = Client::default();
    let mut server = log_in(&mut client);
    for snapshot in two_snapshots() {
        deliver(ServerMessage::Snapshot(snapshot), &mut server, &mut client);
    }
    let input = client.send_input(Controls::EAST, 3);
    assert_eq!(input, Input { sequence: 0, controls: Controls::EAST, client_tick: 3, snapshots_received: 2 });
    assert_eq!(upload(&mut client, &mut server), [ClientMessage::Input(input)]);

    let mut server = log_in(&mut client);
    assert!(!client.has_snapshot());
    assert_eq!(client.replica().tick(), 3, "the old world stays until the first snapshot");
    assert_eq!(client.send_input(Controls::EAST, 3).snapshots_received, 0);

    let [first, _] = two_snapshots();
    let event = deliver(ServerMessage::Snapshot(first), &mut server, &mut client);
    assert_eq!(event, ClientEvent::Snapshot { correction: Point::default() });
    assert_eq!(client.predictor().body(), client.replica().body());
    let input = client.send_input(Controls::EAST, 1);
    assert_eq!((input.sequence, input.snapshots_received), (2, 1));
}

#[test]
fn only_a_repeated_input_between_two_snapshots_is_left_out() {
    let mut client = Client::default();
    let mut server = log_in(&mut client);
    // The second snapshot comes two ticks after the first, and acknowledges input 4.
    for snapshot in two_snapshots() {
        deliver(ServerMessage::Snapshot(snapshot), &mut server, &mut client);
    }
    let (east, attack) = (Controls::EAST, Controls::ATTACK);
    let inputs = [east, east, east, attack, attack, attack, east, east].map(|controls| client.send_input(controls, 3));
    assert_eq!(upload(&mut client, &mut server), [0, 2, 3, 4, 6].map(|index| ClientMessage::Input(inputs[index])));
}

#[test]
fn a_malformed_snapshot_disconnects() {
    let mut client = Client::default();
    let mut server = log_in(&mut client);
    server.send(&ServerMessage::Snapshot(Snapshot(Vec::new().into()))).unwrap();
    assert!(matches!(download(&mut server, &mut client), Err(ClientError::Link(LinkError::Malformed(_)))));
    assert!(!client.is_open());
}
