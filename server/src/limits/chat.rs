//! Each character's mute, and its rate limit on actions that notify other players: chat and invitations.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use protocol::CharacterId;
use tokio::time::Instant;

use super::rate::{Quota, RateLimiter};
use crate::refusal::Refusal;

const CHAT_QUOTA: Quota = Quota { burst: 4, interval: Duration::from_secs(2) };

#[derive(Default)]
struct Speaker {
    rate_limiter: RateLimiter,
    muted_until: Option<Instant>,
}

/// Each character's mute and chat rate limit. They outlive its connection, so that reconnecting does not reset them.
#[derive(Default)]
pub(crate) struct ChatLimiter(Mutex<BTreeMap<CharacterId, Speaker>>);

impl ChatLimiter {
    /// Counts one action against a character's rate limit, and fails if the limit is reached.
    pub fn acquire_token(&self, character: CharacterId) -> Result<(), Refusal> {
        let is_allowed = self.0.lock().entry(character).or_default().rate_limiter.try_acquire(CHAT_QUOTA, 1);
        if is_allowed { Ok(()) } else { Err(Refusal::ChatRateLimited) }
    }

    pub fn check_unmuted(&self, character: CharacterId) -> Result<(), Refusal> {
        let muted_until = self.0.lock().get(&character).and_then(|speaker| speaker.muted_until);
        match muted_until.map_or(0, |until| until.duration_since(Instant::now()).as_secs()) {
            0 => Ok(()),
            seconds => Err(Refusal::Muted { minutes: seconds.div_ceil(60) }),
        }
    }

    /// Mutes a character for `seconds` from now, replacing any earlier mute. Zero unmutes.
    pub fn mute(&self, character: CharacterId, seconds: u32) {
        let until = Instant::now() + Duration::from_secs(seconds.into());
        self.0.lock().entry(character).or_default().muted_until = Some(until);
    }

    /// Removes the characters who are not muted and whose rate limiters have refilled.
    pub fn prune(&self) {
        let now = Instant::now();
        self.0.lock().retain(|_, speaker| {
            !speaker.rate_limiter.is_full(now) || speaker.muted_until.is_some_and(|until| until > now)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn pruning_keeps_a_mute_and_a_used_quota_until_they_end() {
        let limiter = ChatLimiter::default();
        let [muted, talkative] = [1, 2].map(CharacterId);
        limiter.mute(muted, 90);
        while limiter.acquire_token(talkative).is_ok() {}
        limiter.prune();
        assert_eq!(limiter.check_unmuted(muted), Err(Refusal::Muted { minutes: 2 }));
        assert_eq!(limiter.acquire_token(talkative), Err(Refusal::ChatRateLimited));
        for (wait_secs, remembered) in [(10, 1), (80, 0)] {
            tokio::time::advance(Duration::from_secs(wait_secs)).await;
            limiter.prune();
            assert_eq!(limiter.0.lock().len(), remembered);
        }
    }
}
