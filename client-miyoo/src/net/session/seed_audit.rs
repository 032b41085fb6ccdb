//! The client's side of commit-reveal seeding: answers the server's pledge (a hash of its secret) with a contribution
//! to the seed, asks for the secret after the match, and checks it.

use protocol::{Client, ClientMessage, NoticeKind, Pledge, PublicKey, RunId, SeedReveal};

use super::inbox::Notification;
use crate::net::transport::Network;
use crate::saves::{FairnessStatus, History};
use crate::timer::RepeatTimer;

const REQUEST_INTERVAL_MS: u32 = 10_000;
const MAX_REQUESTS_AT_ONCE: usize = 4;

/// The timer for asking the server to reveal the seed secrets of past matches.
#[derive(Default)]
pub(crate) struct SeedAudit(RepeatTimer<REQUEST_INTERVAL_MS>);

impl SeedAudit {
    /// Makes the next request due at once, because a match may just have ended.
    pub fn request_reveals(&mut self) {
        *self = Self::default();
    }

    /// Sends the requests that are due. `server` is `None` while the server should not be asked.
    pub(super) fn update(
        &mut self,
        elapsed_ms: u32,
        server: Option<PublicKey>,
        history: &History,
        client: &mut Client,
    ) {
        if self.0.advance(elapsed_ms)
            && let Some(server) = server
        {
            for run in history.unrevealed_runs(server).take(MAX_REQUESTS_AT_ONCE) {
                client.send(&ClientMessage::GetSeedReveal(run));
            }
        }
    }
}

/// Records the server's pledge, and returns the message with this device's contribution to the seed. Returns `None` and
/// records nothing if there is no source of randomness; the match is still played.
pub(super) fn answer_pledge(
    server: PublicKey,
    pledge: Pledge,
    network: &mut dyn Network,
    history: &mut History,
) -> Option<ClientMessage> {
    let fresh = network.seed_contribution()?;
    Some(ClientMessage::ContributeSeed(pledge.run, history.record_pledge(server, pledge, fresh)))
}

/// Checks a revealed secret against its pledge and records the result in `history`. Returns a warning if they do not
/// match.
pub(super) fn check_reveal(
    server: PublicKey,
    run: RunId,
    reveal: &SeedReveal,
    is_aborted: bool,
    history: &mut History,
) -> Option<Notification> {
    let entry = history.verify_reveal(server, run, reveal, is_aborted)?;
    if entry.fairness != FairnessStatus::Broken {
        return None;
    }
    let text = format!("This server revealed a false secret for {}. It may have been rigged.", entry.title);
    tracing::warn!("{text}");
    Some(Notification::Notice { text, kind: NoticeKind::Refusal })
}
