//! One end of a connection, without the socket: length-prefixed frames, encrypted with Noise.

pub(crate) mod error;
pub(crate) mod version;

use std::marker::PhantomData;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::Serialize;
use serde::de::DeserializeOwned;
use snow::{HandshakeState, TransportState};

use self::error::LinkError;
use self::version::{Versions, could_be_greeting};
use crate::message::{ClientMessage, ServerMessage};
use crate::net::codec::{self, Malformed};
use crate::net::key::{PublicKey, SecretKey};
use crate::net::reject::RejectReason;

/// The server's default TCP port.
pub const DEFAULT_PORT: u16 = 7420;

const NOISE_PATTERN: &str = "Noise_XX_25519_ChaChaPoly_SHA256";
const MAX_HANDSHAKE_BYTES: usize = 96;
/// The size of the little-endian length before each frame.
const HEADER_BYTES: usize = size_of::<u16>();
/// The size of the authentication tag that encryption adds to each frame.
const TAG_BYTES: usize = 16;
/// The maximum size of a client's frame. The largest real message, selling a whole stash, is under half of this.
const MAX_CLIENT_FRAME_BYTES: usize = 2048;
/// The plaintext size of a full frame. A full frame means that the message continues in the next one.
const FULL_FRAME_BYTES: usize = u16::MAX as usize - TAG_BYTES;
/// The maximum size of a server's message. Content validation limits the game's tables, so real messages stay well
/// under it.
const MAX_SERVER_MESSAGE_BYTES: usize = 8 << 20;
/// The first byte of a server's message that is compressed with deflate. No message starts with it.
const DEFLATED: u8 = u8::MAX;
/// The size from which a message is compressed. Such a message is mostly names and descriptions, which repeat.
const MIN_DEFLATED_BYTES: usize = 1024;
/// The quickest level of deflate.
const DEFLATE_LEVEL: u8 = 1;
/// The capacity that a server's buffers shrink to once everything is sent.
const IDLE_BUFFER_BYTES: usize = 512;

/// An event returned by polling a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkEvent<M> {
    /// The peer has proved that it holds this key. A server's link is now open. A client has not yet revealed its own
    /// key, and its link opens on [`ClientLink::trust`].
    Authenticated(PublicKey),
    /// A message from the peer, decrypted and decoded.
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
    compresses: bool,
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

    /// Compresses large messages from now on, which saves bandwidth and costs processor time.
    pub fn enable_compression(&mut self) {
        self.compresses = true;
    }

    /// Queues an unencrypted rejection code, which needs no handshake, and closes the link.
    pub fn reject(&mut self, reason: RejectReason) {
        self.outbox.extend([1, 0, reason.code()]);
        self.state = LinkState::Broken;
    }

    /// If the link has failed because the client greeted with [`FileRequest::greeting`](crate::FileRequest::greeting),
    /// returns the bytes that have arrived after that greeting.
    pub fn download_requests(&self) -> Option<&[u8]> {
        self.inbox.strip_prefix(&Versions::DOWNLOAD.greeting()[..]).filter(|_| self.negotiated_version.is_none())
    }
}

impl<Out: Serialize, In: DeserializeOwned> Link<Out, In> {
    fn new(key: SecretKey, is_client: bool, versions: Versions) -> Self {
        Self {
            is_client,
            compresses: false,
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
        if self.compresses && self.plaintext.len() >= MIN_DEFLATED_BYTES {
            self.plaintext = [&[DEFLATED], &compress_to_vec(&self.plaintext, DEFLATE_LEVEL)[..]].concat();
        }
        // A frame that is not full ends the message. If the message fills its frames exactly, that one is empty.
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
        while let Some(frame_end) = self.next_frame_end()? {
            let frame = &self.inbox[HEADER_BYTES..frame_end];
            self.plaintext.resize(frame.len(), 0);
            let event = match &mut self.state {
                LinkState::Greeting(key) => {
                    let key = key.clone();
                    self.begin_handshake(&key, Versions::from_greeting(frame))?;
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
                        Some(LinkEvent::Message(decode(plaintext, self.is_client)?))
                    } else {
                        self.partial.extend_from_slice(plaintext);
                        Some(LinkEvent::Message(decode(&std::mem::take(&mut self.partial), self.is_client)?))
                    }
                }
                LinkState::Broken => return Ok(None),
            };
            self.inbox.drain(..frame_end);
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    /// Returns where the first frame in the inbox ends, once all of it has arrived.
    fn next_frame_end(&self) -> Result<Option<usize>, LinkError> {
        if matches!(self.state, LinkState::Greeting(_)) && !could_be_greeting(&self.inbox) {
            return Err(LinkError::WrongProtocol);
        }
        let Some((header, rest)) = self.inbox.split_first_chunk() else { return Ok(None) };
        let length = usize::from(u16::from_le_bytes(*header));
        if !self.is_client && length > MAX_CLIENT_FRAME_BYTES {
            return Err(LinkError::TooLong(length));
        }
        match rest.get(..length) {
            None => Ok(None),
            // A one-byte frame is a rejection code: every Noise frame is longer.
            Some(&[code]) if self.is_client => Err(LinkError::Rejected(RejectReason::from_code(code))),
            Some(_) => Ok(Some(HEADER_BYTES + length)),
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

/// Decodes a message, which may be compressed if it is from the server.
fn decode<T: DeserializeOwned>(bytes: &[u8], is_from_server: bool) -> Result<T, Malformed> {
    let Some(deflated) = bytes.strip_prefix(&[DEFLATED]).filter(|_| is_from_server) else {
        return codec::decode(bytes);
    };
    let inflated = decompress_to_vec_with_limit(deflated, MAX_SERVER_MESSAGE_BYTES);
    codec::decode(&inflated.map_err(|error| Malformed(error.to_string()))?)
}

#[cfg(test)]
mod tests;
