//! Admission control: connection limits, and rate limits for each IP address.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use protocol::Rebuff;
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::allowance::{Allowance, Rate};
use crate::idle::IdleTimer;
use crate::settings::Limits;

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(60 * 60);
/// The rate limit on new connections from all addresses together. Each costs a handshake, and ticks need the CPU more.
const ARRIVALS: Rate = Rate { burst: 250, pause: Duration::from_millis(4) };
const MOST_ADDRESSES: usize = 50_000;

/// An action that is rate limited per address.
#[derive(Clone, Copy)]
pub(crate) enum Deed {
    Connect,
    OpenAccount,
    TryPassword,
    StartRun,
}

#[derive(Default)]
struct Record {
    connections: u32,
    /// One limiter for each [`LimitedAction`], indexed by its discriminant.
    allowances: [Allowance; 4],
    turn: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
struct Register {
    /// The open connections, by [`ConnectionPermit::id`]. An evicted connection is removed at once. The local player's
    /// has no idle timer.
    connections: BTreeMap<u64, Option<IdleTimer>>,
    admitted: u64,
    arrivals: Allowance,
    addresses: BTreeMap<IpAddr, Record>,
}

#[derive(Clone)]
pub(crate) struct Porter {
    limits: Limits,
    register: Arc<Mutex<Register>>,
}

/// One admitted connection's slot, which is freed on drop.
pub(crate) struct Pass {
    porter: Porter,
    number: u64,
    pub idle: IdleTimer,
    /// The address that this connection's limits are counted against, or `None` if it is exempt from them.
    pub origin: Option<IpAddr>,
}

impl Porter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, register: Arc::default() }
    }

    /// Admits a connection, or returns why not. The local player has no address, and is always admitted. A full server
    /// evicts the connection that has been idle longest.
    pub fn admit(&self, address: Option<IpAddr>) -> Result<Pass, Rebuff> {
        let origin = address.filter(|it| !(self.limits.spare_loopback && it.to_canonical().is_loopback())).map(origin);
        let Register { connections, admitted, arrivals, addresses } = &mut *self.register();
        let is_full = address.is_some() && connections.len() >= self.limits.max_connections as usize;
        let evicted = is_full.then(|| longest_idle(connections).ok_or(Rebuff::Full)).transpose()?;
        if let Some(origin) = origin {
            if addresses.len() >= MOST_ADDRESSES && !addresses.contains_key(&origin) {
                return Err(Rebuff::Full);
            }
            let record = addresses.entry(origin).or_default();
            if record.connections >= self.limits.address_connections {
                return Err(Rebuff::Crowded);
            }
            if !record.allowances[Deed::Connect as usize].spend(self.rate(Deed::Connect), 1) {
                return Err(Rebuff::Hasty);
            }
            if !arrivals.spend(ARRIVALS, 1) {
                return Err(Rebuff::Full);
            }
            record.connections += 1;
        }
        if let Some(idle) = evicted.and_then(|number| connections.remove(&number)?) {
            idle.evict();
        }
        let idle = IdleTimer::new();
        *admitted += 1;
        connections.insert(*admitted, address.map(|_| idle.clone()));
        Ok(Pass { porter: self.clone(), number: *admitted, idle, origin })
    }

    pub fn connections(&self) -> u32 {
        self.register().connections.len() as u32
    }

    /// Removes the addresses that have no connections and whose rate limiters have refilled.
    pub fn sweep(&self) {
        let now = Instant::now();
        let owes = |record: &Record| !record.allowances.iter().all(|allowance| allowance.is_whole(now));
        self.register().addresses.retain(|_, record| record.connections > 0 || owes(record));
    }

    fn rate(&self, deed: Deed) -> Rate {
        match deed {
            Deed::Connect => Rate::per(MINUTE, self.limits.address_connects_a_minute),
            Deed::OpenAccount => Rate::per(HOUR, self.limits.address_accounts_an_hour),
            Deed::StartRun => Rate::per(HOUR, self.limits.address_runs_an_hour),
            Deed::TryPassword => Rate::per(MINUTE, self.limits.address_passwords_a_minute),
        }
    }

    fn register(&self) -> MutexGuard<'_, Register> {
        self.register.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pass {
    /// Counts `action` against this address's rate limit. Returns false, and counts nothing, if the limit is reached.
    pub fn may(&self, deed: Deed) -> bool {
        self.with_record(|record| record.allowances[deed as usize].spend(self.porter.rate(deed), 1)).unwrap_or(true)
    }

    /// Takes the lock that limits an address to one request at a time. Some requests hold the matchmaking lock during a
    /// disk sync, so this makes a player wait behind one request per busy address, not one per connection.
    pub async fn turn(&self) -> Option<OwnedMutexGuard<()>> {
        Some(self.with_record(|record| record.turn.clone())?.lock_owned().await)
    }

    /// Refunds an action that was allowed but did not happen.
    pub fn give_back(&self, deed: Deed) {
        self.with_record(|record| record.allowances[deed as usize].give_back(self.porter.rate(deed)));
    }

    fn with_record<T>(&self, change: impl FnOnce(&mut Record) -> T) -> Option<T> {
        self.porter.register().addresses.get_mut(&self.origin?).map(change)
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.with_record(|record| record.connections -= 1);
        self.porter.register().connections.remove(&self.number);
    }
}

