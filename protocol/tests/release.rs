//! A program of the first release, as bytes and bare Noise, against this release's links. Unlike the snapshots beside the
//! codec, nothing here can be regenerated.

use std::fmt::Debug;

use blackthorn_protocol::{ClientLink, Link, LinkEvent, SecretKey, ServerLink};
use serde::Serialize;
use serde::de::DeserializeOwned;
use snow::{Builder, TransportState};

const GREETING: &[u8] = b"\x08\x00BLKT\x01\x00\x01\x00";
const MESSAGES: &str = include_str!("release-1/messages.txt");

fn noise(prologue: &[u8]) -> Builder<'_> {
    let builder = Builder::new("Noise_XX_25519_ChaChaPoly_SHA256".parse().unwrap());
    builder.prologue(prologue).unwrap().local_private_key(&[1; 32]).unwrap()
}

fn take<Out: Serialize, In: DeserializeOwned>(link: &mut Link<Out, In>) -> Vec<u8> {
    let bytes = link.outgoing().to_vec();
    link.sent(bytes.len());
    bytes
}

fn give<Out: Serialize, In: DeserializeOwned>(
    link: &mut Link<Out, In>,
    write: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>,
) -> Option<LinkEvent<In>> {
    let mut frame = [0; 4096];
    let length = write(&mut frame).unwrap();
    link.receive(&[&(length as u16).to_le_bytes(), &frame[..length]].concat());
    link.poll().unwrap()
}

fn old_client() -> (TransportState, ServerLink) {
    let mut link = ServerLink::accept(SecretKey([2; 32]));
    let mut old = noise(&[GREETING, &take(&mut link)].concat()).build_initiator().unwrap();
    link.receive(GREETING);
    assert_eq!(give(&mut link, |frame| old.write_message(&[], frame)), None);
    old.read_message(&take(&mut link)[2..], &mut []).unwrap();
    let device = SecretKey([1; 32]).public();
    assert_eq!(give(&mut link, |frame| old.write_message(&[], frame)), Some(LinkEvent::Introduced(device)));
    (old.into_transport_mode().unwrap(), link)
}

fn old_server() -> (TransportState, ClientLink) {
    let mut link = ClientLink::connect(SecretKey([2; 32]));
    let mut old = noise(&[&take(&mut link), GREETING].concat()).build_responder().unwrap();
    link.receive(GREETING);
    assert_eq!(link.poll(), Ok(None));
    old.read_message(&take(&mut link)[2..], &mut []).unwrap();
    assert!(give(&mut link, |frame| old.write_message(&[], frame)).is_some());
    link.trust().unwrap();
    old.read_message(&take(&mut link)[2..], &mut []).unwrap();
    (old.into_transport_mode().unwrap(), link)
}

/// Each of `side`'s messages goes from an old sender to a new receiver, and then from a new sender to an old receiver.
fn relay<Message: Serialize + DeserializeOwned + Debug, Reply: Serialize + DeserializeOwned>(
    side: &str,
    (mut old_sender, mut receiver): (TransportState, Link<Reply, Message>),
    (mut old_receiver, mut sender): (TransportState, Link<Message, Reply>),
) -> usize {
    let lines = MESSAGES.lines().filter_map(|line| line.strip_prefix(side)?.trim().split_once(' '));
    let pass = |&(name, bytes): &(&str, &str)| {
        let (bytes, mut again) = (hex::decode(bytes).unwrap(), [0; 4096]);
        let Some(LinkEvent::Message(message)) = give(&mut receiver, |frame| old_sender.write_message(&bytes, frame))
        else {
            panic!("{name} did not arrive");
        };
        assert!(format!("{message:?}").starts_with(name), "{name} is now {message:?}");
        sender.send(&message).unwrap();
        let length = old_receiver.read_message(&take(&mut sender)[2..], &mut again).unwrap();
        // Extensions may follow.
        assert!(again[..length].starts_with(&bytes), "{name} is now written otherwise");
    };
    lines.inspect(pass).count()
}

#[test]
fn the_first_release_is_understood_and_understands() {
    let count = relay("client", old_client(), old_server()) + relay("server", old_server(), old_client());
    assert_eq!(count, MESSAGES.lines().count() - 1);
}

#[test]
fn a_fingerprint_is_spelt_as_it_was() {
    assert_eq!(SecretKey([1; 32]).public().to_string(), "1A92-F238-52DC-908D-9731");
}
