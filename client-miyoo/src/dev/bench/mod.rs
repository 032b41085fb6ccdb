//! `--bench`: times whole frames of fixed scenes. `docs/performance.md` describes the method.

mod on_screen;
pub(super) mod scene;
pub(super) mod server;
mod world_scenes;

use std::io::Write;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use rustix::time::{ClockId, clock_gettime};
use serde::Serialize;

use self::on_screen::OnScreenCounts;
use self::scene::BenchInput;
pub use self::scene::BenchScene;
use self::server::{BenchServer, HERO_NAME, SEED};
use self::world_scenes::WORLD_SCENES;
pub use self::world_scenes::WORST_CASE;
use super::autoplay::Autoplay;
use super::autoplay::mode::turn_d_pad;
use super::registry::MODE_SCENES;
use crate::app::{App, AppDeps, LaunchView, ScreenId};
use crate::audio::{BLOCK_FRAMES, Mixer, SAMPLE_RATE_HZ};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{HEIGHT, WIDTH};
use crate::gfx::render::{Renderer, Scaler};
use crate::input::button::{Buttons, RawInput};
use crate::net::transport::ServerTarget;
use crate::net::updater::NoUpdater;
use crate::packs::NoPacks;
use crate::platform::Platform;
use crate::saves::{Saves, Zoom};
use crate::screens::town::tips::tip_ids;

const WARM_UP_FRAMES: u32 = 240;
pub const MEASURED_FRAMES: u32 = 600;
const CHECKSUM_INTERVAL_FRAMES: u32 = 40;

/// The results for one scene, printed as a line of JSON.
#[derive(Serialize)]
struct BenchReport {
    scene: &'static str,
    zoom: Zoom,
    median_ns: u128,
    mean_ns: u128,
    p99_ns: u128,
    /// The 99th percentile of this thread's CPU time per frame, which excludes other threads such as a virtual
    /// display's driver.
    own_p99_ns: u128,
    /// The mean counts over all frames.
    #[serde(flatten)]
    on_screen: OnScreenCounts,
    /// A CRC-32 of a sample of the rendered frames. It is the same on every machine.
    checksum: u32,
}

/// Returns every scene, in the order of the report.
pub fn scenes() -> impl Iterator<Item = &'static BenchScene> {
    WORLD_SCENES.iter().chain(MODE_SCENES)
}

/// Times every scene. With a style in `view`, only the scenes of that style are timed. With a zoom, only the worst
/// scenes are, at that zoom instead of their own.
pub fn run(platform: &mut dyn Platform, view: LaunchView, output: &mut dyn Write) -> Result<()> {
    let atlas = Rc::new(Atlas::embedded()?);
    let is_chosen = |scene: &&BenchScene| {
        view.style.is_none_or(|style| style == scene.view.0) && (view.zoom.is_none() || scene.is_worst_case())
    };
    for scene in scenes().filter(is_chosen) {
        let scene = scene.at_zoom(view.zoom.unwrap_or(scene.zoom()));
        writeln!(output, "{}", serde_json::to_string(&measure(&scene, &atlas, platform)?)?)?;
    }
    Ok(())
}

fn measure(scene: &BenchScene, atlas: &Rc<Atlas>, platform: &mut dyn Platform) -> Result<BenchReport> {
    let mut bench_run = BenchRun::warmed_up(scene, atlas, platform)?;
    let mut renderer = Renderer::new(atlas.clone());
    let mut scaler = Scaler::new((WIDTH as usize, HEIGHT as usize), true);
    let mut times = Vec::new();
    let mut cpu_times = Vec::new();
    let mut totals = OnScreenCounts::default();
    let mut checksum = crc32fast::Hasher::new();
    for frame in 0..MEASURED_FRAMES {
        bench_run.prepare_frame()?;
        let cpu_start = thread_cpu_ns();
        let start = Instant::now();
        bench_run.run_frame(platform)?;
        times.push(start.elapsed().as_nanos());
        cpu_times.push(thread_cpu_ns() - cpu_start);
        totals.add_frame(&bench_run.app);
        if frame.is_multiple_of(CHECKSUM_INTERVAL_FRAMES) {
            renderer
                .render(bench_run.app.draw_list())
                .for_each_line(&mut scaler, |line| checksum.update(bytemuck::cast_slice(line)));
        }
    }
    Ok(BenchReport {
        scene: scene.name,
        zoom: scene.zoom(),
        median_ns: percentile(50, &mut times),
        mean_ns: times.iter().sum::<u128>() / u128::from(MEASURED_FRAMES),
        p99_ns: percentile(99, &mut times),
        own_p99_ns: percentile(99, &mut cpu_times),
        on_screen: totals.mean_over(MEASURED_FRAMES as usize),
        checksum: checksum.finalize(),
    })
}

