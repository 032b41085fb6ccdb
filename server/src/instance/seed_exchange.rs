//! The commit-reveal seed exchange before a match: each player is sent the pledge, and contributes a value to the seed.

use std::collections::BTreeMap;
use std::time::Duration;

use game::mode::Seat;
use protocol::Pledge;
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;

use crate::instance::JoinRequest;

/// The interval between checks for contributions. A player who has sent none after `MAX_POLLS` checks still plays, but
/// does not affect the seed.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_POLLS: u32 = 300;

/// Waits for the players' contributions. Returns them by seat, with the join requests received meanwhile.
pub(crate) async fn collect_contributions(
    pledge: &Pledge,
    human_seats: &[Seat],
    joins: &mut mpsc::Receiver<JoinRequest>,
) -> (Vec<Option<[u8; 32]>>, Vec<JoinRequest>) {
    let (mut values, mut waiting) = (vec![None; pledge.roster.len()], BTreeMap::new());
    let mut polls = tokio::time::interval(POLL_INTERVAL);
    polls.set_missed_tick_behavior(MissedTickBehavior::Skip);
    for _ in 0..MAX_POLLS {
        while let Ok(request) = joins.try_recv() {
            request.player.send_pledge(pledge.clone());
            waiting.insert(request.seat, request);
        }
        for seat in human_seats {
            let value = waiting.get(&Some(*seat)).and_then(|request| request.player.contribution(pledge.run));
            values[seat.index()] = values[seat.index()].or(value);
        }
        if human_seats.iter().all(|seat| values[seat.index()].is_some()) {
            break;
        }
        polls.tick().await;
    }
    (values, waiting.into_values().collect())
}
