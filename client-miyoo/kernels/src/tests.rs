//! Checks each NEON kernel against its scalar version, on random data.

use std::array::from_fn;
use std::fmt::Debug;

use rand::RngExt;
use wyrand::WyRand;

use crate::{
    BLOCK, BORDER, Block, Edge, FILLED, INSIDE, LANES, LightLevels, LightSample, MAP_PITCH, MAX_GROUPS, MAX_STEP,
    Outline, PixelLight, RUN, SAMPLES, SampleWindow, Taps, Texture, WIDTH, neon, scalar,
};

const PITCH: usize = WIDTH + 2 * BLOCK;

/// Runs both versions of a kernel on copies of `$target` with the same arguments, and asserts that the results are
/// equal.
macro_rules! assert_same {
    ($name:ident($target:expr $(, $argument:expr)*)) => {
        compare(stringify!($name), $target, |it| scalar::$name(it $(, $argument)*), |it| neon::$name(it $(, $argument)*))
    };
}

fn compare<T: Clone + Debug + PartialEq>(name: &str, target: T, scalar: impl Fn(&mut T), neon: impl Fn(&mut T)) {
    let (mut expected, mut found) = (target.clone(), target);
    scalar(&mut expected);
    neon(&mut found);
    assert_eq!(found, expected, "{name}");
}

fn rounds(mut round: impl FnMut(&mut WyRand)) {
    for seed in 0..300 {
        round(&mut WyRand::new(seed));
    }
}

/// Returns a random colour or light level. Half are 0 or 255, where saturation and rounding bugs show.
fn level(rng: &mut WyRand) -> u8 {
    [0, 255, rng.random::<u8>(), rng.random::<u8>()][rng.random_range(0..4_usize)]
}

fn levels<const N: usize>(rng: &mut WyRand) -> [u8; N] {
    from_fn(|_| level(rng))
}

fn pixel(rng: &mut WyRand) -> u32 {
    if rng.random_range(0..4_u8) == 0 { 0 } else { u32::from_le_bytes(levels(rng)) }
}

#[test]
fn strips_and_tints() {
    rounds(|rng| {
        let strip: Vec<Block> = (0..rng.random_range(0..=5_usize)).map(|_| from_fn(|_| pixel(rng))).collect();
        let canvas: Vec<u32> = (0..5 * PITCH + BLOCK).map(|_| pixel(rng)).collect();
        let colour = pixel(rng);
        let rows = rng.random_range(0..=5_usize);
        let lights: Block = from_fn(|_| pixel(rng) & 0xff_ffff | 0x8000_0000);
        let width = rng.random_range(0..=40_usize);
        assert_same!(copy(canvas.clone(), PITCH, &strip));
        assert_same!(overlay(canvas.clone(), PITCH, &strip));
        assert_same!(overlay_lit(canvas.clone(), PITCH, &strip, &lights));
        assert_same!(silhouette(canvas.clone(), PITCH, &strip, colour));
        assert_same!(fill(canvas.clone(), PITCH, rows, colour));
        assert_same!(darken(canvas.clone(), PITCH, rows, width));
        assert_same!(tint(canvas.clone(), PITCH, rows, width, colour));
        let mut step = |_| {
            let size = [0, 0, INSIDE, FILLED, BORDER, rng.random::<u16>()][rng.random_range(0..6_usize)];
            if rng.random_range(0..4_u8) == 0 { size.wrapping_neg() } else { size }
        };
        compare(
            "paint_telegraphs",
            (canvas, [(); 5].map(|()| from_fn(&mut step))),
            |(canvas, steps)| scalar::paint_telegraphs(canvas, PITCH, &mut steps[..rows]),
            |(canvas, steps)| neon::paint_telegraphs(canvas, PITCH, &mut steps[..rows]),
        );
    });
}

#[test]
fn span_rasterising() {
    rounds(|rng| {
        let mut edge = |none: i32| match rng.random_range(0..4_u8) {
            0 => Edge(none, 0),
            1 => Edge(rng.random::<i32>(), rng.random::<i32>()),
            _ => Edge(rng.random_range(-9000..9000_i32), rng.random_range(-900..900_i32)),
        };
        let (west, east) = ([edge(i32::MIN), edge(i32::MIN)], [edge(i32::MAX), edge(i32::MAX)]);
        let outline = Outline { radius: 200.0 * rng.random::<f32>() * rng.random::<f32>(), west, east };
        let origin = (rng.random_range(-100..400_i32), rng.random_range(-60..20_i32));
        let steps = rng.random_range(0..=16_usize);
        compare(
            "rasterise_spans",
            [[[7; LANES]; 16]; 2],
            |[starts, ends]| scalar::rasterise_spans(&mut starts[..steps], ends, &outline, origin),
            |[starts, ends]| neon::rasterise_spans(&mut starts[..steps], ends, &outline, origin),
        );
    });
}

