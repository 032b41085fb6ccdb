//! Tests of the renderer's output pixels.

use protocol::{Angle, PIXEL, Shape};
use rand::RngExt;

use super::*;
use crate::gfx::draw_list::{Layer, Primitive, Rect, SpriteStyle, UiCommand};
use crate::gfx::rng::{Rng, coin_flip};

fn pixels(frame_buffer: &RenderedFrame) -> Vec<u32> {
    let mut pixels = Vec::new();
    frame_buffer
        .for_each_line(&mut Scaler::default(), |line| pixels.extend(line.iter().map(|pixel| pixel & 0xff_ffff)));
    pixels
}

#[test]
fn a_sprite_is_drawn_as_its_pixels_say_however_it_is_flipped_or_clipped() {
    let atlas = Rc::new(Atlas::embedded().unwrap());
    let mut renderer = Renderer::new(atlas.clone());
    let mut rng = Rng::new(1);
    for name in ["boneking.attack", "warden.walk.side", "crypt.floor", "fx.crit", "font.105"].repeat(12) {
        let id = atlas.find(name).unwrap().nth(rng.random_range(0..9));
        let frame = atlas.frame(id);
        let style = SpriteStyle { mirrored: coin_flip(&mut rng), upside_down: coin_flip(&mut rng), silhouette: None };
        let x = [0, 150, VIEW.0][rng.random_range(0..3_usize)] + rng.random_range(-20..20_i32);
        let y = [0, VIEW.1][rng.random_range(0..2_usize)] + rng.random_range(-9..30_i32);
        let mut draw_list = DrawList::default();
        draw_list.world.push(
            Layer::Ground,
            (0, 0),
            Primitive::Fill { colour: 0x123456, width: VIEW.0, height: VIEW.1 },
        );
        draw_list.world.push(Layer::Air, (x, y), Primitive::Sprite(id, style));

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
        assert!(pixels(&renderer.render(&draw_list)) == expected, "{name} at {x}, {y} in {style:?}");
    }
}

#[test]
fn a_telegraph_marks_the_floor_but_not_walls_or_unseen_tiles() {
    let atlas = Rc::new(Atlas::embedded().unwrap());
    let mut renderer = Renderer::new(atlas.clone());
    let mut draw_list = DrawList::default();
    let tile = atlas.sprite("crypt.floor").nth(0);
    draw_list.world.push(Layer::Ground, (16, 16), Primitive::Tile(tile));
    draw_list.world.push(Layer::Ground, (32, 16), Primitive::Wall(tile));
    draw_list.world.push(Layer::Decals, (32, 24), Primitive::Shadow { radius: 6 });
    let bare = pixels(&renderer.render(&draw_list));
    // The telegraph's edge crosses the floor, the wall and unseen tiles.
    let telegraph =
        Primitive::Telegraph { shape: Shape::Circle { radius: 12 * PIXEL }, angle: Angle::EAST, progress: 0.5 };
    draw_list.world.push(Layer::Decals, (32, 24), telegraph);
    let marked = pixels(&renderer.render(&draw_list));

    let changed = (0..WIDTH * HEIGHT).filter(|&index| bare[index as usize] != marked[index as usize]);
    let mut tiles: Vec<_> = changed.map(|index| (index % WIDTH / 32, index / WIDTH / 32)).collect();
    tiles.dedup();
    assert_eq!(tiles, [(1, 1)]);
}

#[test]
fn caching_never_changes_the_output() {
    let atlas = Rc::new(Atlas::embedded().unwrap());
    let mut renderer = Renderer::new(atlas.clone());
    let mut rng = Rng::new(1);
    let mut repeats = 0;
    let panel = atlas.sprite("ui.panel").nth(0);
    let hero = atlas.sprite("mage.walk.down");
    let mut choices = [0; 5];
    for round in 0..150 {
        choices[rng.random_range(0..5_usize)] = rng.random_range(0..2_u32);
        let [step, word, fade, is_bright, grows] = choices;
        let mut draw_list = DrawList::default();
        draw_list.fade = 100 * fade as u8;
        draw_list.world.dimmed = is_bright == 0;
        draw_list.world.push(Layer::Standing, (20, 30), Primitive::Sprite(hero.nth(step), SpriteStyle::default()));
        // Panels of many sizes fill the sprite cache.
        draw_list.ui_commands.push((Rect::new(80, 0, 400 + 2 * round * grows as i32, 480), UiCommand::Border(panel)));
        let text = draw_list.push_text(["On", "No"][word as usize]);
        draw_list.ui_commands.push((Rect::new(100, 20, 0, 0), UiCommand::Text { text, colour: 0xffffff, scale: 2 }));
        let frame_buffer = renderer.render(&draw_list);
        repeats += frame_buffer.repeat_count;
        assert!(pixels(&frame_buffer) == pixels(&Renderer::new(atlas.clone()).render(&draw_list)), "round {round}");
    }
    assert!(repeats > 10);
}

#[test]
fn an_accent_leaves_its_letter_on_the_line_and_stays_clear_of_the_line_above() {
    let mut renderer = Renderer::new(Rc::new(Atlas::embedded().unwrap()));
    let mut inked_rows = |text: &str, scale| {
        let mut draw_list = DrawList::default();
        let text = draw_list.push_text(text);
        draw_list.ui_commands.push((Rect::new(20, 100, 0, 0), UiCommand::Text { text, colour: 0xffffff, scale }));
        let pixels = pixels(&renderer.render(&draw_list));
        let is_inked = |y: &i32| pixels[(y * WIDTH) as usize..][..WIDTH as usize].iter().any(|&pixel| pixel != 0);
        (0..HEIGHT).find(is_inked).unwrap()..(0..HEIGHT).rfind(is_inked).unwrap() + 1
    };
    for scale in [2, 4] {
        let plain = inked_rows("E", scale);
        assert_eq!(inked_rows("ÉéЙй", scale), plain.start - scale..plain.end);
    }
    assert!(inked_rows("gç„Щ", 2).end <= inked_rows("ÉéЙй", 2).start + crate::ui::LINE_HEIGHT);
}

#[test]
fn a_png_holds_the_frames_pixels() {
    let mut renderer = Renderer::new(Rc::new(Atlas::embedded().unwrap()));
    let mut draw_list = DrawList::default();
    draw_list.ui_commands.push((Rect::new(10, 20, 30, 40), UiCommand::Fill(0x123456)));
    let frame_buffer = renderer.render(&draw_list);

    let mut reader = png::Decoder::new(std::io::Cursor::new(frame_buffer.to_png().unwrap())).read_info().unwrap();
    let mut rgb = vec![0; (3 * WIDTH * HEIGHT) as usize];
    reader.next_frame(&mut rgb).unwrap();
    let decoded = rgb.as_chunks().0.iter().map(|&[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
    assert!(decoded.eq(pixels(&frame_buffer)));
}
