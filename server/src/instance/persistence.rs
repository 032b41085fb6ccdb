//! Persists a run's replay log and results to the store. Nothing here blocks a tick.

use std::time::Duration;

use game::mode::replay::{Header, Recorder};
use game::mode::{Commit, Effect, GameMode, Input, Seat};
use protocol::Command;

use crate::social;
use crate::store::runs::{self, replays, seeds};
use crate::store::tower::{WipeCooldowns, battles};
use crate::store::{RunId, Store, StoreError, Tx, arena};

const CHUNK_INTERVAL_SECS: u32 = 5;
/// How long an instance waits for a commit. After that the run is aborted, but the store keeps retrying the commit.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct RunWriter {
    store: Store,
    social: social::SocialHandle,
    run: RunId,
    /// Whether the log must survive a power cut, because the run will be resumed from it.
    durable: bool,
    cooldowns: WipeCooldowns,
    recorder: Recorder,
}

impl RunWriter {
    pub fn new(
        store: Store,
        social: social::SocialHandle,
        run: RunId,
        durable: bool,
        cooldowns: WipeCooldowns,
    ) -> Self {
        Self { store, social, run, durable, cooldowns, recorder: Recorder::default() }
    }

    /// Stores the secret and contributions that the seed was derived from, and creates the replay log.
    pub async fn open(&self, header: &Header) -> Result<(), StoreError> {
        let (run, reveal, bytes) = (self.run, header.draw.clone(), header.to_bytes());
        self.store
            .call(move |tx| {
                seeds::record_contributions(tx, run, &reveal).and_then(|()| replays::create(tx, run, &bytes))
            })
            .await
    }

    /// Records the inputs of the step that `mode` has just taken. If the store is busy, the next chunk is longer.
    pub fn record(&mut self, inputs: &[(Seat, Input)], effects: &[(Seat, Effect)], mode: &dyn GameMode) {
        self.recorder.record(inputs, effects);
        // A resumed run must know of every sale that the store has committed, so the log is written first.
        let has_sale = inputs.iter().any(|(_, input)| matches!(input, Input::Command(Command::Sell(_))));
        if (mode.tick().is_multiple_of(CHUNK_INTERVAL_SECS * mode.tick_rate()) || has_sale && self.durable)
            && let Some(slot) = self.store.try_reserve()
        {
            let (run, chunk, durable) = (self.run, self.recorder.take_chunk(mode), self.durable);
            slot.submit(move |tx| replays::append(tx, run, &chunk, durable));
        }
    }

    /// Writes the rest of the replay log.
    pub async fn finish(self, mode: Box<dyn GameMode>) {
        let (run, chunk, durable) = (self.run, self.recorder.finish(mode.as_ref()), self.durable);
        if let Err(error) = self.store.call(move |tx| replays::append(tx, run, &chunk, durable)).await {
            tracing::error!("run {}: {error}", run.0);
        }
    }

    /// Writes `change` to the store. Resolves to `None` on failure.
    pub fn commit(&self, seat: Seat, change: Commit) -> impl Future<Output = Option<()>> + use<> {
        let Self { run, cooldowns, .. } = *self;
        let store = self.store.clone();
        let social = self.social.clone();
        async move {
            match change {
                Commit::PotionSpent => commit(&store, run, move |tx| runs::spend_potion(tx, run, seat)).await?,
                Commit::Sale(item) => commit(&store, run, move |tx| runs::sell(tx, run, &item)).await?,
                Commit::Run(result) => {
                    for owner in commit(&store, run, move |tx| runs::commit_result(tx, run, seat, &result)).await? {
                        social.lock().mark_profile_dirty(owner);
                    }
                }
                Commit::Arena(result) => {
                    commit(&store, run, move |tx| arena::commit_result(tx, run, seat, &result)).await?
                }
                Commit::Battle(result) => {
                    let change =
                        commit(&store, run, move |tx| battles::commit_result(tx, run, &result, cooldowns)).await?;
                    social.lock().apply_tower_change(&change);
                }
            }
            Some(())
        }
    }
}

/// Runs a store job with retries. Returns `None` if it fails or takes longer than `COMMIT_TIMEOUT`.
async fn commit<T: Send + 'static>(
    store: &Store,
    run: RunId,
    job: impl FnOnce(&Tx) -> Result<T, StoreError> + Clone + Send + 'static,
) -> Option<T> {
    let result = tokio::time::timeout(COMMIT_TIMEOUT, store.call_with_retries(job).await).await.ok()?;
    result.inspect_err(|error| tracing::error!("run {} is called off: {error}", run.0)).ok()
}
