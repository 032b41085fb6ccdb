//! The one writer. It runs the jobs that are waiting in one transaction, and answers none before the commit.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use game::content::Content;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::db::Database;
use super::tx::{Result, StoreError, Tx};
use crate::meters;

/// How long a failure counts against the store's health. On a full disk small writes may succeed between them.
const TROUBLE_LASTS: Duration = Duration::from_secs(60);
/// The shortest time between two audits that unreadable data brings about, since each holds every job up.
const AUDIT_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// Tells a job's caller whether the commit held.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;
/// Is given a transaction, or the reason that none could begin. Says at once whether it failed.
type Job = Box<dyn FnOnce(Result<&Tx>) -> (Result<()>, Reply) + Send>;

pub(super) enum Order {
    Job(Job),
    Retried(RetriedJob),
    Maintain,
    /// Audits the file on the disk before any more is written to it.
    CheckFile,
    Close(oneshot::Sender<()>),
}

pub(super) fn job<T: Send + 'static>(
    work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    reply: impl FnOnce(Result<T>) + Send + 'static,
) -> Job {
    Box::new(move |tx| {
        let result = tx.and_then(|tx| atomically(tx, work));
        (result.as_ref().map(drop).map_err(Clone::clone), Box::new(move |commit| reply(commit.and(result))))
    })
}

/// Makes a job for each attempt. Its caller hears of the first that does not find the store unavailable.
pub(super) struct RetriedJob(Box<dyn Fn() -> Job + Send>);

impl RetriedJob {
    pub fn new<T: Send + 'static>(
        work: impl FnOnce(&Tx) -> Result<T> + Clone + Send + 'static,
        answer: oneshot::Sender<Result<T>>,
    ) -> Self {
        let answer = Arc::new(Mutex::new(Some(answer)));
        Self(Box::new(move || {
            let answer = answer.clone();
            job(work.clone(), move |result| {
                if !matches!(result, Err(StoreError::Unavailable(_)))
                    && let Some(answer) = answer.lock().unwrap_or_else(PoisonError::into_inner).take()
                {
                    let _ = answer.send(result);
                }
            })
        }))
    }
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

/// The store's last failure, and when it was.
#[derive(Clone, Default)]
pub(super) struct Health(Arc<Mutex<Option<(Instant, String)>>>);

impl Health {
    pub fn note(&self, error: &StoreError) {
        if !matches!(error, StoreError::Refused(_)) {
            meters::store_failed();
            self.set(error.to_string());
        }
    }

    fn set(&self, trouble: String) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), trouble));
    }

    pub fn trouble(&self) -> Option<String> {
        let last = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        last.filter(|(when, _)| when.elapsed() < TROUBLE_LASTS).map(|(_, cause)| cause)
    }
}

pub(super) struct Worker {
    database: Database,
    content: Arc<Content>,
    patience: Duration,
    health: Health,
    /// Oldest first.
    retries: VecDeque<RetriedJob>,
    /// Why jobs may only read: an earlier job is waiting to be retried, or the database has no file.
    write_error: Option<StoreError>,
    /// Once the world has failed an audit, no job runs: it would be undone by going back to a backup.
    damage: Option<StoreError>,
    last_audit: Option<Instant>,
    /// What has been committed since the mirror was last updated.
    statements: RefCell<Vec<String>>,
}

impl Worker {
    pub fn new(database: Database, content: Arc<Content>, patience: Duration, health: Health) -> Result<Self> {
        database.db.busy_timeout(patience)?;
        let (retries, write_error, damage, last_audit, statements) = Default::default();
        let worker = Self { database, content, patience, health, retries, write_error, damage, last_audit, statements };
        worker.sync_summary(false);
        Ok(worker)
    }

    /// Returns the worker unless it was told to close.
    pub fn work(mut self, batch: &mut Vec<Order>) -> Option<Self> {
        let is_closing = batch.iter().any(|order| matches!(order, Order::Close(_)));
        let is_maintaining = is_closing || batch.iter().any(|order| matches!(order, Order::Maintain));
        let (mut jobs, mut closers) = (Vec::new(), Vec::new());
        if batch.iter().any(|order| matches!(order, Order::CheckFile)) {
            self.database.doubt_file();
        }
        // Writing a whole database again takes long, so after a failure that waits for the next maintenance.
        if is_maintaining || self.write_error.is_none() || self.database.is_untouched() {
            self.write_error = self.keep_file_in_place().err();
        }
        let is_on_disk = self.write_error.is_none();
        if is_on_disk {
            let retries = std::mem::take(&mut self.retries);
            self.commit(retries.into_iter().map(|retried| ((retried.0)(), Some(retried))).collect());
        }
        for order in batch.drain(..) {
            match order {
                Order::Job(job) => jobs.push((job, None)),
                Order::Retried(retried) => jobs.push(((retried.0)(), Some(retried))),
                Order::Maintain | Order::CheckFile => {}
                Order::Close(closer) => closers.push(closer),
            }
        }
        self.commit(jobs);
        if is_on_disk {
            self.database.trust_file();
        }
        if is_maintaining && !self.statements.get_mut().is_empty() && self.damage.is_none() {
            let damage = self.database.update_mirror(&self.statements.take());
            self.halt_for(damage);
        }
        if !is_closing {
            return Some(self);
        }
        if self.damage.is_none() {
            self.sync_summary(true);
        }
        // The folder must be free before the closers, dropped on return, wake their callers.
        drop(self);
        None
    }

