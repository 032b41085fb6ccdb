//! Benchmarks the renderer against SDL2's software blitter on the tiles and sprites of the worst benchmark scene, and
//! prints each one's median time. It fails if their images differ.

mod blitter;

use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use blackthorn::dev::bench::{BenchRun, MEASURED_FRAMES, WORST_CASE};
use blackthorn::gfx::atlas::Atlas;
use blackthorn::gfx::draw_list::{DrawList, HEIGHT, Layer, Primitive, SpriteStyle, WIDTH, WorldDrawList};
use blackthorn::gfx::render::{Renderer, Scaler};
use blackthorn::platform::{self, DisplayBackend, PlatformOptions};
use blackthorn::saves::Zoom;

use self::blitter::Blitter;

fn main() -> Result<()> {
    let options = PlatformOptions {
        display: DisplayBackend::Headless,
        rotated: None,
        input: None,
        data_folder: None,
        unattended: true,
    };
    let atlas = Rc::new(Atlas::embedded()?);
    let mut platform = platform::open(&options)?;
    let mut run = BenchRun::warmed_up(&WORST_CASE.at_zoom(Zoom::Middle), &atlas, platform.as_mut())?;
    let mut renderer = Renderer::new(atlas.clone());
    let mut blitter = Blitter::new(atlas)?;
    let mut scaler = Scaler::default();
    let mut scene = DrawList::default();
    let mut screen = Vec::with_capacity((WIDTH * HEIGHT) as usize);
    let mut times = [const { Vec::new() }; 4];
    for frame in 0..MEASURED_FRAMES {
        run.prepare_frame()?;
        run.run_frame(platform.as_mut())?;
        keep_tiles_and_sprites(&run.app.draw_list().world, &mut scene.world);
        blitter.prepare(&scene.world)?;
        screen.clear();

        let frame_buffer = timed(&mut times[0], || renderer.render(&scene));
        timed(&mut times[1], || frame_buffer.for_each_line(&mut scaler, |line| screen.extend_from_slice(line)));
        timed(&mut times[2], || blitter.draw())?;
        timed(&mut times[3], || blitter.double())?;
        ensure!(blitter.matches(&screen), "the two pictures of frame {frame} differ");
    }
    let [draw, double, sdl_draw, sdl_double] = times.map(|mut times| {
        times.sort_unstable();
        times[times.len() / 2]
    });
    println!("{}", serde_json::json!({ "drawing": [draw, sdl_draw], "doubling": [double, sdl_double] }));
    Ok(())
}

fn timed<T>(times: &mut Vec<u128>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed().as_nanos());
    result
}

/// Copies only what a blitter can draw: no lights, shadows, flashes or particles.
fn keep_tiles_and_sprites(whole: &WorldDrawList, kept: &mut WorldDrawList) {
    kept.clear();
    kept.camera = whole.camera;
    for layer in Layer::ALL {
        for command in whole.layer(layer) {
            let primitive = match command.primitive {
                Primitive::Tile(frame) | Primitive::Wall(frame) => Primitive::Tile(frame),
                Primitive::Sprite(frame, style) => Primitive::Sprite(frame, SpriteStyle { silhouette: None, ..style }),
                _ => continue,
            };
            kept.place(layer, command.at, primitive);
        }
    }
}
