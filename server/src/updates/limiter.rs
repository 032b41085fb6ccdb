//! The limits on downloads: how many run at once, and the bandwidth that they share.

use std::net::IpAddr;
use std::time::Duration;

use parking_lot::Mutex;
use protocol::RejectReason;
use tokio::time::Instant;

const MAX_DOWNLOADS: usize = 128;
const MAX_DOWNLOADS_PER_ADDRESS: usize = 4;
const MAX_CHUNK_BYTES: u32 = 16 * 1024;
/// With chunks this frequent, each of `MAX_DOWNLOADS` clients gets one every few seconds, so none times out.
const MIN_CHUNKS_PER_SECOND: u32 = 50;
/// How much unused bandwidth is saved up. It makes up for timers that fire late.
const MAX_BURST: Duration = Duration::from_millis(20);

pub(super) struct DownloadLimiter {
    bytes_per_second: u32,
    /// The time at which the next chunk may be sent.
    next_turn: Mutex<Instant>,
    /// The address of each download in progress, or `None` for an address that is exempt from limits.
    origins: Mutex<Vec<Option<IpAddr>>>,
}

/// One download's slot, which is freed on drop.
pub(super) struct DownloadPermit<'a> {
    limiter: &'a DownloadLimiter,
    origin: Option<IpAddr>,
}

impl DownloadLimiter {
    pub fn new(bytes_per_second: u32) -> Self {
        Self { bytes_per_second, next_turn: Mutex::new(Instant::now()), origins: Mutex::default() }
    }

    pub fn try_admit(&self, origin: Option<IpAddr>) -> Result<DownloadPermit<'_>, RejectReason> {
        let mut origins = self.origins.lock();
        if origins.len() >= MAX_DOWNLOADS {
            return Err(RejectReason::Full);
        }
        if origin.is_some() && origins.iter().filter(|&&other| other == origin).count() >= MAX_DOWNLOADS_PER_ADDRESS {
            return Err(RejectReason::TooManyFromAddress);
        }
        origins.push(origin);
        Ok(DownloadPermit { limiter: self, origin })
    }
}

impl DownloadPermit<'_> {
    /// Waits until a chunk may be sent, and returns its size, which is at most `wanted_bytes`. Downloads take turns.
    pub async fn wait_for_turn(&self, wanted_bytes: u64) -> usize {
        let rate = self.limiter.bytes_per_second;
        let max_bytes = (rate / MIN_CHUNKS_PER_SECOND).clamp(1, MAX_CHUNK_BYTES);
        let bytes = u32::try_from(wanted_bytes).map_or(max_bytes, |wanted| wanted.min(max_bytes));
        let turn = {
            let mut next_turn = self.limiter.next_turn.lock();
            let turn = Instant::now().max(*next_turn + MAX_BURST) - MAX_BURST;
            *next_turn = turn + Duration::from_secs(bytes.into()) / rate;
            turn
        };
        tokio::time::sleep_until(turn).await;
        bytes as usize
    }
}

impl Drop for DownloadPermit<'_> {
    fn drop(&mut self) {
        let mut origins = self.limiter.origins.lock();
        if let Some(index) = origins.iter().position(|&origin| origin == self.origin) {
            origins.swap_remove(index);
        }
    }
}
