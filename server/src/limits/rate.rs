//! A token-bucket rate limiter: it allows a burst, then a steady rate.

use std::time::Duration;

use tokio::time::Instant;

/// A rate limit: up to `burst` tokens at once, refilled at one per `interval`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota {
    pub burst: u32,
    /// The time to refill one token.
    pub interval: Duration,
}

impl Quota {
    /// Returns a quota with a burst of `count` that refills `count` tokens per `period`.
    pub fn per(period: Duration, count: u32) -> Self {
        Self { burst: count, interval: period / count }
    }
}

/// A token bucket under a [`Quota`], stored as the time at which it will be full again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RateLimiter(Option<Instant>);

impl RateLimiter {
    /// Takes `cost` tokens. Returns false, and takes none, if fewer are left.
    pub fn try_acquire(&mut self, quota: Quota, cost: u32) -> bool {
        let now = Instant::now();
        let full_at = self.0.map_or(now, |full_at| full_at.max(now)) + quota.interval * cost;
        let is_allowed = full_at - now <= quota.interval * quota.burst;
        if is_allowed {
            self.0 = Some(full_at);
        }
        is_allowed
    }

    /// Puts one token back in the bucket.
    pub fn refund(&mut self, quota: Quota) {
        self.0 = self.0.and_then(|full_at| full_at.checked_sub(quota.interval));
    }

    /// Returns whether the bucket is full, so that dropping the limiter would change nothing.
    pub fn is_full(self, now: Instant) -> bool {
        self.0.is_none_or(|full_at| full_at <= now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn allows_a_burst_then_a_steady_rate_and_caps_saved_tokens() {
        let quota = Quota::per(Duration::from_secs(60), 4);
        let mut limiter = RateLimiter::default();
        for (wait_secs, granted) in [(0, 4), (14, 0), (1, 1), (30, 2), (9999, 4)] {
            tokio::time::advance(Duration::from_secs(wait_secs)).await;
            assert_eq!((0..10).filter(|_| limiter.try_acquire(quota, 1)).count(), granted, "after {wait_secs} s");
        }
    }
}
