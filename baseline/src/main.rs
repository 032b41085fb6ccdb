//! Benchmarks the renderer against SDL2's software blitter on the tiles and sprites of the worst benchmark scene, and
//! prints each one's median time. It fails if their images differ.

mod blitter;

use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use blackthorn::art::Atlas;
use blackthorn::bench::{FRAMES, Take, WORST};
use blackthorn::platform::{self, Display, Wishes};
use blackthorn::render::Renderer;
use blackthorn::scene::{HEIGHT, Layer, Look, Scene, Style, WIDTH, World};

use self::blitter::Blitter;

fn main() -> Result<()> {
    let wishes = Wishes { display: Display::Headless, rotated: None, input: None, data_folder: None, unattended: true };
    let (atlas, mut platform) = (Rc::new(Atlas::embedded()?), platform::open(&wishes)?);
    let mut take = Take::warm(&WORST, &atlas, platform.as_mut())?;
    let (mut renderer, mut blitter) = (Renderer::new(atlas.clone()), Blitter::new(atlas)?);
    let (mut scene, mut screen) = (Scene::default(), Vec::with_capacity((WIDTH * HEIGHT) as usize));
    let mut times = [const { Vec::new() }; 4];
    for frame in 0..FRAMES {
        take.prepare()?;
        take.play(platform.as_mut())?;
        keep_tiles_and_sprites(&take.app.scene().world, &mut scene.world);
        blitter.prepare(&scene.world)?;
        screen.clear();

        let picture = timed(&mut times[0], || renderer.render(&scene));
        timed(&mut times[1], || picture.lines(false, |line| screen.extend_from_slice(line)));
        timed(&mut times[2], || blitter.draw())?;
        timed(&mut times[3], || blitter.double())?;
        ensure!(blitter.shows(&screen), "the two pictures of frame {frame} differ");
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
fn keep_tiles_and_sprites(whole: &World, kept: &mut World) {
    kept.clear();
    kept.camera = whole.camera;
    for layer in Layer::ALL {
        for stamp in whole.layer(layer) {
            let look = match stamp.look {
                Look::Tile(frame) | Look::Wall(frame) => Look::Tile(frame),
                Look::Sprite(frame, style) => Look::Sprite(frame, Style { flash: None, ..style }),
                _ => continue,
            };
            kept.raise(layer, (stamp.x, stamp.y), stamp.lift, look);
        }
    }
}
