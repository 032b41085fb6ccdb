//! The ARM NEON kernels. Each is bit-identical to the function of the same name in `scalar`. They avoid q4 to q7,
//! which are callee-saved in the C ABI.
//!
//! A function that uses the assembler's `.rept`, `.irp` or `.macro` is never inlined. The compiler counts repeated
//! lines only once, so it underestimates the code's size, and could place the caller's constant pool out of range.

#![expect(unsafe_code, reason = "stable Rust has no NEON intrinsics for 32-bit ARM")]

use std::arch::asm;

use crate::{
    BLOCK, BORDER, Block, COUNTERS, FILLED, LANES, LightLevels, LightSample, MAP_PITCH, MAX_GROUPS, MAX_LIGHT,
    MAX_STEP, MAX_WIDTH, NOT_FLOOR, Outline, POINTS, PixelLight, RUN, SAMPLES, SPACING, SampleWindow, ShadeTable,
    TELEGRAPH_COLOURS, Taps, Texture, WIDTH,
};

const _: () = assert!(WIDTH.is_multiple_of(RUN) && SAMPLES.is_multiple_of(8));
const _: () = assert!(RUN == 64 && POINTS == 16 && SPACING == 4);

/// Masks for a partial block: a block loaded from offset `BLOCK - n` has its first `n` pixels set.
static MASKS: [[u32; BLOCK]; 2] = [[!0; BLOCK], [0; BLOCK]];

/// Asserts that a canvas holds `rows` rows of `width` pixels. `rows` is not zero.
#[inline(always)]
fn assert_holds(canvas: &[u32], pitch: usize, rows: usize, width: usize) {
    assert!((rows - 1) as u64 * pitch as u64 + width as u64 <= canvas.len() as u64);
}

/// Runs assembly lines for each block of a strip. The block is loaded from r1 into d0 to d3; r0 points into the canvas,
/// and r2 is its pitch in bytes.
macro_rules! for_each_block {
    ($canvas:ident, $pitch:ident, $strip:ident, $r12:expr; $($before:literal),*; $($line:literal),+) => {
        if !$strip.is_empty() {
            assert_holds($canvas, $pitch, $strip.len(), BLOCK);
            // SAFETY: the loop reads each block once, and the assertion above checks that the canvas holds the last
            // block.
            unsafe {
                asm!(
                    $($before,)*
                    // Two blocks per iteration. An odd count enters at the second half.
                    "lsrs r3, r3, #1",
                    "bcc 3f",
                    "2:",
                    "vld1.32 {{d0-d3}}, [r1]!",
                    $($line,)+
                    "3:",
                    "vld1.32 {{d0-d3}}, [r1]!",
                    $($line,)+
                    "subs r3, r3, #1",
                    "bne 2b",
                    inout("r0") $canvas.as_mut_ptr() => _,
                    inout("r1") $strip.as_ptr() => _,
                    in("r2") 4 * $pitch,
                    inout("r3") $strip.len() + 1 => _,
                    in("r12") $r12,
                    clobber_abi("C"),
                    options(nostack),
                );
            }
        }
    };
}

#[inline]
pub fn copy(canvas: &mut [u32], pitch: usize, strip: &[Block]) {
    for_each_block!(canvas, pitch, strip, 0;; "vst1.32 {{d0-d3}}, [r0], r2");
}

#[inline]
pub fn overlay(canvas: &mut [u32], pitch: usize, strip: &[Block]) {
    for_each_block!(canvas, pitch, strip, 0;;
        "vld1.32 {{d4-d7}}, [r0]",
        "vtst.32 q8, q0, q0",
        "vtst.32 q9, q1, q1",
        "vbit q2, q0, q8",
        "vbit q3, q1, q9",
        "vst1.32 {{d4-d7}}, [r0], r2"
    );
}

#[inline]
pub fn overlay_lit(canvas: &mut [u32], pitch: usize, strip: &[Block], lights: &Block) {
    for_each_block!(canvas, pitch, strip, lights.as_ptr(); "vld1.32 {{d26-d29}}, [r12]", "vmov.i8 q15, #128";
        "vld1.32 {{d4-d7}}, [r0]",
        // Use the neutral light level for emissive pixels.
        "vshr.s32 q8, q0, #31",
        "vshr.s32 q9, q1, #31",
        "vbsl q8, q15, q13",
        "vbsl q9, q15, q14",
        "vmull.u8 q10, d0, d16",
        "vmull.u8 q11, d1, d17",
        "vqshrn.u16 d16, q10, #7",
        "vqshrn.u16 d17, q11, #7",
        "vmull.u8 q10, d2, d18",
        "vmull.u8 q11, d3, d19",
        "vqshrn.u16 d18, q10, #7",
        "vqshrn.u16 d19, q11, #7",
        "vtst.32 q0, q0, q0",
        "vtst.32 q1, q1, q1",
        "vbit q2, q8, q0",
        "vbit q3, q9, q1",
        "vst1.32 {{d4-d7}}, [r0], r2"
    );
}

