//! Decides from successive tips of a chain which blocks are new, as opposed to a reorganisation or a node catching up.

use std::time::Duration;

use game::mode::Block;
use tokio::time::Instant;

/// A chain with no block for this many mean block times has stalled. By chance that happens once in 22,000 blocks.
const STALL_BLOCK_TIMES: u32 = 10;
/// A block's timestamp is old after this many mean block times, or after `MIN_OLD_AGE` if that is longer. Miners'
/// clocks are loose.
const OLD_BLOCK_TIMES: u32 = 3;
const MIN_OLD_AGE: Duration = Duration::from_secs(10 * 60);
/// How long a chain may stay below the greatest height that it has had, before that height is forgotten.
const HEIGHT_MEMORY: Duration = Duration::from_secs(10 * 60);

/// A daemon's newest block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tip {
    pub block: Block,
    pub parent: [u8; 32],
    /// The miner's Unix time.
    pub timestamp: i64,
    /// Whether the daemon says that it lacks blocks.
    pub is_syncing: bool,
    /// The height that the daemon knows it will reach. It is the block's own if the daemon does not tell.
    pub target_height: u64,
}

/// Why a daemon that answers cannot tell when a block comes.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreliable {
    #[error("it is catching up")]
    CatchingUp,
    #[error("its newest block is {minutes} min old: it is catching up, or this machine's clock is wrong")]
    OldBlock { minutes: i64 },
    #[error("it is below height {0}, which it had reached")]
    Behind(u64),
    #[error("it has had no block for {minutes} min")]
    Stalled { minutes: u64 },
}

pub(crate) struct TipTracker {
    mean_block_time: Duration,
    last_hash: Option<[u8; 32]>,
    changed_at: Instant,
    /// Whether the last two polls saw the same tip.
    is_steady: bool,
    /// Whether the tip was already old when it arrived.
    is_old: bool,
    /// The block that is announced if the next poll still has it as the tip.
    candidate: Option<Block>,
    greatest_height: u64,
    greatest_height_seen_at: Instant,
}

impl TipTracker {
    pub fn new(mean_block_time: Duration) -> Self {
        Self {
            mean_block_time,
            last_hash: None,
            changed_at: Instant::now(),
            is_steady: false,
            is_old: false,
            candidate: None,
            greatest_height: 0,
            greatest_height_seen_at: Instant::now(),
        }
    }

    /// Takes one poll's tip, and returns a block if it is new: alone, recent, on top of a steady tip, higher than any
    /// before it, and still the tip one poll after it came.
    pub fn observe(&mut self, tip: Tip, unix_time: i64) -> Result<Option<Block>, Unreliable> {
        let Block { height, hash } = tip.block;
        let age_secs = unix_time.saturating_sub(tip.timestamp);
        let is_highest = height > self.greatest_height;
        // A daemon learns of an ordinary block's header a moment before the block, which is not catching up.
        let is_far_behind = tip.target_height > height.saturating_add(1);
        self.record_height(if is_far_behind { tip.target_height } else { height });

        let previous = self.last_hash.replace(hash);
        let was_steady = std::mem::replace(&mut self.is_steady, previous == Some(hash));
        if !self.is_steady {
            let max_age = (self.mean_block_time * OLD_BLOCK_TIMES).max(MIN_OLD_AGE);
            self.is_old = previous.is_some() && age_secs > max_age.as_secs().cast_signed();
            self.changed_at = Instant::now();
            self.candidate = (was_steady && is_highest && previous == Some(tip.parent)).then_some(tip.block);
        }
        let idle = self.changed_at.elapsed();
        let problem = if tip.is_syncing || is_far_behind {
            Unreliable::CatchingUp
        } else if self.is_old {
            Unreliable::OldBlock { minutes: age_secs / 60 }
        } else if height < self.greatest_height {
            Unreliable::Behind(self.greatest_height)
        } else if idle > self.mean_block_time * STALL_BLOCK_TIMES {
            Unreliable::Stalled { minutes: idle.as_secs() / 60 }
        } else {
            return Ok(self.candidate.take_if(|_| self.is_steady));
        };
        self.candidate = None;
        Err(problem)
    }

    pub fn has_candidate(&self) -> bool {
        self.candidate.is_some()
    }

