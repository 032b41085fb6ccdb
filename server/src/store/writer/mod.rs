//! The single database writer. It batches queued jobs into one transaction, and replies only after the commit.

pub mod database;
pub mod handle;
mod health;
mod job;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use game::content::Content;
use tokio::sync::oneshot;
use tokio::time::Instant;

use self::database::Database;
use self::health::StoreHealth;
use self::job::{Job, JobOutcome, RetryableJob};
use super::db::tx::Tx;
use super::error::{Result, StoreError};

/// The minimum time between two audits triggered by unreadable data, since an audit blocks every job.
const MIN_AUDIT_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// A message to the writer.
enum WriterCommand {
    Job(Job),
    Retried(RetryableJob),
    Maintain,
    /// A request to audit the database file before anything more is written to it.
    CheckFile,
    Close(oneshot::Sender<()>),
}

/// One execution of a job. A `RetryableJob` may have several.
struct Attempt {
    job: Job,
    /// The factory for the next attempt. `None` if the job is not retried when the store is unavailable.
    retry: Option<RetryableJob>,
}

impl From<RetryableJob> for Attempt {
    fn from(retried: RetryableJob) -> Self {
        Self { job: retried.next_job(), retry: Some(retried) }
    }
}

/// An attempt that has run, and whose caller has not had its reply.
struct FinishedAttempt {
    outcome: JobOutcome,
    retry: Option<RetryableJob>,
}

struct FinishedTransaction {
    commit_result: Result<()>,
    attempts: Vec<FinishedAttempt>,
}

struct Writer {
    database: Database,
    content: Arc<Content>,
    lock_timeout: Duration,
    health: StoreHealth,
    /// The jobs that are waiting to be retried, oldest first.
    retries: VecDeque<RetryableJob>,
    /// Why the store is read-only, if it is: an earlier job is waiting to be retried, or the database file is lost or
    /// damaged and could not be rewritten.
    write_error: Option<StoreError>,
    /// The error from a failed audit. Once it is set every job fails, because the world must be restored from a backup,
    /// which would undo any further writes.
    halt_error: Option<StoreError>,
    last_audit: Option<Instant>,
    /// The SQL statements committed since the mirror was last updated.
    statement_log: RefCell<Vec<String>>,
}

impl Writer {
    fn new(database: Database, content: Arc<Content>, lock_timeout: Duration, health: StoreHealth) -> Result<Self> {
        database.db.busy_timeout(lock_timeout)?;
        let writer = Self {
            database,
            content,
            lock_timeout,
            health,
            retries: VecDeque::new(),
            write_error: None,
            halt_error: None,
            last_audit: None,
            statement_log: RefCell::default(),
        };
        writer.sync_summary(false);
        Ok(writer)
    }

    /// Runs and drains a batch of commands. Returns the writer, or `None` if the batch closed it.
    fn run_batch(mut self, batch: &mut Vec<WriterCommand>) -> Option<Self> {
        let is_closing = batch.iter().any(|command| matches!(command, WriterCommand::Close(_)));
        let is_maintaining = is_closing || batch.iter().any(|command| matches!(command, WriterCommand::Maintain));
        if batch.iter().any(|command| matches!(command, WriterCommand::CheckFile)) {
            self.database.mark_file_suspect();
        }
        // Rewriting a lost or damaged file is slow, so after a failed rewrite the next attempt waits for a `Maintain`
        // command. An untouched file needs no rewrite, so its error is cleared at once.
        if is_maintaining || self.write_error.is_none() || self.database.is_untouched() {
            self.write_error = self.ensure_file_intact().err();
        }
        let can_write = self.write_error.is_none();
        if can_write {
            let retries = std::mem::take(&mut self.retries);
            self.commit(retries.into_iter().map(Attempt::from).collect());
        }
        let mut attempts = Vec::new();
        let mut close_senders = Vec::new();
        for command in batch.drain(..) {
            match command {
                WriterCommand::Job(job) => attempts.push(Attempt { job, retry: None }),
                WriterCommand::Retried(retried) => attempts.push(retried.into()),
                WriterCommand::Maintain | WriterCommand::CheckFile => {}
                WriterCommand::Close(close_sender) => close_senders.push(close_sender),
            }
        }
        self.commit(attempts);
        if can_write {
            self.database.mark_file_trusted();
        }
        if is_maintaining && !self.statement_log.get_mut().is_empty() && self.halt_error.is_none() {
            let damage = self.database.update_mirror(&self.statement_log.take());
            self.halt_if_damaged(damage);
        }
        if !is_closing {
            return Some(self);
        }
        if self.halt_error.is_none() {
            self.sync_summary(true);
        }
        // Release the folder's lock first: dropping `close_senders` on return wakes the callers of `close`.
        drop(self);
        None
    }