#[inline]
pub fn silhouette(canvas: &mut [u32], pitch: usize, strip: &[Block], pixel: u32) {
    for_each_block!(canvas, pitch, strip, pixel; "vdup.32 q8, r12";
        "vld1.32 {{d4-d7}}, [r0]",
        "vtst.32 q0, q0, q0",
        "vtst.32 q1, q1, q1",
        "vbit q2, q8, q0",
        "vbit q3, q8, q1",
        "vst1.32 {{d4-d7}}, [r0], r2"
    );
}

#[inline]
pub fn fill(canvas: &mut [u32], pitch: usize, rows: usize, pixel: u32) {
    let 1.. = rows else { return };
    assert_holds(canvas, pitch, rows, BLOCK);
    // SAFETY: the loop writes one block in each row, and the assertion above checks that the canvas holds the last.
    unsafe {
        asm!(
            "vdup.32 q0, r1",
            "vdup.32 q1, r1",
            // Two blocks per iteration. An odd count enters at the second half.
            "lsrs r3, r3, #1",
            "bcc 3f",
            "2:",
            "vst1.32 {{d0-d3}}, [r0], r2",
            "3:",
            "vst1.32 {{d0-d3}}, [r0], r2",
            "subs r3, r3, #1",
            "bne 2b",
            inout("r0") canvas.as_mut_ptr() => _,
            in("r1") pixel,
            in("r2") 4 * pitch,
            inout("r3") rows + 1 => _,
            out("q0") _,
            out("q1") _,
            options(nostack),
        );
    }
}

/// Runs assembly lines for each block of a rectangle, one column of blocks at a time. They are given the block in q0
/// and q1 and `$word` in each lane of q13, and leave new colours in q9 and q11. The canvas needs a block of padding
/// after the rectangle's last row.
macro_rules! recolour_rectangle {
    ($canvas:ident, $pitch:ident, $rows:ident, $width:ident, $word:expr; $($line:literal),+) => {
        let 1.. = $rows else { return };
        assert_holds($canvas, $pitch, $rows, $width.next_multiple_of(BLOCK));
        for left in (0..$width).step_by(BLOCK) {
            // SAFETY: the loop passes over one block in each row, which the assertion above checks that the canvas
            // holds. The masks are loaded from at most a block into `MASKS`.
            unsafe {
                asm!(
                    // q14 and q15 select the colour bytes that are inside the rectangle.
                    "vld1.32 {{d28-d31}}, [r1]",
                    "vshr.u32 q14, q14, #8",
                    "vshr.u32 q15, q15, #8",
                    "vdup.32 q13, r12",
                    "2:",
                    "vld1.32 {{d0-d3}}, [r0]",
                    $($line,)+
                    "vbit q0, q9, q14",
                    "vbit q1, q11, q15",
                    "vst1.32 {{d0-d3}}, [r0], r2",
                    "subs r3, r3, #1",
                    "bne 2b",
                    inout("r0") $canvas.as_mut_ptr().add(left) => _,
                    in("r1") MASKS.as_flattened().as_ptr().add(BLOCK.saturating_sub($width - left)),
                    in("r2") 4 * $pitch,
                    inout("r3") $rows => _,
                    in("r12") $word,
                    clobber_abi("C"),
                    options(nostack),
                );
            }
        }
    };
}

#[inline]
pub fn darken(canvas: &mut [u32], pitch: usize, rows: usize, width: usize) {
    recolour_rectangle!(canvas, pitch, rows, width, 0xa0a0_a0a0_u32;
        "vmull.u8 q8, d0, d26",
        "vmull.u8 q9, d1, d26",
        "vmull.u8 q10, d2, d26",
        "vmull.u8 q11, d3, d26",
        "vuzp.8 q8, q9",
        "vuzp.8 q10, q11"
    );
}

pub fn tint(canvas: &mut [u32], pitch: usize, rows: usize, width: usize, colour: u32) {
    recolour_rectangle!(canvas, pitch, rows, width, colour;
        "vhadd.u8 q9, q0, q13",
        "vhadd.u8 q11, q1, q13",
        "vhadd.u8 q9, q9, q13",
        "vhadd.u8 q11, q11, q13"
    );
}

