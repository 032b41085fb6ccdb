//! The server's shared state and its registry of instances: starting, finding, supervising and recovering them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use game::content::Content;
use game::core::rng::Seed;
use game::mode::replay::{Header, ReplayError, Replayed, replay};
use game::mode::setup::MatchSetup;
use game::mode::{Commit, Effect, Input, Seat};
use game::modes::town::Town;
use game::progression::character::CharacterSetup;
use protocol::{FillMode, Pledge, RunChoice, SecretKey, SeedReveal};
use tokio::runtime::Handle;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio::time::Instant;

use crate::instance::persistence::RunWriter;
use crate::instance::player_channel::{self, ConnectionSide};
use crate::instance::{self, Instance, JoinRequest, JoinSender, seed_exchange};
use crate::limits::address::AddressLimiter;
use crate::os::entropy::Entropy;
use crate::session::character_lock::CharacterLocks;
use crate::session::passwords::Passwords;
use crate::settings::Settings;
use crate::store::runs::{self, queue_fees, replays};
use crate::store::tower::battles;
use crate::store::{RunId, Store, StoreError, arena};
use crate::{metrics, social};

/// The maximum number of players in one town instance. Further players go to another instance.
const MAX_TOWN_PLAYERS: usize = 24;
const JOIN_QUEUE_CAPACITY: usize = 32;
const OFFLINE_REPLAY_MB: u32 = 16;
/// The maximum number of rejected connections that are being sent their reason at once.
pub(crate) const MAX_CONCURRENT_REJECTS: usize = 128;

/// The receiving end of an instance's queue of join requests.
type JoinReceiver = mpsc::Receiver<JoinRequest>;
type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The state that all connections share.
pub(crate) struct ServerState {
    pub content: Arc<Content>,
    pub store: Store,
    /// The runtime that runs the instances.
    pub instance_runtime: Handle,
    pub entropy: Entropy,
    pub key: SecretKey,
    pub settings: Settings,
    pub address_limiter: AddressLimiter,
    pub reject_slots: Arc<Semaphore>,
    pub character_locks: CharacterLocks,
    pub passwords: Passwords,
    pub social: social::SocialHandle,
    /// The lock held while a player joins a queue, leaves it or moves from it into a run. Each of those changes both
    /// the store and `Social`, and the holder of this lock sees the two agree.
    pub matchmaking_lock: tokio::sync::Mutex<()>,
    /// The shutdown signal. Every task holds a receiver, so the server knows when the last has ended.
    pub stopping: watch::Sender<bool>,
    /// Whether this is the offline world, inside its one player's client.
    pub is_offline: bool,
    pub registry: Mutex<InstanceRegistry>,
}

/// A run's description, for the `admin instances` command.
#[derive(Clone)]
pub(crate) struct RunInfo {
    pub title: String,
    pub players: Vec<String>,
    pub started_at: Instant,
}

impl RunInfo {
    pub fn new(setup: &MatchSetup, content: &Content) -> Self {
        let (title, names) = (setup.title(content), setup.names());
        Self {
            title,
            players: setup.human_seats().iter().map(|seat| names[seat.index()].clone()).collect(),
            started_at: Instant::now(),
        }
    }
}

/// The running instances. Each town has a semaphore that counts its free slots.
#[derive(Default)]
pub(crate) struct InstanceRegistry {
    runs: BTreeMap<RunId, (JoinSender, RunInfo)>,
    towns: Vec<(JoinSender, Arc<Semaphore>)>,
}

impl ServerState {
    /// Returns whether this server offers `choice`. The offline world has no other players to queue with.
    pub fn offers_run(&self, choice: &RunChoice) -> bool {
        self.content.rulesets.get(&choice.ruleset).is_some_and(|ruleset| match choice.fill {
            FillMode::Nobody => true,
            FillMode::Bots => !ruleset.rivals && self.settings.has_bots(ruleset, choice.fill),
            FillMode::Anyone => !self.is_offline,
        })
    }

    /// Returns whether fewer than `max_runs` runs are active.
    pub fn can_start_run(&self) -> bool {
        self.registry().runs.values().filter(|(joins, _)| !joins.is_closed()).count() < self.settings.max_runs.into()
    }

