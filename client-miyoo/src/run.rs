//! The main loop: connects the app to a platform, and paces the frames.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::app::App;
use crate::button::Thumbs;
use crate::pacer::{Pacer, Timer};
use crate::platform::Platform;
use crate::platform::onion::FlagFile;
use crate::platform::signals::Signals;
use crate::platform::speaker::Speaker;
use crate::render::Renderer;
use crate::script::Script;

const BATTERY_MS: u32 = 5000;

/// Runs the game until the player quits, the script ends, or a signal stops it.
pub fn play(
    mut app: App,
    platform: &mut dyn Platform,
    speaker: &Speaker,
    mut script: Option<Script>,
    signals: &Signals,
) -> Result<()> {
    let mut renderer = Renderer::new(app.atlas());
    let (mut stay_awake, mut battery_display) = (FlagFile::stay_awake(), FlagFile::battery_display());
    let (mut real, mut pacer, mut rumbles, mut battery_ms) =
        (Thumbs::default(), Pacer::new(Instant::now()), false, 0u32);
    while !app.has_quit() && !signals.should_stop() && platform.poll(&mut real, app.is_typing())? {
        if signals.has_woken() {
            // Button releases, and the power button's own presses, may have been lost during sleep.
            real = Thumbs::default();
            app.wake();
        }
        if platform.is_minimised() {
            app.pause_offline();
        }
        let (mut thumbs, elapsed_ms) = (real.clone(), pacer.lap(Instant::now()));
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
            battery_display.hold();
            BATTERY_MS
        });
        app.frame(&thumbs, elapsed_ms, platform.key_names());
        app.sound_orders().for_each(|order| speaker.send(order));
        if std::mem::replace(&mut rumbles, app.rumbles()) != rumbles {
            platform.rumble(rumbles);
        }
        platform.show(&renderer.render(app.scene()))?;
        stay_awake.set(app.must_stay_awake());
        pacer.rest(Duration::from_secs(1) / app.frames_a_second(), platform.slack(), &mut RealTime(platform));
    }
    Ok(())
}

/// A `Timer` that uses the system clock and the platform's display.
struct RealTime<'a>(&'a mut dyn Platform);

impl Timer for RealTime<'_> {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }

    fn wait_for_refresh(&mut self) -> bool {
        self.0.wait_for_refresh()
    }
}
