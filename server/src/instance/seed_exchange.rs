//! The commit-reveal seed exchange before a match: each player is sent the pledge (a hash of the server's secret), and
//! contributes a random value to the seed.

use std::collections::BTreeMap;
use std::time::Duration;

use game::mode::Seat;
use protocol::Pledge;
use tokio::time::MissedTickBehavior;

use super::{JoinReceiver, JoinRequest};

/// The interval between checks for contributions.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The number of checks before the match starts anyway. A player who has sent no contribution by then still plays, but
/// does not affect the seed.
const MAX_POLLS: u32 = 300;

pub(super) struct SeedExchange {
    /// Each seat's contribution, if it sent one in time.
    pub contributions: Vec<Option<[u8; 32]>>,
    /// The players who asked to join during the exchange.
    pub waiting_players: Vec<JoinRequest>,
}

/// Sends `pledge` to each player who joins, and waits up to `MAX_POLLS` polls for every human seat's contribution.
pub(super) async fn collect_contributions(
    pledge: &Pledge,
    human_seats: &[Seat],
    joins: &mut JoinReceiver,
) -> SeedExchange {
    let mut contributions = vec![None; pledge.roster.len()];
    let mut waiting = BTreeMap::new();
    let mut polls = tokio::time::interval(POLL_INTERVAL);
    polls.set_missed_tick_behavior(MissedTickBehavior::Skip);
    for _ in 0..MAX_POLLS {
        while let Ok(request) = joins.try_recv() {
            request.player.send_pledge(pledge.clone());
            waiting.insert(request.seat, request);
        }
        for seat in human_seats {
            let value = waiting.get(&Some(*seat)).and_then(|request| request.player.contribution(pledge.run));
            contributions[seat.index()] = contributions[seat.index()].or(value);
        }
        if human_seats.iter().all(|seat| contributions[seat.index()].is_some()) {
            break;
        }
        polls.tick().await;
    }
    SeedExchange { contributions, waiting_players: waiting.into_values().collect() }
}
