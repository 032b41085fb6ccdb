//! Runs long jobs on low-priority threads, so that they do not delay a tick even on a single core.

use std::thread;

use tokio::task::JoinError;

/// How many steps of `nice` a job's thread is lowered by. Competing with a busy thread, it still gets some of the core.
const NICENESS: i32 = 10;

/// Runs `job` at low priority. Each job gets a new thread, because a thread's priority cannot be raised again.
pub(crate) async fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
    let niced_job = || {
        lower_this_thread(NICENESS);
        job()
    };
    let spawn_and_join = || thread::spawn(niced_job).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    tokio::task::spawn_blocking(spawn_and_join).await
}

/// Lowers the priority of this thread, and of those that it spawns, by some steps of `nice`. A failure is ignored.
pub(crate) fn lower_this_thread(steps: i32) {
    // Outside Linux, `nice` would affect the whole process.
    if cfg!(target_os = "linux") {
        let _ = rustix::process::nice(steps);
    }
}
