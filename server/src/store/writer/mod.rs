//! The single database writer. It batches queued jobs into one transaction, and replies only after the commit.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use game::content::Content;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::Database;
use super::tx::{Result, StoreError, Tx};
use crate::metrics;

/// How long the store reports itself unhealthy after a failure. On a full disk, small writes may succeed between
/// failures.
const UNHEALTHY_DURATION: Duration = Duration::from_secs(60);
/// The minimum time between two audits triggered by unreadable data, since an audit blocks every job.
const MIN_AUDIT_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// A callback that takes the result of the commit and replies to the job's caller.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;
/// A unit of work. It takes a transaction, or the error that prevented one, and returns its own outcome and its reply.
type Job = Box<dyn FnOnce(Result<&Tx>) -> (Result<()>, Reply) + Send>;

/// A message to the writer.
pub(crate) enum WriterCommand {
    Job(Job),
    Retried(RetriedJob),
    Maintain,
    /// Audits the database file before anything more is written to it.
    CheckFile,
    Close(oneshot::Sender<()>),
}

/// Wraps `work` as a job that is atomic, and that passes its result to `reply` after the commit.
pub(crate) fn make_job<T: Send + 'static>(
    work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    reply: impl FnOnce(Result<T>) + Send + 'static,
) -> Job {
    Box::new(move |tx| {
        let result = tx.and_then(|tx| run_in_savepoint(tx, work));
        (result.as_ref().map(drop).map_err(Clone::clone), Box::new(move |commit| reply(commit.and(result))))
    })
}

/// A factory that makes a job for each attempt. The caller receives the first result that is not `Unavailable`.
pub(crate) struct RetriedJob(Box<dyn Fn() -> Job + Send>);

impl RetriedJob {
    pub fn new<T: Send + 'static>(
        work: impl FnOnce(&Tx) -> Result<T> + Clone + Send + 'static,
        answer: oneshot::Sender<Result<T>>,
    ) -> Self {
        let answer = Arc::new(Mutex::new(Some(answer)));
        Self(Box::new(move || {
            let answer = answer.clone();
            make_job(work.clone(), move |result| {
                if !matches!(result, Err(StoreError::Unavailable(_)))
                    && let Some(answer) = answer.lock().unwrap_or_else(PoisonError::into_inner).take()
                {
                    let _ = answer.send(result);
                }
            })
        }))
    }
}

/// Runs `work` in a savepoint, which is rolled back if it fails or panics.
fn run_in_savepoint<T>(tx: &Tx, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    tx.execute("SAVEPOINT job", [])?;
    let result =
        catch_unwind(AssertUnwindSafe(|| work(tx))).unwrap_or(Err(StoreError::Failed("a job panicked".into())));
    if result.is_err() && !tx.db.is_autocommit() {
        tx.execute("ROLLBACK TO job", [])?;
    }
    let released = tx.execute("RELEASE job", []);
    result.and_then(|value| released.map(|_| value))
}

/// The time and message of the store's last failure.
#[derive(Clone, Default)]
pub(crate) struct StoreHealth(Arc<Mutex<Option<(Instant, String)>>>);

impl StoreHealth {
    pub fn record(&self, error: &StoreError) {
        if !matches!(error, StoreError::Refused(_)) {
            metrics::store_failed();
            self.set(error.to_string());
        }
    }

    fn set(&self, message: String) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), message));
    }

    pub fn recent_error(&self) -> Option<String> {
        let last = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        last.filter(|(when, _)| when.elapsed() < UNHEALTHY_DURATION).map(|(_, cause)| cause)
    }
}

pub(crate) struct Writer {
    database: Database,
    content: Arc<Content>,
    lock_timeout: Duration,
    health: StoreHealth,
    /// The jobs that are waiting to be retried, oldest first.
    retries: VecDeque<RetriedJob>,
    /// The reason that jobs may only read: an earlier job is waiting to be retried, or the database file is missing.
    write_error: Option<StoreError>,
    /// The error from a failed audit. Once it is set no job runs, since restoring a backup would undo the job.
    damage: Option<StoreError>,
    last_audit: Option<Instant>,
    /// The SQL statements committed since the mirror was last updated.
    statements: RefCell<Vec<String>>,
}

