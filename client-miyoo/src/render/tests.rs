//! Tests of the renderer's output pixels.

use protocol::{Angle, PIXEL, Shape};

use super::*;
use crate::scene::{Layer, Look, Mark, Rect, Style};

fn pixels(picture: &Picture) -> Vec<u32> {
    let mut pixels = Vec::new();
    picture.lines(false, |line| pixels.extend(line.iter().map(|pixel| pixel & 0xff_ffff)));
    pixels
}

#[test]
fn a_sprite_is_drawn_as_its_pixels_say_however_it_is_flipped_or_clipped() {
    let atlas = Rc::new(Atlas::embedded().unwrap());
    let (mut renderer, mut dice) = (Renderer::new(atlas.clone()), fastrand::Rng::with_seed(1));
    for name in ["boneking.attack", "warden.walk.side", "crypt.floor", "fx.crit", "font.105"].repeat(12) {
        let id = atlas.find(name).unwrap().nth(dice.u32(..9));
        let (frame, style) = (atlas.frame(id), Style { mirrored: dice.bool(), upside_down: dice.bool(), flash: None });
        let (x, y) =
            ([0, 150, VIEW.0][dice.usize(..3)] + dice.i32(-20..20), [0, VIEW.1][dice.usize(..2)] + dice.i32(-9..30));
        let mut scene = Scene::default();
        scene.world.stamp(Layer::Ground, (0, 0), Look::Block { colour: 0x123456, width: VIEW.0, height: VIEW.1 });
        scene.world.stamp(Layer::Air, (x, y), Look::Sprite(id, style));

        let mut expected = vec![0x123456; (WIDTH * HEIGHT) as usize];
        for (index, pixel) in (0..).zip(frame.pixels()).filter(|&(_, pixel)| pixel != 0) {
            let (dx, dy) = (index % frame.width - frame.anchor.0, index / frame.width - frame.anchor.1);
            let (x, y) =
                (x + if style.mirrored { -1 - dx } else { dx }, y + if style.upside_down { -1 - dy } else { dy });
            if (0..VIEW.0).contains(&x) && (0..VIEW.1).contains(&y) {
                for by in [0, 1, WIDTH, WIDTH + 1] {
                    expected[(2 * y * WIDTH + 2 * x + by) as usize] = pixel & 0xff_ffff;
                }
            }
        }
        assert!(pixels(&renderer.render(&scene)) == expected, "{name} at {x}, {y} in {style:?}");
    }
}

#[test]
fn a_warning_marks_the_floor_and_neither_a_wall_nor_the_unseen() {
    let atlas = Rc::new(Atlas::embedded().unwrap());
    let (mut renderer, mut scene) = (Renderer::new(atlas.clone()), Scene::default());
    let tile = atlas.sprite("crypt.floor").nth(0);
    scene.world.stamp(Layer::Ground, (16, 16), Look::Tile(tile));
    scene.world.stamp(Layer::Ground, (32, 16), Look::Wall(tile));
    scene.world.stamp(Layer::Markings, (32, 24), Look::Shadow { radius: 6 });
    let bare = pixels(&renderer.render(&scene));
    // The telegraph's edge crosses the floor, the wall and unseen tiles.
    let warning = Look::Warning { shape: Shape::Circle { radius: 12 * PIXEL }, angle: Angle::EAST, progress: 0.5 };
    scene.world.stamp(Layer::Markings, (32, 24), warning);
    let warned = pixels(&renderer.render(&scene));

    let changed = (0..WIDTH * HEIGHT).filter(|&index| bare[index as usize] != warned[index as usize]);
    let mut tiles: Vec<_> = changed.map(|index| (index % WIDTH / 32, index / WIDTH / 32)).collect();
    tiles.dedup();
    assert_eq!(tiles, [(1, 1)]);
}

#[test]
fn what_a_renderer_remembers_never_shows() {
    let atlas = Rc::new(Atlas::embedded().unwrap());
    let (mut renderer, mut dice, mut repeats) = (Renderer::new(atlas.clone()), fastrand::Rng::with_seed(1), 0);
    let (panel, hero) = (atlas.sprite("ui.panel").nth(0), atlas.sprite("mage.walk.down"));
    let mut choices = [0; 5];
    for round in 0..150 {
        choices[dice.usize(..5)] = dice.u32(..2);
        let [step, word, fade, is_bright, grows] = choices;
        let mut scene = Scene::default();
        scene.fade = 100 * fade as u8;
        scene.world.dimmed = is_bright == 0;
        scene.world.stamp(Layer::Standing, (20, 30), Look::Sprite(hero.nth(step), Style::default()));
        // Panels of many sizes fill the sprite cache.
        scene.marks.push((Rect::new(80, 0, 400 + 2 * round * grows as i32, 480), Mark::Border(panel)));
        let text = scene.write(["On", "No"][word as usize]);
        scene.marks.push((Rect::new(100, 20, 0, 0), Mark::Text { text, colour: 0xffffff, scale: 2 }));
        let picture = renderer.render(&scene);
        repeats += picture.repeats;
        assert!(pixels(&picture) == pixels(&Renderer::new(atlas.clone()).render(&scene)), "round {round}");
    }
    assert!(repeats > 10);
}

#[test]
fn an_accent_leaves_its_letter_on_the_line_and_stays_clear_of_the_line_above() {
    let mut renderer = Renderer::new(Rc::new(Atlas::embedded().unwrap()));
    let mut inked_rows = |text: &str, scale| {
        let mut scene = Scene::default();
        let text = scene.write(text);
        scene.marks.push((Rect::new(20, 100, 0, 0), Mark::Text { text, colour: 0xffffff, scale }));
        let pixels = pixels(&renderer.render(&scene));
        let is_inked = |y: &i32| pixels[(y * WIDTH) as usize..][..WIDTH as usize].iter().any(|&pixel| pixel != 0);
        (0..HEIGHT).find(is_inked).unwrap()..(0..HEIGHT).rfind(is_inked).unwrap() + 1
    };
    for scale in [2, 4] {
        let plain = inked_rows("E", scale);
        assert_eq!(inked_rows("ÉéЙй", scale), plain.start - scale..plain.end);
    }
    assert!(inked_rows("gç„Щ", 2).end <= inked_rows("ÉéЙй", 2).start + crate::ui::LINE);
}
