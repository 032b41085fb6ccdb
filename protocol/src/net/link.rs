//! One end of a connection, without the socket: framing, version negotiation and Noise encryption.

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use snow::{HandshakeState, TransportState};

use crate::message::{ClientMessage, ServerMessage};
use crate::net::codec::{self, Malformed};
use crate::net::key::{PublicKey, SecretKey};
use crate::net::reject::RejectReason;

/// The server's default TCP port.
pub const DEFAULT_PORT: u16 = 7420;

const NOISE_PATTERN: &str = "Noise_XX_25519_ChaChaPoly_SHA256";
const MAX_HANDSHAKE_BYTES: usize = 96;
const TAG_BYTES: usize = 16;
/// The maximum size of a client's frame. The largest real message, selling a whole stash, is under half of this.
const MAX_CLIENT_FRAME_BYTES: usize = 2048;
/// The plaintext size of a full frame. A full frame means that the message continues in the next one.
const FULL_FRAME_BYTES: usize = u16::MAX as usize - TAG_BYTES;
/// The maximum size of a server's message. The limits on content keep every message well under it.
const MAX_SERVER_MESSAGE_BYTES: usize = 8 << 20;
/// The capacity that a server's buffers shrink to once everything is sent.
const IDLE_BUFFER_BYTES: usize = 512;
/// The first bytes of every connection, in both directions and in every release: a frame length of 8, and a magic word.
const GREETING_PREFIX: &[u8] = b"\x08\x00BLKT";

/// The range of protocol versions that a program supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    /// The oldest supported version.
    pub oldest: u16,
    /// The newest supported version.
    pub newest: u16,
}

impl Versions {
    /// The versions that this release supports.
    pub const OURS: Self = Self { oldest: 2, newest: 2 };

    fn greeting(self) -> Vec<u8> {
        [GREETING_PREFIX, &self.oldest.to_le_bytes(), &self.newest.to_le_bytes()].concat()
    }

    fn negotiate(self, other: Self) -> Option<u16> {
        Some(self.newest.min(other.newest)).filter(|&version| version >= self.oldest.max(other.oldest))
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { oldest, newest } if oldest == newest => write!(formatter, "{newest}"),
            Self { oldest, newest } => write!(formatter, "{oldest} to {newest}"),
        }
    }
}

/// An error on a link.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The peer is not a Blackthorn program.
    #[error("the other end is not Blackthorn")]
    WrongProtocol,
    /// The two ends have no protocol version in common.
    #[error("the other end speaks protocol {theirs}, and this one speaks {ours}")]
    Version {
        /// The versions that this end supports.
        ours: Versions,
        /// The versions that the peer supports.
        theirs: Versions,
    },
    /// A frame was damaged or forged.
    #[error("a frame could not be decrypted")]
    Tampered,
    /// A message did not parse.
    #[error(transparent)]
    Malformed(#[from] Malformed),
    /// A message is over the limit for its direction.
    #[error("a message of {0} bytes is too long")]
    TooLong(usize),
    /// A message was sent before the handshake ended.
    #[error("the connection is not open")]
    NotOpen,
    /// The server rejected the connection, for this reason.
    #[error(transparent)]
    Rejected(RejectReason),
}

impl From<snow::Error> for LinkError {
    fn from(_: snow::Error) -> Self {
        Self::Tampered
    }
}

/// An event returned by polling a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkEvent<M> {
    /// The peer has proved that it holds this key. A server's link is now open. A client has not yet revealed its own
    /// key, and its link opens on [`ClientLink::trust`].
    Authenticated(PublicKey),
    /// A decoded message.
    Message(M),
}

enum LinkState {
    Greeting(SecretKey),
    Handshake(Box<HandshakeState>),
    Open(Box<TransportState>),
    Broken,
}

/// One end of a connection, which sends `Out` and receives `In`.
///
/// Pass the bytes read from the socket to [`Link::receive`], call [`Link::poll`] until it returns `None`, and write
/// [`Link::outgoing`] to the socket.
pub struct Link<Out, In> {
    is_client: bool,
    versions: Versions,
    negotiated_version: Option<u16>,
    state: LinkState,
    inbox: Vec<u8>,
    outbox: Vec<u8>,
    plaintext: Vec<u8>,
    /// The start of a message whose last frame has not arrived.
    partial: Vec<u8>,
    messages: PhantomData<fn(Out) -> In>,
}

/// The client's end of a connection.
pub type ClientLink = Link<ClientMessage, ServerMessage>;
/// The server's end of a connection.
pub type ServerLink = Link<ServerMessage, ClientMessage>;

impl ClientLink {
    /// Starts a connection as the device that holds `key`.
    pub fn connect(key: SecretKey) -> Self {
        Self::new(key, true, Versions::OURS)
    }

