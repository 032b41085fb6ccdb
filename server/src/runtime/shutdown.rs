//! Graceful shutdown: tells every task to stop, and waits until the last has ended.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub(crate) struct Shutdown {
    token: CancellationToken,
    /// A channel that is used only to track the guards: each holds one of its receivers. Nothing is sent on it.
    guards: watch::Sender<()>,
}

/// One task's shutdown signal. The server does not finish stopping while a guard exists.
#[derive(Clone)]
pub(crate) struct ShutdownGuard {
    token: CancellationToken,
    _counted: watch::Receiver<()>,
}

impl Shutdown {
    pub fn guard(&self) -> ShutdownGuard {
        // Polling a token takes its lock, so each task gets a child token instead of contending for one.
        ShutdownGuard { token: self.token.child_token(), _counted: self.guards.subscribe() }
    }

    pub fn has_begun(&self) -> bool {
        self.token.is_cancelled()
    }

    pub fn begin(&self) {
        self.token.cancel();
    }

    /// Waits until every guard has been dropped.
    pub async fn wait_for_tasks(&self) {
        self.guards.closed().await;
    }
}

impl ShutdownGuard {
    pub fn has_begun(&self) -> bool {
        self.token.is_cancelled()
    }

    /// Waits until the shutdown begins. Returns at once if it already has.
    pub async fn wait_until_begun(&self) {
        self.token.cancelled().await;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::time::{Instant, sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn shutdown_waits_for_every_task_even_one_that_starts_late() {
        let shutdown = Shutdown::default();
        let spawn_task = |cleanup_secs| {
            let guard = shutdown.guard();
            tokio::spawn(async move {
                guard.wait_until_begun().await;
                sleep(Duration::from_secs(cleanup_secs)).await;
            });
        };
        let started_at = Instant::now();
        spawn_task(1);
        shutdown.begin();
        spawn_task(2);
        shutdown.wait_for_tasks().await;
        assert_eq!(started_at.elapsed(), Duration::from_secs(2));
    }
}
