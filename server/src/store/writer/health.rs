//! The store's health: whether the world has recently failed to save, and why.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::runtime::metrics;
use crate::store::error::StoreError;

/// How long the store reports itself unhealthy after a failure. A success does not end this sooner, since on a full
/// disk small writes may succeed between failures.
const UNHEALTHY_DURATION: Duration = Duration::from_secs(60);

struct Failure {
    at: Instant,
    message: String,
}

/// A shared record of the store's last failure.
#[derive(Clone, Default)]
pub struct StoreHealth(Arc<Mutex<Option<Failure>>>);

impl StoreHealth {
    /// Records an error as the last failure and counts it in the metrics, unless it is a refusal by the game's rules.
    pub fn record(&self, error: &StoreError) {
        if !matches!(error, StoreError::Refused(_)) {
            metrics::store_failed();
            self.set_error(error.to_string());
        }
    }

    pub fn set_error(&self, message: String) {
        *self.0.lock() = Some(Failure { at: Instant::now(), message });
    }

    pub fn recent_error(&self) -> Option<String> {
        let last = self.0.lock();
        last.as_ref().filter(|failure| failure.at.elapsed() < UNHEALTHY_DURATION).map(|failure| failure.message.clone())
    }
}
