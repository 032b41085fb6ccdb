//! Chat validation, rate limiting and muting.

use std::time::Duration;

use protocol::CHAT_LENGTH;
use tokio::time::Instant;

use crate::allowance::{Allowance, Rate};

const LINES: Rate = Rate { burst: 4, pause: Duration::from_secs(2) };

/// Validates and trims a chat line. The text is never interpreted, so only what cannot be displayed is refused.
pub(crate) fn check_line(text: &str) -> Result<&str, String> {
    let text = text.trim();
    if !(1..=CHAT_LENGTH).contains(&text.chars().count()) {
        Err(format!("A line has 1 to {CHAT_LENGTH} letters."))
    } else if text.chars().any(char::is_control) {
        Err("A line cannot hold control characters.".into())
    } else {
        Ok(text)
    }
}

/// One player's rate limit on actions that notify other players: chat and invitations.
#[derive(Default)]
pub(super) struct Breath {
    left: Allowance,
    muted_until: Option<Instant>,
}

impl Breath {
    pub fn spend(&mut self) -> Result<(), String> {
        if self.left.spend(LINES, 1) { Ok(()) } else { Err("Not so fast. Try again in a moment.".into()) }
    }

    /// Checks a chat line against both the admin's mute and the rate limit.
    pub fn speak(&mut self) -> Result<(), String> {
        match self.muted_until.map_or(0, |until| until.duration_since(Instant::now()).as_secs()) {
            0 => self.spend(),
            seconds => Err(format!("The server's owner has muted you for {} min.", seconds.div_ceil(60))),
        }
    }

    pub fn is_rested(&self) -> bool {
        self.left.is_whole(Instant::now())
    }

    pub fn mute(&mut self, seconds: u32) {
        self.muted_until = Some(Instant::now() + Duration::from_secs(seconds.into()));
    }
}
