//! The server's injected wall clock, and the game clock. Ticks and timeouts use tokio's clock instead, which a test can
//! pause.

use std::time::{SystemTime, UNIX_EPOCH};

use tokio::time::Instant;

/// The maximum time that the game clock advances while the server is stopped. It limits the harm of a wrong date.
const MAX_DOWNTIME_SECS: i64 = 8 * 24 * 60 * 60;

/// A function that returns the Unix time in seconds, which may be wrong.
pub type WallClock = fn() -> i64;

pub fn system_wall_clock() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

/// Real time in seconds, which never goes backwards. It ignores the system date while the server runs. Across a restart
/// it advances by the downtime that the system date shows, clamped to `0..=MAX_DOWNTIME_SECS`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GameClock {
    base_secs: i64,
    started_at: Instant,
}

impl GameClock {
    pub fn resume(game_time: i64, stopped_at: i64, wall_time: i64) -> Self {
        Self {
            base_secs: game_time + wall_time.saturating_sub(stopped_at).clamp(0, MAX_DOWNTIME_SECS),
            started_at: Instant::now(),
        }
    }

    pub fn now(&self) -> i64 {
        self.base_secs + self.started_at.elapsed().as_secs() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_game_clock_adds_downtime_and_clamps_an_implausible_date() {
        let after = |wall_time| GameClock::resume(5000, 1_800_000_000, wall_time).now() - 5000;
        assert_eq!([1_800_000_060, 0, i64::MAX].map(after), [60, 0, MAX_DOWNTIME_SECS]);
        let clock = GameClock::resume(5000, 0, 0);
        tokio::time::advance(std::time::Duration::from_secs(7)).await;
        assert_eq!(clock.now(), 5007);
    }
}