    /// Records that the chain has gone quiet. A block that came meanwhile is not new when the daemon returns.
    pub fn interrupt(&mut self) {
        self.is_steady = false;
        self.candidate = None;
    }

    fn record_height(&mut self, height: u64) {
        if height >= self.greatest_height || self.greatest_height_seen_at.elapsed() > HEIGHT_MEMORY {
            self.greatest_height = height;
            self.greatest_height_seen_at = Instant::now();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_800_000_000;

    /// Returns the tip at `height` on a branch. The branch's first block has a parent on branch 0.
    fn tip_on(branch: u8, first: u64, height: u64) -> Tip {
        let hash =
            |height: u64| std::array::from_fn(|at| if at == 0 && height >= first { branch } else { height as u8 });
        let block = Block { height, hash: hash(height) };
        Tip { block, parent: hash(height - 1), timestamp: NOW, is_syncing: false, target_height: height }
    }

    fn tip(height: u64) -> Tip {
        tip_on(0, 0, height)
    }

    /// Returns a tracker that has seen height 10 twice.
    fn steady_tracker() -> TipTracker {
        let mut tracker = TipTracker::new(Duration::from_secs(120));
        assert_eq!([tip(10); 2].map(|tip| tracker.observe(tip, NOW)), [Ok(None), Ok(None)]);
        tracker
    }

    /// Shows each tip for three polls, and returns the heights that were announced.
    fn announced(tips: &[Tip]) -> Vec<u64> {
        let mut tracker = steady_tracker();
        let polls = tips.iter().flat_map(|&tip| [tip; 3]);
        polls.filter_map(|tip| Some(tracker.observe(tip, NOW).ok()??.height)).collect()
    }

    #[test]
    fn only_a_fresh_block_on_top_of_the_chain_is_new() {
        let fork = |height| tip_on(1, 9, height);
        let behind = |height| Tip { target_height: 14, ..tip(height) };
        for (name, tips, expected) in [
            ("ordinary", vec![tip(11), tip(12)], vec![11, 12]),
            ("header first", vec![Tip { target_height: 11, ..tip(10) }, tip(11)], vec![11]),
            ("jump", vec![tip(20), tip(21)], vec![21]),
            ("replaced tip", vec![fork(10)], vec![]),
            ("longer fork", vec![fork(11), fork(12)], vec![12]),
            ("rebuilt fork", vec![tip(8), fork(9), fork(10), fork(11)], vec![11]),
            ("old blocks", vec![Tip { timestamp: NOW - 601, ..tip(11) }, tip(12)], vec![12]),
            ("syncing", vec![Tip { is_syncing: true, ..tip(11) }, Tip { is_syncing: true, ..tip(12) }], vec![]),
            ("end of syncing", vec![Tip { is_syncing: true, ..tip(11) }, tip(11), tip(12)], vec![12]),
            ("known target", vec![behind(11), behind(12), behind(13), behind(14), tip(15)], vec![15]),
        ] {
            assert_eq!(announced(&tips), expected, "{name}");
        }
    }

    #[test]
    fn a_burst_of_blocks_and_a_block_during_an_outage_are_not_new() {
        let mut tracker = steady_tracker();
        for height in [11, 12, 13, 13, 13] {
            assert_eq!(tracker.observe(tip(height), NOW), Ok(None));
        }
        tracker.interrupt();
        assert_eq!([tip(14); 2].map(|tip| tracker.observe(tip, NOW)), [Ok(None), Ok(None)]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_stalled_chain_is_unreliable_and_a_false_height_is_forgotten() {
        let mut tracker = steady_tracker();
        tokio::time::advance(Duration::from_secs(1201)).await;
        assert_eq!(tracker.observe(tip(10), NOW), Err(Unreliable::Stalled { minutes: 20 }));
        assert_eq!(tracker.observe(tip(u64::MAX), NOW), Ok(None));
        assert_eq!(tracker.observe(tip(11), NOW), Err(Unreliable::Behind(u64::MAX)));
        tokio::time::advance(HEIGHT_MEMORY + Duration::from_secs(1)).await;
        assert_eq!(tracker.observe(tip(11), NOW), Ok(None));
    }
}
