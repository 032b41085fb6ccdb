//! The commit-reveal seed exchange before a match: each player is sent the pledge, and contributes a value to the seed.

use std::collections::BTreeMap;
use std::time::Duration;

use game::mode::Seat;
use protocol::Pledge;
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;

use crate::instance::Arrival;

/// The interval between checks for contributions. A player who has sent none after `MAX_POLLS` checks still plays, but
/// does not affect the seed.
const GLANCE: Duration = Duration::from_millis(10);
const GLANCES: u32 = 300;

/// Waits for the players' contributions. Returns them by seat, with the join requests received meanwhile.
pub(crate) async fn gather(
    pledge: &Pledge,
    people: &[Seat],
    door: &mut mpsc::Receiver<Arrival>,
) -> (Vec<Option<[u8; 32]>>, Vec<Arrival>) {
    let (mut values, mut waiting) = (vec![None; pledge.roster.len()], BTreeMap::new());
    let mut glances = tokio::time::interval(GLANCE);
    glances.set_missed_tick_behavior(MissedTickBehavior::Skip);
    for _ in 0..GLANCES {
        while let Ok(arrival) = door.try_recv() {
            arrival.port.pledge(pledge.clone());
            waiting.insert(arrival.seat, arrival);
        }
        for seat in people {
            let value = waiting.get(&Some(*seat)).and_then(|arrival| arrival.port.value(pledge.run));
            values[seat.index()] = values[seat.index()].or(value);
        }
        if people.iter().all(|seat| values[seat.index()].is_some()) {
            break;
        }
        glances.tick().await;
    }
    (values, waiting.into_values().collect())
}
