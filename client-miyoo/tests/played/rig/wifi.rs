//! A simulated network link with latency, jitter, stalls and cuts.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

struct Air {
    /// The base latency. Each direction takes half of it, plus up to `jitter_ms`.
    round_trip_ms: u64,
    jitter_ms: u64,
    chance: fastrand::Rng,
    stalled_until: Instant,
    cut_until: Instant,
    /// The number of cuts so far. A cut kills every open connection without notifying either end.
    cuts: u32,
}

#[derive(Clone)]
pub struct Wifi(Arc<Mutex<Air>>);

impl Wifi {
    pub fn new(round_trip_ms: u64, jitter_ms: u64) -> Self {
        let (chance, now) = (fastrand::Rng::with_seed(1), Instant::now());
        Self(Arc::new(Mutex::new(Air {
            round_trip_ms,
            jitter_ms,
            chance,
            stalled_until: now,
            cut_until: now,
            cuts: 0,
        })))
    }

    /// Holds back the data sent in the next `ms` milliseconds, and then delivers all of it.
    pub fn stall(&self, ms: u64) {
        self.0.lock().unwrap().stalled_until = Instant::now() + Duration::from_millis(ms);
    }

    /// Silently kills every open connection, and refuses new ones for `ms` milliseconds.
    pub fn cut(&self, ms: u64) {
        let mut air = self.0.lock().unwrap();
        (air.cut_until, air.cuts) = (Instant::now() + Duration::from_millis(ms), air.cuts + 1);
    }

    /// Opens a connection to `theirs`. Returns the client's end and the time taken to connect, or `None` during a cut.
    pub fn connect(&self, theirs: DuplexStream) -> Option<(DuplexStream, Duration)> {
        let air = self.0.lock().unwrap();
        (Instant::now() >= air.cut_until).then(|| {
            let (ours, middle) = tokio::io::duplex(1 << 16);
            let ((from_us, to_us), (from_them, to_them)) = (tokio::io::split(middle), tokio::io::split(theirs));
            self.carry(from_us, to_them, air.cuts);
            self.carry(from_them, to_us, air.cuts);
            (ours, Duration::from_millis(air.round_trip_ms + air.jitter_ms))
        })
    }

    fn carry(&self, mut from: ReadHalf<DuplexStream>, mut to: WriteHalf<DuplexStream>, cuts: u32) {
        let ((sender, mut in_flight), near, far) = (mpsc::unbounded_channel(), self.0.clone(), self.0.clone());
        tokio::spawn(async move {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = from.read(&mut bytes).await {
                let air = &mut *near.lock().unwrap();
                let delay = Duration::from_millis(air.round_trip_ms / 2 + air.chance.u64(..=air.jitter_ms));
                sender.send(((Instant::now() + delay).max(air.stalled_until), bytes[..count].to_vec())).ok();
            }
        });
        tokio::spawn(async move {
            let is_whole = || far.lock().unwrap().cuts == cuts;
            while let Some((due, bytes)) = in_flight.recv().await {
                sleep_until(due).await;
                if is_whole() && to.write_all(&bytes).await.is_err() {
                    return;
                }
            }
            if is_whole() { drop(to.shutdown().await) } else { std::future::pending().await }
        });
    }
}
