//! Tests of the link: both ends, joined without a socket.

use super::*;

const DEVICE: SecretKey = SecretKey([1; 32]);
const SERVER: SecretKey = SecretKey([2; 32]);

/// Delivers the pending bytes one at a time, which is TCP's worst case.
fn deliver<A, B>(from: &mut Link<A, B>, to: &mut Link<B, A>) -> Result<Vec<LinkEvent<A>>, LinkError>
where
    A: Serialize + DeserializeOwned,
    B: Serialize + DeserializeOwned,
{
    let mut events = Vec::new();
    for byte in std::mem::take(&mut from.outbox) {
        to.receive(&[byte]);
        events.extend(to.poll()?);
    }
    Ok(events)
}

fn start_handshake(
    client: &mut ClientLink,
    server: &mut ServerLink,
) -> Result<Vec<LinkEvent<ServerMessage>>, LinkError> {
    deliver(server, client)?;
    assert_eq!(deliver(client, server)?, []);
    deliver(server, client)
}

fn open_pair() -> (ClientLink, ServerLink) {
    let mut client = ClientLink::connect(DEVICE);
    let mut server = ServerLink::accept(SERVER);
    assert_eq!(start_handshake(&mut client, &mut server).unwrap(), [LinkEvent::Authenticated(SERVER.public())]);
    assert_eq!(client.send(&ClientMessage::Leave), Err(LinkError::NotOpen));
    assert!(client.outgoing().is_empty(), "the device's key was sent before `trust`");
    client.trust().unwrap();
    assert_eq!(deliver(&mut client, &mut server).unwrap(), [LinkEvent::Authenticated(DEVICE.public())]);
    (client, server)
}

#[test]
fn the_first_frame_keeps_its_form() {
    assert_eq!(ClientLink::connect(DEVICE).outgoing(), b"\x08\x00BLKT\x02\x00\x02\x00");
}

#[test]
fn messages_cross_encrypted() {
    let (mut client, mut server) = open_pair();
    let message = ServerMessage::Goodbye { reason: "a secret".into(), reconnect: false };
    server.send(&message).unwrap();
    assert!(!server.outgoing().windows(6).any(|bytes| bytes == b"secret"));
    assert_eq!(deliver(&mut server, &mut client).unwrap(), [LinkEvent::Message(message)]);
}

#[test]
fn a_changed_byte_breaks_the_link() {
    let (mut client, mut server) = open_pair();
    client.send(&ClientMessage::Leave).unwrap();
    client.outbox[2] ^= 1;
    assert_eq!(deliver(&mut client, &mut server), Err(LinkError::Tampered));
}

#[test]
fn a_long_message_crosses_in_several_frames() {
    let (mut client, mut server) = open_pair();
    // One of these lengths ends exactly with a full frame.
    for length in (FULL_FRAME_BYTES - 8..FULL_FRAME_BYTES).chain([3 * FULL_FRAME_BYTES]) {
        let message = ServerMessage::Goodbye { reason: "x".repeat(length), reconnect: false };
        server.send(&message).unwrap();
        assert_eq!(deliver(&mut server, &mut client).unwrap(), [LinkEvent::Message(message)]);
    }
}

#[test]
fn a_client_refuses_a_message_that_never_ends() {
    let (mut client, mut server) = open_pair();
    let LinkState::Open(cipher) = &mut server.state else { unreachable!() };
    let mut frame = vec![0xff; 2 + FULL_FRAME_BYTES + TAG_BYTES];
    let refusal = (0..=MAX_SERVER_MESSAGE_BYTES / FULL_FRAME_BYTES).find_map(|_| {
        cipher.write_message(&vec![0; FULL_FRAME_BYTES], &mut frame[2..]).unwrap();
        client.receive(&frame);
        client.poll().err()
    });
    assert!(matches!(refusal, Some(LinkError::TooLong(_))));
}

#[test]
fn an_oversized_message_is_refused_and_the_link_stays_open() {
    let (mut client, mut server) = open_pair();
    let huge = ServerMessage::Goodbye { reason: "x".repeat(MAX_SERVER_MESSAGE_BYTES), reconnect: false };
    assert!(matches!(server.send(&huge), Err(LinkError::TooLong(_))));
    server.send(&ServerMessage::Heartbeat).unwrap();
    assert_eq!(deliver(&mut server, &mut client).unwrap(), [LinkEvent::Message(ServerMessage::Heartbeat)]);
}

#[test]
fn a_server_refuses_a_long_frame_by_its_header_and_a_whole_stash_fits() {
    let (mut client, mut server) = open_pair();
    let sale = crate::Request::Sell(vec![crate::ItemId(i64::MAX); 100]);
    client.send(&ClientMessage::Request(crate::RequestId(u64::MAX), sale)).unwrap();
    assert!(client.outgoing().len() < MAX_CLIENT_FRAME_BYTES / 2);
    assert_eq!(deliver(&mut client, &mut server).unwrap().len(), 1);
    server.receive(&2049u16.to_le_bytes());
    assert_eq!(server.poll(), Err(LinkError::TooLong(2049)));
}

#[test]
fn a_rejection_is_understood_before_and_after_the_handshake() {
    for (mut client, mut server) in [(ClientLink::connect(DEVICE), ServerLink::accept(SERVER)), open_pair()] {
        server.reject(RejectReason::TooManyFromAddress);
        assert!(server.outgoing().ends_with(b"\x01\x00\x01"));
        assert_eq!(deliver(&mut server, &mut client), Err(LinkError::Rejected(RejectReason::TooManyFromAddress)));
    }
}

#[test]
fn a_newer_server_uses_the_clients_version_or_the_error_names_both() {
    let mut client = ClientLink::connect(DEVICE);
    let mut server = Link::new(SERVER, false, Versions { oldest: 1, newest: 4 });
    start_handshake(&mut client, &mut server).unwrap();
    assert_eq!((client.version(), server.version()), (Some(2), Some(2)));

    let mut client = ClientLink::connect(DEVICE);
    let mut server = Link::new(SERVER, false, Versions { oldest: 3, newest: 4 });
    let error = start_handshake(&mut client, &mut server).unwrap_err();
    assert_eq!(error.to_string(), "the other end speaks protocol 3 to 4, and this one speaks 2");
}

#[test]
fn another_program_is_recognised_at_once() {
    let mut client = ClientLink::connect(DEVICE);
    client.receive(b"S");
    assert_eq!(client.poll(), Err(LinkError::WrongProtocol));
}
