//! The device report: one text file with what a developer needs to know about a device that they have never seen.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::time::{ClockId, clock_gettime};
use server::os::files;

use super::miyoo::{self, Firmware};
use crate::battery::Battery;
use crate::input::button::{Button, Buttons};

const FILE_NAME: &str = "blackthorn-report.txt";
/// How much of the end of each file is included.
const MAX_SECTION_BYTES: usize = 16 * 1024;
const SYSTEM_FILES: [&str; 8] = [
    "/tmp/deviceModel",
    "/mnt/SDCARD/.tmp_update/onionVersion/version.txt",
    "/proc/version",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq",
    "/proc/meminfo",
    "/proc/self/status",
    "/proc/bus/input/devices",
];
/// The files of the game's folder, which the launcher and the updater write.
const GAME_FILES: [&str; 4] = ["serial.txt", "slot-a.txt", "slot-b.txt", "stderr.log"];

/// Collects what happens during this launch, and writes the report when the player asks for it.
pub struct DeviceReport {
    data_folder: PathBuf,
    game_folder: Option<PathBuf>,
    pressed: Buttons,
    /// The time from one frame of a match to the next.
    frame_intervals: Histogram,
    /// The main thread's processor time in each frame of a match.
    frame_costs: Histogram,
    processor_time: Duration,
}

/// The number of frames that took each whole number of milliseconds. The last bucket also holds the longer ones.
struct Histogram([u32; 101]);

impl Histogram {
    const EMPTY: Self = Self([0; 101]);

    fn add(&mut self, ms: u128) {
        self.0[ms.min(100) as usize] += 1;
    }

    fn describe(&self) -> String {
        let buckets = self.0.iter().enumerate().filter(|&(_, &count)| count > 0);
        Vec::from_iter(buckets.map(|(ms, count)| format!("{ms} ms: {count}"))).join(", ")
    }
}

impl DeviceReport {
    pub fn new(data_folder: &Path, game_folder: Option<&Path>) -> Self {
        Self {
            data_folder: data_folder.into(),
            game_folder: game_folder.map(Into::into),
            pressed: Buttons::NONE,
            frame_intervals: Histogram::EMPTY,
            frame_costs: Histogram::EMPTY,
            processor_time: Duration::ZERO,
        }
    }

    /// Records a frame, with the buttons that the device holds. Only a match's frames are timed.
    pub(super) fn record_frame(&mut self, held: Buttons, elapsed_ms: u32, is_in_match: bool) {
        self.pressed |= held;
        let now = clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default();
        let before = std::mem::replace(&mut self.processor_time, now);
        if is_in_match {
            self.frame_intervals.add(elapsed_ms.into());
            self.frame_costs.add(now.saturating_sub(before).as_millis());
        }
    }

    /// Writes the report to the root of a handheld's card, or else into the data folder. Returns its path.
    pub(super) fn save(&self, battery: Option<Battery>) -> Result<PathBuf> {
        let firmware = Firmware::detect();
        let unpressed = Button::ALL.into_iter().filter(|&button| !self.pressed.buttons().any(|it| it == button));
        let mut text = String::new();
        writeln!(text, "Blackthorn {} for {}", env!("CARGO_PKG_VERSION"), env!("BLACKTHORN_TARGET"))?;
        writeln!(text, "Firmware: {}", firmware.map_or("none", Into::into))?;
        writeln!(text, "Battery: {battery:?}")?;
        writeln!(text, "Buttons never pressed: {:?}", Vec::from_iter(unpressed))?;
        writeln!(text, "Frames of matches, by interval: {}", self.frame_intervals.describe())?;
        writeln!(text, "Frames of matches, by processor time: {}", self.frame_costs.describe())?;

        let game_files = self.game_folder.iter().flat_map(|folder| GAME_FILES.map(|name| folder.join(name)));
        let log = self.data_folder.join(super::logging::LOG_FILE);
        for path in [log].into_iter().chain(game_files).chain(SYSTEM_FILES.map(PathBuf::from)) {
            let Ok(bytes) = fs::read(&path) else { continue };
            let end = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(MAX_SECTION_BYTES)..]);
            writeln!(text, "\n== {} ==\n{}", path.display(), end.trim_end())?;
        }

        let path = if firmware.is_some() { Path::new(miyoo::CARD) } else { &self.data_folder }.join(FILE_NAME);
        let written = files::overwrite(&path, text.as_bytes()).and_then(|file| file.sync_all());
        written.with_context(|| format!("{} cannot be written", path.display()))?;
        Ok(path)
    }
}