    fn keep_file_in_place(&mut self) -> Result<()> {
        const GONE: &str = "the database's files were damaged, removed or replaced while it was in use";
        if self.damage.is_some() || self.database.is_on_disk() {
            return Ok(());
        }
        if let Err(error) = self.database.save_again() {
            let error = StoreError::Unavailable(format!("{GONE}, and cannot be written again: {error:#}"));
            tracing::error!("{error}");
            self.health.note(&error);
            self.halt_for(self.database.find_damage());
            return Err(error);
        }
        let trouble = format!("{GONE}; the open world has been written again, and nothing is lost");
        tracing::error!("{trouble}");
        self.health.set(trouble);
        self.sync_summary(false);
        Ok(())
    }

    /// Each job comes with the means to retry it, if it is to be retried.
    fn commit(&mut self, jobs: Vec<(Job, Option<RetriedJob>)>) {
        if jobs.is_empty() {
            return;
        }
        let (jobs, retries): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let is_retried: Vec<bool> = retries.iter().map(Option::is_some).collect();
        let (committed, outcomes) = self.transact(jobs, &is_retried);
        let mut is_unreadable = false;
        for ((outcome, reply), retry) in outcomes.into_iter().zip(retries) {
            match (committed.clone().and(outcome), retry) {
                (Err(StoreError::Damaged(_)), _) => is_unreadable = true,
                (Err(error @ StoreError::Unavailable(_)), Some(retry)) => {
                    if self.health.trouble() != Some(error.to_string()) {
                        tracing::error!("{error}; trying again");
                    }
                    self.health.note(&error);
                    self.write_error = Some(error);
                    self.retries.push_back(retry);
                }
                (Err(error), Some(_)) => tracing::error!("{error}"),
                _ => {}
            }
            reply(committed.clone());
        }
        if is_unreadable && self.damage.is_none() && self.last_audit.is_none_or(|at| at.elapsed() >= AUDIT_INTERVAL) {
            self.last_audit = Some(Instant::now());
            self.halt_for(self.database.find_damage());
        }
    }

    /// Returns whether the commit held, and each job's own outcome and reply.
    fn transact(&self, jobs: Vec<Job>, is_retried: &[bool]) -> (Result<()>, Vec<(Result<()>, Reply)>) {
        let Database { db, folder, clock, calendar, .. } = &self.database;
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
            // After a full disk SQLite ends the transaction by itself, and the next job would then commit on its own.
            if db.is_autocommit() {
                begun = begun.and(outcome.clone()).and(Err(StoreError::Unavailable("a write was undone".into())));
            }
            outcomes.push((outcome, reply));
        }
        let has_changed = db.total_changes() != changes_before;
        let committed = begun.and_then(|()| {
            if has_changed {
                let sql = "UPDATE world SET game_time = ?, wall_time = ?, generation = generation + 1";
                tx.run(sql, [tx.now, calendar()])?;
            }
            tx.run("COMMIT", []).map(drop)
        });
        if !db.is_autocommit()
            && let Err(error) = tx.run("ROLLBACK", [])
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

    /// If another program has the lock, jobs can still read, and players can still get back into their runs. Until it
    /// lets go nothing waits for it again, or each read would.
    fn begin(&self) -> Result<()> {
        if let Some(damage) = &self.damage {
            return Err(damage.clone());
        }
        let db = &self.database.db;
        let execute = |sql| db.prepare_cached(sql).and_then(|mut statement| statement.execute([]));
        let locked = execute("BEGIN IMMEDIATE");
        let _ = db.busy_timeout(if locked.is_ok() { self.patience } else { Duration::ZERO });
        Ok(locked.or_else(|_| execute("BEGIN")).map(drop)?)
    }

    fn halt_for(&mut self, damage: Option<String>) {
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