/// Saves q4 to q7 on the stack, since it needs them too.
#[inline(never)]
pub fn paint_telegraphs(canvas: &mut [u32], pitch: usize, steps: &mut [[u16; COUNTERS]]) {
    let rows @ 1.. = steps.len() else { return };
    assert_holds(canvas, pitch, rows, COUNTERS);
    const AREA: [u8; 4] = TELEGRAPH_COLOURS[0].to_le_bytes();
    const BORDER_COLOUR: [u8; 4] = TELEGRAPH_COLOURS[1].to_le_bytes();
    const _: () = assert!(AREA[0] == AREA[1], "blue and green share a register");
    // SAFETY: the loop passes once over `steps`, and over as many rows of the canvas, which the assertion above checks.
    unsafe {
        asm!(
            "vpush {{d8-d15}}",
            // q14 and q15 are the counters.
            "vmov.i16 q14, #0",
            "vmov.i16 q15, #0",
            "vmov.i8 q4, #{area_blue}",
            "vmov.i8 q5, #{area_red}",
            "vmov.i8 q6, #{not_floor}",
            "vmov.i8 q7, #{filled}",
            "add r12, r0, #32",
            "2:",
            "vld1.16 {{d16-d19}}, [r1]",
            "vadd.i16 q14, q14, q8",
            "vadd.i16 q15, q15, q9",
            "vmov.i16 q8, #0",
            "vmov.i16 q9, #0",
            "vst1.16 {{d16-d19}}, [r1]!",
            "vld4.8 {{d0, d2, d4, d6}}, [r0]",
            "vld4.8 {{d1, d3, d5, d7}}, [r12]",
            // q8, q9 and q10 become the masks of the floor's pixels that are covered, filled and on a border.
            "vqmovn.u16 d16, q14",
            "vqmovn.u16 d17, q15",
            "vtst.8 q11, q3, q6",
            "vbic q8, q8, q11",
            "vcge.u8 q9, q8, q7",
            "vtst.8 q8, q8, q8",
            "vshrn.u16 d20, q14, #8",
            "vshrn.u16 d21, q15, #8",
            "vshr.u8 q10, q10, #{border_shift} - 8",
            "vtst.8 q10, q10, q8",
            ".macro paint channel, area, border",
            r"vhadd.u8 q11, \channel, \area",
            r"vhadd.u8 q12, \channel, q11",
            r"vbit \channel, q12, q8",
            r"vhadd.u8 q12, q11, \area",
            r"vbit \channel, q12, q9",
            r"vmov.i8 q12, #\border",
            r"vbit \channel, q12, q10",
            ".endm",
            "paint q0, q4, {border_blue}",
            "paint q1, q4, {border_green}",
            "paint q2, q5, {border_red}",
            ".purgem paint",
            "vshl.i8 q8, q8, #7",
            "vorr q3, q3, q8",
            "vst4.8 {{d0, d2, d4, d6}}, [r0], r2",
            "vst4.8 {{d1, d3, d5, d7}}, [r12], r2",
            "subs r3, r3, #1",
            "bne 2b",
            "vpop {{d8-d15}}",
            area_blue = const AREA[0],
            area_red = const AREA[2],
            border_blue = const BORDER_COLOUR[0],
            border_green = const BORDER_COLOUR[1],
            border_red = const BORDER_COLOUR[2],
            not_floor = const NOT_FLOOR >> 24,
            filled = const FILLED,
            border_shift = const BORDER.ilog2(),
            inout("r0") canvas.as_mut_ptr() => _,
            inout("r1") steps.as_mut_ptr() => _,
            in("r2") 4 * pitch,
            inout("r3") rows => _,
            clobber_abi("C"),
        );
    }
}

