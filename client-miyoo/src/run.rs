//! The main loop, which joins the game to a platform and paces it.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::app::App;
use crate::button::Thumbs;
use crate::platform::Platform;
use crate::platform::onion::StayAwake;
use crate::platform::signals::Signals;
use crate::platform::speaker::Speaker;
use crate::render::Renderer;
use crate::script::Script;

const BATTERY_MS: u32 = 5000;
/// A longer frame slows the game instead of skipping it, and time asleep does not count.
const LONGEST_FRAME_MS: u32 = 100;

/// Returns when the player quits, the script ends, or a signal says to stop.
pub fn play(
    mut app: App,
    platform: &mut dyn Platform,
    speaker: &Speaker,
    mut script: Option<Script>,
    signals: &Signals,
) -> Result<()> {
    let (mut renderer, mut stay_awake) = (Renderer::new(app.atlas()), StayAwake::detect());
    let (mut real, mut pace, mut rumbles, mut battery_ms) = (Thumbs::default(), Pace::new(), false, 0u32);
    while !app.has_quit() && !signals.should_stop() && platform.poll(&mut real, app.is_typing())? {
        if signals.has_woken() {
            // The releases, and the power button's own presses, may have been lost.
            real = Thumbs::default();
            app.wake();
        }
        let (mut thumbs, elapsed_ms) = (real.clone(), pace.lap());
        real.next_frame();
        if let Some(script) = &mut script
            && !script.steer(&app, &mut thumbs, elapsed_ms, &mut std::io::stdout())?
        {
            break;
        }
        if speaker.has_just_failed() {
            app.complain("No sound device works, so the game is silent.");
        }
        battery_ms = battery_ms.checked_sub(elapsed_ms.max(1)).unwrap_or_else(|| {
            app.set_battery(platform.battery());
            BATTERY_MS
        });
        app.frame(&thumbs, elapsed_ms, platform.key_names());
        app.sound_orders().for_each(|order| speaker.send(order));
        if std::mem::replace(&mut rumbles, app.rumbles()) != rumbles {
            platform.rumble(rumbles);
        }
        platform.show(&renderer.render(app.scene()))?;
        stay_awake.set(app.must_stay_awake());
        pace.rest(Duration::from_secs(1) / app.frames_a_second(), platform.slack());
    }
    Ok(())
}

struct Pace {
    /// The time that the game has been told of, which lags the clock by less than a millisecond.
    counted: Instant,
    due: Instant,
}

impl Pace {
    fn new() -> Self {
        Self { counted: Instant::now(), due: Instant::now() }
    }

    /// Whole milliseconds since the last call.
    fn lap(&mut self) -> u32 {
        let elapsed_ms = self.counted.elapsed().as_millis() as u64;
        self.counted += Duration::from_millis(elapsed_ms);
        elapsed_ms.min(LONGEST_FRAME_MS.into()) as u32
    }

    /// Sleeps until the next frame is due, unless that is within `slack`. Late frames are not made up for.
    fn rest(&mut self, frame: Duration, slack: Duration) {
        let now = Instant::now();
        self.due = (self.due + frame).max(now);
        if self.due - now > slack {
            std::thread::sleep(self.due - now);
        }
    }
}
