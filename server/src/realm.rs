//! The server's shared state and its registry of instances: starting, finding, supervising and recovering them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use game::chance::Seed;
use game::character::Entrant;
use game::content::Content;
use game::hollow::Hollow;
use game::matches::Match;
use game::mode::{Effect, Input, Seat};
use game::replay::{Header, ReplayError, Replayed, replay};
use protocol::{Draw, Entry, Escort, Pledge, SecretKey};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio::time::Instant;

use crate::bell::Bell;
use crate::claims::Claims;
use crate::clock::Entropy;
use crate::commons;
use crate::instance::{self, Arrival, Door, Instance};
use crate::journal::Journal;
use crate::passwords::Passwords;
use crate::port::{self, PlayerEnd};
use crate::porter::Porter;
use crate::settings::Settings;
use crate::store::tower::fights;
use crate::store::{RunId, Store, StoreError, arena, queues, replays, runs};
use crate::{meters, vestibule};

/// The maximum number of players in one town instance. Further players go to another instance.
const TOWN_SIZE: usize = 24;
const DOOR_QUEUE: usize = 32;
const OFFLINE_REPLAY_MB: u32 = 16;
/// The maximum number of rejected connections that are being sent their reason at once.
pub(crate) const REBUFFS_AT_ONCE: usize = 128;

/// The receiving end of an instance's queue of join requests.
type Doorstep = mpsc::Receiver<Arrival>;
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The state that all connections share.
pub(crate) struct Realm {
    pub content: Arc<Content>,
    pub store: Store,
    /// The runtime that runs the instances.
    pub worlds: Handle,
    pub entropy: Entropy,
    pub key: SecretKey,
    pub settings: Settings,
    pub porter: Porter,
    pub rebuffs: Arc<Semaphore>,
    pub claims: Claims,
    pub passwords: Passwords,
    pub commons: commons::Shared,
    /// The lock held while a player joins a queue, leaves it or moves from it into a run. Each of those changes both
    /// the store and `Social`, and the holder of this lock sees the two agree.
    pub gate: tokio::sync::Mutex<()>,
    /// The shutdown signal. Every task holds a receiver, so the server knows when the last has ended.
    pub stopping: watch::Sender<bool>,
    /// Whether this is the offline world, inside its one player's client.
    pub local: bool,
    pub doors: Mutex<Doors>,
}

/// A run's description, for the `admin instances` command.
#[derive(Clone)]
pub(crate) struct Bill {
    pub title: String,
    pub people: Vec<String>,
    pub since: Instant,
}

impl Bill {
    pub fn of(what: &Match, content: &Content) -> Self {
        let (title, names) = (what.title(content), what.names());
        Self {
            title,
            people: what.people().iter().map(|seat| names[seat.index()].clone()).collect(),
            since: Instant::now(),
        }
    }
}

/// The running instances. Each town has a semaphore that counts its free slots.
#[derive(Default)]
pub(crate) struct Doors {
    runs: BTreeMap<RunId, (Door, Bill)>,
    towns: Vec<(Door, Arc<Semaphore>)>,
}

impl Realm {
    /// Returns whether this server offers `choice`. The offline world has no other players to queue with.
    pub fn offers(&self, entry: &Entry) -> bool {
        self.content.rulesets.get(&entry.ruleset).is_some_and(|ruleset| match entry.escort {
            Escort::Nobody => true,
            Escort::Bots => !ruleset.rivals && self.settings.has_bots(ruleset, entry.escort),
            Escort::Anyone => !self.local,
        })
    }

    /// Returns whether fewer than `max_runs` runs are active.
    pub fn has_room(&self) -> bool {
        self.doors().runs.values().filter(|(door, _)| !door.is_closed()).count() < self.settings.max_runs.into()
    }

