//! Checks each NEON kernel against its scalar version, on random data.

use std::array::from_fn;
use std::fmt::Debug;

use rand::RngExt;
use wyrand::WyRand;

use crate::{
    BLOCK, Block, Edge, LANES, LightLevels, LightSample, MAP_PITCH, MAX_STEP, NOT_FLOOR, Outline, PITCH, PixelLight,
    SAMPLES, SampleWindow, WIDTH, neon, scalar,
};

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
        let quarters = rng.random_range(0..=4_u8);
        let columns = [0..=40, 0..=WIDTH as u16, 300..=WIDTH as u16][rng.random_range(0..3_usize)].clone();
        let [starts, ends]: [[u16; 5]; 2] = from_fn(|_| from_fn(|_| rng.random_range(columns.clone())));
        assert_same!(copy(canvas.clone(), &strip));
        assert_same!(overlay(canvas.clone(), &strip));
        assert_same!(silhouette(canvas.clone(), &strip, colour));
        for skip_mask in [0, NOT_FLOOR] {
            assert_same!(tint(canvas.clone(), &starts[..rows], &ends, colour, quarters, skip_mask));
        }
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
        let map: [LightSample; 3 * MAP_PITCH] = from_fn(|_| levels(rng));
        let [above, below]: [LightLevels; 2] = from_fn(|_| levels(rng));
        let falloff = levels(rng);
        let colour = levels(rng);
        let rows = rng.random_range(0..=3_usize);
        let quarters = rng.random_range(0..4_u8);
        assert_same!(add_light(map, &above[..rows], &falloff, colour));
        assert_same!(apply_fog([above, below, above], map.first_chunk().unwrap(), [&above, &below], quarters));
        let pixel_light: PixelLight = levels(rng);
        assert_same!(interpolate_light(pixel_light, [&above, &below]));
        let light: [[u8; WIDTH]; 3] = from_fn(|_| levels(rng));
        assert_same!(apply_light(from_fn::<_, WIDTH, _>(|_| pixel(rng)), light.each_ref()));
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
        let row: [u32; WIDTH] = from_fn(|_| pixel(rng));
        let lines: [[u32; 2 * WIDTH]; 2] = from_fn(|_| from_fn(|_| pixel(rng)));
        assert_same!(clear(row));
        assert_same!(copy_line(lines[0], &lines[1]));
    });
}
