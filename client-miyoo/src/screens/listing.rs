//! `ListingRequest`: asks the server for a list that a screen shows, such as the codex or the journal.

use protocol::{ClientMessage, Journal};

use super::context::Context;
use crate::net::session::Listings;

/// How long to wait for the answer before asking again, since a request is lost if the connection drops.
const RETRY_MS: u32 = 2000;

#[derive(Default)]
pub(crate) struct ListingRequest {
    /// The time until the request may be repeated, or `None` before the first request.
    retry_in_ms: Option<u32>,
}

impl ListingRequest {
    /// Forgets the last answer on the first call, and sends `message` until `answer` has a new one.
    pub fn update<T>(
        &mut self,
        context: &mut Context,
        message: &ClientMessage,
        answer: fn(&mut Listings) -> &mut Option<T>,
    ) {
        let answer = answer(&mut context.session.listings);
        answer.take_if(|_| self.retry_in_ms.is_none());
        let wait_ms = self.retry_in_ms.unwrap_or(0).saturating_sub(context.elapsed_ms);
        self.retry_in_ms = Some(wait_ms);
        if answer.is_none() && wait_ms == 0 {
            context.session.send(message);
            self.retry_in_ms = Some(RETRY_MS);
        }
    }

    pub fn update_journal(&mut self, context: &mut Context) {
        self.update::<Journal>(context, &ClientMessage::GetJournal, |listings| &mut listings.journal);
    }
}