impl Writer {
    pub fn new(database: Database, content: Arc<Content>, lock_timeout: Duration, health: StoreHealth) -> Result<Self> {
        database.db.busy_timeout(lock_timeout)?;
        let (retries, write_error, damage, last_audit, statements) = Default::default();
        let writer =
            Self { database, content, lock_timeout, health, retries, write_error, damage, last_audit, statements };
        writer.sync_summary(false);
        Ok(writer)
    }

    /// Runs and drains a batch of commands. Returns the writer, or `None` if the batch closed it.
    pub fn run_batch(mut self, batch: &mut Vec<WriterCommand>) -> Option<Self> {
        let is_closing = batch.iter().any(|command| matches!(command, WriterCommand::Close(_)));
        let is_maintaining = is_closing || batch.iter().any(|command| matches!(command, WriterCommand::Maintain));
        let (mut jobs, mut close_senders) = (Vec::new(), Vec::new());
        if batch.iter().any(|command| matches!(command, WriterCommand::CheckFile)) {
            self.database.mark_file_suspect();
        }
        // Rewriting the whole database is slow, so after a failure the next attempt waits for maintenance.
        if is_maintaining || self.write_error.is_none() || self.database.is_untouched() {
            self.write_error = self.ensure_file_intact().err();
        }
        let is_on_disk = self.write_error.is_none();
        if is_on_disk {
            let retries = std::mem::take(&mut self.retries);
            self.commit(retries.into_iter().map(|retried| ((retried.0)(), Some(retried))).collect());
        }
        for command in batch.drain(..) {
            match command {
                WriterCommand::Job(job) => jobs.push((job, None)),
                WriterCommand::Retried(retried) => jobs.push(((retried.0)(), Some(retried))),
                WriterCommand::Maintain | WriterCommand::CheckFile => {}
                WriterCommand::Close(close_sender) => close_senders.push(close_sender),
            }
        }
        self.commit(jobs);
        if is_on_disk {
            self.database.mark_file_trusted();
        }
        if is_maintaining && !self.statements.get_mut().is_empty() && self.damage.is_none() {
            let damage = self.database.update_mirror(&self.statements.take());
            self.halt_if_damaged(damage);
        }
        if !is_closing {
            return Some(self);
        }
        if self.damage.is_none() {
            self.sync_summary(true);
        }
        // Release the folder's lock first: dropping `close_senders` on return wakes the callers of `close`.
        drop(self);
        None
    }

    /// Rewrites the database file from the open connection if it has been damaged, removed or replaced.
    fn ensure_file_intact(&mut self) -> Result<()> {
        const FILES_LOST: &str = "the database's files were damaged, removed or replaced while it was in use";
        if self.damage.is_some() || self.database.is_intact_on_disk() {
            return Ok(());
        }
        if let Err(error) = self.database.rewrite_file() {
            let error = StoreError::Unavailable(format!("{FILES_LOST}, and cannot be written again: {error:#}"));
            tracing::error!("{error}");
            self.health.record(&error);
            self.halt_if_damaged(self.database.find_damage());
            return Err(error);
        }
        let message = format!("{FILES_LOST}; the open world has been written again, and nothing is lost");
        tracing::error!("{message}");
        self.health.set(message);
        self.sync_summary(false);
        Ok(())
    }

    /// Runs `jobs` in one transaction and replies to each. A job that has a `RetriedJob` is requeued if the store is
    /// unavailable.
    fn commit(&mut self, jobs: Vec<(Job, Option<RetriedJob>)>) {
        if jobs.is_empty() {
            return;
        }
        let (jobs, retries): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let is_retried: Vec<bool> = retries.iter().map(Option::is_some).collect();
        let (committed, outcomes) = self.run_transaction(jobs, &is_retried);
        let mut is_unreadable = false;
        for ((outcome, reply), retry) in outcomes.into_iter().zip(retries) {
            match (committed.clone().and(outcome), retry) {
                (Err(StoreError::Damaged(_)), _) => is_unreadable = true,
                (Err(error @ StoreError::Unavailable(_)), Some(retry)) => {
                    if self.health.recent_error() != Some(error.to_string()) {
                        tracing::error!("{error}; trying again");
                    }
                    self.health.record(&error);
                    self.write_error = Some(error);
                    self.retries.push_back(retry);
                }
                (Err(error), Some(_)) => tracing::error!("{error}"),
                _ => {}
            }
            reply(committed.clone());
        }
        if is_unreadable && self.damage.is_none() && self.last_audit.is_none_or(|at| at.elapsed() >= MIN_AUDIT_INTERVAL)
        {
            self.last_audit = Some(Instant::now());
            self.halt_if_damaged(self.database.find_damage());
        }
    }

