//! `--bench`: times whole frames of set scenes. `docs/performance.md` has the method.

use std::io::Write;
use std::time::Instant;

use anyhow::{Result, ensure};
use protocol::{Body, PIXEL, Pose, Replica, Role};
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
use crate::scene::VIEW;

const WARM_UP: u32 = 120;
const FRAMES: u32 = 600;
/// A few are always out of sight, and forty must be in it.
const ENEMIES: usize = 46;

#[derive(Serialize)]
struct Figures {
    scene: &'static str,
    median_ns: u128,
    p99_ns: u128,
    /// The mean number of living enemies on the screen.
    enemies: u32,
    /// Of some of the scene's pictures. It is the same on every machine.
    checksum: u32,
}

pub fn run(platform: &mut dyn Platform, output: &mut dyn Write) -> Result<()> {
    let scenes = [
        ("title", Name::Title, Stage::town()?),
        ("hub", Name::Hub, Stage::town()?),
        ("busy", Name::Dungeon, Stage::fight(ENEMIES)?),
        ("tower", Name::Battle, Stage::tower()?),
        ("arena", Name::Candy, Stage::candy()?),
    ];
    for (scene, screen, stage) in scenes {
        writeln!(output, "{}", serde_json::to_string(&measure(scene, screen, stage, platform)?)?)?;
    }
    Ok(())
}

fn measure(scene: &'static str, screen: Name, mut stage: Stage, platform: &mut dyn Platform) -> Result<Figures> {
    let target = (screen != Name::Title).then_some(Target::Offline);
    let mut app =
        App::new(Atlas::embedded()?.into(), Saves::default(), stage.network(), target, Some(Stage::HERO.into()))?;
    let (mut renderer, mut mixer, mut block) = (Renderer::default(), Mixer::default(), [[0; 2]; BLOCK_FRAMES]);
    let (mut times, mut enemies, mut checksum) = (Vec::new(), 0, crc32fast::Hasher::new());
    let mut pilot = Pilot::default();
    for frame in 0..WARM_UP + FRAMES {
        // Of something that comes so many times a second, how many fall in this frame of sixty.
        let share = |rate: u32| (frame + 1) * rate / 60 - frame * rate / 60;
        let held = if matches!(screen, Name::Battle | Name::Candy) {
            pilot.fly(&app, screen, 16)
        } else {
            buttons(screen, frame)
        };
        let thumbs = Thumbs { held, ..Thumbs::default() };
        let start = Instant::now();
        app.frame(&thumbs, share(1000), None);
        platform.present(&mut renderer.render(app.scene(), app.atlas()))?;
        app.sound_orders().for_each(|order| mixer.obey(order));
        (0..share(RATE.div_ceil(BLOCK_FRAMES as u32))).for_each(|_| mixer.mix(std::hint::black_box(&mut block)));
        if frame >= WARM_UP {
            times.push(start.elapsed().as_nanos());
            enemies += app.world().map_or(0, |(world, hero)| enemies_in_view(world, hero));
            ensure!(app.screen() == screen, "the benchmark left the screen {screen} for {}", app.screen());
        }
        if frame.is_multiple_of(60) {
            renderer.render(app.scene(), app.atlas()).rows(false, |row| checksum.update(bytemuck::cast_slice(row)));
        }
        stage.serve()?;
    }
    times.sort_unstable();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    Ok(Figures { scene, median_ns: at(50), p99_ns: at(99), enemies: enemies / FRAMES, checksum: checksum.finalize() })
}

fn enemies_in_view(world: &Replica, hero: &Body) -> u32 {
    let foes =
        world.visible().filter(|(thing, figure)| matches!(figure.role, Role::Foe { .. }) && thing.pose != Pose::Die);
    let ways = foes.map(|(thing, _)| thing.position - hero.position);
    ways.filter(|way| way.x.abs() < VIEW.0 / 2 * PIXEL && way.y.abs() < VIEW.1 / 2 * PIXEL).count() as u32
}

/// Walks in a square, so that the view scrolls. In a fight it also swings, and uses the ability whenever it can.
fn buttons(screen: Name, frame: u32) -> Buttons {
    let way = [Button::Left, Button::Down, Button::Right, Button::Up][(frame / 30 % 4) as usize];
    let fights = screen == Name::Dungeon;
    Buttons::from(way)
        .with(Button::A, fights && !frame.is_multiple_of(60))
        .with(Button::Y, fights && frame.is_multiple_of(20))
}
