//! The net graph, which the player sees as the "Lag graph": round-trip time, stalls and prediction errors over the last
//! few seconds.

use crate::gfx::draw_list::Rect;
use crate::ui::colour::{CORAL, GOLD, LIME, SILVER, SKY};
use crate::ui::{Painter, TextStyle};

const SAMPLE_COUNT: usize = 58;
const SAMPLE_MS: u32 = 100;
/// The round-trip time that fills the graph's height.
const FULL_SCALE_MS: u32 = 500;
/// The longest round-trip time that is drawn in green.
const GOOD_RTT_MS: u32 = 250;

#[derive(Clone, Copy, Default)]
struct Sample {
    round_trip_ms: u32,
    /// Whether interpolation ran out of snapshots.
    starved: bool,
    /// Whether the server corrected the hero's predicted position.
    corrected: bool,
}

pub struct NetGraph {
    /// The samples, oldest first. The last is still being recorded.
    samples: [Sample; SAMPLE_COUNT],
    age_ms: u32,
    /// The number of times that the server has corrected the hero's predicted position, since launch.
    pub corrections: u32,
}

impl Default for NetGraph {
    fn default() -> Self {
        Self { samples: [Sample::default(); SAMPLE_COUNT], age_ms: 0, corrections: 0 }
    }
}

impl NetGraph {
    pub(super) fn record_frame(&mut self, elapsed_ms: u32, round_trip_ms: u32, starved: bool) {
        self.age_ms += elapsed_ms;
        if self.age_ms >= SAMPLE_MS {
            self.age_ms %= SAMPLE_MS;
            self.samples.rotate_left(1);
            self.samples[SAMPLE_COUNT - 1] = Sample { round_trip_ms, ..Sample::default() };
        }
        // Keep the minimum, since the wait for the next snapshot is not network latency.
        let newest = &mut self.samples[SAMPLE_COUNT - 1];
        newest.round_trip_ms = newest.round_trip_ms.min(round_trip_ms);
        newest.starved |= starved;
    }

    pub(super) fn record_correction(&mut self) {
        self.corrections = self.corrections.wrapping_add(1);
        self.samples[SAMPLE_COUNT - 1].corrected = true;
    }

    /// Draws a bar for each sample: red if interpolation stalled, and with a blue cap if the hero was corrected.
    pub fn draw(&self, ui: &mut Painter, right: i32, top: i32) {
        let panel = Rect::new(right - 128, top, 128, 70);
        ui.border(panel, "ui.inset");
        let graph = panel.inset(6).inset_top(22);
        for (x, sample) in (graph.x..).step_by(2).zip(self.samples) {
            let steps = sample.round_trip_ms.min(FULL_SCALE_MS) * (graph.height as u32 / 2 - 1) / FULL_SCALE_MS;
            let height = 2 + 2 * steps as i32;
            let colour = match sample {
                Sample { starved: true, .. } => CORAL,
                Sample { round_trip_ms: ..=GOOD_RTT_MS, .. } => LIME,
                _ => GOLD,
            };
            ui.fill(Rect::new(x, graph.bottom() - height, 2, height), colour);
            if sample.corrected {
                ui.fill(Rect::new(x, graph.y, 2, 6), SKY);
            }
        }
        let recent_ms =
            self.samples[SAMPLE_COUNT - 6..SAMPLE_COUNT - 1].iter().map(|sample| sample.round_trip_ms).sum::<u32>() / 5;
        ui.text(graph.right(), panel.y + 8, TextStyle::new(SILVER).right(), format_args!("{recent_ms} ms"));
    }
}