    /// Returns the runs in progress.
    pub fn active_runs(&self) -> Vec<(RunId, RunInfo)> {
        let registry = self.registry();
        registry
            .runs
            .iter()
            .filter(|(_, (joins, _))| !joins.is_closed())
            .map(|(&run, (_, info))| (run, info.clone()))
            .collect()
    }

    /// Joins a town instance that has a free slot, starting one if necessary. Dropping the permit frees the slot.
    pub async fn enter_town(&self, setup: CharacterSetup, wakeup: Arc<Notify>) -> (ConnectionSide, OwnedSemaphorePermit) {
        let (connection_side, instance_side) = player_channel::open(wakeup);
        let request = JoinRequest { seat: None, input: Input::Join(Box::new(setup)), player: instance_side };
        let free_slot = {
            let mut registry = self.registry();
            registry.towns.retain(|(joins, _)| !joins.is_closed());
            registry
                .towns
                .iter()
                .find_map(|(joins, slots)| Some((joins.clone(), slots.clone().try_acquire_owned().ok()?)))
        };
        if let Some((joins, permit)) = free_slot {
            // If the town has just ended, the channel closes and the session tries again.
            let _ = joins.send(request).await;
            return (connection_side, permit);
        }
        let ((joins, requests), slots) =
            (mpsc::channel(JOIN_QUEUE_CAPACITY), Arc::new(Semaphore::new(MAX_TOWN_PLAYERS)));
        let permit = slots.clone().try_acquire_owned().expect("a new town is empty");
        // Queue the first player before the town starts, because an empty town ends.
        let _ = joins.try_send(request);
        let town = Instance::new(Box::new(Town::new(self.content.clone())), Vec::new(), None, self.is_offline);
        self.instance_runtime.spawn(town.run(requests, self.stopping.subscribe()));
        self.registry().towns.push((joins, slots));
        (connection_side, permit)
    }

    /// Joins a run at `seat`. Returns `None` if the run has no instance.
    pub async fn enter_run(&self, run: RunId, seat: Seat, wakeup: Arc<Notify>) -> Option<ConnectionSide> {
        let joins = self.registry().runs.get(&run)?.0.clone();
        let (connection_side, instance_side) = player_channel::open(wakeup);
        joins
            .send(JoinRequest { seat: Some(seat), input: Input::Connected, player: instance_side })
            .await
            .ok()
            .map(|()| connection_side)
    }

    /// Starts a run that the store has opened with this secret. If it cannot start, its players are refunded.
    pub fn begin_run(&self, run: RunId, setup: MatchSetup, Seed(secret): Seed) {
        let (content, local, mut reveal) =
            (self.content.clone(), self.is_offline, SeedReveal { secret, values: Vec::new() });
        let pledge = Pledge {
            run,
            title: setup.title(&content),
            hash: reveal.pledge_hash(&setup.names()),
            roster: setup.names(),
        };
        self.supervise(run, RunInfo::new(&setup, &content), local, async move |run_writer, mut joins| {
            let requests;
            (reveal.values, requests) =
                seed_exchange::collect_contributions(&pledge, &setup.human_seats(), &mut joins).await;
            let header = Header::new(setup, reveal, &content);
            run_writer.open(&header).await?;
            let instance = Instance::new(header.setup.start(content)?, header.setup.bots(), Some(run_writer), local);
            Ok((instance.with_players(requests, pledge), joins))
        });
    }

    /// Recovers the queues and runs that the last process left open. The local player's solo run is resumed, even if
    /// they are now hosting. Everything else is refunded, and every Tower battle is aborted.
    pub async fn recover(&self) -> Result<(), StoreError> {
        self.store.call(|tx| queue_fees::abort(tx).and_then(|()| battles::abort(tx, None))).await?;
        for (run, is_local_run) in self.store.call(runs::list_open).await? {
            let resumed = if is_local_run { self.resume(run).await } else { Err("the server stopped".into()) };
            if let Err(cause) = resumed {
                tracing::info!("run {} is refunded: {cause}", run.0);
                let is_outdated = matches!(cause.downcast_ref(), Some(ReplayError::Rules(_) | ReplayError::Content));
                let refund = if is_outdated { runs::refund_outdated } else { runs::refund };
                self.store.call(move |tx| refund(tx, run)).await?;
            }
        }
        let max_bytes = self.max_replay_bytes();
        self.store.call(move |tx| replays::prune(tx, max_bytes)).await?;
        Ok(())
    }

