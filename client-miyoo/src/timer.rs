//! `RepeatTimer`: a timer in frame time, for work that is done at intervals.

/// A timer that is due as soon as any time has passed, and then once every `PERIOD_MS`.
#[derive(Default)]
pub(crate) struct RepeatTimer<const PERIOD_MS: u32> {
    left_ms: u32,
}

impl<const PERIOD_MS: u32> RepeatTimer<PERIOD_MS> {
    /// Advances the timer. If that makes it due, restarts it and returns true.
    pub fn advance(&mut self, elapsed_ms: u32) -> bool {
        let left_ms = self.left_ms.checked_sub(elapsed_ms);
        self.left_ms = left_ms.unwrap_or(PERIOD_MS);
        left_ms.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_is_due_at_first_and_then_once_its_period_has_passed() {
        let mut timer = RepeatTimer::<100>::default();
        assert_eq!([0, 1, 60, 40, 1, 99].map(|ms| timer.advance(ms)), [false, true, false, false, true, false]);
    }
}
