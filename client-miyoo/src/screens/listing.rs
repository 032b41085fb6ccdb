//! `ListingRequest`: asks the server for a list that a screen shows, such as the codex or the journal.

use protocol::{ClientMessage, Journal};

use super::context::Context;
use crate::net::session::Listings;

/// How long to wait for the answer before asking again, since a request is lost if the connection drops.
const RETRY_MS: u32 = 2000;
/// How often a list that keeps changing is asked for. It is under a second, so that a countdown skips no number.
const POLL_MS: u32 = 500;

/// Selects the place where the session keeps a list.
type Answer<T> = fn(&mut Listings) -> &mut Option<T>;

#[derive(Default)]
pub(crate) struct ListingRequest {
    /// The time until the request may be repeated, or `None` before the first request.
    retry_in_ms: Option<u32>,
}

impl ListingRequest {
    /// Forgets the last answer on the first call, and sends `message` until `answer` has a new one.
    pub fn update<T>(&mut self, context: &mut Context, message: &ClientMessage, answer: Answer<T>) {
        if self.is_due(context, answer) && answer(&mut context.session.listings).is_none() {
            context.session.send(message);
            self.retry_in_ms = Some(RETRY_MS);
        }
    }

    /// Forgets the last answer on the first call, and goes on sending `message` while it is called.
    pub fn poll<T>(&mut self, context: &mut Context, message: &ClientMessage, answer: Answer<T>) {
        if self.is_due(context, answer) {
            context.session.send(message);
            self.retry_in_ms = Some(POLL_MS);
        }
    }

    fn is_due<T>(&mut self, context: &mut Context, answer: Answer<T>) -> bool {
        answer(&mut context.session.listings).take_if(|_| self.retry_in_ms.is_none());
        let wait_ms = self.retry_in_ms.unwrap_or(0).saturating_sub(context.elapsed_ms);
        self.retry_in_ms = Some(wait_ms);
        wait_ms == 0
    }

    pub fn update_journal(&mut self, context: &mut Context) {
        self.update::<Journal>(context, &ClientMessage::GetJournal, |listings| &mut listings.journal);
    }
}
