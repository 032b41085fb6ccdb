//! The ARM NEON kernels. Each is bit-identical to the function of the same name in `scalar`. None uses q4 to q7, which
//! are callee-saved in the C ABI.
//!
//! A function that uses the assembler's `.rept` or `.irp` is never inlined. The compiler counts repeated lines only
//! once, so it underestimates the code's size, and could place the caller's constant pool out of range.

#![expect(unsafe_code, reason = "stable Rust has no NEON intrinsics for 32-bit ARM")]

use std::arch::asm;

use crate::{
    BLOCK, Block, EMISSIVE, GROUPS, LANES, LightLevels, LightSample, MAP_PITCH, MAX_LIGHT, MAX_STEP, NOT_FLOOR,
    Outline, PITCH, POINTS, PixelLight, SAMPLES, SPACING, SampleWindow, WIDTH,
};

const _: () = assert!(WIDTH.is_multiple_of(64) && SAMPLES.is_multiple_of(8) && POINTS == 16 && SPACING == 4);

/// Runs assembly lines for each block of a strip. The block is loaded from r1 into d0 to d3; r0 points into the canvas,
/// and r2 is its pitch in bytes.
macro_rules! for_each_block {
    ($canvas:ident, $strip:ident, $pixel:expr; $($before:literal)?; $($line:literal),+) => {
        if let Some(last) = $strip.len().checked_sub(1) {
            assert!(last * PITCH + BLOCK <= $canvas.len());
            // SAFETY: the loop reads each block once, and the assertion above checks that the canvas holds the last
            // block.
            unsafe {
                asm!(
                    $($before,)?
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
                    in("r2") 4 * PITCH,
                    inout("r3") $strip.len() + 1 => _,
                    in("r12") $pixel,
                    clobber_abi("C"),
                    options(nostack),
                );
            }
        }
    };
}

#[inline]
pub fn copy(canvas: &mut [u32], strip: &[Block]) {
    for_each_block!(canvas, strip, 0;; "vst1.32 {{d0-d3}}, [r0], r2");
}

#[inline]
pub fn overlay(canvas: &mut [u32], strip: &[Block]) {
    for_each_block!(canvas, strip, 0;;
        "vld1.32 {{d4-d7}}, [r0]",
        "vtst.32 q8, q0, q0",
        "vtst.32 q9, q1, q1",
        "vbit q2, q0, q8",
        "vbit q3, q1, q9",
        "vst1.32 {{d4-d7}}, [r0], r2"
    );
}

#[inline]
pub fn silhouette(canvas: &mut [u32], strip: &[Block], pixel: u32) {
    for_each_block!(canvas, strip, pixel; "vdup.32 q8, r12";
        "vld1.32 {{d4-d7}}, [r0]",
        "vtst.32 q0, q0, q0",
        "vtst.32 q1, q1, q1",
        "vbit q2, q8, q0",
        "vbit q3, q8, q1",
        "vst1.32 {{d4-d7}}, [r0], r2"
    );
}

