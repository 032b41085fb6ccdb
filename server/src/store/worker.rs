//! The one writer. It runs the jobs that are waiting in one transaction, and answers none before the commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use game::content::Content;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::backups;
use super::database::{Database, Medium};
use super::tx::{Result, StoreError, Tx};
use crate::meters;

const WAITING_JOBS: usize = 1024;
const JOBS_A_COMMIT: usize = 64;
/// How long a commit waits for another program to let go of the database.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);
/// How long a failure counts against the store's health. On a full disk small writes may succeed between them.
const TROUBLE_LASTS: Duration = Duration::from_secs(60);

/// Tells a job's caller whether the commit held.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;
/// Is given a transaction, or the reason that none could begin. Says at once whether it failed.
type Job = Box<dyn FnOnce(Result<&Tx>) -> (Result<()>, Reply) + Send>;

enum Order {
    Job(Job),
    BackUp,
    Close(oneshot::Sender<()>),
}

/// Where the writer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// Apart from the ticks, so that none waits for the disk.
    OwnThread,
    /// Among the other tasks, so that a test runs the whole server on one thread.
    Task,
}

#[derive(Clone)]
pub(crate) struct Store {
    orders: mpsc::Sender<Order>,
    last_failure: Arc<Mutex<Option<(Instant, String)>>>,
}

impl Store {
    pub fn start(database: Database, content: Arc<Content>, writer: Writer) -> Result<Self> {
        // A task must not block, and no other task could let go of the lock meanwhile.
        let patience = if writer == Writer::Task { Duration::ZERO } else { LOCK_PATIENCE };
        database.db.busy_timeout(patience)?;
        let (sender, mut orders) = mpsc::channel(WAITING_JOBS);
        let mut worker = Some(Worker { database, content, patience });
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
        Ok(Self { orders: sender, last_failure: Arc::default() })
    }

    /// Runs `work` and returns its result once that is on the disk. If `work` fails, it has changed nothing.
    pub async fn call<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        // If the store has closed, the job is dropped unanswered.
        self.order(Order::Job(job(work, |result| drop(answer.send(result))))).await;
        let result = answered.await.unwrap_or_else(|_| Err(StoreError::Failed("the server is stopping".into())));
        result.inspect_err(|error| self.note(error))
    }

    /// Why the world cannot be saved, or lately could not.
    pub async fn trouble(&self) -> Option<String> {
        // It needs the lock, and wears nothing out. A failure is noted like any other.
        let _ = self.call(|tx| tx.run("UPDATE world SET id = id WHERE false", [])).await;
        self.last_failure().clone().filter(|(when, _)| when.elapsed() < TROUBLE_LASTS).map(|(_, cause)| cause)
    }

    /// How many jobs are waiting.
    pub fn backlog(&self) -> usize {
        self.orders.max_capacity() - self.orders.capacity()
    }

    /// A place in the queue for a job that nobody waits for, if there is one right now.
    pub fn try_reserve(&self) -> Option<Ticket<'_>> {
        self.orders.try_reserve().ok().map(Ticket)
    }

    /// On a card, refreshes a backup after the jobs that are already waiting.
    pub async fn back_up(&self) {
        self.order(Order::BackUp).await;
    }

    /// Returns when the jobs that were waiting are done and the folder is free.
    pub async fn close(&self) {
        let (closed, done) = oneshot::channel();
        self.order(Order::Close(closed)).await;
        let _ = done.await;
    }

    async fn order(&self, order: Order) {
        let _ = self.orders.send(order).await;
    }

    fn note(&self, error: &StoreError) {
        if let StoreError::Failed(_) = error {
            meters::store_failed();
            *self.last_failure() = Some((Instant::now(), error.to_string()));
        }
    }

    fn last_failure(&self) -> MutexGuard<'_, Option<(Instant, String)>> {
        self.last_failure.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Ticket<'a>(mpsc::Permit<'a, Order>);

impl Ticket<'_> {
    /// Queues `work`. A failure is logged.
    pub fn post(self, work: impl FnOnce(&Tx) -> Result<()> + Send + 'static) {
        self.0.send(Order::Job(job(work, |result| result.unwrap_or_else(|error| tracing::error!("{error}")))));
    }
}

fn job<T: Send + 'static>(
    work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    reply: impl FnOnce(Result<T>) + Send + 'static,
) -> Job {
    Box::new(move |tx| {
        let result = tx.and_then(|tx| atomically(tx, work));
        (result.as_ref().map(drop).map_err(Clone::clone), Box::new(move |commit| reply(commit.and(result))))
    })
}

fn atomically<T>(tx: &Tx, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    tx.run("SAVEPOINT job", [])?;
    let result =
        catch_unwind(AssertUnwindSafe(|| work(tx))).unwrap_or(Err(StoreError::Failed("a job panicked".into())));
    if result.is_err() && !tx.db.is_autocommit() {
        tx.run("ROLLBACK TO job", [])?;
    }
    let released = tx.run("RELEASE job", []);
    result.and_then(|value| released.map(|_| value))
}

struct Worker {
    database: Database,
    content: Arc<Content>,
    patience: Duration,
}

impl Worker {
    /// Returns the worker unless it was told to close.
    fn work(self, batch: &mut Vec<Order>) -> Option<Self> {
        let (mut jobs, mut back_up, mut closers) = (Vec::new(), false, Vec::new());
        for order in batch.drain(..) {
            match order {
                Order::Job(job) => jobs.push(job),
                Order::BackUp => back_up = self.database.medium == Medium::Card,
                Order::Close(closer) => closers.push(closer),
            }
        }
        self.commit(jobs);
        if back_up && let Err(error) = backups::rotate(&self.database.db, &self.database.folder) {
            tracing::error!("the world could not be backed up: {error:#}");
        }
        if closers.is_empty() {
            return Some(self);
        }
        // The folder must be free before the closers, dropped on return, wake their callers.
        drop(self);
        None
    }

    fn commit(&self, jobs: Vec<Job>) {
        let Database { db, folder, clock, calendar, .. } = &self.database;
        let tx = Tx { db, folder, now: clock.now(), content: &self.content };
        let changes_before = db.total_changes();
        // If another program has the lock, jobs can still read, and players can still get back into their runs. Until it
        // lets go nothing waits for it again, or each read would.
        let locked = tx.run("BEGIN IMMEDIATE", []);
        let _ = db.busy_timeout(if locked.is_ok() { self.patience } else { Duration::ZERO });
        let mut begun = locked.or_else(|_| tx.run("BEGIN", [])).map(drop);
        let mut replies = Vec::with_capacity(jobs.len());
        for job in jobs {
            let (outcome, reply) = job(begun.clone().map(|()| &tx));
            replies.push(reply);
            // After a full disk SQLite ends the transaction by itself, and the next job would then commit on its own.
            if db.is_autocommit() {
                begun = begun.and(outcome).and(Err(StoreError::Failed("a write was undone".into())));
            }
        }
        let committed = begun.and_then(|()| {
            if db.total_changes() != changes_before {
                tx.run(
                    "UPDATE world SET game_time = ?, wall_time = ?, generation = generation + 1",
                    [tx.now, calendar()],
                )?;
            }
            tx.run("COMMIT", []).map(drop)
        });
        if !db.is_autocommit()
            && let Err(error) = tx.run("ROLLBACK", [])
        {
            tracing::error!("{error}");
        }
        replies.into_iter().for_each(|reply| reply(committed.clone()));
    }
}
