//! `Store`: the async handle through which the server queues jobs for the database writer.

use std::sync::Arc;
use std::time::Duration;

use game::content::Content;
use tokio::sync::{mpsc, oneshot};
use tokio::time::MissedTickBehavior;

use super::db::Database;
use super::tx::{Result, StoreError, Tx};
use super::worker::{Health, Order, RetriedJob, Worker, job};

const WAITING_JOBS: usize = 1024;
const JOBS_A_COMMIT: usize = 64;
/// How long a commit waits for another program to release the database's lock.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);
/// How often the writer checks that its files are in place, retries jobs and updates the SD card's mirror.
const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(1);

/// Where the database writer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// On a dedicated thread, so that no tick waits for the disk.
    OwnThread,
    /// As a tokio task, so that a test can run the whole server on one thread.
    Task,
}

/// A cloneable handle to the database writer.
#[derive(Clone)]
pub(crate) struct Store {
    orders: mpsc::Sender<Order>,
    health: Health,
}

impl Store {
    pub fn start(database: Database, content: Arc<Content>, writer: Writer) -> Result<Self> {
        // A task must not block, and no other task could release the lock while it did.
        let patience = if writer == Writer::Task { Duration::ZERO } else { LOCK_PATIENCE };
        let ((sender, mut orders), health) = (mpsc::channel(WAITING_JOBS), Health::default());
        let mut worker = Some(Worker::new(database, content, patience, health.clone())?);
        let mut batch = Vec::new();
        match writer {
            Writer::OwnThread => drop(std::thread::Builder::new().name("store".into()).spawn(move || {
                while worker.is_some() && orders.blocking_recv_many(&mut batch, JOBS_A_COMMIT) > 0 {
                    worker = worker.and_then(|worker| worker.work(&mut batch));
                }
            })?),
            Writer::Task => drop(tokio::spawn(async move {
                while worker.is_some() && orders.recv_many(&mut batch, JOBS_A_COMMIT).await > 0 {
                    worker = worker.and_then(|worker| worker.work(&mut batch));
                }
            })),
        }
        tokio::spawn(order_maintenance(sender.downgrade()));
        Ok(Self { orders: sender, health })
    }

    /// Runs `work`, and returns its result once it is committed to disk. If `work` fails, it has changed nothing.
    pub async fn call<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        self.order(Order::Job(job(work, |result| drop(answer.send(result))))).await;
        wait_for(answered).await.inspect_err(|error| self.health.note(error))
    }

    /// Queues `work`, and returns a future for its result. While the store is unavailable the job is retried, whether or
    /// not that future is kept, and no later job may write before it.
    pub async fn call_with_retries<T: Send + 'static, Work>(
        &self,
        work: Work,
    ) -> impl Future<Output = Result<T>> + use<T, Work>
    where
        Work: FnOnce(&Tx) -> Result<T> + Clone + Send + 'static,
    {
        let (answer, answered) = oneshot::channel();
        self.order(Order::Retried(RetriedJob::new(work, answer))).await;
        wait_for(answered)
    }

    /// Returns the reason that the world cannot be saved, or recently could not be.
    pub async fn trouble(&self) -> Option<String> {
        // This probe takes the write lock but writes nothing. `call` records any failure.
        let _ = self.call(|tx| tx.run("UPDATE world SET id = id WHERE false", [])).await;
        self.health.trouble()
    }

    /// Asks the writer to audit its file. A damaged file is rewritten from the open connection; if that fails, the
    /// store halts.
    pub async fn check_file(&self) {
        self.order(Order::CheckFile).await;
    }

    /// Returns the number of queued jobs.
    pub fn backlog(&self) -> usize {
        self.orders.max_capacity() - self.orders.capacity()
    }

    /// Reserves a queue slot for a fire-and-forget job, without waiting. Returns `None` if the queue is full.
    pub fn try_reserve(&self) -> Option<Ticket<'_>> {
        self.orders.try_reserve().ok().map(Ticket)
    }

    /// Closes the store. Returns when the queued jobs are done and the data folder is unlocked.
    pub async fn close(&self) {
        let (closed, done) = oneshot::channel();
        self.order(Order::Close(closed)).await;
        let _ = done.await;
    }

    /// Queues a command. If the store has closed, the command is dropped without a reply.
    async fn order(&self, order: Order) {
        let _ = self.orders.send(order).await;
    }
}

async fn wait_for<T>(answer: oneshot::Receiver<Result<T>>) -> Result<T> {
    answer.await.unwrap_or_else(|_| Err(StoreError::Unavailable("the server is stopping".into())))
}

async fn order_maintenance(orders: mpsc::WeakSender<Order>) {
    let mut ticks = tokio::time::interval(MAINTENANCE_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        let Some(orders) = orders.upgrade() else { return };
        if orders.send(Order::Maintain).await.is_err() {
            return;
        }
    }
}

/// A reserved slot in the writer's queue.
pub(crate) struct Ticket<'a>(mpsc::Permit<'a, Order>);

impl Ticket<'_> {
    /// Queues `work`. A failure is logged.
    pub fn post(self, work: impl FnOnce(&Tx) -> Result<()> + Send + 'static) {
        self.0.send(Order::Job(job(work, |result| result.unwrap_or_else(|error| tracing::error!("{error}")))));
    }
}
