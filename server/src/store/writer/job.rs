//! Jobs: atomic units of work for the writer, which reply to their callers after the commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::store::db::tx::Tx;
use crate::store::error::{Result, StoreError};

/// A unit of work. It takes a transaction, or the error that prevented one.
pub type Job = Box<dyn FnOnce(Result<&Tx>) -> JobOutcome + Send>;

pub struct JobOutcome {
    /// The job's own result. The commit may still fail.
    pub result: Result<()>,
    /// A callback that takes the result of the commit, and replies to the job's caller.
    pub reply: Box<dyn FnOnce(Result<()>) + Send>,
}

/// Wraps `work` as a job that is atomic, and that passes its result to `reply` after the commit.
pub fn make_job<T: Send + 'static>(
    work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    reply: impl FnOnce(Result<T>) + Send + 'static,
) -> Job {
    Box::new(move |tx| {
        let result = tx.and_then(|tx| run_in_savepoint(tx, work));
        JobOutcome {
            result: result.as_ref().map(drop).map_err(Clone::clone),
            reply: Box::new(move |commit| reply(commit.and(result))),
        }
    })
}

/// A factory that makes a job for each attempt. The caller receives the first result that is not `Unavailable`.
pub struct RetryableJob(Box<dyn Fn() -> Job + Send>);

impl RetryableJob {
    pub fn new<T: Send + 'static>(
        work: impl FnOnce(&Tx) -> Result<T> + Clone + Send + 'static,
        answer: oneshot::Sender<Result<T>>,
    ) -> Self {
        let answer = Arc::new(Mutex::new(Some(answer)));
        Self(Box::new(move || {
            let answer = answer.clone();
            make_job(work.clone(), move |result| {
                if !matches!(result, Err(StoreError::Unavailable(_)))
                    && let Some(answer) = answer.lock().take()
                {
                    let _ = answer.send(result);
                }
            })
        }))
    }

    pub fn next_job(&self) -> Job {
        (self.0)()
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
