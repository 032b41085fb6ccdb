//! The client's side of commit-reveal seeding: answers pledges, asks for the secrets, and checks them.

use protocol::{Client, ClientMessage, NoticeKind, Pledge, PublicKey, RunId, SeedReveal};

use super::inbox::Notification;
use crate::net::transport::Network;
use crate::saves::{FairnessStatus, History};
use crate::timer::RepeatTimer;

const REQUEST_INTERVAL_MS: u32 = 10_000;
const MAX_REQUESTS_AT_ONCE: usize = 4;

/// Decides when to ask for the secrets of unrevealed matches.
#[derive(Default)]
pub(crate) struct SeedAudit(RepeatTimer<REQUEST_INTERVAL_MS>);

impl SeedAudit {
    /// Asks without waiting for the interval, because a match may just have ended.
    pub fn ask_soon(&mut self) {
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

/// Records a pledge, and returns this device's contribution to the seed. Without a source of randomness there is none,
/// and the match is still played.
pub(super) fn answer_pledge(
    server: PublicKey,
    pledge: Pledge,
    network: &mut dyn Network,
    history: &mut History,
) -> Option<ClientMessage> {
    let fresh = network.seed_contribution()?;
    Some(ClientMessage::ContributeSeed(pledge.run, history.record_pledge(server, pledge, fresh)))
}

/// Checks a revealed secret against its pledge, and returns a warning if it is false.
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