    /// Returns the runs in progress.
    pub fn runs(&self) -> Vec<(RunId, Bill)> {
        let doors = self.doors();
        doors
            .runs
            .iter()
            .filter(|(_, (door, _))| !door.is_closed())
            .map(|(&run, (_, bill))| (run, bill.clone()))
            .collect()
    }

    /// Joins a town instance that has a free slot, starting one if necessary. Dropping the permit frees the slot.
    pub async fn enter_town(&self, entrant: Entrant, bell: Bell) -> (PlayerEnd, OwnedSemaphorePermit) {
        let (player, port) = port::open(bell);
        let arrival = Arrival { seat: None, input: Input::Join(Box::new(entrant)), port };
        let vacancy = {
            let mut doors = self.doors();
            doors.towns.retain(|(door, _)| !door.is_closed());
            doors.towns.iter().find_map(|(door, room)| Some((door.clone(), room.clone().try_acquire_owned().ok()?)))
        };
        if let Some((door, permit)) = vacancy {
            // If the town has just ended, the channel closes and the session tries again.
            let _ = door.send(arrival).await;
            return (player, permit);
        }
        let ((door, arrivals), room) = (mpsc::channel(DOOR_QUEUE), Arc::new(Semaphore::new(TOWN_SIZE)));
        let permit = room.clone().try_acquire_owned().expect("a new town is empty");
        // Queue the first player before the town starts, because an empty town ends.
        let _ = door.try_send(arrival);
        let town = Instance::new(Box::new(Hollow::new(self.content.clone())), Vec::new(), None, self.local);
        self.worlds.spawn(town.run(arrivals, self.stopping.subscribe()));
        self.doors().towns.push((door, room));
        (player, permit)
    }

    /// Joins a run at `seat`. Returns `None` if the run has no instance.
    pub async fn enter_run(&self, run: RunId, seat: Seat, bell: Bell) -> Option<PlayerEnd> {
        let door = self.doors().runs.get(&run)?.0.clone();
        let (player, port) = port::open(bell);
        door.send(Arrival { seat: Some(seat), input: Input::Connected, port }).await.ok().map(|()| player)
    }

    /// Starts a run that the store has opened with this secret. If it cannot start, its players are refunded.
    pub fn begin_run(&self, run: RunId, what: Match, Seed(secret): Seed) {
        let (content, local, mut draw) = (self.content.clone(), self.local, Draw { secret, values: Vec::new() });
        let pledge =
            Pledge { run, title: what.title(&content), hash: draw.pledge(&what.names()), roster: what.names() };
        self.supervise(run, Bill::of(&what, &content), local, async move |journal, mut door| {
            let arrivals;
            (draw.values, arrivals) = vestibule::gather(&pledge, &what.people(), &mut door).await;
            let header = Header::new(what, draw, &content);
            journal.open(&header).await?;
            let instance = Instance::new(header.what.begin(content)?, header.what.bots(), Some(journal), local);
            Ok((instance.attended_by(arrivals, pledge), door))
        });
    }

    /// Recovers the queues and runs that the last process left open. The local player's solo run is resumed, even if
    /// they are now hosting. Everything else is refunded, and every Tower battle is aborted.
    pub async fn recover(&self) -> Result<(), StoreError> {
        self.store.call(|tx| queues::call_off(tx).and_then(|()| fights::call_off(tx, None))).await?;
        for (run, is_the_owners) in self.store.call(runs::open).await? {
            let resumed = if is_the_owners { self.resume(run).await } else { Err("the server stopped".into()) };
            if let Err(cause) = resumed {
                tracing::info!("run {} is refunded: {cause}", run.0);
                let is_outdated = matches!(cause.downcast_ref(), Some(ReplayError::Rules(_) | ReplayError::Content));
                let refund = if is_outdated { runs::refund_outdated } else { runs::refund };
                self.store.call(move |tx| refund(tx, run)).await?;
            }
        }
        let most = self.replay_room();
        self.store.call(move |tx| replays::prune(tx, most)).await?;
        Ok(())
    }