/// Computes four pixels' addresses at a time, and fetches the pixels with the core's loads, since NEON cannot gather.
#[inline]
pub fn sample_span(span: &mut [u32], texture: Texture, start: [i32; 2], step: [i32; 2]) {
    static LANE_NUMBERS: [i32; 4] = [0, 1, 2, 3];
    let Texture { pixels, pitch, last: [last_column, last_row] } = texture;
    let 1.. = span.len() else { return };
    assert!(usize::from(last_row) * usize::from(pitch) + usize::from(last_column) < pixels.len());
    // SAFETY: every position is clamped to the texture, whose last pixel the assertion above checks. The loop writes
    // `span.len()` pixels.
    unsafe {
        asm!(
            // q8 and q9 become the columns and rows of four pixels, and q10 and q11 their steps.
            "vld1.32 {{d0, d1}}, [r3]",
            "vdup.32 q8, r4",
            "vdup.32 q9, r5",
            "vdup.32 q10, r8",
            "vdup.32 q11, r12",
            "vmla.i32 q8, q10, q0",
            "vmla.i32 q9, q11, q0",
            "vshl.i32 q10, q10, #2",
            "vshl.i32 q11, q11, #2",
            // q12 becomes the last column four times and the last row four times, and d26 the pitch.
            "vdup.16 d24, r10",
            "lsr r10, r10, #16",
            "vdup.16 d25, r10",
            "vdup.16 d26, lr",
            "2:",
            "vqshrun.s32 d0, q8, #16",
            "vqshrun.s32 d1, q9, #16",
            "vmin.u16 q0, q0, q12",
            "vmovl.u16 q1, d0",
            "vmlal.u16 q1, d1, d26",
            "vadd.i32 q8, q8, q10",
            "vadd.i32 q9, q9, q11",
            "vmov r4, r5, d2",
            "vmov r8, r12, d3",
            "ldr r4, [r1, r4, lsl #2]",
            "ldr r5, [r1, r5, lsl #2]",
            "ldr r8, [r1, r8, lsl #2]",
            "ldr r12, [r1, r12, lsl #2]",
            "subs r2, r2, #4",
            "stmge r0!, {{r4, r5, r8, r12}}",
            "bgt 2b",
            "beq 3f",
            // One to three pixels are left, and r2 is that count less four.
            "str r4, [r0]",
            "cmn r2, #2",
            "strge r5, [r0, #4]",
            "strgt r8, [r0, #8]",
            "3:",
            inout("r0") span.as_mut_ptr() => _,
            in("r1") pixels.as_ptr(),
            inout("r2") span.len() => _,
            in("r3") LANE_NUMBERS.as_ptr(),
            inout("r4") start[0] => _,
            inout("r5") start[1] => _,
            inout("r8") step[0] => _,
            inout("r12") step[1] => _,
            inout("r10") u32::from(last_row) << 16 | u32::from(last_column) => _,
            in("lr") u32::from(pitch),
            clobber_abi("C"),
            options(nostack),
        );
    }
}

