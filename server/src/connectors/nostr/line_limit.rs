//! The rate limit on World lines. It counts in sliding windows, since a token bucket would allow twice its rate in the
//! minute after a quiet spell.

use std::collections::VecDeque;
use std::time::Duration;

use nostr::key::PublicKey;
use tokio::time::Instant;

const WINDOW: Duration = Duration::from_secs(60);
const MAX_LINES: usize = 120;
/// The share of all keys that the owner has not named. New keys cost nothing, so some room is kept from them.
const MAX_UNTRUSTED_LINES: usize = 90;
const MAX_LINES_PER_KEY: usize = 40;
const BURST_WINDOW: Duration = Duration::from_secs(10);
const MAX_BURST_PER_KEY: usize = 12;

struct CountedLine {
    at: Instant,
    key: PublicKey,
    is_trusted: bool,
}

#[derive(Default)]
pub(super) struct LineLimit(VecDeque<CountedLine>);

impl LineLimit {
    pub fn has_room(&mut self, key: &PublicKey, is_trusted: bool) -> bool {
        let now = Instant::now();
        self.0.retain(|line| now - line.at < WINDOW);
        let of_key = self.0.iter().filter(|line| line.key == *key);
        self.0.len() < MAX_LINES
            && (is_trusted || self.0.iter().filter(|line| !line.is_trusted).count() < MAX_UNTRUSTED_LINES)
            && of_key.clone().count() < MAX_LINES_PER_KEY
            && of_key.filter(|line| now - line.at < BURST_WINDOW).count() < MAX_BURST_PER_KEY
    }

    pub fn record(&mut self, key: PublicKey, is_trusted: bool) {
        self.0.push_back(CountedLine { at: Instant::now(), key, is_trusted });
    }
}
