//! The registry of running instances, through which a connection finds the one to join.

use std::collections::BTreeMap;
use std::sync::Arc;

use game::content::Content;
use game::mode::setup::MatchSetup;
use game::mode::{Input, Seat};
use parking_lot::Mutex;
use protocol::RunId;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::Instant;

use super::player_channel::{self, ConnectionSide};
use super::{JoinReceiver, JoinRequest, JoinSender};

/// The maximum number of players in one town instance. Further players go to another instance.
const MAX_TOWN_PLAYERS: usize = 24;
const JOIN_QUEUE_CAPACITY: usize = 32;

/// A run's description, for the `admin instances` command.
#[derive(Clone)]
pub(crate) struct MatchInfo {
    pub title: String,
    pub players: Vec<String>,
    pub started_at: Instant,
}

impl MatchInfo {
    pub fn new(setup: &MatchSetup, content: &Content) -> Self {
        let names = setup.names();
        Self {
            title: setup.title(content),
            players: setup.human_seats().iter().map(|seat| names[seat.index()].clone()).collect(),
            started_at: Instant::now(),
        }
    }
}

struct RunEntry {
    joins: JoinSender,
    info: MatchInfo,
}

struct TownEntry {
    joins: JoinSender,
    free_slots: Arc<Semaphore>,
}

/// The running instances. An instance that has ended has closed its join queue, and its entry is ignored.
#[derive(Default)]
pub(crate) struct InstanceRegistry {
    runs: Mutex<BTreeMap<RunId, RunEntry>>,
    towns: Mutex<Vec<TownEntry>>,
}

impl InstanceRegistry {
    pub fn run_count(&self) -> usize {
        self.runs.lock().values().filter(|entry| !entry.joins.is_closed()).count()
    }

    pub fn active_runs(&self) -> Vec<(RunId, MatchInfo)> {
        let runs = self.runs.lock();
        runs.iter()
            .filter(|(_, entry)| !entry.joins.is_closed())
            .map(|(&run, entry)| (run, entry.info.clone()))
            .collect()
    }

    /// Joins a run at `seat`. Returns `None` if the run has no instance.
    pub async fn enter_run(
        &self,
        run: RunId,
        seat: Seat,
        takes_controls: bool,
        wakeup: Arc<Notify>,
    ) -> Option<ConnectionSide> {
        let joins = self.runs.lock().get(&run)?.joins.clone();
        let (connection_side, player) = player_channel::open(wakeup, takes_controls);
        joins.send(JoinRequest { seat: Some(seat), input: Input::Connected, player }).await.ok()?;
        Some(connection_side)
    }

    /// Registers a run, and returns the join queue for its instance.
    pub(super) fn add_run(&self, run: RunId, info: MatchInfo) -> JoinReceiver {
        let (joins, requests) = mpsc::channel(JOIN_QUEUE_CAPACITY);
        let mut runs = self.runs.lock();
        runs.retain(|_, entry| !entry.joins.is_closed());
        runs.insert(run, RunEntry { joins, info });
        requests
    }

    /// Takes a slot in the first town that has one free, and returns it with that town's join queue.
    pub(super) fn reserve_town_slot(&self) -> Option<(JoinSender, OwnedSemaphorePermit)> {
        let mut towns = self.towns.lock();
        towns.retain(|town| !town.joins.is_closed());
        for town in towns.iter() {
            if let Ok(slot) = town.free_slots.clone().try_acquire_owned() {
                return Some((town.joins.clone(), slot));
            }
        }
        None
    }

    /// Registers a town, and returns the join queue for its instance and `first_player`'s slot. The queue already holds
    /// `first_player`, because a town with no players would end on its first tick.
    pub(super) fn add_town(&self, first_player: JoinRequest) -> (JoinReceiver, OwnedSemaphorePermit) {
        let (joins, requests) = mpsc::channel(JOIN_QUEUE_CAPACITY);
        let free_slots = Arc::new(Semaphore::new(MAX_TOWN_PLAYERS));
        let slot = free_slots.clone().try_acquire_owned().expect("a new town is empty");
        joins.try_send(first_player).expect("a new queue is empty");
        self.towns.lock().push(TownEntry { joins, free_slots });
        (requests, slot)
    }
}
