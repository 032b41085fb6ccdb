//! Unix signals for shutdown and for resuming from suspend. The handheld's power button reaches the game this way.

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

    /// Returns whether the process has resumed from a suspend (SIGCONT) since the last call.
    pub fn has_woken(&self) -> bool {
        self.woke.swap(false, Ordering::Relaxed)
    }
}