#[test]
fn light() {
    rounds(|rng| {
        let map: [LightSample; 5 * MAP_PITCH] = from_fn(|_| levels(rng));
        let [above, below]: [LightLevels; 2] = from_fn(|_| levels(rng));
        let falloff = levels(rng);
        let colour = levels(rng);
        let rows = rng.random_range(0..=3_usize);
        let weight = rng.random_range(0..64_u8);
        let groups = rng.random_range(1..=MAX_GROUPS);
        assert_same!(add_light(map, &above[..rows], &falloff, colour));
        assert_same!(apply_fog([above, below, above], map.first_chunk().unwrap(), [&above, &below], weight, groups));
        let pixel_light: PixelLight = levels(rng);
        assert_same!(interpolate_light(pixel_light, [&above, &below], groups));
        let light: [[u8; WIDTH]; 3] = from_fn(|_| levels(rng));
        let row: Vec<[u32; RUN]> = (0..rng.random_range(0..=WIDTH / RUN)).map(|_| from_fn(|_| pixel(rng))).collect();
        assert_same!(apply_light(row, light.each_ref().map(|light| &light[..])));
    });
}

#[test]
fn texture_sampling() {
    rounds(|rng| {
        let pixels: Vec<u32> = (0..40 * 30).map(|_| rng.random()).collect();
        let texture = Texture { pixels: &pixels, pitch: 40, last: [rng.random_range(0..40), rng.random_range(0..30)] };
        let range = [2 << 16, 50 << 16, i32::MAX][rng.random_range(0..3_usize)];
        let start = from_fn(|_| rng.random_range(-range..range));
        let step = from_fn(|_| rng.random_range(-range..range) / 16);
        let length = rng.random_range(0..=21_usize);
        compare(
            "sample_span",
            [7; 24],
            |span| scalar::sample_span(&mut span[..length], texture, start, step),
            |span| neon::sample_span(&mut span[..length], texture, start, step),
        );
    });
}

#[test]
fn stretching_averaging_and_shades() {
    rounds(|rng| {
        let row: [u32; WIDTH] = from_fn(|_| pixel(rng));
        let taps: [Taps; 5] = from_fn(|_| {
            let first = [0, WIDTH - 4, rng.random_range(0..WIDTH - 4)][rng.random_range(0..3_usize)];
            Taps::new(from_fn(|_| from_fn(|_| first + rng.random_range(0..4_usize))))
        });
        let count = rng.random_range(0..=5_usize);
        let blocks: [Block; 5] = from_fn(|_| from_fn(|_| pixel(rng)));
        let table = from_fn(|_| levels(rng));
        assert_same!(stretch([[7; 4]; 5], &row, &taps[..count]));
        assert_same!(average(blocks, &row.as_chunks().0[..count]));
        assert_same!(map_shades(row, &table));
    });
}

#[test]
fn doubling() {
    rounds(|rng| {
        let row = from_fn(|_| pixel(rng));
        assert_same!(double([0; 2 * WIDTH], &row));
        assert_same!(double_backwards([0; 2 * WIDTH], &row));
    });
}

#[test]
fn resampling() {
    rounds(|rng| {
        let window: SampleWindow = from_fn(|_| [i16::MIN, i16::MAX, rng.random::<i16>()][rng.random_range(0..3_usize)]);
        let (start, step) = if rng.random_range(0..8_u8) == 0 {
            (u16::MAX, MAX_STEP)
        } else {
            (rng.random::<u16>(), rng.random_range(0..MAX_STEP))
        };
        let sums: [i32; SAMPLES] = from_fn(|_| rng.random_range(-1 << 30..1 << 30));
        let gain = rng.random_range(0..=4096_i16);
        assert_same!(resample(sums, &window, start, step, gain));
    });
}

#[test]
fn clearing_and_copying() {
    rounds(|rng| {
        let row: Vec<[u32; RUN]> = (0..rng.random_range(0..=3_usize)).map(|_| from_fn(|_| pixel(rng))).collect();
        let length = [640, 752, rng.random_range(0..200)][rng.random_range(0..3_usize)];
        let [to, from]: [Vec<u32>; 2] = from_fn(|_| (0..length).map(|_| pixel(rng)).collect());
        assert_same!(clear(row));
        assert_same!(copy_line(to, &from));
    });
}
