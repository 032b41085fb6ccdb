//! A token-bucket rate limiter: it allows a burst, then a steady rate.

use std::time::Duration;

use tokio::time::Instant;

/// A rate limit: up to `burst` tokens at once, refilled at one per `interval`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub burst: u32,
    /// The time to refill one token.
    pub pause: Duration,
}

impl Rate {
    /// Returns a quota with a burst of `count` that refills `count` tokens per `period`.
    pub fn per(period: Duration, count: u32) -> Self {
        Self { burst: count, pause: period / count }
    }
}

/// One user's remaining tokens under a [`Quota`], stored as the time at which the bucket will be full again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance(Option<Instant>);

impl Allowance {
    /// Takes `cost` tokens. Returns false, and takes none, if fewer are left.
    pub fn spend(&mut self, rate: Rate, cost: u32) -> bool {
        let now = Instant::now();
        let whole_at = self.0.map_or(now, |whole_at| whole_at.max(now)) + rate.pause * cost;
        let is_affordable = whole_at - now <= rate.pause * rate.burst;
        if is_affordable {
            self.0 = Some(whole_at);
        }
        is_affordable
    }

    /// Returns one token to the bucket.
    pub fn give_back(&mut self, rate: Rate) {
        self.0 = self.0.and_then(|whole_at| whole_at.checked_sub(rate.pause));
    }

    /// Returns whether the bucket is full, so that dropping the limiter would change nothing.
    pub fn is_whole(self, now: Instant) -> bool {
        self.0.is_none_or(|whole_at| whole_at <= now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_is_followed_by_a_steady_pace_and_rest_does_not_pile_up() {
        let (rate, mut allowance) = (Rate::per(Duration::from_secs(60), 4), Allowance::default());
        for (rest, granted) in [(0, 4), (14, 0), (1, 1), (30, 2), (9999, 4)] {
            tokio::time::advance(Duration::from_secs(rest)).await;
            assert_eq!((0..10).filter(|_| allowance.spend(rate, 1)).count(), granted, "after {rest} s");
        }
    }
}
