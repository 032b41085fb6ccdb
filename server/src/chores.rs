//! Long work that must not delay a tick, even on a machine with one core.

use std::thread;

use tokio::task::JoinError;

/// Beside a busy tick it still gets about a tenth of the core.
const NICENESS: i32 = 10;

/// A thread's priority cannot be raised again, so each chore has one of its own.
pub(crate) async fn run<T: Send + 'static>(chore: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
    let humbly = || {
        // Elsewhere this would lower the whole process. If it is refused, the chore is only less polite.
        if cfg!(target_os = "linux") {
            let _ = rustix::process::nice(NICENESS);
        }
        chore()
    };
    let watch = || thread::spawn(humbly).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    tokio::task::spawn_blocking(watch).await
}
