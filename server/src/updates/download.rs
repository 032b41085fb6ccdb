//! Serves a connection that has asked for a download instead of a game.

use std::io;
use std::time::Duration;

use protocol::{FileReply, FileRequest, RejectReason};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

use super::Updates;
use super::folder::OfferedFile;
use super::limiter::DownloadPermit;
use crate::limits::address::{ConnectionPermit, LimitedAction};
use crate::limits::idle::EvictionClass;
use crate::runtime::metrics;

const MAX_REQUESTS_PER_CONNECTION: usize = 32;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// The timeout for a client to accept a chunk. A client that is cut off resumes.
const WRITE_TIMEOUT: Duration = Duration::from_secs(20);
const BYTES_PER_MB: usize = 1_000_000;

/// Counts a connection's bytes against its address's quota, a megabyte at a time and in advance.
struct ByteQuota<'a> {
    connection: &'a ConnectionPermit,
    prepaid_bytes: usize,
}

impl ByteQuota<'_> {
    fn try_spend(&mut self, bytes: usize) -> bool {
        if self.prepaid_bytes < bytes && self.connection.try_acquire(LimitedAction::DownloadMegabyte) {
            self.prepaid_bytes += BYTES_PER_MB;
        }
        self.prepaid_bytes.checked_sub(bytes).map(|rest| self.prepaid_bytes = rest).is_some()
    }
}

/// Answers requests for files until the client stops. Returns the reason to send, if it is to be rejected.
pub(crate) async fn serve_downloads(
    updates: &Updates,
    connection: &ConnectionPermit,
    mut reader: impl AsyncRead + Unpin,
    mut writer: impl AsyncWrite + Unpin,
) -> io::Result<RejectReason> {
    let Some(offer) = &updates.0 else { return Ok(RejectReason::NoUpdate) };
    let permit = match offer.limiter.try_admit(connection.origin) {
        Ok(permit) => permit,
        Err(reason) => return Ok(reason),
    };
    // A full server then evicts a download only if it has stalled.
    connection.idle_timer.set_class(EvictionClass::Town);
    let mut quota = ByteQuota { connection, prepaid_bytes: 0 };
    for _ in 0..MAX_REQUESTS_PER_CONNECTION {
        let request = match timeout(REQUEST_TIMEOUT, read_request(&mut reader)).await?? {
            Ok(request) => request,
            Err(reason) => return Ok(reason),
        };
        let Some(file) = offer.folder.file(&request.name) else { return Ok(RejectReason::NoUpdate) };
        let reply = FileReply::Size(file.size).to_frame();
        if !quota.try_spend(reply.len()) {
            break;
        }
        timeout(WRITE_TIMEOUT, writer.write_all(&reply)).await??;
        send_file(file, request.offset, &permit, &mut quota, &mut writer).await?;
    }
    Ok(RejectReason::RateLimited)
}

async fn read_request(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<Result<FileRequest, RejectReason>> {
    let mut buffer = [0; FileRequest::MAX_FRAME_BYTES];
    let Some(payload) = buffer.get_mut(..reader.read_u16_le().await?.into()) else {
        return Ok(Err(RejectReason::TooLong));
    };
    reader.read_exact(payload).await?;
    Ok(FileRequest::from_payload(payload).ok_or(RejectReason::Malformed))
}

async fn send_file(
    file: &OfferedFile,
    mut offset: u64,
    permit: &DownloadPermit<'_>,
    quota: &mut ByteQuota<'_>,
    writer: &mut (impl AsyncWrite + Unpin),
) -> io::Result<()> {
    while offset < file.size {
        let length = permit.wait_for_turn(file.size - offset).await;
        if quota.connection.idle_timer.is_evicted() || !quota.try_spend(length) {
            return Err(io::Error::other("the download was evicted, or its address has used its quota"));
        }
        quota.connection.idle_timer.record_activity();
        let chunk = file.read(offset, length).await.inspect_err(|error| {
            tracing::warn!("cannot read the handheld's update: {error}; restart the server after replacing it");
        })?;
        timeout(WRITE_TIMEOUT, writer.write_all(&chunk)).await??;
        metrics::update_bytes_sent(length);
        offset += length as u64;
    }
    Ok(())
}