    /// Rebuilds a run from its replay log and restarts it, or commits its result if the log already has one.
    async fn resume(&self, run: RunId) -> Result<(), Cause> {
        let log = self.store.call(move |tx| replays::read(tx, run)).await?;
        let Replayed { header, mode, effects, length, .. } = replay(&log, self.content.clone())?;
        let mut sales = Vec::new();
        // The replay log may be ahead of the database.
        for (seat, effect) in effects {
            match effect {
                Effect::Sell(item) => {
                    sales.push((seat, Input::Sold(item.id)));
                    self.store.call(move |tx| runs::sell(tx, run, &item)).await?;
                }
                Effect::Settle(settlement) => {
                    return Ok(self.store.call(move |tx| runs::settle(tx, run, seat, &settlement)).await.map(drop)?);
                }
                Effect::Place(placing) => {
                    return Ok(self.store.call(move |tx| arena::place(tx, run, seat, &placing)).await?);
                }
                _ => {}
            }
        }
        if sales.len() < self.store.call(move |tx| runs::sales(tx, run)).await? as usize {
            return Err("its log ends before a sale".into());
        }
        self.store.call(move |tx| replays::truncate(tx, run, length)).await?;
        let bots = header.what.bots();
        self.supervise(run, Bill::of(&header.what, &self.content), true, async move |journal, door| {
            Ok((Instance::new(mode, bots, Some(journal), true).told(sales), door))
        });
        Ok(())
    }

    /// Registers an instance and runs it in its own task. However it ends, even by a panic, the players still inside
    /// are refunded. The exception is a `local` run at shutdown, which is kept so that its player can resume it.
    pub(crate) fn supervise<Ready>(
        &self,
        run: RunId,
        bill: Bill,
        local: bool,
        prepare: impl FnOnce(Journal, Doorstep) -> Ready + Send + 'static,
    ) where
        Ready: Future<Output = Result<(Instance, Doorstep), Cause>> + Send,
    {
        let (door, arrivals) = mpsc::channel(DOOR_QUEUE);
        let mut doors = self.doors();
        doors.runs.retain(|_, (door, _)| !door.is_closed());
        doors.runs.insert(run, (door, bill));

        let (store, stopping) = (self.store.clone(), self.stopping.subscribe());
        let journal = Journal::new(store.clone(), self.commons.clone(), run, local, self.settings.waits());
        let (mut stopped, most, worlds) = (stopping.clone(), self.replay_room(), self.worlds.clone());
        let task = tokio::spawn(async move {
            let (instance, arrivals) = tokio::select! {
                biased;
                () = instance::stopped(&mut stopped) => return Ok(()),
                ready = prepare(journal, arrivals) => ready?,
            };
            Ok(worlds.spawn(instance.run(arrivals, stopped)).await?)
        });
        tokio::spawn(async move {
            let ending = task.await.unwrap_or_else(|panic| Err(Cause::from(panic)));
            if let Err(cause) = &ending {
                meters::broke_down();
                tracing::error!("run {} broke down, and its players are refunded: {cause}", run.0);
            }
            let will_resume = local && *stopping.borrow() && ending.is_ok();
            if !will_resume {
                // Shutdown must not wait for a full disk, so the refund's result is not awaited.
                drop(store.call_with_retries(move |tx| runs::refund(tx, run)).await);
            }
            store.call(move |tx| replays::prune(tx, most)).await.unwrap_or_else(|error| tracing::error!("{error}"));
        });
    }

    /// Returns the disk budget for replays, in bytes. It is smaller offline, because a handheld's card has other uses.
    fn replay_room(&self) -> u64 {
        1_000_000
            * u64::from(if self.local {
                self.settings.replay_mb.min(OFFLINE_REPLAY_MB)
            } else {
                self.settings.replay_mb
            })
    }

    fn doors(&self) -> MutexGuard<'_, Doors> {
        self.doors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
