//! What a player may say, and how often.

use protocol::CHAT_LENGTH;

use super::time::{Beats, seconds};

/// After a burst of this many lines, one every `PAUSE`.
const BURST: u64 = 4;
const PAUSE: Beats = seconds(2);

/// The line as others will get it. Nothing in it is ever interpreted, so only what could not be shown is refused.
pub(super) fn check(text: &str) -> Result<&str, String> {
    let text = text.trim();
    if !(1..=CHAT_LENGTH).contains(&text.chars().count()) {
        Err(format!("A line has 1 to {CHAT_LENGTH} letters."))
    } else if text.chars().any(char::is_control) {
        Err("A line cannot hold control characters.".into())
    } else {
        Ok(text)
    }
}

/// Limits whatever makes another player's screen speak: chat and invitations.
#[derive(Default)]
pub(super) struct Breath {
    rested_at: Beats,
}

impl Breath {
    pub fn spend(&mut self, now: Beats) -> Result<(), String> {
        let rested_at = self.rested_at.max(now) + PAUSE;
        if rested_at > now + BURST * PAUSE {
            return Err("Not so fast. Try again in a moment.".into());
        }
        self.rested_at = rested_at;
        Ok(())
    }
}