fn longest_idle(connections: &BTreeMap<u64, Option<IdleTimer>>) -> Option<u64> {
    let now = Instant::now();
    let idle = connections.iter().filter_map(|(&number, timer)| Some((timer.as_ref()?.idle_for(now)?, number)));
    idle.max().map(|(_, number)| number)
}

/// Normalises an address for rate limiting. An IPv6 household has a whole /64, so that counts as one address.
fn origin(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knock(porter: &Porter, address: &str) -> Result<Pass, Rebuff> {
        porter.admit(Some(address.parse().unwrap()))
    }

    #[tokio::test(start_paused = true)]
    async fn an_address_is_one_however_it_is_spelt_and_is_forgotten_once_it_owes_nothing() {
        let porter = Porter::new(Limits { address_connections: 1, ..Limits::default() });
        let passes = ["192.0.2.1", "2001:db8::1", "2001:db8:0:1::1"].map(|address| knock(&porter, address).unwrap());
        for address in ["::ffff:192.0.2.1", "2001:db8::ffff:2"] {
            assert_eq!(knock(&porter, address).err(), Some(Rebuff::Crowded));
        }
        assert!(passes[0].may(Deed::OpenAccount));
        drop(passes);
        for (rest, remembered) in [(MINUTE, 1), (HOUR, 0)] {
            tokio::time::advance(rest).await;
            porter.sweep();
            assert_eq!((porter.connections(), porter.register().addresses.len()), (0, remembered));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn loopback_is_spared_unless_the_owner_says_otherwise_and_a_full_server_spares_only_its_host() {
        for (spare_loopback, admitted) in [(true, 3), (false, 1)] {
            let porter =
                Porter::new(Limits { max_connections: 3, address_connections: 1, spare_loopback, ..Limits::default() });
            let passes: Vec<Pass> = (0..5).filter_map(|_| knock(&porter, "::ffff:127.0.0.1").ok()).collect();
            assert_eq!(passes.len(), admitted);
            assert!(porter.admit(None).is_ok());
        }
    }

    #[tokio::test(start_paused = true)]
    async fn many_addresses_together_get_only_so_many_handshakes() {
        let porter = Porter::new(Limits::default());
        let admitted = (0..1000).filter(|network| knock(&porter, &format!("2001:db8:{network}::1")).is_ok()).count();
        assert_eq!(admitted as u32, ARRIVALS.burst);
    }
}
