//! Tracks how long each connection has been idle, so that a full server can evict one.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// What a connection is doing, which decides whether it can be evicted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EvictionClass {
    /// No character is selected. Messages do not reset the idle timer.
    CharacterSelect,
    /// A character is selected, and is in town, between Tower floors or viewing a result. A download counts too.
    Town,
    /// In a match, or queueing for one. Such a connection is never evicted.
    Match,
}

impl EvictionClass {
    /// Returns how long a connection must have been idle before it can be evicted. Without a minimum, the players of a
    /// full server would keep evicting each other.
    fn min_idle(self) -> Duration {
        match self {
            Self::CharacterSelect => Duration::from_secs(2),
            Self::Town => Duration::from_secs(10),
            Self::Match => Duration::MAX,
        }
    }
}

struct State {
    class: EvictionClass,
    active_at: Instant,
    is_evicted: bool,
}

/// One connection's idle state, shared between its task and the `AddressLimiter`.
#[derive(Clone)]
pub(crate) struct IdleTimer {
    state: Arc<Mutex<State>>,
    /// The connection task's one wakeup signal. It is triggered by eviction, the player's instance, new mail, a
    /// finished background reply, or another connection taking over the character.
    pub wakeup: Arc<Notify>,
}

impl IdleTimer {
    pub fn new() -> Self {
        let state = State { class: EvictionClass::CharacterSelect, active_at: Instant::now(), is_evicted: false };
        Self { state: Arc::new(Mutex::new(state)), wakeup: Arc::default() }
    }

    pub fn record_activity(&self) {
        let mut state = self.state.lock();
        if state.class != EvictionClass::CharacterSelect {
            state.active_at = Instant::now();
        }
    }

    /// Sets the eviction class. A change restarts the timer.
    pub fn set_class(&self, class: EvictionClass) {
        let mut state = self.state.lock();
        if std::mem::replace(&mut state.class, class) != class {
            state.active_at = Instant::now();
        }
    }

    /// Returns how long the connection has been idle, or `None` if it cannot be evicted now.
    pub fn idle_for(&self, now: Instant) -> Option<Duration> {
        let state = self.state.lock();
        Some(now - state.active_at).filter(|&idle| idle >= state.class.min_idle())
    }

    pub fn evict(&self) {
        self.state.lock().is_evicted = true;
        self.wakeup.notify_one();
    }

    pub fn is_evicted(&self) -> bool {
        self.state.lock().is_evicted
    }
}
