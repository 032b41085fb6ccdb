//! The main loop: connects the app to a platform, and paces the frames.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::app::App;
use crate::dev::script::Script;
use crate::gfx::render::Renderer;
use crate::input::button::RawInput;
use crate::platform::Platform;
use crate::platform::frame_pacer::{FramePacer, Timer};
use crate::platform::linux::audio_thread::AudioThread;
use crate::platform::linux::signals::Signals;
use crate::platform::miyoo::FlagFile;
use crate::platform::report::DeviceReport;
use crate::timer::RepeatTimer;

const BATTERY_POLL_MS: u32 = 5000;

/// Runs the game until the player quits, the script ends, or a signal stops it.
pub fn run(
    app: &mut App,
    platform: &mut dyn Platform,
    speaker: &AudioThread,
    mut script: Option<Script>,
    signals: &Signals,
    report: &mut DeviceReport,
) -> Result<()> {
    let mut renderer = Renderer::new(app.atlas());
    let mut stay_awake = FlagFile::stay_awake();
    let mut battery_display = FlagFile::battery_display();
    let mut device_input = RawInput::default();
    let mut pacer = FramePacer::new(Instant::now());
    let mut is_rumbling = false;
    let mut battery_timer = RepeatTimer::<BATTERY_POLL_MS>::default();
    while !app.has_quit() && !signals.should_stop() && platform.poll(&mut device_input, app.is_typing())? {
        if signals.take_resumed() {
            // Release every button. Input may have been lost during sleep, including the power button's press, which
            // normally releases them.
            device_input = RawInput::default();
            app.on_wake();
        }
        if platform.is_minimised() {
            app.pause_offline();
        }
        let mut raw_input = device_input.clone();
        let elapsed_ms = pacer.take_elapsed_ms(Instant::now());
        report.record_frame(device_input.held, elapsed_ms, app.session().is_in_gameplay());
        device_input.clear_events();
        if let Some(script) = &mut script
            && !script.update(app, &mut raw_input, elapsed_ms, &mut std::io::stdout())?
        {
            break;
        }
        if speaker.take_failure() {
            app.show_error("No sound device works, so the game is silent.");
        }
        if battery_timer.advance(elapsed_ms.max(1)) {
            app.set_battery(platform.battery());
            battery_display.ensure_set();
        }
        app.frame(&raw_input, elapsed_ms, platform.key_names());
        if app.take_report_request() {
            match report.save(platform.battery()) {
                Ok(path) => app.show_message(&format!("Saved {}", path.display())),
                Err(error) => app.show_error(&format!("{error:#}.")),
            }
        }
        for command in app.drain_audio_commands() {
            speaker.send(command);
        }
        if is_rumbling != app.is_rumbling() {
            is_rumbling = !is_rumbling;
            platform.set_rumble(is_rumbling);
        }
        renderer.use_atlas(app.atlas());
        platform.present_if_needed(&renderer.render(app.draw_list()))?;
        stay_awake.set(app.must_stay_awake());
        pacer.wait_for_next_frame(
            Duration::from_secs(1) / app.frames_per_second(),
            platform.sleep_slack(),
            &mut RealTime(platform),
        );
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
        self.0.wait_for_vsync()
    }
}