    /// Returns the result of the commit, and each job's own outcome and reply.
    fn run_transaction(&self, jobs: Vec<Job>, is_retried: &[bool]) -> (Result<()>, Vec<(Result<()>, Reply)>) {
        let Database { db, folder, clock, wall_clock, .. } = &self.database;
        let statements = self.database.is_mirrored().then_some(&self.statements);
        let tx = Tx { db, folder, now: clock.now(), content: &self.content, write_error: None, statements };
        let (changes_before, statements_before) = (db.total_changes(), self.statements.borrow().len());
        let mut begun = self.begin();
        let mut write_error = self.write_error.clone();
        let mut outcomes = Vec::with_capacity(jobs.len());
        for (job, &is_retried) in jobs.into_iter().zip(is_retried) {
            let statements_so_far = self.statements.borrow().len();
            let tx = Tx { write_error: write_error.as_ref(), ..tx };
            let (outcome, reply) = job(begun.clone().map(|()| &tx));
            if let Err(error) = &outcome {
                self.statements.borrow_mut().truncate(statements_so_far);
                if is_retried && matches!(error, StoreError::Unavailable(_)) {
                    write_error = Some(error.clone());
                }
            }
            // On a full disk SQLite rolls the transaction back by itself, and the next job would then autocommit.
            if db.is_autocommit() {
                begun = begun.and(outcome.clone()).and(Err(StoreError::Unavailable("a write was undone".into())));
            }
            outcomes.push((outcome, reply));
        }
        let has_changed = db.total_changes() != changes_before;
        let committed = begun.and_then(|()| {
            if has_changed {
                let sql = "UPDATE world SET game_time = ?, wall_time = ?, generation = generation + 1";
                tx.execute(sql, [tx.now, wall_clock()])?;
            }
            tx.execute("COMMIT", []).map(drop)
        });
        if !db.is_autocommit()
            && let Err(error) = tx.execute("ROLLBACK", [])
        {
            tracing::error!("{error}");
        }
        if committed.is_err() || !has_changed {
            self.statements.borrow_mut().truncate(statements_before);
        } else if let Err(error) = self.database.write_summary(&self.content, false) {
            tracing::warn!("the world's summary could not be written: {error:#}");
        }
        (committed, outcomes)
    }

    /// Begins a write transaction, or a deferred one if another program holds the lock, so that jobs can still read and
    /// players can rejoin their runs. The busy timeout is zero until the lock is released, or every read would wait.
    fn begin(&self) -> Result<()> {
        if let Some(damage) = &self.damage {
            return Err(damage.clone());
        }
        let db = &self.database.db;
        let execute = |sql| db.prepare_cached(sql).and_then(|mut statement| statement.execute([]));
        let locked = execute("BEGIN IMMEDIATE");
        let _ = db.busy_timeout(if locked.is_ok() { self.lock_timeout } else { Duration::ZERO });
        Ok(locked.or_else(|_| execute("BEGIN")).map(drop)?)
    }

    fn halt_if_damaged(&mut self, damage: Option<String>) {
        if let Some(damage) = damage.map(StoreError::Damaged) {
            tracing::error!("{damage}");
            self.damage = Some(damage);
        }
    }

    fn sync_summary(&self, is_closed: bool) {
        if let Err(error) = self.database.write_summary(&self.content, is_closed).and_then(|file| Ok(file.sync_all()?))
        {
            tracing::warn!("the world's summary could not be written: {error:#}");
        }
    }
}
