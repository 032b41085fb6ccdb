//! Chat validation, rate limiting and muting.

use std::time::Duration;

use protocol::MAX_CHAT_CHARS;
use tokio::time::Instant;

use crate::limits::rate::{Quota, RateLimiter};

const CHAT_QUOTA: Quota = Quota { burst: 4, interval: Duration::from_secs(2) };

/// Validates and trims a chat line. The text is never interpreted, so only what cannot be displayed is refused.
pub(crate) fn validate_chat(text: &str) -> Result<&str, String> {
    let text = text.trim();
    if !(1..=MAX_CHAT_CHARS).contains(&text.chars().count()) {
        Err(format!("A line has 1 to {MAX_CHAT_CHARS} letters."))
    } else if text.chars().any(char::is_control) {
        Err("A line cannot hold control characters.".into())
    } else {
        Ok(text)
    }
}

/// One player's rate limit on actions that notify other players: chat and invitations.
#[derive(Default)]
pub(super) struct ChatLimiter {
    limiter: RateLimiter,
    muted_until: Option<Instant>,
}

impl ChatLimiter {
    pub fn check_rate(&mut self) -> Result<(), String> {
        if self.limiter.try_acquire(CHAT_QUOTA, 1) { Ok(()) } else { Err("Not so fast. Try again in a moment.".into()) }
    }

    /// Checks a chat line against both the admin's mute and the rate limit.
    pub fn check_mute_and_rate(&mut self) -> Result<(), String> {
        match self.muted_until.map_or(0, |until| until.duration_since(Instant::now()).as_secs()) {
            0 => self.check_rate(),
            seconds => Err(format!("The server's owner has muted you for {} min.", seconds.div_ceil(60))),
        }
    }

    pub fn is_full(&self) -> bool {
        self.limiter.is_full(Instant::now())
    }

    pub fn mute(&mut self, seconds: u32) {
        self.muted_until = Some(Instant::now() + Duration::from_secs(seconds.into()));
    }
}
