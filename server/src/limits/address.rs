//! Admission control: connection limits, and rate limits for each IP address.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use protocol::RejectReason;
use strum::EnumCount;
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use super::idle::IdleTimer;
use super::rate::{Quota, RateLimiter};
use crate::refusal::Refusal;
use crate::runtime::metrics::{self, Limit};
use crate::settings::Limits;

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(60 * 60);
/// The rate limit on new connections from all addresses together, so that their handshakes cannot take the CPU from the
/// game's ticks. Exempt connections are not counted.
const GLOBAL_CONNECT_QUOTA: Quota = Quota { burst: 250, interval: Duration::from_millis(4) };
const ADDRESS_DOWNLOAD_MB_PER_HOUR: u32 = 500;
const MAX_ADDRESSES: usize = 50_000;

/// An action that is rate limited per address.
#[derive(Clone, Copy, EnumCount)]
pub(crate) enum LimitedAction {
    Connect,
    OpenAccount,
    TryPassword,
    StartRun,
    DownloadMegabyte,
}

#[derive(Default)]
struct AddressState {
    connection_count: u32,
    rate_limiters: [RateLimiter; LimitedAction::COUNT],
    request_lock: Arc<tokio::sync::Mutex<()>>,
}

impl AddressState {
    fn rate_limiter(&mut self, action: LimitedAction) -> &mut RateLimiter {
        &mut self.rate_limiters[action as usize]
    }
}

#[derive(Default)]
struct Table {
    /// Each open connection's idle timer, by [`ConnectionPermit::id`]. The local player's is `None`, so it is never
    /// evicted. An evicted connection is removed at once, without waiting for it to close.
    connections: BTreeMap<u64, Option<IdleTimer>>,
    /// The number of connections admitted so far, which is also the newest one's id.
    admitted_count: u64,
    global_limiter: RateLimiter,
    addresses: BTreeMap<IpAddr, AddressState>,
}

#[derive(Clone)]
pub(crate) struct AddressLimiter {
    limits: Limits,
    table: Arc<Mutex<Table>>,
}

/// One admitted connection's slot, which is freed on drop.
pub(crate) struct ConnectionPermit {
    limiter: AddressLimiter,
    id: u64,
    pub idle_timer: IdleTimer,
    /// The address that this connection's limits are counted against, or `None` if it is exempt from them.
    pub origin: Option<IpAddr>,
}

impl AddressLimiter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, table: Arc::default() }
    }

    /// Admits a connection, or returns why not. The local player has no address, and is always admitted. A full server
    /// makes room by evicting the connection that has been idle longest, or refuses if none can be evicted.
    pub fn try_admit(&self, address: Option<IpAddr>) -> Result<ConnectionPermit, RejectReason> {
        let origin = address
            .filter(|it| !(self.limits.spare_loopback && it.to_canonical().is_loopback()))
            .map(normalise_address);
        let Table { connections, admitted_count: admitted, global_limiter: global_connects, addresses } =
            &mut *self.table.lock();
        let is_full = address.is_some() && connections.len() >= self.limits.max_connections as usize;
        let evicted = if is_full { Some(longest_idle(connections).ok_or(RejectReason::Full)?) } else { None };
        if let Some(origin) = origin {
            if addresses.len() >= MAX_ADDRESSES && !addresses.contains_key(&origin) {
                return Err(RejectReason::Full);
            }
            let state = addresses.entry(origin).or_default();
            if state.connection_count >= self.limits.address_connections {
                return Err(RejectReason::TooManyFromAddress);
            }
            let quota = self.quota(LimitedAction::Connect);
            if !state.rate_limiter(LimitedAction::Connect).try_acquire(quota, 1) {
                return Err(RejectReason::RateLimited);
            }
            if !global_connects.try_acquire(GLOBAL_CONNECT_QUOTA, 1) {
                // Otherwise a player who retries during a flood would stay locked out after it.
                state.rate_limiter(LimitedAction::Connect).refund(quota);
                return Err(RejectReason::Full);
            }
            state.connection_count += 1;
        }
        if let Some(id) = evicted
            && let Some(Some(idle)) = connections.remove(&id)
        {
            idle.evict();
        }
        let idle = IdleTimer::new();
        *admitted += 1;
        connections.insert(*admitted, address.map(|_| idle.clone()));
        Ok(ConnectionPermit { limiter: self.clone(), id: *admitted, idle_timer: idle, origin })
    }

    pub fn connection_count(&self) -> u32 {
        self.table.lock().connections.len() as u32
    }

    /// Removes the addresses that have no connections and whose rate limiters have refilled.
    pub fn prune(&self) {
        let now = Instant::now();
        let has_used_quota = |state: &AddressState| !state.rate_limiters.iter().all(|limiter| limiter.is_full(now));
        self.table.lock().addresses.retain(|_, state| state.connection_count > 0 || has_used_quota(state));
    }

    fn quota(&self, action: LimitedAction) -> Quota {
        match action {
            LimitedAction::Connect => Quota::per(MINUTE, self.limits.address_connects_a_minute),
            LimitedAction::OpenAccount => Quota::per(HOUR, self.limits.address_accounts_an_hour),
            LimitedAction::StartRun => Quota::per(HOUR, self.limits.address_runs_an_hour),
            LimitedAction::DownloadMegabyte => Quota::per(HOUR, ADDRESS_DOWNLOAD_MB_PER_HOUR),
            LimitedAction::TryPassword => Quota::per(MINUTE, self.limits.address_passwords_a_minute),
        }
    }
}

