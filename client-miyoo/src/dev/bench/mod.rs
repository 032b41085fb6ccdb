//! `--bench`: times whole frames of fixed scenes. `docs/performance.md` describes the method.

use std::io::Write;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use protocol::{EnemyRank, PIXEL, Pose, Role};
use rustix::time::{ClockId, clock_gettime};
use serde::Serialize;

use crate::app::{App, ScreenId};
use crate::audio::{BLOCK_FRAMES, Mixer, SAMPLE_RATE_HZ};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, VIEW};
use crate::gfx::render::Renderer;
use crate::input::button::{Button, Buttons, RawInput};
use crate::net::transport::ServerTarget;
use crate::offline::{Autoplay, BenchServer};
use crate::platform::Platform;
use crate::saves::Saves;
use crate::screens;

const WARM_UP_FRAMES: u32 = 240;
pub const FRAMES: u32 = 600;
/// The enemies in the worst-case scene. Forty must be on screen, and a few are always off it.
const ENEMIES: usize = 42;

pub struct BenchScene {
    pub name: &'static str,
    screen: ScreenId,
    make_server: fn() -> Result<BenchServer>,
}

pub const WORST: BenchScene =
    BenchScene { name: "worst", screen: ScreenId::Dungeon, make_server: || BenchServer::dungeon(ENEMIES) };
pub const SCENES: [BenchScene; 6] = [
    BenchScene { name: "title", screen: ScreenId::Title, make_server: BenchServer::town },
    BenchScene { name: "hub", screen: ScreenId::Hub, make_server: BenchServer::town },
    BenchScene { name: "menu", screen: ScreenId::Stash, make_server: BenchServer::town },
    WORST,
    BenchScene { name: "tower", screen: ScreenId::Battle, make_server: BenchServer::tower },
    BenchScene { name: "arena", screen: ScreenId::Candy, make_server: BenchServer::candy },
];

/// The results for one scene, printed as a line of JSON.
#[derive(Serialize)]
struct BenchReport {
    scene: &'static str,
    median_ns: u128,
    mean_ns: u128,
    p99_ns: u128,
    /// The 99th percentile of this thread's CPU time, which excludes other threads such as a virtual display's driver.
    own_p99_ns: u128,
    /// The mean number of heroes on screen. The next four fields are means too.
    heroes: usize,
    enemies: usize,
    bosses: usize,
    particles: usize,
    lights: usize,
    /// A CRC-32 of a sample of the rendered frames. It is the same on every machine.
    checksum: u32,
}

pub fn run(platform: &mut dyn Platform, output: &mut dyn Write) -> Result<()> {
    let atlas = Rc::new(Atlas::embedded()?);
    for bench_scene in &SCENES {
        writeln!(output, "{}", serde_json::to_string(&measure(bench_scene, &atlas, platform)?)?)?;
    }
    Ok(())
}

fn measure(bench_scene: &BenchScene, atlas: &Rc<Atlas>, platform: &mut dyn Platform) -> Result<BenchReport> {
    let (mut bench_run, mut renderer) =
        (BenchRun::warmed_up(bench_scene, atlas, platform)?, Renderer::new(atlas.clone()));
    let (mut times, mut cpu_times, mut totals) = (Vec::new(), Vec::new(), [0; 5]);
    let mut checksum = crc32fast::Hasher::new();
    for frame in 0..FRAMES {
        bench_run.prepare_frame()?;
        let (cpu_start, start) = (thread_cpu_ns(), Instant::now());
        bench_run.run_frame(platform)?;
        times.push(start.elapsed().as_nanos());
        cpu_times.push(thread_cpu_ns() - cpu_start);
        totals.iter_mut().zip(count_on_screen(&bench_run.app)).for_each(|(total, count)| *total += count);
        if frame.is_multiple_of(40) {
            renderer
                .render(bench_run.app.draw_list())
                .for_each_line(true, |line| checksum.update(bytemuck::cast_slice(line)));
        }
    }
    let percentile =
        |percent: usize, times: &mut [u128]| *times.select_nth_unstable((times.len() * percent).div_ceil(100) - 1).1;
    let [heroes, enemies, bosses, particles, lights] = totals.map(|total| (2 * total / FRAMES as usize).div_ceil(2));
    let (scene, mean_ns, checksum) =
        (bench_scene.name, times.iter().sum::<u128>() / u128::from(FRAMES), checksum.finalize());
    Ok(BenchReport {
        scene,
        median_ns: percentile(50, &mut times),
        mean_ns,
        p99_ns: percentile(99, &mut times),
        own_p99_ns: percentile(99, &mut cpu_times),
        heroes,
        enemies,
        bosses,
        particles,
        lights,
        checksum,
    })
}