    /// Rebuilds a run from its replay log and restarts it, or commits its result if the log already has one.
    async fn resume(&self, run: RunId) -> Result<(), BoxError> {
        let log = self.store.call(move |tx| replays::read(tx, run)).await?;
        let Replayed { header, mode, effects, valid_length, .. } = replay(&log, self.content.clone())?;
        let mut sales = Vec::new();
        // The replay log may be ahead of the database.
        for (seat, effect) in effects {
            match effect {
                Effect::Commit(Commit::Sale(item)) => {
                    sales.push((seat, Input::SaleCommitted(item.id)));
                    self.store.call(move |tx| runs::sell(tx, run, &item)).await?;
                }
                Effect::Commit(Commit::Run(settlement)) => {
                    return Ok(self
                        .store
                        .call(move |tx| runs::commit_result(tx, run, seat, &settlement))
                        .await
                        .map(drop)?);
                }
                Effect::Commit(Commit::Arena(result)) => {
                    return Ok(self.store.call(move |tx| arena::commit_result(tx, run, seat, &result)).await?);
                }
                _ => {}
            }
        }
        if sales.len() < self.store.call(move |tx| runs::sale_count(tx, run)).await? as usize {
            return Err("its log ends before a sale".into());
        }
        self.store.call(move |tx| replays::truncate(tx, run, valid_length)).await?;
        let bots = header.setup.bots();
        self.supervise(run, RunInfo::new(&header.setup, &self.content), true, async move |run_writer, joins| {
            Ok((Instance::new(mode, bots, Some(run_writer), true).with_inputs(sales), joins))
        });
        Ok(())
    }

    /// Registers an instance and runs it in its own task. However it ends, even by a panic, the players still inside
    /// are refunded. The exception is a `local` run at shutdown, which is kept so that its player can resume it.
    pub(crate) fn supervise<Ready>(
        &self,
        run: RunId,
        info: RunInfo,
        local: bool,
        prepare: impl FnOnce(RunWriter, JoinReceiver) -> Ready + Send + 'static,
    ) where
        Ready: Future<Output = Result<(Instance, JoinReceiver), BoxError>> + Send,
    {
        let (joins, requests) = mpsc::channel(JOIN_QUEUE_CAPACITY);
        let mut registry = self.registry();
        registry.runs.retain(|_, (joins, _)| !joins.is_closed());
        registry.runs.insert(run, (joins, info));

        let (store, stopping) = (self.store.clone(), self.stopping.subscribe());
        let run_writer = RunWriter::new(store.clone(), self.social.clone(), run, local, self.settings.wipe_cooldowns());
        let (mut stop_signal, max_bytes, instance_runtime) =
            (stopping.clone(), self.max_replay_bytes(), self.instance_runtime.clone());
        let task = tokio::spawn(async move {
            let (instance, requests) = tokio::select! {
                biased;
                () = instance::wait_for_stop(&mut stop_signal) => return Ok(()),
                ready = prepare(run_writer, requests) => ready?,
            };
            Ok(instance_runtime.spawn(instance.run(requests, stop_signal)).await?)
        });
        tokio::spawn(async move {
            let outcome = task.await.unwrap_or_else(|panic| Err(BoxError::from(panic)));
            if let Err(cause) = &outcome {
                metrics::instance_failed();
                tracing::error!("run {} broke down, and its players are refunded: {cause}", run.0);
            }
            let will_resume = local && *stopping.borrow() && outcome.is_ok();
            if !will_resume {
                // Shutdown must not wait for a full disk, so the refund's result is not awaited.
                drop(store.call_with_retries(move |tx| runs::refund(tx, run)).await);
            }
            store
                .call(move |tx| replays::prune(tx, max_bytes))
                .await
                .unwrap_or_else(|error| tracing::error!("{error}"));
        });
    }

    /// Returns the disk budget for replays, in bytes. It is smaller offline, because a handheld's card has other uses.
    fn max_replay_bytes(&self) -> u64 {
        1_000_000
            * u64::from(if self.is_offline {
                self.settings.replay_mb.min(OFFLINE_REPLAY_MB)
            } else {
                self.settings.replay_mb
            })
    }

    fn registry(&self) -> MutexGuard<'_, InstanceRegistry> {
        self.registry.lock()
    }
}