impl ConnectionPermit {
    /// Counts `action` against this address's rate limit. Returns false, and counts nothing, if the limit is reached.
    pub fn try_acquire(&self, action: LimitedAction) -> bool {
        self.with_state(|state| state.rate_limiter(action).try_acquire(self.limiter.quota(action), 1)).unwrap_or(true)
    }

    /// Counts the start of a run against this address's rate limit, and fails if the limit is reached. Runs are limited
    /// because each generates a map, and leaves permanent database rows.
    pub fn acquire_run_token(&self) -> Result<(), Refusal> {
        if self.try_acquire(LimitedAction::StartRun) {
            return Ok(());
        }
        metrics::limit_exceeded(Limit::AddressRuns);
        Err(Refusal::TooManyRuns)
    }

    /// Counts a password that is being tried or set against this address's rate limit, and fails if the limit is
    /// reached.
    pub fn acquire_password_token(&self) -> Result<(), Refusal> {
        if self.try_acquire(LimitedAction::TryPassword) {
            return Ok(());
        }
        metrics::limit_exceeded(Limit::AddressPasswords);
        Err(Refusal::TooManyPasswords)
    }

    /// Takes the lock that limits an address to one request at a time, or returns `None` for an exempt connection.
    ///
    /// Some requests hold the matchmaking lock during a disk sync. Without this limit, one address with many
    /// connections could line up many of those ahead of every other player.
    pub async fn lock_requests(&self) -> Option<OwnedMutexGuard<()>> {
        Some(self.with_state(|state| state.request_lock.clone())?.lock_owned().await)
    }

    /// Gives back the rate-limit token of an action that `try_acquire` allowed but that did not happen.
    pub fn refund(&self, action: LimitedAction) {
        self.with_state(|state| state.rate_limiter(action).refund(self.limiter.quota(action)));
    }

    fn with_state<T>(&self, change: impl FnOnce(&mut AddressState) -> T) -> Option<T> {
        self.limiter.table.lock().addresses.get_mut(&self.origin?).map(change)
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        self.with_state(|state| state.connection_count -= 1);
        self.limiter.table.lock().connections.remove(&self.id);
    }
}

fn longest_idle(connections: &BTreeMap<u64, Option<IdleTimer>>) -> Option<u64> {
    let now = Instant::now();
    let idle = connections.iter().filter_map(|(&id, timer)| Some((timer.as_ref()?.idle_for(now)?, id)));
    idle.max().map(|(_, id)| id)
}

/// Normalises an address for rate limiting. An IPv6 household has a whole /64, so that counts as one address.
fn normalise_address(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connect(limiter: &AddressLimiter, address: &str) -> Result<ConnectionPermit, RejectReason> {
        limiter.try_admit(Some(address.parse().unwrap()))
    }

    #[tokio::test(start_paused = true)]
    async fn equivalent_addresses_share_limits_and_are_pruned_once_their_quota_refills() {
        let limiter = AddressLimiter::new(Limits { address_connections: 1, ..Limits::default() });
        let permits =
            ["192.0.2.1", "2001:db8::1", "2001:db8:0:1::1"].map(|address| connect(&limiter, address).unwrap());
        for address in ["::ffff:192.0.2.1", "2001:db8::ffff:2"] {
            assert_eq!(connect(&limiter, address).err(), Some(RejectReason::TooManyFromAddress));
        }
        assert!(permits[0].try_acquire(LimitedAction::OpenAccount));
        drop(permits);
        for (wait, remembered) in [(MINUTE, 1), (HOUR, 0)] {
            tokio::time::advance(wait).await;
            limiter.prune();
            assert_eq!((limiter.connection_count(), limiter.table.lock().addresses.len()), (0, remembered));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn loopback_is_exempt_by_default_and_a_full_server_admits_only_the_local_player() {
        for (spare_loopback, admitted) in [(true, 3), (false, 1)] {
            let limiter = AddressLimiter::new(Limits {
                max_connections: 3,
                address_connections: 1,
                spare_loopback,
                ..Limits::default()
            });
            let permits: Vec<ConnectionPermit> =
                (0..5).filter_map(|_| connect(&limiter, "::ffff:127.0.0.1").ok()).collect();
            assert_eq!(permits.len(), admitted);
            assert!(limiter.try_admit(None).is_ok());
        }
    }

    #[tokio::test(start_paused = true)]
    async fn handshakes_are_rate_limited_across_all_addresses() {
        let limiter = AddressLimiter::new(Limits::default());
        let admitted = (0..1000).filter(|network| connect(&limiter, &format!("2001:db8:{network}::1")).is_ok()).count();
        assert_eq!(admitted as u32, GLOBAL_CONNECT_QUOTA.burst);
    }

    #[tokio::test(start_paused = true)]
    async fn a_refusal_during_a_flood_does_not_count_against_the_address() {
        let limiter = AddressLimiter::new(Limits { address_connects_a_minute: 1, ..Limits::default() });
        for network in 0..GLOBAL_CONNECT_QUOTA.burst {
            connect(&limiter, &format!("2001:db8:{network}::1")).unwrap();
        }
        assert_eq!(connect(&limiter, "192.0.2.1").err(), Some(RejectReason::Full));
        tokio::time::advance(GLOBAL_CONNECT_QUOTA.interval).await;
        assert!(connect(&limiter, "192.0.2.1").is_ok());
    }
}
