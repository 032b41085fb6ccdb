//! Runs long jobs on low-priority threads, so that they do not delay a tick even on a single core.

use std::thread;

use tokio::task::JoinError;

/// The nice value of a job's thread. Competing with a busy tick, it still gets about a tenth of the core.
const NICENESS: i32 = 10;

/// Runs `job` at low priority. Each job gets a new thread, because a thread's priority cannot be raised again.
pub(crate) async fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
    let niced_job = || {
        // Outside Linux, `nice` would affect the whole process instead of this thread. A failure is ignored.
        if cfg!(target_os = "linux") {
            let _ = rustix::process::nice(NICENESS);
        }
        job()
    };
    let spawn_and_join = || thread::spawn(niced_job).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    tokio::task::spawn_blocking(spawn_and_join).await
}
