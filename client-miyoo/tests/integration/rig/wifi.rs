//! A simulated network link with latency, jitter, stalls and cuts.

use std::sync::Arc;
use std::time::Duration;

use blackthorn::gfx::rng::Rng;
use parking_lot::Mutex;
use rand::RngExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

struct WifiState {
    /// The round-trip time without jitter. Each direction takes half of it, plus up to `jitter_ms`.
    round_trip_ms: u64,
    jitter_ms: u64,
    rng: Rng,
    stalled_until: Instant,
    cut_until: Instant,
    /// The number of cuts so far. A cut kills every open connection without notifying either end.
    cut_count: u32,
}

#[derive(Clone)]
pub struct Wifi(Arc<Mutex<WifiState>>);

impl Wifi {
    pub fn new(round_trip_ms: u64, jitter_ms: u64) -> Self {
        let rng = Rng::new(1);
        let now = Instant::now();
        Self(Arc::new(Mutex::new(WifiState {
            round_trip_ms,
            jitter_ms,
            rng,
            stalled_until: now,
            cut_until: now,
            cut_count: 0,
        })))
    }

    /// Holds back the data sent in the next `ms` milliseconds, and then delivers all of it.
    pub fn stall(&self, ms: u64) {
        self.0.lock().stalled_until = Instant::now() + Duration::from_millis(ms);
    }

    /// Silently kills every open connection, and refuses new ones for `ms` milliseconds.
    pub fn cut(&self, ms: u64) {
        let mut state = self.0.lock();
        state.cut_until = Instant::now() + Duration::from_millis(ms);
        state.cut_count += 1;
    }

    /// Opens a connection to `theirs`. Returns the client's end and the time taken to connect, or `None` during a cut.
    pub fn connect(&self, theirs: DuplexStream) -> Option<(DuplexStream, Duration)> {
        let state = self.0.lock();
        (Instant::now() >= state.cut_until).then(|| {
            let (ours, middle) = tokio::io::duplex(1 << 16);
            let (from_us, to_us) = tokio::io::split(middle);
            let (from_them, to_them) = tokio::io::split(theirs);
            self.spawn_relay(from_us, to_them, state.cut_count);
            self.spawn_relay(from_them, to_us, state.cut_count);
            (ours, Duration::from_millis(state.round_trip_ms + state.jitter_ms))
        })
    }

    fn spawn_relay(&self, mut from: ReadHalf<DuplexStream>, mut to: WriteHalf<DuplexStream>, cut_count: u32) {
        let (sender, mut in_flight) = mpsc::unbounded_channel();
        let reader_state = self.0.clone();
        let writer_state = self.0.clone();
        tokio::spawn(async move {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = from.read(&mut bytes).await {
                let state = &mut *reader_state.lock();
                let delay =
                    Duration::from_millis(state.round_trip_ms / 2 + state.rng.random_range(0..=state.jitter_ms));
                sender.send(((Instant::now() + delay).max(state.stalled_until), bytes[..count].to_vec())).ok();
            }
        });
        tokio::spawn(async move {
            let is_connected = || writer_state.lock().cut_count == cut_count;
            while let Some((due, bytes)) = in_flight.recv().await {
                sleep_until(due).await;
                if is_connected() && to.write_all(&bytes).await.is_err() {
                    return;
                }
            }
            if is_connected() { drop(to.shutdown().await) } else { std::future::pending().await }
        });
    }
}
