//! The fuzz targets for network input: frames before decryption, messages after it, and updates.

use game::modes::dungeon::bot::Bot;
use protocol::{
    Beacon, ClientLink, ClientMessage, FileReply, FileRequest, LinkEvent, Predictor, Replica, SecretKey, ServerLink,
    ServerMessage, decode,
};

const KEY: SecretKey = SecretKey([7; 32]);

/// Feeds the input to both ends of a link, in pieces whose size the first byte sets. Also parses it as a discovery
/// datagram.
pub fn frames(bytes: &[u8]) -> bool {
    let [size, bytes @ ..] = bytes else { return false };
    Beacon::parse(bytes).unwrap_or(Beacon { name: String::new(), player_count: 0 }).answer(bytes);
    let mut server = ServerLink::accept(KEY);
    let mut client = ClientLink::connect(KEY);
    let mut is_valid = true;
    for piece in bytes.chunks(usize::from(*size) + 1) {
        server.receive(piece);
        client.receive(piece);
        is_valid &= server.poll().is_ok();
        assert!(!matches!(client.poll(), Ok(Some(LinkEvent::Message(_)))), "a message was decoded without a handshake");
    }
    is_valid
}

pub fn frame_seeds() -> Vec<Vec<u8>> {
    let mut client = ClientLink::connect(KEY);
    let server = ServerLink::accept(KEY);
    client.receive(server.outgoing());
    client.poll().expect("the greetings agree");
    vec![[&[9], client.outgoing()].concat()]
}

/// Decodes a sequence of messages, each with a two-byte length prefix. Applies the snapshots, and runs a bot on the
/// result.
pub fn messages(mut bytes: &[u8]) -> bool {
    let mut replica = Replica::default();
    let mut predictor = Predictor::default();
    let mut candy = None;
    let mut bot = Bot::new(0.into(), 1);
    let mut is_valid = true;
    while let [low, high, rest @ ..] = bytes {
        let (message, remainder) = rest.split_at(rest.len().min(u16::from_le_bytes([*low, *high]).into()));
        bytes = remainder;
        match (decode::<ClientMessage>(message), decode(message)) {
            (_, Ok(ServerMessage::Snapshot(snapshot))) => {
                if replica.apply(snapshot).is_err() {
                    return false;
                }
                predictor.reconcile(&replica);
                predictor.predict(bot.think(&replica, predictor.body()), replica.tick(), &replica);
            }
            (_, Ok(ServerMessage::Candy { snapshot, .. })) => {
                candy = snapshot.apply(candy.as_ref());
                if let Some(view) = &candy {
                    std::hint::black_box((view.occupied(), view.me()));
                }
            }
            (from_a_client, from_a_server) => is_valid &= from_a_client.is_ok() || from_a_server.is_ok(),
        }
    }
    is_valid
}

/// Returns a seed for each message in the wire format tests, and one seed that holds all of their snapshots.
pub fn message_seeds() -> Vec<Vec<u8>> {
    macro_rules! pinned {
        ($($name:literal),*) => {
            [$(include_str!(concat!(
                "../../../protocol/src/net/codec/tests/snapshots/blackthorn_protocol__net__codec__tests__", $name, "_messages.snap"
            ))),*]
        };
    }
    let framed = |line: &str| {
        let message = hex::decode(line.rsplit(' ').next().unwrap_or_default()).expect("a pinned message is hex");
        [&(message.len() as u16).to_le_bytes(), &message[..]].concat()
    };
    let files = pinned!("client", "server", "tower_client", "tower_server", "arena_client", "arena_server");
    let lines = files.iter().flat_map(|file| file.rsplit("---\n").next()).flat_map(str::lines);
    let (snapshots, others): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("Snapshot "));
    others.into_iter().map(framed).chain([snapshots.into_iter().flat_map(framed).collect()]).collect()
}

/// Splits the input at "|" into a manifest, its signature and the public keys. Also parses it as a download's frames.
pub fn updates(bytes: &[u8]) -> bool {
    std::hint::black_box((FileRequest::from_payload(bytes), FileReply::from_payload(bytes)));
    let [manifest, signature, keys] = Vec::from_iter(bytes.splitn(3, |&byte| byte == b'|'))[..] else { return false };
    blackthorn::platform::update::is_authentic(manifest, signature, keys)
}

pub fn update_seeds() -> Vec<Vec<u8>> {
    vec![include_bytes!("../seeds/update.txt").into()]
}
