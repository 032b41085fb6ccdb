//! `Store`: the async handle through which the server queues jobs for the database writer.

use std::sync::Arc;
use std::time::Duration;

use game::content::Content;
use tokio::sync::{mpsc, oneshot};
use tokio::time::MissedTickBehavior;

use super::database::Database;
use super::health::StoreHealth;
use super::job::{RetryableJob, make_job};
use super::{Writer, WriterCommand};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, StoreError};

const MAX_QUEUED_JOBS: usize = 1024;
const MAX_JOBS_PER_COMMIT: usize = 64;
/// How long a commit waits for another program to release the database's lock.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);
/// How often the writer checks that its files are in place, retries jobs and updates the SD card's mirror.
const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(1);

/// Where the database writer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriterMode {
    /// On a dedicated thread, so that no tick waits for the disk.
    OwnThread,
    /// As a tokio task, so that a test can run the whole server on one thread.
    Task,
}

/// A cloneable handle to the database writer.
#[derive(Clone)]
pub(crate) struct Store {
    commands: mpsc::Sender<WriterCommand>,
    health: StoreHealth,
}

impl Store {
    pub fn start(database: Database, content: Arc<Content>, mode: WriterMode) -> Result<Self> {
        // As a task, the writer never waits for the database's lock. Waiting would block the test's only thread, so the
        // lock's holder could not release it.
        let lock_timeout = if mode == WriterMode::Task { Duration::ZERO } else { LOCK_TIMEOUT };
        let (sender, mut commands) = mpsc::channel(MAX_QUEUED_JOBS);
        let health = StoreHealth::default();
        let mut writer = Some(Writer::new(database, content, lock_timeout, health.clone())?);
        let mut batch = Vec::new();
        match mode {
            WriterMode::OwnThread => drop(std::thread::Builder::new().name("store".into()).spawn(move || {
                while writer.is_some() && commands.blocking_recv_many(&mut batch, MAX_JOBS_PER_COMMIT) > 0 {
                    writer = writer.and_then(|writer| writer.run_batch(&mut batch));
                }
            })?),
            WriterMode::Task => drop(tokio::spawn(async move {
                while writer.is_some() && commands.recv_many(&mut batch, MAX_JOBS_PER_COMMIT).await > 0 {
                    writer = writer.and_then(|writer| writer.run_batch(&mut batch));
                }
            })),
        }
        tokio::spawn(schedule_maintenance(sender.downgrade()));
        Ok(Self { commands: sender, health })
    }

    /// Runs `work`, and returns its result once it is committed to disk. If `work` fails, its database writes are
    /// rolled back.
    pub async fn call<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        self.send(WriterCommand::Job(make_job(work, |result| drop(answer.send(result))))).await;
        await_result(answered).await.inspect_err(|error| self.health.record(error))
    }

    /// Queues `work`, and returns a future for its result. While the store is unavailable the job is retried, even if
    /// that future is dropped, and later jobs may read but not write.
    pub async fn call_with_retries<T: Send + 'static, Work>(
        &self,
        work: Work,
    ) -> impl Future<Output = Result<T>> + use<T, Work>
    where
        Work: FnOnce(&Tx) -> Result<T> + Clone + Send + 'static,
    {
        let (answer, answered) = oneshot::channel();
        self.send(WriterCommand::Retried(RetryableJob::new(work, answer))).await;
        await_result(answered)
    }

    /// Tries a write that changes nothing, and returns the store's last error if there was one in the past minute.
    pub async fn health_error(&self) -> Option<String> {
        // This probe takes the write lock but writes nothing. `call` records any failure.
        let _ = self.call(|tx| tx.execute("UPDATE world SET id = id WHERE false", [])).await;
        self.health.recent_error()
    }

    /// Asks the writer to audit its file. A damaged file is rewritten from the open connection. If that fails, the
    /// store is read-only until a later attempt succeeds, or halts if the connection's data is damaged too.
    pub async fn check_file(&self) {
        self.send(WriterCommand::CheckFile).await;
    }

    /// Returns the number of queued jobs.
    pub fn backlog(&self) -> usize {
        self.commands.max_capacity() - self.commands.capacity()
    }

    /// Reserves a queue slot for a fire-and-forget job, without waiting. Returns `None` if the queue is full.
    pub fn try_reserve(&self) -> Option<JobPermit<'_>> {
        self.commands.try_reserve().ok().map(JobPermit)
    }

    /// Closes the store. Returns when the queued jobs are done and the data folder is unlocked.
    pub async fn close(&self) {
        let (closed, done) = oneshot::channel();
        self.send(WriterCommand::Close(closed)).await;
        let _ = done.await;
    }

    /// Queues a command. If the store has closed, the command is dropped without a reply.
    async fn send(&self, command: WriterCommand) {
        let _ = self.commands.send(command).await;
    }
}

async fn await_result<T>(answer: oneshot::Receiver<Result<T>>) -> Result<T> {
    answer.await.unwrap_or_else(|_| Err(StoreError::Unavailable("the server is stopping".into())))
}

async fn schedule_maintenance(commands: mpsc::WeakSender<WriterCommand>) {
    let mut ticks = tokio::time::interval(MAINTENANCE_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        let Some(commands) = commands.upgrade() else { return };
        if commands.send(WriterCommand::Maintain).await.is_err() {
            return;
        }
    }
}

/// A reserved slot in the writer's queue.
pub(crate) struct JobPermit<'a>(mpsc::Permit<'a, WriterCommand>);

impl JobPermit<'_> {
    /// Queues `work`. A failure is logged.
    pub fn submit(self, work: impl FnOnce(&Tx) -> Result<()> + Send + 'static) {
        self.0.send(WriterCommand::Job(make_job(work, |result| {
            if let Err(error) = result {
                tracing::error!("{error}");
            }
        })));
    }
}