    /// Accepts the server's key, sends the device's, and opens the link.
    pub fn trust(&mut self) -> Result<(), LinkError> {
        self.write_handshake()?;
        self.open()
    }
}

impl ServerLink {
    /// Accepts a connection as the server that holds `key`.
    pub fn accept(key: SecretKey) -> Self {
        Self::new(key, false, Versions::OURS)
    }

    /// Queues an unencrypted rejection code, which needs no handshake, and closes the link.
    pub fn reject(&mut self, reason: RejectReason) {
        self.outbox.extend([1, 0, reason.code()]);
        self.state = LinkState::Broken;
    }
}

impl<Out: Serialize, In: DeserializeOwned> Link<Out, In> {
    fn new(key: SecretKey, is_client: bool, versions: Versions) -> Self {
        Self {
            is_client,
            versions,
            negotiated_version: None,
            state: LinkState::Greeting(key),
            inbox: Vec::new(),
            outbox: versions.greeting(),
            plaintext: Vec::new(),
            partial: Vec::new(),
            messages: PhantomData,
        }
    }

    /// Returns the newest version that both ends support, once they have exchanged greetings.
    pub fn version(&self) -> Option<u16> {
        self.negotiated_version
    }

    /// Returns whether the handshake is complete, so that messages can be sent.
    pub fn is_open(&self) -> bool {
        matches!(self.state, LinkState::Open(_))
    }