    /// Rewrites the database file from the open connection if it has been damaged, removed or replaced.
    fn ensure_file_intact(&mut self) -> Result<()> {
        const FILES_LOST: &str = "the database's files were damaged, removed or replaced while it was in use";
        if self.halt_error.is_some() || self.database.is_intact_on_disk() {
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
        self.health.set_error(message);
        self.sync_summary(false);
        Ok(())
    }

    /// Runs `attempts` in one transaction, replies to each, and requeues those that are to be retried.
    fn commit(&mut self, attempts: Vec<Attempt>) {
        if attempts.is_empty() {
            return;
        }
        let FinishedTransaction { commit_result: committed, attempts } = self.run_transaction(attempts);
        let mut is_unreadable = false;
        for FinishedAttempt { outcome: JobOutcome { result, reply }, retry } in attempts {
            match (committed.clone().and(result), retry) {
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
        if is_unreadable
            && self.halt_error.is_none()
            && self.last_audit.is_none_or(|at| at.elapsed() >= MIN_AUDIT_INTERVAL)
        {
            self.last_audit = Some(Instant::now());
            self.halt_if_damaged(self.database.find_damage());
        }
    }

    fn run_transaction(&self, attempts: Vec<Attempt>) -> FinishedTransaction {
        let Database { db, folder, clock, wall_clock, .. } = &self.database;
        let statements = self.database.is_mirrored().then_some(&self.statement_log);
        let tx =
            Tx { db, folder, now: clock.now(), content: &self.content, write_error: None, statement_log: statements };
        let changes_before = db.total_changes();
        let statements_before = self.statement_log.borrow().len();
        let mut begun = self.begin();
        let mut write_error = self.write_error.clone();
        let mut finished = Vec::with_capacity(attempts.len());
        for Attempt { job, retry } in attempts {
            let statements_so_far = self.statement_log.borrow().len();
            let tx = Tx { write_error: write_error.as_ref(), ..tx };
            let outcome = job(begun.clone().map(|()| &tx));
            if let Err(error) = &outcome.result {
                self.statement_log.borrow_mut().truncate(statements_so_far);
                if retry.is_some() && matches!(error, StoreError::Unavailable(_)) {
                    write_error = Some(error.clone());
                }
            }
            // On a full disk SQLite may roll the whole transaction back by itself. Fail the remaining jobs, or each of
            // their statements would be committed on its own.
            if db.is_autocommit() {
                begun = begun
                    .and(outcome.result.clone())
                    .and(Err(StoreError::Unavailable("the transaction was rolled back".into())));
            }
            finished.push(FinishedAttempt { outcome, retry });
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
            self.statement_log.borrow_mut().truncate(statements_before);
        } else if let Err(error) = self.database.write_summary(&self.content, false) {
            tracing::warn!("the world's summary could not be written: {error:#}");
        }
        FinishedTransaction { commit_result: committed, attempts: finished }
    }

    /// Begins a write transaction. If another program holds the write lock, begins a deferred one instead, so that jobs
    /// can still read and players can rejoin their runs.
    ///
    /// Until the lock is released, SQLite's busy timeout is set to zero. Otherwise every batch, even of reads, would
    /// first wait here for the lock.
    fn begin(&self) -> Result<()> {
        if let Some(damage) = &self.halt_error {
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
            self.halt_error = Some(damage);
        }
    }

    fn sync_summary(&self, is_closed: bool) {
        if let Err(error) = self.database.write_summary(&self.content, is_closed).and_then(|file| Ok(file.sync_all()?))
        {
            tracing::warn!("the world's summary could not be written: {error:#}");
        }
    }
}
