//! A connection's mailbox, through which the rest of the server reaches it. It is bounded, and senders never wait.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use protocol::{Company, ServerMessage};

use crate::bell::Bell;

const MOST_LETTERS: usize = 32;

#[derive(Default)]
pub(crate) struct Mail {
    /// Chat lines and notices. When it is full, the oldest is dropped.
    pub letters: VecDeque<ServerMessage>,
    /// The newest social state. Older ones are overwritten.
    pub company: Option<Company>,
    /// Whether the session must re-read its phase, as when the character's run has begun or it has entered the Tower.
    pub is_called: bool,
    /// Whether the character's profile has changed and must be resent.
    pub is_stale: bool,
    /// The reason to disconnect with, if the player has been kicked.
    pub dismissal: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Mailbox {
    mail: Arc<Mutex<Mail>>,
    bell: Bell,
}

impl Mailbox {
    pub fn new(bell: Bell) -> Self {
        Self { mail: Arc::default(), bell }
    }

    pub fn send(&self, letter: ServerMessage) {
        self.post(|mail| {
            if mail.letters.len() == MOST_LETTERS {
                mail.letters.pop_front();
            }
            mail.letters.push_back(letter);
        });
    }

    pub fn post(&self, change: impl FnOnce(&mut Mail)) {
        change(&mut self.mail());
        self.bell.ring();
    }

    pub fn take(&self) -> Mail {
        std::mem::take(&mut self.mail())
    }

    fn mail(&self) -> MutexGuard<'_, Mail> {
        self.mail.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
