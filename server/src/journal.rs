//! Persists a run's replay log and results to the store. Nothing here blocks a tick.

use std::time::Duration;

use game::item::Item;
use game::mode::{Effect, Input, Mode, Placing, Seat, Settlement, Verdict};
use game::replay::{Header, Recorder};

use crate::commons;
use crate::store::tower::{Waits, fights};
use crate::store::{RunId, Store, StoreError, Tx, arena, draws, replays, runs};

const SECONDS_A_CHUNK: u32 = 5;
/// How long an instance waits for a commit. After that the run is aborted, but the store keeps retrying the commit.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Journal {
    store: Store,
    commons: commons::Shared,
    run: RunId,
    /// Whether the log must survive a power cut, because the run will be resumed from it.
    durable: bool,
    waits: Waits,
    recorder: Recorder,
}

impl Journal {
    pub fn new(store: Store, commons: commons::Shared, run: RunId, durable: bool, waits: Waits) -> Self {
        Self { store, commons, run, durable, waits, recorder: Recorder::default() }
    }

    /// Stores the secret and contributions that the seed was derived from, and creates the replay log.
    pub async fn open(&self, header: &Header) -> Result<(), StoreError> {
        let (run, draw, bytes) = (self.run, header.draw.clone(), header.bytes());
        self.store.call(move |tx| draws::seal(tx, run, &draw).and_then(|()| replays::create(tx, run, &bytes))).await
    }

    /// Records the inputs of the step that `mode` has just taken. If the store is busy, the next chunk is longer.
    pub fn record(&mut self, inputs: &[(Seat, Input)], effects: &[(Seat, Effect)], mode: &dyn Mode) {
        self.recorder.record(inputs, effects);
        // A resumed run must know of every sale that the store has committed, so the log is written first.
        let has_sale = inputs.iter().any(|(_, input)| matches!(input, Input::Sell(_)));
        if (mode.tick().is_multiple_of(SECONDS_A_CHUNK * mode.tick_rate()) || has_sale && self.durable)
            && let Some(ticket) = self.store.try_reserve()
        {
            let (run, chunk, durable) = (self.run, self.recorder.take(mode), self.durable);
            ticket.post(move |tx| replays::append(tx, run, &chunk, durable));
        }
    }

    /// Writes the rest of the replay log.
    pub async fn finish(self, mode: Box<dyn Mode>) {
        let (run, chunk, durable) = (self.run, self.recorder.finish(mode.as_ref()), self.durable);
        if let Err(error) = self.store.call(move |tx| replays::append(tx, run, &chunk, durable)).await {
            tracing::error!("run {}: {error}", run.0);
        }
    }

    pub fn spend_potion(&self, seat: Seat) {
        let (store, run) = (self.store.clone(), self.run);
        tokio::spawn(async move { commit(&store, run, move |tx| runs::spend_potion(tx, run, seat)).await });
    }

    /// Commits a sale. Resolves to the input that confirms it to the mode, or `None` on failure.
    pub fn sell(&self, item: Item) -> impl Future<Output = Option<Input>> + use<> {
        let (store, run, sold) = (self.store.clone(), self.run, Input::Sold(item.id));
        async move { commit(&store, run, move |tx| runs::sell(tx, run, &item)).await.map(|()| sold) }
    }

    /// Commits a player's dungeon result. Resolves to the input that confirms it to the mode, or `None` on failure.
    pub fn settle(&self, seat: Seat, settlement: Settlement) -> impl Future<Output = Option<Input>> + use<> {
        let (store, commons, run) = (self.store.clone(), self.commons.clone(), self.run);
        async move {
            let owners = commit(&store, run, move |tx| runs::settle(tx, run, seat, &settlement)).await?;
            owners.into_iter().for_each(|owner| commons.lock().refresh(owner));
            Some(Input::Settled)
        }
    }

    /// Commits a player's arena result. Resolves as `commit_run_result` does.
    pub fn place(&self, seat: Seat, placing: Placing) -> impl Future<Output = Option<Input>> + use<> {
        let (store, run) = (self.store.clone(), self.run);
        async move { commit(&store, run, move |tx| arena::place(tx, run, seat, &placing)).await.map(|()| Input::Settled) }
    }

    /// Commits a Tower battle's result. Resolves as `commit_run_result` does.
    pub fn conclude(&self, verdict: Verdict) -> impl Future<Output = Option<Input>> + use<> {
        let (store, commons, run, waits) = (self.store.clone(), self.commons.clone(), self.run, self.waits);
        async move {
            let stir = commit(&store, run, move |tx| fights::conclude(tx, run, &verdict, waits)).await?;
            commons.lock().stir(&stir);
            Some(Input::Settled)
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
