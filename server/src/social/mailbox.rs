//! A connection's mailbox, through which the rest of the server reaches it. It is bounded, and senders never wait.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use protocol::{ServerMessage, SocialState};
use tokio::sync::Notify;

use crate::session::disconnect::Disconnect;

const MAX_MESSAGES: usize = 32;

#[derive(Default)]
pub(crate) struct Mail {
    /// Chat lines and notices. When it is full, the oldest is dropped.
    pub messages: VecDeque<ServerMessage>,
    /// The newest social state. Older ones are overwritten.
    pub social_state: Option<SocialState>,
    /// Whether the session must re-read its phase, as when the character's run has begun or it has entered a mode.
    pub has_phase_changed: bool,
    /// Whether the character's profile has changed and must be resent.
    pub is_profile_dirty: bool,
    /// The reason to disconnect with, if the player has been kicked.
    pub kick_reason: Option<Disconnect>,
}

#[derive(Clone)]
pub(crate) struct Mailbox {
    mail: Arc<Mutex<Mail>>,
    wakeup: Arc<Notify>,
}

impl Mailbox {
    pub fn new(wakeup: Arc<Notify>) -> Self {
        Self { mail: Arc::default(), wakeup }
    }

    pub fn send(&self, message: ServerMessage) {
        self.update(|mail| {
            if mail.messages.len() == MAX_MESSAGES {
                mail.messages.pop_front();
            }
            mail.messages.push_back(message);
        });
    }

    pub fn update(&self, change: impl FnOnce(&mut Mail)) {
        change(&mut self.mail.lock());
        self.wakeup.notify_one();
    }

    pub fn take(&self) -> Mail {
        std::mem::take(&mut self.mail.lock())
    }
}
