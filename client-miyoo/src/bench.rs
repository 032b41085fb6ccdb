//! `--bench`: times whole frames of fixed scenes. `docs/performance.md` describes the method.

use std::io::Write;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use protocol::{PIXEL, Pose, Rank, Role};
use rustix::time::{ClockId, clock_gettime};
use serde::Serialize;

use crate::app::{App, Name};
use crate::art::Atlas;
use crate::audio::{BLOCK_FRAMES, Mixer, RATE};
use crate::button::{Button, Buttons, Thumbs};
use crate::local::{Pilot, Stage};
use crate::network::Target;
use crate::platform::Platform;
use crate::render::Renderer;
use crate::saves::Saves;
use crate::scene::{Layer, Look, VIEW};
use crate::screens;

const WARM_UP: u32 = 240;
pub const FRAMES: u32 = 600;
/// The enemies in the worst-case scene. Forty must be on screen, and a few are always off it.
const ENEMIES: usize = 42;

pub struct Set {
    pub name: &'static str,
    screen: Name,
    stage: fn() -> Result<Stage>,
}

pub const WORST: Set = Set { name: "worst", screen: Name::Dungeon, stage: || Stage::fight(ENEMIES) };
pub const SETS: [Set; 6] = [
    Set { name: "title", screen: Name::Title, stage: Stage::town },
    Set { name: "hub", screen: Name::Hub, stage: Stage::town },
    Set { name: "menu", screen: Name::Stash, stage: Stage::town },
    WORST,
    Set { name: "tower", screen: Name::Battle, stage: Stage::tower },
    Set { name: "arena", screen: Name::Candy, stage: Stage::candy },
];

/// The results for one scene, printed as a line of JSON.
#[derive(Serialize)]
struct Figures {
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
    for set in &SETS {
        writeln!(output, "{}", serde_json::to_string(&measure(set, &atlas, platform)?)?)?;
    }
    Ok(())
}

fn measure(set: &Set, atlas: &Rc<Atlas>, platform: &mut dyn Platform) -> Result<Figures> {
    let (mut take, mut renderer) = (Take::warm(set, atlas, platform)?, Renderer::new(atlas.clone()));
    let (mut times, mut own_times, mut totals) = (Vec::new(), Vec::new(), [0; 5]);
    let mut checksum = crc32fast::Hasher::new();
    for frame in 0..FRAMES {
        take.prepare()?;
        let (own_start, start) = (own_time(), Instant::now());
        take.play(platform)?;
        times.push(start.elapsed().as_nanos());
        own_times.push(own_time() - own_start);
        totals.iter_mut().zip(census(&take.app)).for_each(|(total, count)| *total += count);
        if frame.is_multiple_of(40) {
            renderer.render(take.app.scene()).lines(true, |line| checksum.update(bytemuck::cast_slice(line)));
        }
    }
    let percentile =
        |percent: usize, times: &mut [u128]| *times.select_nth_unstable((times.len() * percent).div_ceil(100) - 1).1;
    let [heroes, enemies, bosses, particles, lights] = totals.map(|total| (2 * total / FRAMES as usize).div_ceil(2));
    let (scene, mean_ns, checksum) = (set.name, times.iter().sum::<u128>() / u128::from(FRAMES), checksum.finalize());
    Ok(Figures {
        scene,
        median_ns: percentile(50, &mut times),
        mean_ns,
        p99_ns: percentile(99, &mut times),
        own_p99_ns: percentile(99, &mut own_times),
        heroes,
        enemies,
        bosses,
        particles,
        lights,
        checksum,
    })
}

/// Returns this thread's CPU time, including time in the kernel.
fn own_time() -> u128 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as u128 * 1_000_000_000 + time.tv_nsec as u128
}