pub fn average(row: &mut [Block], other: &[Block]) {
    let blocks @ 1.. = row.len().min(other.len()) else { return };
    // SAFETY: the loop passes once over no more blocks than both slices hold.
    unsafe {
        asm!(
            "2:",
            "vld1.32 {{d0-d3}}, [r0]",
            "vld1.32 {{d4-d7}}, [r1]!",
            "vhadd.u8 q0, q0, q2",
            "vhadd.u8 q1, q1, q3",
            "vst1.32 {{d0-d3}}, [r0]!",
            "subs r2, r2, #1",
            "bne 2b",
            inout("r0") row.as_mut_ptr() => _,
            inout("r1") other.as_ptr() => _,
            inout("r2") blocks => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

pub fn stretch(line: &mut [[u32; 4]], row: &[u32; WIDTH], taps: &[Taps]) {
    let steps @ 1.. = line.len().min(taps.len()) else { return };
    // SAFETY: the loop passes once over no more elements than both slices hold. `Taps::new` keeps the four pixels from
    // `first` inside the row.
    unsafe {
        asm!(
            "vmov.i32 q15, #0xff000000",
            "2:",
            "ldr r12, [r2], #4",
            "add r12, r1, r12, lsl #2",
            "vld1.32 {{d16, d17}}, [r12]",
            "vld1.8 {{d0-d3}}, [r2]!",
            "vtbl.8 d0, {{d16, d17}}, d0",
            "vtbl.8 d1, {{d16, d17}}, d1",
            "vtbl.8 d2, {{d16, d17}}, d2",
            "vtbl.8 d3, {{d16, d17}}, d3",
            "vhadd.u8 q0, q0, q1",
            "vorr q0, q0, q15",
            "vst1.32 {{d0, d1}}, [r0]!",
            "subs r3, r3, #1",
            "bne 2b",
            inout("r0") line.as_mut_ptr() => _,
            in("r1") row.as_ptr(),
            inout("r2") taps.as_ptr() => _,
            inout("r3") steps => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

pub fn map_shades(row: &mut [u32; WIDTH], table: &ShadeTable) {
    // SAFETY: the code reads the table, and passes once over the row, a block at a time.
    unsafe {
        asm!(
            "vld1.8 {{d16-d19}}, [r1]!",
            "vld1.8 {{d20, d21}}, [r1]",
            "vmov.i8 d28, #15",
            "vmov.i8 d29, #75",
            "vmov.i8 d30, #38",
            "2:",
            "vld4.8 {{d0-d3}}, [r0]",
            "vmax.u8 d4, d0, d1",
            "vmax.u8 d4, d4, d2",
            "vshll.u8 q3, d4, #7",
            "vmlal.u8 q3, d0, d28",
            "vmlal.u8 q3, d1, d29",
            "vmlal.u8 q3, d2, d30",
            "vshrn.u16 d4, q3, #8",
            "vshr.u8 d4, d4, #4",
            "vtbl.8 d0, {{d16, d17}}, d4",
            "vtbl.8 d1, {{d18, d19}}, d4",
            "vtbl.8 d2, {{d20, d21}}, d4",
            "vst4.8 {{d0-d3}}, [r0]!",
            "subs r2, r2, #1",
            "bne 2b",
            inout("r0") row.as_mut_ptr() => _,
            inout("r1") table.as_ptr() => _,
            inout("r2") WIDTH / BLOCK => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

pub fn rasterise_spans(
    starts: &mut [[i16; LANES]],
    ends: &mut [[i16; LANES]],
    outline: &Outline,
    (x, first): (i32, i32),
) {
    let steps @ 1.. = starts.len().min(ends.len()) else { return };
    let edges = [outline.west[0], outline.west[1], outline.east[0], outline.east[1]];
    let square = (outline.radius * outline.radius).to_bits().cast_signed();
    let inputs: [[i32; LANES]; 4] =
        [edges.map(|edge| edge.0), edges.map(|edge| edge.1), [0, 1, 2, 3].map(|lane| first + lane), [square, x, 0, 0]];
    // SAFETY: the loop reads `inputs`, and writes `steps` elements of each slice, which is at most the length of both.
    unsafe {
        asm!(
            "vldmia r3, {{d0-d7}}",
            // q8 to q11 become each edge's x on the first four rows. q1 holds the edges' slopes.
            "vdup.32 q8, d0[0]",
            "vdup.32 q9, d0[1]",
            "vdup.32 q10, d1[0]",
            "vdup.32 q11, d1[1]",
            "vmla.i32 q8, q2, d2[0]",
            "vmla.i32 q9, q2, d2[1]",
            "vmla.i32 q10, q2, d3[0]",
            "vmla.i32 q11, q2, d3[1]",
            "vmov.i32 q12, #{lanes}",
            // q13 becomes the y of each row's centre.
            "vcvt.f32.s32 q13, q2",
            "vmov.f32 q0, #0.5",
            "vadd.f32 q13, q13, q0",
            "vdup.32 q14, d6[0]",
            "vdup.32 q15, d6[1]",
            "2:",
            "vmov q0, q14",
            "vmls.f32 q0, q13, q13",
            "vsqrt.f32 s0, s0",
            "vsqrt.f32 s1, s1",
            "vsqrt.f32 s2, s2",
            "vsqrt.f32 s3, s3",
            "vcvt.s32.f32 q3, q0, #8",
            "vneg.s32 q2, q3",
            "vmax.s32 q2, q2, q8",
            "vmax.s32 q2, q2, q9",
            "vmin.s32 q3, q3, q10",
            "vmin.s32 q3, q3, q11",
            "vrshr.s32 q2, q2, #8",
            "vrshr.s32 q3, q3, #8",
            "vadd.i32 q2, q2, q15",
            "vadd.i32 q3, q3, q15",
            "vqmovn.s32 d0, q2",
            "vqmovn.s32 d1, q3",
            "vmov.i8 q2, #0xff",
            "vdup.16 q3, r12",
            "vmax.s16 q0, q0, q2",
            "vmin.s16 q0, q0, q3",
            "vst1.16 {{d0}}, [r0]!",
            "vst1.16 {{d1}}, [r1]!",
            "vmla.i32 q8, q12, d2[0]",
            "vmla.i32 q9, q12, d2[1]",
            "vmla.i32 q10, q12, d3[0]",
            "vmla.i32 q11, q12, d3[1]",
            "vcvt.f32.s32 q0, q12",
            "vadd.f32 q13, q13, q0",
            "subs r2, r2, #1",
            "bne 2b",
            lanes = const LANES,
            inout("r0") starts.as_mut_ptr() => _,
            inout("r1") ends.as_mut_ptr() => _,
            inout("r2") steps => _,
            in("r3") inputs.as_ptr(),
            in("r12") MAX_WIDTH + 1,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline]
pub fn add_light(map: &mut [LightSample], peaks: &[u8], falloff: &[u8; POINTS], [red, green, blue]: LightSample) {
    let Some(last) = peaks.len().checked_sub(1) else { return };
    assert!(last * 2 * MAP_PITCH + POINTS <= map.len());
    // SAFETY: the loop reads each peak once, and the assertion above checks that the map holds the last peak's group.
    unsafe {
        asm!(
            "vld1.8 {{d30, d31}}, [r3]",
            "vdup.32 d0, r12",
            "vdup.8 d26, d0[0]",
            "vdup.8 d27, d0[1]",
            "vdup.8 d28, d0[2]",
            "add r3, r0, #{half}",
            "mov r12, #{pitch}",
            "2:",
            "vld1.8 {{d0[], d1[]}}, [r1]!",
            "vld3.8 {{d16, d18, d20}}, [r0]",
            "vld3.8 {{d17, d19, d21}}, [r3]",
            "vqsub.u8 q0, q0, q15",
            // Unzipping two vectors of products leaves their high bytes in the second.
            "vmull.u8 q2, d0, d0",
            "vmull.u8 q1, d1, d1",
            "vuzp.8 q2, q1",
            "vmull.u8 q2, d2, d26",
            "vmull.u8 q3, d3, d26",
            "vuzp.8 q2, q3",
            "vqadd.u8 q8, q8, q3",
            "vmull.u8 q2, d2, d27",
            "vmull.u8 q3, d3, d27",
            "vuzp.8 q2, q3",
            "vqadd.u8 q9, q9, q3",
            "vmull.u8 q2, d2, d28",
            "vmull.u8 q3, d3, d28",
            "vuzp.8 q2, q3",
            "vqadd.u8 q10, q10, q3",
            "vst3.8 {{d16, d18, d20}}, [r0], r12",
            "vst3.8 {{d17, d19, d21}}, [r3], r12",
            "subs r2, r2, #1",
            "bne 2b",
            half = const POINTS / 2 * size_of::<LightSample>(),
            pitch = const 2 * MAP_PITCH * size_of::<LightSample>(),
            inout("r0") map.as_mut_ptr() => _,
            inout("r1") peaks.as_ptr() => _,
            inout("r2") peaks.len() => _,
            inout("r3") falloff.as_ptr() => _,
            inout("r12") u32::from_le_bytes([red, green, blue, 0]) => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline(never)]
pub fn apply_fog(
    channels: &mut [LightLevels; 3],
    row: &[LightSample; MAP_PITCH],
    [above, below]: [&LightLevels; 2],
    weight: u8,
    groups: usize,
) {
    assert!((1..=MAX_GROUPS).contains(&groups));
    // SAFETY: the loop passes once over at most `MAX_GROUPS` groups of each array. The three channels are contiguous.
    unsafe {
        asm!(
            "vdup.32 d0, r12",
            "vdup.8 d28, d0[0]",
            "vdup.8 d29, d0[1]",
            "vdup.8 q15, d0[2]",
            "add r4, r0, #{channel}",
            "add r5, r4, #{channel}",
            "lsr r12, r12, #24",
            "2:",
            "vld1.8 {{d0, d1}}, [r2]!",
            "vld1.8 {{d2, d3}}, [r3]!",
            "vmull.u8 q2, d0, d28",
            "vmull.u8 q3, d1, d28",
            "vmlal.u8 q2, d2, d29",
            "vmlal.u8 q3, d3, d29",
            "vshrn.u16 d0, q2, #6",
            "vshrn.u16 d1, q3, #6",
            "vld3.8 {{d16, d18, d20}}, [r1]!",
            "vld3.8 {{d17, d19, d21}}, [r1]!",
            ".irp channel, r0, r4, r5",
            "vmin.u8 q1, q8, q15",
            "vmull.u8 q2, d2, d0",
            "vmull.u8 q3, d3, d1",
            "vuzp.8 q2, q3",
            r"vst1.8 {{d6, d7}}, [\channel]!",
            // Shift the next channel into q8.
            "vmov q8, q9",
            "vmov q9, q10",
            ".endr",
            "subs r12, r12, #1",
            "bne 2b",
            channel = const size_of::<LightLevels>(),
            inout("r0") channels.as_mut_ptr() => _,
            inout("r1") row.as_ptr() => _,
            inout("r2") above.as_ptr() => _,
            inout("r3") below.as_ptr() => _,
            inout("r12") u32::from_le_bytes([64 - weight, weight, MAX_LIGHT, groups as u8]) => _,
            out("r4") _,
            out("r5") _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline]
pub fn interpolate_light(pixel_light: &mut PixelLight, [above, below]: [&LightLevels; 2], groups: usize) {
    assert!((1..=MAX_GROUPS).contains(&groups));
    // SAFETY: the loop passes once over at most `MAX_GROUPS` groups of each array. It reads one group ahead in the
    // rows, which their padding covers.
    unsafe {
        asm!(
            "vld1.8 {{d16, d17}}, [r1]!",
            "vld1.8 {{d18, d19}}, [r2]!",
            "vhadd.u8 q10, q8, q9",
            "2:",
            "vmov q0, q10",
            "vld1.8 {{d16, d17}}, [r1]!",
            "vld1.8 {{d18, d19}}, [r2]!",
            // q3 becomes each point's eastern neighbour. The last one comes from the next group.
            "vhadd.u8 q10, q8, q9",
            "vext.8 q3, q0, q10, #1",
            "vhadd.u8 q2, q0, q3",
            "vhadd.u8 q1, q0, q2",
            "vhadd.u8 q3, q2, q3",
            "vst4.8 {{d0, d2, d4, d6}}, [r0]!",
            "vst4.8 {{d1, d3, d5, d7}}, [r0]!",
            "subs r3, r3, #1",
            "bne 2b",
            inout("r3") groups => _,
            inout("r0") pixel_light.as_mut_ptr() => _,
            inout("r1") above.as_ptr() => _,
            inout("r2") below.as_ptr() => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline(never)]
pub fn apply_light(row: &mut [[u32; RUN]], [red, green, blue]: [&[u8]; 3]) {
    let width @ 1.. = row.len() * RUN else { return };
    assert!(red.len().min(green.len()).min(blue.len()) >= width);
    // SAFETY: the loop passes once over `width` elements of each slice, a run at a time.
    unsafe {
        asm!(
            "vmov.i8 q15, #128",
            "mov r4, r0",
            "2:",
            ".rept 4",
            "vld4.8 {{d0, d2, d4, d6}}, [r4]!",
            "vld4.8 {{d1, d3, d5, d7}}, [r4]!",
            "vld1.8 {{d16, d17}}, [r1]!",
            "vld1.8 {{d18, d19}}, [r2]!",
            "vld1.8 {{d20, d21}}, [r3]!",
            // Use the neutral light level, 128, for emissive pixels.
            "vshr.s8 q11, q3, #7",
            "vbit q8, q15, q11",
            "vbit q9, q15, q11",
            "vbit q10, q15, q11",
            "vmull.u8 q11, d0, d16",
            "vmull.u8 q12, d1, d17",
            "vmull.u8 q13, d2, d18",
            "vmull.u8 q14, d3, d19",
            "vmull.u8 q8, d4, d20",
            "vmull.u8 q9, d5, d21",
            "vqshrn.u16 d0, q11, #7",
            "vqshrn.u16 d1, q12, #7",
            "vqshrn.u16 d2, q13, #7",
            "vqshrn.u16 d3, q14, #7",
            "vqshrn.u16 d4, q8, #7",
            "vqshrn.u16 d5, q9, #7",
            "vst4.8 {{d0, d2, d4, d6}}, [r0]!",
            "vst4.8 {{d1, d3, d5, d7}}, [r0]!",
            ".endr",
            "subs r12, r12, #64",
            "bne 2b",
            inout("r0") row.as_mut_ptr() => _,
            inout("r1") blue.as_ptr() => _,
            inout("r2") green.as_ptr() => _,
            inout("r3") red.as_ptr() => _,
            inout("r12") width => _,
            out("r4") _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline]
pub fn clear(row: &mut [[u32; RUN]]) {
    let runs @ 1.. = row.len() else { return };
    // SAFETY: the loop passes once over the row, a run at a time.
    unsafe {
        asm!(
            "vmov.i32 q0, #{black}",
            "vmov.i32 q1, #{black}",
            "vmov.i32 q2, #{black}",
            "vmov.i32 q3, #{black}",
            "2:",
            "vstmia r0!, {{d0-d7}}",
            "vstmia r0!, {{d0-d7}}",
            "vstmia r0!, {{d0-d7}}",
            "vstmia r0!, {{d0-d7}}",
            "subs r1, r1, #1",
            "bne 2b",
            black = const NOT_FLOOR,
            inout("r0") row.as_mut_ptr() => _,
            inout("r1") runs => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

pub fn copy_line(to: &mut [u32], from: &[u32]) {
    assert!(to.len() == from.len());
    let (runs, rest) = to.as_chunks_mut::<RUN>();
    if !runs.is_empty() {
        // SAFETY: the loop passes once over the whole runs of each slice, and the two are equally long.
        unsafe {
            asm!(
                "2:",
                "vldmia r1!, {{d16-d31}}",
                "vstmia r0!, {{d16-d31}}",
                "vldmia r1!, {{d16-d31}}",
                "vstmia r0!, {{d16-d31}}",
                "subs r2, r2, #1",
                "bne 2b",
                inout("r0") runs.as_mut_ptr() => _,
                inout("r1") from.as_ptr() => _,
                inout("r2") runs.len() => _,
                clobber_abi("C"),
                options(nostack),
            );
        }
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&from[runs.len() * RUN..]);
    }
}

/// Doubles a row eight pixels at a time. The lines read them from r1, which starts at `$first`, and write them to r0.
/// They are given the opaque bits in q15, and minus the size of eight pixels in r3.
macro_rules! doubling {
    ($line:ident, $first:expr; $($body:literal),+) => {
        // SAFETY: the loop passes once over each array, reading 64 pixels and writing 128 at a time.
        unsafe {
            asm!(
                "vmov.i32 q15, #0xff000000",
                "2:",
                ".rept 8",
                $($body,)+
                ".endr",
                "subs r2, r2, #64",
                "bne 2b",
                inout("r0") $line.as_mut_ptr() => _,
                inout("r1") $first => _,
                inout("r2") WIDTH => _,
                in("r3") -(size_of::<Block>() as i32),
                clobber_abi("C"),
                options(nostack),
            );
        }
    };
}

#[inline(never)]
pub fn double(line: &mut [u32; 2 * WIDTH], row: &[u32; WIDTH]) {
    doubling!(line, row.as_ptr();
        "vldmia r1!, {{d0-d3}}",
        "vorr q8, q0, q15",
        "vorr q9, q0, q15",
        "vorr q10, q1, q15",
        "vorr q11, q1, q15",
        "vst2.32 {{d16-d19}}, [r0]!",
        "vst2.32 {{d20-d23}}, [r0]!"
    );
}

#[inline(never)]
pub fn double_backwards(line: &mut [u32; 2 * WIDTH], row: &[u32; WIDTH]) {
    doubling!(line, row.as_ptr().add(WIDTH - BLOCK);
        // q0 becomes pixels 2, 0, 6 and 4, and q1 pixels 3, 1, 7 and 5.
        "vld2.32 {{d0-d3}}, [r1], r3",
        "vrev64.32 q0, q0",
        "vrev64.32 q1, q1",
        "vorr q8, q1, q15",
        "vorr q9, q1, q15",
        "vorr q10, q0, q15",
        "vorr q11, q0, q15",
        "vst4.32 {{d17, d19, d21, d23}}, [r0]!",
        "vst4.32 {{d16, d18, d20, d22}}, [r0]!"
    );
}

/// Computes eight sums at a time: one load fetches the eight source samples that they need, and a table look-up selects
/// among those.
pub fn resample(sums: &mut [i32; SAMPLES], window: &SampleWindow, start: u16, step: u32, gain: i16) {
    assert!(step <= MAX_STEP);
    let strides: [u32; 8] = std::array::from_fn(|nth| nth as u32 * step);
    // SAFETY: the loop passes once over the sums. Even at `MAX_STEP`, the last load ends within the window.
    unsafe {
        asm!(
            "vld1.32 {{d28-d31}}, [r4]",
            "vmov.i16 q13, #0x4000",
            "vmov.i8 q12, #2",
            "vmov.i16 q11, #0x0100",
            "vdup.16 d20, r12",
            "mov r12, #{samples}",
            "2:",
            "lsr r4, r2, #16",
            "add r4, r1, r4, lsl #1",
            "vld1.16 {{d0, d1}}, [r4]",
            "uxth r4, r2",
            "add r2, r2, r3, lsl #3",
            "vdup.32 q1, r4",
            "vadd.i32 q2, q1, q15",
            "vadd.i32 q1, q1, q14",
            // q1 becomes each position's fraction, and q3 one minus that. q2 becomes the two byte offsets of its
            // sample.
            "vuzp.16 q1, q2",
            "vshr.u16 q1, q1, #2",
            "vsub.i16 q3, q13, q1",
            "vmul.i16 q2, q2, q12",
            "vadd.i16 q2, q2, q11",
            "vext.8 q8, q0, q0, #2",
            "vtbl.8 d18, {{d0, d1}}, d4",
            "vtbl.8 d19, {{d0, d1}}, d5",
            "vtbl.8 d4, {{d16, d17}}, d4",
            "vtbl.8 d5, {{d16, d17}}, d5",
            "vmull.s16 q0, d18, d6",
            "vmull.s16 q8, d19, d7",
            "vmlal.s16 q0, d4, d2",
            "vmlal.s16 q8, d5, d3",
            "vshrn.s32 d4, q0, #14",
            "vshrn.s32 d5, q8, #14",
            "vld1.32 {{d0-d3}}, [r0]",
            "vmlal.s16 q0, d4, d20",
            "vmlal.s16 q1, d5, d20",
            "vst1.32 {{d0-d3}}, [r0]!",
            "subs r12, r12, #8",
            "bne 2b",
            samples = const SAMPLES,
            inout("r0") sums.as_mut_ptr() => _,
            in("r1") window.as_ptr(),
            inout("r2") u32::from(start) => _,
            in("r3") step,
            inout("r4") strides.as_ptr() => _,
            inout("r12") i32::from(gain) => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}
