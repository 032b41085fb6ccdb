//! The client's end of a download connection, which blocks.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use protocol::{FileReply, FileRequest, Manifest, RejectReason};

use crate::net::transport::Address;
use crate::platform::tcp;

/// How long the server may be silent. A busy one sends each download a chunk every few seconds.
const TIMEOUT: Duration = Duration::from_secs(10);

/// A failed download, as a sentence for the player.
#[derive(Debug, thiserror::Error)]
pub(super) enum DownloadError {
    #[error("{0}")]
    Unreachable(String),
    #[error("The connection was lost. Check the Wi-Fi.")]
    Lost(#[from] io::Error),
    #[error(transparent)]
    Rejected(RejectReason),
    #[error("The server's answer could not be read.")]
    Malformed,
    #[error("The server sends {sent} bytes for {name}, where {allowed} are allowed.")]
    WrongSize { name: String, sent: u64, allowed: u64 },
}

impl DownloadError {
    /// Whether another attempt may succeed.
    pub fn is_temporary(&self) -> bool {
        use RejectReason::{Full, RateLimited, TooManyFromAddress};
        matches!(self, Self::Unreachable(_) | Self::Lost(_) | Self::Rejected(Full | TooManyFromAddress | RateLimited))
    }
}

pub(super) struct DownloadConnection(TcpStream);

impl DownloadConnection {
    pub fn open(server: &Address) -> Result<Self, DownloadError> {
        let mut stream = tcp::connect_blocking(server).map_err(DownloadError::Unreachable)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.write_all(&FileRequest::greeting())?;
        let mut connection = Self(stream);
        // The versions in the server's greeting make no difference to a download.
        connection.read_frame()?;
        Ok(connection)
    }

    /// Requests a file from `offset` on, and returns the whole file's size. [`Self::read`] then returns its bytes.
    pub fn request(&mut self, name: &str, offset: u64) -> Result<u64, DownloadError> {
        // A server that has rejected the connection may have closed it already, and its reason can still be read.
        let sent = self.0.write_all(&FileRequest { name: name.into(), offset }.to_frame());
        match FileReply::from_payload(&self.read_frame()?).ok_or(DownloadError::Malformed)? {
            FileReply::Size(size) => Ok(sent.map(|()| size)?),
            FileReply::Rejected(reason) => Err(DownloadError::Rejected(reason)),
        }
    }

    /// Reads at least one byte of the requested file, and returns how many.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize, DownloadError> {
        match self.0.read(buffer)? {
            0 => Err(DownloadError::Lost(io::ErrorKind::UnexpectedEof.into())),
            count => Ok(count),
        }
    }

    /// Downloads the manifest or its signature.
    pub fn fetch_small_file(&mut self, name: &str) -> Result<Vec<u8>, DownloadError> {
        let size = self.request(name, 0)?;
        if size > Manifest::MAX_BYTES {
            return Err(DownloadError::WrongSize { name: name.into(), sent: size, allowed: Manifest::MAX_BYTES });
        }
        self.read_bytes(size as usize)
    }

    fn read_frame(&mut self) -> Result<Vec<u8>, DownloadError> {
        let mut header = [0; 2];
        self.0.read_exact(&mut header)?;
        match u16::from_le_bytes(header).into() {
            length @ ..=FileRequest::MAX_FRAME_BYTES => self.read_bytes(length),
            _ => Err(DownloadError::Malformed),
        }
    }

    fn read_bytes(&mut self, count: usize) -> Result<Vec<u8>, DownloadError> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