pub fn tint(canvas: &mut [u32], starts: &[u16], ends: &[u16], colour: u32, quarters: u8, skip_mask: u32) {
    /// Masks for a partial block: a block loaded from offset `BLOCK - n` has its first `n` pixels set.
    static MASKS: [[u32; BLOCK]; 2] = [[!0; BLOCK], [0; BLOCK]];
    let rows @ 1.. = starts.len().min(ends.len()) else { return };
    assert!((rows - 1) * PITCH + WIDTH + BLOCK <= canvas.len());
    let (tint_part, kept) = ((colour >> 2 & 0x3f3f3f) * u32::from(quarters) + EMISSIVE, 4 - u32::from(quarters));
    // SAFETY: the loop reads no more starts and ends than both slices hold, and clamps each end to `WIDTH`. Every block
    // starts before its span's end, and the assertion above checks that the canvas holds such a block on the last row.
    unsafe {
        asm!(
            "vdup.32 q13, r8",
            "vdup.32 q14, r4",
            "vdup.32 q15, r5",
            "2:",
            "ldrh r4, [r1], #2",
            "ldrh r5, [r2], #2",
            "cmp r5, #{width}",
            "movhi r5, #{width}",
            "subs r5, r5, r4",
            "ble 5f",
            "add r4, r0, r4, lsl #2",
            "3:",
            "vld1.32 {{d0-d3}}, [r4]",
            "vshr.u8 q2, q0, #2",
            "vshr.u8 q3, q1, #2",
            "vmul.i8 q2, q2, q15",
            "vmul.i8 q3, q3, q15",
            "vadd.i8 q2, q2, q14",
            "vadd.i8 q3, q3, q14",
            "vtst.32 q8, q0, q13",
            "vtst.32 q9, q1, q13",
            "vbit q2, q0, q8",
            "vbit q3, q1, q9",
            "subs r5, r5, #{block}",
            "ble 4f",
            "vst1.32 {{d4-d7}}, [r4]!",
            "b 3b",
            // Write only the part of the last block that is inside the span.
            "4:",
            "sub r5, r12, r5, lsl #2",
            "vld1.32 {{d16-d19}}, [r5]",
            "vbit q0, q2, q8",
            "vbit q1, q3, q9",
            "vst1.32 {{d0-d3}}, [r4]",
            "5:",
            "add r0, r0, #{pitch}",
            "subs r3, r3, #1",
            "bne 2b",
            width = const WIDTH,
            block = const BLOCK,
            pitch = const 4 * PITCH,
            inout("r0") canvas.as_mut_ptr() => _,
            inout("r1") starts.as_ptr() => _,
            inout("r2") ends.as_ptr() => _,
            inout("r3") rows => _,
            inout("r4") tint_part => _,
            inout("r5") kept * 0x010101 => _,
            in("r8") skip_mask,
            in("r12") MASKS.as_ptr(),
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
            in("r12") WIDTH + 1,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline]
pub fn add_light(map: &mut [LightSample], peaks: &[u8], falloff: &[u8; POINTS], [red, green, blue]: LightSample) {
    let Some(last) = peaks.len().checked_sub(1) else { return };
    assert!(last * MAP_PITCH + POINTS <= map.len());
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
            pitch = const MAP_PITCH * size_of::<LightSample>(),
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
    quarters: u8,
) {
    // SAFETY: the loop passes once over each array, except its padding group. The three channels are contiguous.
    unsafe {
        asm!(
            "vdup.32 d0, r12",
            "vdup.8 d28, d0[0]",
            "vdup.8 d29, d0[1]",
            "vdup.8 q15, d0[2]",
            "add r4, r0, #{channel}",
            "add r5, r4, #{channel}",
            "mov r12, #{groups}",
            "2:",
            "vld1.8 {{d0, d1}}, [r2]!",
            "vld1.8 {{d2, d3}}, [r3]!",
            "vmull.u8 q2, d0, d28",
            "vmull.u8 q3, d1, d28",
            "vmlal.u8 q2, d2, d29",
            "vmlal.u8 q3, d3, d29",
            "vshrn.u16 d0, q2, #2",
            "vshrn.u16 d1, q3, #2",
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
            groups = const GROUPS,
            inout("r0") channels.as_mut_ptr() => _,
            inout("r1") row.as_ptr() => _,
            inout("r2") above.as_ptr() => _,
            inout("r3") below.as_ptr() => _,
            inout("r12") u32::from_le_bytes([4 - quarters, quarters, MAX_LIGHT, 0]) => _,
            out("r4") _,
            out("r5") _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline(never)]
pub fn interpolate_light(pixel_light: &mut PixelLight, [above, below]: [&LightLevels; 2]) {
    // SAFETY: the code passes once over each array. It reads one group ahead in the rows, which their padding covers.
    unsafe {
        asm!(
            "vld1.8 {{d16, d17}}, [r1]!",
            "vld1.8 {{d18, d19}}, [r2]!",
            ".rept {groups}",
            "vhadd.u8 q0, q8, q9",
            "vld1.8 {{d16, d17}}, [r1]!",
            "vld1.8 {{d18, d19}}, [r2]!",
            // q3 becomes each point's eastern neighbour. The last one comes from the next group.
            "vhadd.u8 q3, q8, q9",
            "vext.8 q3, q0, q3, #1",
            "vhadd.u8 q2, q0, q3",
            "vhadd.u8 q1, q0, q2",
            "vhadd.u8 q3, q2, q3",
            "vst4.8 {{d0, d2, d4, d6}}, [r0]!",
            "vst4.8 {{d1, d3, d5, d7}}, [r0]!",
            ".endr",
            groups = const GROUPS,
            inout("r0") pixel_light.as_mut_ptr() => _,
            inout("r1") above.as_ptr() => _,
            inout("r2") below.as_ptr() => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline(never)]
pub fn apply_light(row: &mut [u32; WIDTH], [red, green, blue]: [&[u8; WIDTH]; 3]) {
    // SAFETY: the loop passes once over each array, 64 pixels at a time, and `WIDTH` is a multiple of 64.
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
            inout("r12") WIDTH => _,
            out("r4") _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline(never)]
pub fn clear(row: &mut [u32; WIDTH]) {
    // SAFETY: the code passes once over the row, 16 pixels at a time.
    unsafe {
        asm!(
            ".irp register, q0, q1, q2, q3",
            r"vmov.i32 \register, #{black}",
            ".endr",
            ".rept {parts}",
            "vstmia r0!, {{d0-d7}}",
            ".endr",
            black = const NOT_FLOOR,
            parts = const WIDTH / 16,
            inout("r0") row.as_mut_ptr() => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

#[inline(never)]
pub fn copy_line(to: &mut [u32; 2 * WIDTH], from: &[u32; 2 * WIDTH]) {
    // SAFETY: the code passes once over each array, 32 pixels at a time.
    unsafe {
        asm!(
            ".rept {parts}",
            "vldmia r1!, {{d16-d31}}",
            "vstmia r0!, {{d16-d31}}",
            ".endr",
            parts = const 2 * WIDTH / 32,
            inout("r0") to.as_mut_ptr() => _,
            inout("r1") from.as_ptr() => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

/// Doubles a row, starting from `$first`. The `$load` lines must leave the next eight pixels in q0 and q1, in output
/// order.
macro_rules! doubling {
    ($line:ident, $first:expr; $($load:literal),+) => {
        // SAFETY: the loop passes once over each array, reading 64 pixels and writing 128 at a time.
        unsafe {
            asm!(
                "vmov.i32 q15, #0xff000000",
                "2:",
                ".rept 8",
                $($load,)+
                "vorr q8, q0, q15",
                "vorr q9, q0, q15",
                "vorr q10, q1, q15",
                "vorr q11, q1, q15",
                "vst2.32 {{d16-d19}}, [r0]!",
                "vst2.32 {{d20-d23}}, [r0]!",
                ".endr",
                "subs r2, r2, #64",
                "bne 2b",
                inout("r0") $line.as_mut_ptr() => _,
                inout("r1") $first => _,
                inout("r2") WIDTH => _,
                clobber_abi("C"),
                options(nostack),
            );
        }
    };
}

#[inline(never)]
pub fn double(line: &mut [u32; 2 * WIDTH], row: &[u32; WIDTH]) {
    doubling!(line, row.as_ptr(); "vldmia r1!, {{d0-d3}}");
}

#[inline(never)]
pub fn double_backwards(line: &mut [u32; 2 * WIDTH], row: &[u32; WIDTH]) {
    doubling!(line, row.as_ptr_range().end;
        "vldmdb r1!, {{d4-d7}}",
        "vrev64.32 d0, d7",
        "vrev64.32 d1, d6",
        "vrev64.32 d2, d5",
        "vrev64.32 d3, d4"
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
