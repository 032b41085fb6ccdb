//! The power button, which reaches the game as signals.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
pub struct Signals {
    stop: Arc<AtomicBool>,
    woke: Arc<AtomicBool>,
}

impl Signals {
    pub fn watch() -> std::io::Result<Self> {
        let signals = Self::default();
        for signal in [SIGTERM, SIGINT, SIGHUP] {
            flag::register(signal, signals.stop.clone())?;
        }
        flag::register(SIGCONT, signals.woke.clone())?;
        Ok(signals)
    }

    pub fn should_stop(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Whether the process has been suspended and woken since the last call.
    pub fn has_woken(&self) -> bool {
        self.woke.swap(false, Ordering::Relaxed)
    }
}
