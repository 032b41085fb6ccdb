//! Persists a run's replay log and commits to the store. Nothing here blocks a tick.

use std::sync::Arc;
use std::time::Duration;

use game::mode::replay::{Header, Recorder};
use game::mode::{Commit, Effect, GameMode, Input, Seat};
use protocol::{Command, RunId};

use crate::social::{Social, SocialHandle};
use crate::store::runs::{replays, seeds};
use crate::store::{Store, StoreError, Tx};

const CHUNK_INTERVAL_SECS: u32 = 5;
/// How long an instance waits for a sale or a result to be committed. After that the run is aborted, but the store
/// keeps retrying the commit.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(30);

/// What to do, if anything, once a commit is on disk, such as notifying the players whom it affects.
pub(crate) type AfterCommit = Option<Box<dyn FnOnce(&Social) + Send>>;

/// The store jobs that depend on a run's mode.
pub(crate) trait ModePersistence: Send + Sync {
    /// Writes a commit, for a live instance or for one that is being recovered.
    fn write_commit(&self, tx: &Tx, run: RunId, seat: Seat, commit: &Commit) -> Result<AfterCommit, StoreError>;

    /// At start-up, aborts the open runs of modes that cannot resume after a restart, such as Tower battles.
    fn abort_unresumable(&self, tx: &Tx) -> Result<(), StoreError>;
}

/// Writes one run's replay log and commits to the store.
pub(crate) struct RunWriter {
    store: Store,
    social: SocialHandle,
    modes: Arc<dyn ModePersistence>,
    run: RunId,
    /// Whether the replay log must survive a power cut, because the run will be resumed from it.
    is_durable: bool,
    recorder: Recorder,
}

impl RunWriter {
    pub fn new(
        store: Store,
        social: SocialHandle,
        modes: Arc<dyn ModePersistence>,
        run: RunId,
        is_durable: bool,
    ) -> Self {
        Self { store, social, modes, run, is_durable, recorder: Recorder::default() }
    }

    /// Stores the players' contributions to the seed, and creates the replay log with `header`.
    pub async fn start_replay(&self, header: &Header) -> Result<(), StoreError> {
        let run = self.run;
        let reveal = header.reveal.clone();
        let bytes = header.to_bytes();
        let job = move |tx: &Tx| {
            seeds::record_contributions(tx, run, &reveal)?;
            replays::create(tx, run, &bytes)
        };
        self.store.call(job).await
    }

    /// Records the step that `mode` has just taken, and periodically appends a chunk to the replay log. If the store's
    /// queue is full, the steps wait for the next chunk.
    pub fn record(&mut self, inputs: &[(Seat, Input)], effects: &[(Seat, Effect)], mode: &dyn GameMode) {
        let Self { run, is_durable, .. } = *self;
        self.recorder.record(inputs, effects);
        // A resumed run must know of every item sale that the store has committed, so a sale flushes the log first.
        let has_sale = inputs.iter().any(|(_, input)| matches!(input, Input::Command(Command::Sell(_))));
        if (mode.tick().is_multiple_of(CHUNK_INTERVAL_SECS * mode.tick_rate()) || has_sale && is_durable)
            && let Some(slot) = self.store.try_reserve()
        {
            let chunk = self.recorder.take_chunk(mode);
            slot.submit(move |tx| replays::append(tx, run, &chunk, is_durable));
        }
    }

    /// Writes the rest of the replay log.
    pub async fn finish(self, mode: Box<dyn GameMode>) {
        let Self { run, is_durable, .. } = self;
        let chunk = self.recorder.finish(mode.as_ref());
        if let Err(error) = self.store.call(move |tx| replays::append(tx, run, &chunk, is_durable)).await {
            tracing::error!("run {}: {error}", run.0);
        }
    }

    /// Writes `commit` to the store, with retries. Resolves to `None` if it fails or exceeds `COMMIT_TIMEOUT`.
    pub fn commit(&self, seat: Seat, commit: Commit) -> impl Future<Output = Option<()>> + use<> {
        let run = self.run;
        let store = self.store.clone();
        let social = self.social.clone();
        let modes = self.modes.clone();
        async move {
            let written = store.call_with_retries(move |tx| modes.write_commit(tx, run, seat, &commit)).await;
            match tokio::time::timeout(COMMIT_TIMEOUT, written).await {
                Ok(Ok(after_commit)) => {
                    if let Some(after_commit) = after_commit {
                        after_commit(&social.lock());
                    }
                    return Some(());
                }
                Ok(Err(error)) => tracing::error!("run {}: a commit failed: {error}", run.0),
                Err(_) => tracing::error!("run {}: a commit has taken over {COMMIT_TIMEOUT:?}", run.0),
            }
            None
        }
    }
}
