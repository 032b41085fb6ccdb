//! The frames of a download. The client sends [`FileRequest::greeting`] and then requests, one at a time. The server
//! sends its usual greeting, and answers each request with a [`FileReply`] and the file's bytes.

use crate::net::link::version::Versions;
use crate::net::reject::RejectReason;

/// A request for the rest of one file of the server's update.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRequest {
    /// The file's name.
    pub name: String,
    /// The number of bytes to skip, which an earlier download has delivered.
    pub offset: u64,
}

impl FileRequest {
    /// The maximum size of any frame of the exchange, without its length.
    pub const MAX_FRAME_BYTES: usize = 128;

    /// Returns the greeting frame that asks for a download instead of a game.
    pub fn greeting() -> Vec<u8> {
        Versions::DOWNLOAD.greeting()
    }

    /// Returns the request's frame, including its length.
    pub fn to_frame(&self) -> Vec<u8> {
        frame(&[&self.offset.to_le_bytes(), self.name.as_bytes()].concat())
    }

    /// Parses the payload of a request's frame.
    pub fn from_payload(payload: &[u8]) -> Option<Self> {
        let (offset, name) = payload.split_first_chunk()?;
        Some(Self { name: str::from_utf8(name).ok()?.into(), offset: u64::from_le_bytes(*offset) })
    }
}

/// The answer to a [`FileRequest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileReply {
    /// The size of the whole file, in bytes. Its bytes from the requested offset follow, with no framing.
    Size(u64),
    /// The server refuses, and closes the connection.
    Rejected(RejectReason),
}

impl FileReply {
    /// Returns the reply's frame, including its length.
    pub fn to_frame(self) -> Vec<u8> {
        match self {
            Self::Size(bytes) => frame(&bytes.to_le_bytes()),
            Self::Rejected(reason) => frame(&[reason.code()]),
        }
    }

    /// Parses the payload of a reply's frame.
    pub fn from_payload(payload: &[u8]) -> Option<Self> {
        match payload {
            &[code] => Some(Self::Rejected(RejectReason::from_code(code))),
            size => Some(Self::Size(u64::from_le_bytes(size.try_into().ok()?))),
        }
    }
}

fn frame(payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u16).to_le_bytes(), payload].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frames_keep_the_bytes_that_every_release_reads() {
        assert_eq!(FileRequest::greeting(), b"\x08\0BLKT\0\0\0\0");

        let request = FileRequest { name: "ab".into(), offset: 258 };
        assert_eq!(request.to_frame(), b"\x0a\0\x02\x01\0\0\0\0\0\0ab");
        assert_eq!(FileRequest::from_payload(&request.to_frame()[2..]), Some(request));

        for (reply, frame) in [
            (FileReply::Size(258), &b"\x08\0\x02\x01\0\0\0\0\0\0"[..]),
            (FileReply::Rejected(RejectReason::NoUpdate), b"\x01\0\x06"),
        ] {
            assert_eq!((&reply.to_frame()[..], FileReply::from_payload(&frame[2..])), (frame, Some(reply)));
        }
    }
}
