//! The one writer. It runs the jobs that are waiting in one transaction, and answers none before the commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use game::content::Content;
use tokio::sync::{mpsc, oneshot};

use super::backups;
use super::database::{Database, Medium};
use super::tx::{Result, StoreError, Tx};

const WAITING_JOBS: usize = 1024;
const JOBS_A_COMMIT: usize = 64;

/// Tells a job's caller whether the commit held.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;
/// Is given a transaction, or the reason that none could begin.
type Job = Box<dyn FnOnce(Result<&Tx>) -> Reply + Send>;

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
pub(crate) struct Store(mpsc::Sender<Order>);

impl Store {
    pub fn start(database: Database, content: Arc<Content>, writer: Writer) -> std::io::Result<Self> {
        let (sender, mut orders) = mpsc::channel(WAITING_JOBS);
        let mut worker = Some(Worker { database, content });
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
        Ok(Self(sender))
    }

    /// Runs `work` and returns its result once that is on the disk. If `work` fails, it has changed nothing.
    pub async fn call<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let job = job(work, |result| drop(answer.send(result)));
        let closed = || StoreError::Failed("the server is stopping".into());
        self.0.send(Order::Job(job)).await.map_err(|_| closed())?;
        answered.await.unwrap_or_else(|_| Err(closed()))
    }

    /// A place in the queue for a job that nobody waits for, if there is one right now.
    pub fn try_reserve(&self) -> Option<Ticket<'_>> {
        self.0.try_reserve().ok().map(Ticket)
    }

    /// On a card, refreshes a backup after the jobs that are already waiting.
    pub async fn back_up(&self) {
        // A closed store has nothing new to back up.
        let _ = self.0.send(Order::BackUp).await;
    }

    /// Returns when the jobs that were waiting are done and the folder is free.
    pub async fn close(&self) {
        let (closed, done) = oneshot::channel();
        if self.0.send(Order::Close(closed)).await.is_ok() {
            let _ = done.await;
        }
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
        Box::new(move |commit| reply(commit.and(result)))
    })
}

fn atomically<T>(tx: &Tx, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    // After a full disk SQLite ends the transaction by itself, and a savepoint would then commit on its own.
    if tx.db.is_autocommit() {
        return Err(StoreError::Failed("an earlier write failed".into()));
    }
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
        let begun = tx.run("BEGIN IMMEDIATE", []);
        let replies: Vec<Reply> = jobs.into_iter().map(|job| job(begun.clone().map(|_| &tx))).collect();
        let committed = begun.and_then(|_| {
            if db.total_changes() != changes_before && !db.is_autocommit() {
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