    /// Buffers bytes read from the socket.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.inbox.extend_from_slice(bytes);
    }

    /// Returns the bytes that are waiting to be written to the socket.
    pub fn outgoing(&self) -> &[u8] {
        &self.outbox
    }

    /// Removes the first `count` outgoing bytes, after the socket has accepted them.
    pub fn mark_sent(&mut self, count: usize) {
        self.outbox.drain(..count);
        if self.outbox.is_empty() && !self.is_client {
            self.outbox.shrink_to(IDLE_BUFFER_BYTES);
            self.plaintext.clear();
            self.plaintext.shrink_to(IDLE_BUFFER_BYTES);
        }
    }

    /// Encodes, encrypts and queues a message.
    pub fn send(&mut self, message: &Out) -> Result<(), LinkError> {
        let LinkState::Open(cipher) = &mut self.state else { return Err(LinkError::NotOpen) };
        self.plaintext.clear();
        codec::encode(message, &mut self.plaintext);
        let limit = if self.is_client { MAX_CLIENT_FRAME_BYTES - TAG_BYTES } else { MAX_SERVER_MESSAGE_BYTES };
        if self.plaintext.len() > limit {
            return Err(LinkError::TooLong(self.plaintext.len()));
        }
        // The last frame is never full, so it may be empty.
        let full_frames = self.plaintext.chunks_exact(FULL_FRAME_BYTES);
        let last_frame = full_frames.remainder();
        for plaintext in full_frames.chain([last_frame]) {
            let length = plaintext.len() + TAG_BYTES;
            self.outbox.extend((length as u16).to_le_bytes());
            let start = self.outbox.len();
            self.outbox.resize(start + length, 0);
            cipher.write_message(plaintext, &mut self.outbox[start..])?;
        }
        Ok(())
    }

    /// Returns the next event in the received bytes, if there is one. After an error the link produces no more events.
    pub fn poll(&mut self) -> Result<Option<LinkEvent<In>>, LinkError> {
        self.next_event().inspect_err(|_| self.state = LinkState::Broken)
    }

    fn next_event(&mut self) -> Result<Option<LinkEvent<In>>, LinkError> {
        loop {
            if matches!(self.state, LinkState::Greeting(_))
                && self.inbox.iter().zip(GREETING_PREFIX).any(|(a, b)| a != b)
            {
                return Err(LinkError::WrongProtocol);
            }
            let [low, high, rest @ ..] = &self.inbox[..] else { return Ok(None) };
            let length = usize::from(u16::from_le_bytes([*low, *high]));
            let frame = match rest.get(..length) {
                _ if !self.is_client && length > MAX_CLIENT_FRAME_BYTES => return Err(LinkError::TooLong(length)),
                None => return Ok(None),
                // A one-byte frame is a rejection code: every Noise frame is longer.
                Some(&[code]) if self.is_client => return Err(LinkError::Rejected(RejectReason::from_code(code))),
                Some(frame) => frame,
            };
            let used = 2 + frame.len();
            self.plaintext.resize(frame.len(), 0);
            let event = match &mut self.state {
                LinkState::Greeting(key) => {
                    let word = |at: usize| u16::from_le_bytes([frame[at], frame[at + 1]]);
                    let (key, theirs) = (key.clone(), Versions { oldest: word(4), newest: word(6) });
                    self.begin_handshake(&key, theirs)?;
                    None
                }
                LinkState::Handshake(handshake) => {
                    handshake.read_message(frame, &mut self.plaintext)?;
                    let peer = handshake.get_remote_static().and_then(|key| key.try_into().ok()).map(PublicKey);
                    match peer {
                        None => self.write_handshake()?,
                        Some(_) if !self.is_client => self.open()?,
                        Some(_) => {}
                    }
                    peer.map(LinkEvent::Authenticated)
                }
                LinkState::Open(cipher) => {
                    let length = cipher.read_message(frame, &mut self.plaintext)?;
                    let plaintext = &self.plaintext[..length];
                    if self.partial.len() + length > MAX_SERVER_MESSAGE_BYTES {
                        return Err(LinkError::TooLong(self.partial.len() + length));
                    }
                    if length == FULL_FRAME_BYTES {
                        self.partial.extend_from_slice(plaintext);
                        None
                    } else if self.partial.is_empty() {
                        Some(LinkEvent::Message(codec::decode(plaintext)?))
                    } else {
                        self.partial.extend_from_slice(plaintext);
                        Some(LinkEvent::Message(codec::decode(&std::mem::take(&mut self.partial))?))
                    }
                }
                LinkState::Broken => return Ok(None),
            };
            self.inbox.drain(..used);
            if event.is_some() {
                return Ok(event);
            }
        }
    }

    fn begin_handshake(&mut self, key: &SecretKey, theirs: Versions) -> Result<(), LinkError> {
        let ours = self.versions;
        self.negotiated_version = Some(ours.negotiate(theirs).ok_or(LinkError::Version { ours, theirs })?);
        // Both greetings are in the Noise prologue, which prevents a version downgrade attack.
        let (client, server) = if self.is_client { (ours, theirs) } else { (theirs, ours) };
        let prologue = [client.greeting(), server.greeting()].concat();
        let builder = snow::Builder::new(NOISE_PATTERN.parse()?).prologue(&prologue)?.local_private_key(&key.0)?;
        let handshake = if self.is_client { builder.build_initiator()? } else { builder.build_responder()? };
        self.state = LinkState::Handshake(Box::new(handshake));
        if self.is_client { self.write_handshake() } else { Ok(()) }
    }

    fn write_handshake(&mut self) -> Result<(), LinkError> {
        let LinkState::Handshake(handshake) = &mut self.state else { return Err(LinkError::NotOpen) };
        let mut frame = [0; MAX_HANDSHAKE_BYTES];
        let length = handshake.write_message(&[], &mut frame)?;
        self.outbox.extend((length as u16).to_le_bytes());
        self.outbox.extend(&frame[..length]);
        Ok(())
    }

    fn open(&mut self) -> Result<(), LinkError> {
        if let LinkState::Handshake(handshake) = std::mem::replace(&mut self.state, LinkState::Broken) {
            self.state = LinkState::Open(Box::new(handshake.into_transport_mode()?));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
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
        let (mut client, mut server) = (ClientLink::connect(DEVICE), ServerLink::accept(SERVER));
        assert_eq!(start_handshake(&mut client, &mut server).unwrap(), [LinkEvent::Authenticated(SERVER.public())]);
        assert_eq!(client.send(&ClientMessage::Leave), Err(LinkError::NotOpen));
        assert!(client.outgoing().is_empty(), "the device's key must wait for the player's trust");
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
            server.reject(RejectReason::Crowded);
            assert!(server.outgoing().ends_with(b"\x01\x00\x01"));
            assert_eq!(deliver(&mut server, &mut client), Err(LinkError::Rejected(RejectReason::Crowded)));
        }
    }

    #[test]
    fn a_newer_server_uses_the_clients_version_or_the_error_names_both() {
        let (mut client, mut server) =
            (ClientLink::connect(DEVICE), Link::new(SERVER, false, Versions { oldest: 1, newest: 4 }));
        start_handshake(&mut client, &mut server).unwrap();
        assert_eq!((client.version(), server.version()), (Some(2), Some(2)));

        let (mut client, mut server) =
            (ClientLink::connect(DEVICE), Link::new(SERVER, false, Versions { oldest: 3, newest: 4 }));
        let error = start_handshake(&mut client, &mut server).unwrap_err();
        assert_eq!(error.to_string(), "the other end speaks protocol 3 to 4, and this one speaks 2");
    }

    #[test]
    fn another_program_is_recognised_at_once() {
        let mut client = ClientLink::connect(DEVICE);
        client.receive(b"S");
        assert_eq!(client.poll(), Err(LinkError::WrongProtocol));
    }
}
