//! Checks each NEON kernel against its scalar version, on random data.

use std::array::from_fn;
use std::fmt::Debug;

use fastrand::Rng;

use crate::{
    BLOCK, Block, Edge, Exposure, Glare, LANES, LONGEST_STEP, Levels, MAP_PITCH, OFF_THE_FLOOR, Outline, PITCH,
    SAMPLES, WIDTH, Window, neon, plain,
};

/// Runs both versions of a kernel on copies of `$target` with the same arguments, and asserts that the results are
/// equal.
macro_rules! agree {
    ($name:ident($target:expr $(, $argument:expr)*)) => {
        compare(stringify!($name), $target, |it| plain::$name(it $(, $argument)*), |it| neon::$name(it $(, $argument)*))
    };
}

fn compare<T: Clone + Debug + PartialEq>(name: &str, target: T, plain: impl Fn(&mut T), neon: impl Fn(&mut T)) {
    let (mut expected, mut found) = (target.clone(), target);
    plain(&mut expected);
    neon(&mut found);
    assert_eq!(found, expected, "{name}");
}

fn rounds(mut round: impl FnMut(&mut Rng)) {
    (0..300).for_each(|seed| round(&mut Rng::with_seed(seed)));
}

/// Returns a random level. Half are 0 or 255, where saturation and rounding bugs show.
fn level(dice: &mut Rng) -> u8 {
    [0, 255, dice.u8(..), dice.u8(..)][dice.usize(..4)]
}

fn levels<const N: usize>(dice: &mut Rng) -> [u8; N] {
    from_fn(|_| level(dice))
}

fn pixel(dice: &mut Rng) -> u32 {
    if dice.u8(..4) == 0 { 0 } else { u32::from_le_bytes(levels(dice)) }
}

#[test]
fn strips_and_tints() {
    rounds(|dice| {
        let strip: Vec<Block> = (0..dice.usize(..=5)).map(|_| from_fn(|_| pixel(dice))).collect();
        let canvas: Vec<u32> = (0..5 * PITCH + BLOCK).map(|_| pixel(dice)).collect();
        let (colour, rows, quarters) = (pixel(dice), dice.usize(..=5), dice.u8(..=4));
        let columns = [0..=40, 0..=WIDTH as u16, 300..=WIDTH as u16][dice.usize(..3)].clone();
        let [starts, ends]: [[u16; 5]; 2] = from_fn(|_| from_fn(|_| dice.u16(columns.clone())));
        agree!(copy(canvas.clone(), &strip));
        agree!(overlay(canvas.clone(), &strip));
        agree!(silhouette(canvas.clone(), &strip, colour));
        for spared in [0, OFF_THE_FLOOR] {
            agree!(tint(canvas.clone(), &starts[..rows], &ends, colour, quarters, spared));
        }
    });
}

#[test]
fn tracing() {
    rounds(|dice| {
        let mut edge = |none: i32| match dice.u8(..4) {
            0 => Edge(none, 0),
            1 => Edge(dice.i32(..), dice.i32(..)),
            _ => Edge(dice.i32(-9000..9000), dice.i32(-900..900)),
        };
        let (west, east) = ([edge(i32::MIN), edge(i32::MIN)], [edge(i32::MAX), edge(i32::MAX)]);
        let outline = Outline { radius: 200.0 * dice.f32() * dice.f32(), west, east };
        let (origin, steps) = ((dice.i32(-100..400), dice.i32(-60..20)), dice.usize(..=16));
        compare(
            "trace",
            [[[7; LANES]; 16]; 2],
            |[starts, ends]| plain::trace(&mut starts[..steps], ends, &outline, origin),
            |[starts, ends]| neon::trace(&mut starts[..steps], ends, &outline, origin),
        );
    });
}

#[test]
fn light() {
    rounds(|dice| {
        let map: [Glare; 3 * MAP_PITCH] = from_fn(|_| levels(dice));
        let [above, below]: [Levels; 2] = from_fn(|_| levels(dice));
        let (falloff, colour, rows, quarters) = (levels(dice), levels(dice), dice.usize(..=3), dice.u8(..4));
        agree!(shine(map, &above[..rows], &falloff, colour));
        agree!(dim([above, below, above], map.first_chunk().unwrap(), [&above, &below], quarters));
        let exposure: Exposure = levels(dice);
        agree!(expose(exposure, [&above, &below]));
        let light: [[u8; WIDTH]; 3] = from_fn(|_| levels(dice));
        agree!(illuminate(from_fn::<_, WIDTH, _>(|_| pixel(dice)), light.each_ref()));
    });
}

#[test]
fn doubling() {
    rounds(|dice| {
        let row = from_fn(|_| pixel(dice));
        agree!(double([0; 2 * WIDTH], &row));
        agree!(double_backwards([0; 2 * WIDTH], &row));
    });
}

#[test]
fn resampling() {
    rounds(|dice| {
        let window: Window = from_fn(|_| [i16::MIN, i16::MAX, dice.i16(..)][dice.usize(..3)]);
        let (start, step) =
            if dice.u8(..8) == 0 { (u16::MAX, LONGEST_STEP) } else { (dice.u16(..), dice.u32(..LONGEST_STEP)) };
        let (sums, gain): ([i32; SAMPLES], _) = (from_fn(|_| dice.i32(-1 << 30..1 << 30)), dice.i16(0..=4096));
        agree!(resample(sums, &window, start, step, gain));
    });
}

#[test]
fn clearing_and_copying() {
    rounds(|dice| {
        let (row, lines): ([u32; WIDTH], [[u32; 2 * WIDTH]; 2]) =
            (from_fn(|_| pixel(dice)), from_fn(|_| from_fn(|_| pixel(dice))));
        agree!(clear(row));
        agree!(copy_line(lines[0], &lines[1]));
    });
}