fn percentile(percent: usize, times: &mut [u128]) -> u128 {
    *times.select_nth_unstable((times.len() * percent).div_ceil(100) - 1).1
}

/// Returns this thread's CPU time, including time in the kernel.
fn thread_cpu_ns() -> u128 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as u128 * 1_000_000_000 + time.tv_nsec as u128
}

/// A benchmark scene in progress, at 60 frames per second of simulated time.
pub struct BenchRun {
    pub app: App,
    screen: ScreenId,
    input: BenchInput,
    server: BenchServer,
    autoplay: Autoplay,
    raw_input: RawInput,
    renderer: Renderer,
    mixer: Mixer,
    frame: u32,
}

impl BenchRun {
    pub fn warmed_up(scene: &BenchScene, atlas: &Rc<Atlas>, platform: &mut dyn Platform) -> Result<Self> {
        let server = (scene.make_server)()?;
        let target = (scene.screen != ScreenId::Title).then_some(ServerTarget::Offline);
        let mut saves = Saves::temporary();
        saves.settings.learnt.extend(tip_ids().map(String::from));
        (saves.settings.style, saves.settings.zoom) = scene.view;
        let (packs, launch_view) = (Box::new(NoPacks), LaunchView::default());
        let deps = AppDeps {
            atlas: atlas.clone(),
            packs,
            launch_view,
            saves,
            network: server.network(),
            updater: Box::new(NoUpdater),
            seed: SEED,
        };
        let mut bench_run = Self {
            app: App::new(deps, target, Some(HERO_NAME.into())),
            screen: scene.screen,
            input: scene.input,
            server,
            autoplay: Autoplay::default(),
            raw_input: RawInput::default(),
            renderer: Renderer::new(atlas.clone()),
            mixer: Mixer::default(),
            frame: 0,
        };
        for _ in 0..WARM_UP_FRAMES {
            bench_run.prepare_frame()?;
            bench_run.run_frame(platform)?;
        }
        Ok(bench_run)
    }

    /// Does the frame's untimed work: choosing the buttons and stepping the server.
    pub fn prepare_frame(&mut self) -> Result<()> {
        let screen = self.screen;
        let shown = self.app.screen();
        ensure!(self.frame < WARM_UP_FRAMES || shown == screen, "the benchmark left the screen {screen} for {shown}");
        self.frame += 1;
        self.raw_input.held = match self.input {
            BenchInput::Autoplay => self.autoplay.buttons(&self.app, screen, 16),
            BenchInput::Scripted(buttons) => self.turned_to_the_screen(buttons(self.frame)),
        };
        self.server.serve()
    }

    /// Turns a script's directions, which are the world's, so that the hero walks the same way in every style.
    fn turned_to_the_screen(&self, buttons: Buttons) -> Buttons {
        turn_d_pad(buttons, |controls| self.app.client_world().to_screen_controls(controls))
    }

    /// Does the frame's timed work: the client's update, rendering, display and audio mixing.
    pub fn run_frame(&mut self, platform: &mut dyn Platform) -> Result<()> {
        // Converts a rate per second into this frame's whole share of it, at 60 frames per second.
        let per_frame = |rate: u32| (self.frame + 1) * rate / 60 - self.frame * rate / 60;
        self.app.frame(&self.raw_input, per_frame(1000), None);
        platform.present_if_needed(&self.renderer.render(self.app.draw_list()))?;
        for command in self.app.drain_audio_commands() {
            self.mixer.apply(command);
        }
        for _ in 0..per_frame(SAMPLE_RATE_HZ.div_ceil(BLOCK_FRAMES as u32)) {
            self.mixer.mix(std::hint::black_box(&mut [[0; 2]; BLOCK_FRAMES]));
        }
        Ok(())
    }
}