/// Counts the living heroes, enemies and bosses on screen, then the particles and lights.
fn census(app: &App) -> [usize; 5] {
    let (world, replica) = (&app.scene().world, &app.session().replica);
    let count = |is_wanted: fn(&Role) -> bool| {
        let living = app.field().visible(replica).filter(|(thing, it)| is_wanted(&it.role) && thing.pose != Pose::Die);
        let places = living.map(|(thing, _)| (thing.position.x / PIXEL, thing.position.y / PIXEL));
        places
            .filter(|(x, y)| (0..VIEW.0).contains(&(x - world.camera.0)) && (0..VIEW.1).contains(&(y - world.camera.1)))
            .count()
    };
    let bosses = count(|role| matches!(role, Role::Foe { rank: Rank::Boss { .. }, .. }));
    let particles =
        world.layer(Layer::Air).iter().filter(|it| matches!(it.look, Look::Block { width: ..3, .. })).count();
    let enemies = count(|role| matches!(role, Role::Foe { .. })) - bosses;
    [count(|role| *role == Role::Hero), enemies, bosses, particles, world.lights.len()]
}

/// A benchmark scene in progress, at 60 frames per second of game time.
pub struct Take {
    pub app: App,
    screen: Name,
    stage: Stage,
    pilot: Pilot,
    thumbs: Thumbs,
    renderer: Renderer,
    mixer: Mixer,
    frame: u32,
}

impl Take {
    pub fn warm(set: &Set, atlas: &Rc<Atlas>, platform: &mut dyn Platform) -> Result<Self> {
        let (stage, target) = ((set.stage)()?, (set.screen != Name::Title).then_some(Target::Offline));
        let mut saves = Saves::default();
        saves.settings.learnt.extend(screens::counsels().map(String::from));
        let app = App::new(atlas.clone(), saves, stage.network(), target, Some(Stage::HERO.into()));
        let ((pilot, thumbs, mixer), renderer) = (Default::default(), Renderer::new(atlas.clone()));
        let mut take = Self { app, screen: set.screen, stage, pilot, thumbs, renderer, mixer, frame: 0 };
        for _ in 0..WARM_UP {
            take.prepare()?;
            take.play(platform)?;
        }
        Ok(take)
    }

    /// Does the frame's untimed work: choosing the buttons and stepping the server.
    pub fn prepare(&mut self) -> Result<()> {
        let (screen, shown) = (self.screen, self.app.screen());
        ensure!(self.frame < WARM_UP || shown == screen, "the benchmark left the screen {screen} for {shown}");
        self.frame += 1;
        // The hero walks in a square, so that the view scrolls.
        let walk =
            Buttons::from([Button::Left, Button::Down, Button::Right, Button::Up][(self.frame / 30 % 4) as usize]);
        self.thumbs.held = match screen {
            Name::Battle | Name::Candy => self.pilot.fly(&self.app, screen, 16),
            Name::Stash => Buttons::NONE.with(Button::Select, self.frame == 60).with(Button::R1, self.frame == 80),
            Name::Dungeon => {
                walk.with(Button::A, !self.frame.is_multiple_of(60)).with(Button::Y, self.frame.is_multiple_of(20))
            }
            Name::Title => Buttons::NONE,
            _ => walk,
        };
        self.stage.serve()
    }

    /// Does the frame's timed work: the client's update, rendering, display and audio mixing.
    pub fn play(&mut self, platform: &mut dyn Platform) -> Result<()> {
        // Converts a rate per second into this frame's whole share of it, at 60 frames per second.
        let share = |rate: u32| (self.frame + 1) * rate / 60 - self.frame * rate / 60;
        self.app.frame(&self.thumbs, share(1000), None);
        platform.show(&self.renderer.render(self.app.scene()))?;
        self.app.sound_orders().for_each(|order| self.mixer.obey(order));
        for _ in 0..share(RATE.div_ceil(BLOCK_FRAMES as u32)) {
            self.mixer.mix(std::hint::black_box(&mut [[0; 2]; BLOCK_FRAMES]));
        }
        Ok(())
    }
}
