//! Frame pacing: measures each frame's elapsed time, and waits for the next frame.

use std::time::{Duration, Instant};

/// The cap on a frame's elapsed time, so that the game does not skip ahead after a slow frame, or when the handheld
/// resumes from suspend.
const MAX_FRAME_MS: u32 = 100;
/// The maximum number of display refreshes to wait for in one frame; 30 frames per second needs two. It bounds the loop
/// on a display whose page flips return at once.
const MAX_REFRESHES: u32 = 2;

/// A clock that can sleep or wait for a display refresh.
pub trait Timer {
    fn now(&self) -> Instant;

    fn sleep(&mut self, time: Duration);

    /// Waits for the next display refresh. Returns false if the display does not support that.
    fn wait_for_refresh(&mut self) -> bool;
}

pub struct FramePacer {
    /// The instant up to which elapsed time has been reported. It lags the clock by less than a millisecond.
    counted_until: Instant,
    next_frame_at: Instant,
}

impl FramePacer {
    pub fn new(now: Instant) -> Self {
        Self { counted_until: now, next_frame_at: now }
    }

    /// Returns the whole milliseconds since the last call, up to `MAX_FRAME_MS`.
    pub fn take_elapsed_ms(&mut self, now: Instant) -> u32 {
        let elapsed_ms = (now - self.counted_until).as_millis() as u64;
        self.counted_until += Duration::from_millis(elapsed_ms);
        elapsed_ms.min(MAX_FRAME_MS.into()) as u32
    }

    /// Waits until the next frame is due, unless that is within `slack`. Late frames are not made up for. It prefers
    /// waiting for display refreshes to sleeping, because the handheld's sleeps last a multiple of 10 ms.
    pub fn wait_for_next_frame(&mut self, period: Duration, slack: Duration, timer: &mut impl Timer) {
        self.next_frame_at = (self.next_frame_at + period).max(timer.now());
        for _ in 0..MAX_REFRESHES {
            if self.next_frame_at <= timer.now() + slack || !timer.wait_for_refresh() {
                break;
            }
            if self.next_frame_at <= timer.now() + slack {
                // The display's rate differs slightly from the game's. Follow the display, so that the drift never adds
                // up to a whole refresh.
                self.next_frame_at = timer.now();
            }
        }
        let left = self.next_frame_at - timer.now();
        if left > slack {
            timer.sleep(left);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::gfx::rng::Rng;

    /// The refresh period at 59.67 Hz.
    const REFRESH_US: u64 = 16_759;
    const KERNEL_TICK_US: u64 = 10_000;
    const FRAMES: usize = 600;

    struct Handheld {
        start: Instant,
        now_us: u64,
        flips_wait: bool,
    }

    impl Timer for Handheld {
        fn now(&self) -> Instant {
            self.start + Duration::from_micros(self.now_us)
        }

        fn sleep(&mut self, time: Duration) {
            self.now_us += (time.as_micros() as u64).next_multiple_of(KERNEL_TICK_US);
        }

        fn wait_for_refresh(&mut self) -> bool {
            if self.flips_wait {
                self.now_us = (self.now_us + 1).next_multiple_of(REFRESH_US);
            }
            true
        }
    }

    /// Returns how many microseconds each frame is displayed for, when frames take 2 to 14 ms to draw.
    fn frame_times(rate: u32, flips_wait: bool) -> Vec<u64> {
        let mut device = Handheld { start: Instant::now(), now_us: 0, flips_wait };
        let mut pacer = FramePacer::new(device.now());
        let mut rng = Rng::new(1);
        let mut flips = Vec::new();
        for _ in 0..=FRAMES {
            device.now_us += rng.random_range(2000..14_000_u64);
            device.wait_for_refresh();
            flips.push(device.now_us);
            pacer.wait_for_next_frame(Duration::from_secs(1) / rate, Duration::from_millis(8), &mut device);
        }
        flips.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    #[test]
    fn every_frame_is_shown_for_the_same_number_of_refreshes() {
        for (rate, refreshes) in [(60, 1), (30, 2)] {
            let uneven = frame_times(rate, true).into_iter().filter(|&time| time != refreshes * REFRESH_US);
            assert_eq!(uneven.count(), 0, "of {FRAMES} frames, at {rate} per second");
        }
    }

    #[test]
    fn the_rate_is_kept_on_a_screen_whose_flips_do_not_wait() {
        let mean_us = frame_times(30, false).iter().sum::<u64>() / FRAMES as u64;
        assert!((33_000..33_700).contains(&mean_us), "{mean_us}");
    }
}
