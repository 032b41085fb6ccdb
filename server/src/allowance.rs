//! How often something may be done: a burst at once, and then at a steady pace.

use std::time::Duration;

use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub burst: u32,
    /// How long it takes to earn one more.
    pub pause: Duration,
}

impl Rate {
    /// `count` at once, and as many again in each `period`.
    pub fn per(period: Duration, count: u32) -> Self {
        Self { burst: count, pause: period / count }
    }
}

/// What one spender has left of a [`Rate`], kept as the time when all of it will be back.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance(Option<Instant>);

impl Allowance {
    /// Spends nothing, and returns false, if less than `cost` is left.
    pub fn spend(&mut self, rate: Rate, cost: u32) -> bool {
        let now = Instant::now();
        let whole_at = self.0.map_or(now, |whole_at| whole_at.max(now)) + rate.pause * cost;
        let is_affordable = whole_at - now <= rate.pause * rate.burst;
        if is_affordable {
            self.0 = Some(whole_at);
        }
        is_affordable
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.0 = self.0.and_then(|whole_at| whole_at.checked_sub(rate.pause));
    }

    /// Whether forgetting it would change nothing.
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
