//! How the rest of the server reaches one connection. Nobody waits to post, and it holds only so much.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use protocol::{Company, ServerMessage};

use crate::bell::Bell;

const MOST_LETTERS: usize = 32;

#[derive(Default)]
pub(crate) struct Mail {
    /// Chat and notices. The oldest make room.
    pub letters: VecDeque<ServerMessage>,
    /// Only the newest.
    pub company: Option<Company>,
    /// The character's run has begun, or it has gone into the Tower.
    pub is_called: bool,
    /// What the character owns has changed.
    pub is_stale: bool,
    /// Why the server's owner is ending the connection.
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