/// Returns this thread's CPU time, including time in the kernel.
fn thread_cpu_ns() -> u128 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as u128 * 1_000_000_000 + time.tv_nsec as u128
}

/// Counts the living heroes, enemies and bosses on screen, then the particles and lights.
fn count_on_screen(app: &App) -> [usize; 5] {
    let (world, replica) = (&app.draw_list().world, app.session().replica());
    let count = |is_wanted: fn(&Role) -> bool| {
        let living =
            app.client_world().visible(replica).filter(|(thing, it)| is_wanted(&it.role) && thing.pose != Pose::Die);
        let positions = living.map(|(thing, _)| (thing.position.x / PIXEL, thing.position.y / PIXEL));
        positions
            .filter(|(x, y)| (0..VIEW.0).contains(&(x - world.camera.0)) && (0..VIEW.1).contains(&(y - world.camera.1)))
            .count()
    };
    let bosses = count(|role| matches!(role, Role::Enemy { rank: EnemyRank::Boss { .. }, .. }));
    let particles =
        world.layer(Layer::Air).iter().filter(|it| matches!(it.primitive, Primitive::Block { width: ..3, .. })).count();
    let enemies = count(|role| matches!(role, Role::Enemy { .. })) - bosses;
    [count(|role| *role == Role::Hero), enemies, bosses, particles, world.lights.len()]
}

/// A benchmark scene in progress, at 60 frames per second of game time.
pub struct BenchRun {
    pub app: App,
    screen: ScreenId,
    server: BenchServer,
    autoplay: Autoplay,
    raw_input: RawInput,
    renderer: Renderer,
    mixer: Mixer,
    frame: u32,
}

impl BenchRun {
    pub fn warmed_up(bench_scene: &BenchScene, atlas: &Rc<Atlas>, platform: &mut dyn Platform) -> Result<Self> {
        let (server, target) =
            ((bench_scene.make_server)()?, (bench_scene.screen != ScreenId::Title).then_some(ServerTarget::Offline));
        let mut saves = Saves::default();
        saves.settings.learnt.extend(screens::tip_ids().map(String::from));
        let app = App::new(atlas.clone(), saves, server.network(), target, Some(BenchServer::HERO_NAME.into()));
        let ((autoplay, raw_input, mixer), renderer) = (Default::default(), Renderer::new(atlas.clone()));
        let mut bench_run =
            Self { app, screen: bench_scene.screen, server, autoplay, raw_input, renderer, mixer, frame: 0 };
        for _ in 0..WARM_UP_FRAMES {
            bench_run.prepare_frame()?;
            bench_run.run_frame(platform)?;
        }
        Ok(bench_run)
    }

    /// Does the frame's untimed work: choosing the buttons and stepping the server.
    pub fn prepare_frame(&mut self) -> Result<()> {
        let (screen, shown) = (self.screen, self.app.screen());
        ensure!(self.frame < WARM_UP_FRAMES || shown == screen, "the benchmark left the screen {screen} for {shown}");
        self.frame += 1;
        // The hero walks in a square, so that the view scrolls.
        let walk =
            Buttons::from([Button::Left, Button::Down, Button::Right, Button::Up][(self.frame / 30 % 4) as usize]);
        self.raw_input.held = match screen {
            ScreenId::Battle | ScreenId::Candy => self.autoplay.buttons(&self.app, screen, 16),
            ScreenId::Stash => Buttons::NONE.with(Button::Select, self.frame == 60).with(Button::R1, self.frame == 80),
            ScreenId::Dungeon => {
                walk.with(Button::A, !self.frame.is_multiple_of(60)).with(Button::Y, self.frame.is_multiple_of(20))
            }
            ScreenId::Title => Buttons::NONE,
            _ => walk,
        };
        self.server.serve()
    }

    /// Does the frame's timed work: the client's update, rendering, display and audio mixing.
    pub fn run_frame(&mut self, platform: &mut dyn Platform) -> Result<()> {
        // Converts a rate per second into this frame's whole share of it, at 60 frames per second.
        let per_frame = |rate: u32| (self.frame + 1) * rate / 60 - self.frame * rate / 60;
        self.app.frame(&self.raw_input, per_frame(1000), None);
        platform.present_if_needed(&self.renderer.render(self.app.draw_list()))?;
        self.app.drain_audio_commands().for_each(|command| self.mixer.apply(command));
        for _ in 0..per_frame(SAMPLE_RATE_HZ.div_ceil(BLOCK_FRAMES as u32)) {
            self.mixer.mix(std::hint::black_box(&mut [[0; 2]; BLOCK_FRAMES]));
        }
        Ok(())
    }
}
