//! The scalar reference implementation of each kernel.

use crate::{
    Block, EMISSIVE, Edge, GROUPS, LANES, LightLevels, LightSample, MAP_PITCH, MAX_LIGHT, NOT_FLOOR, OPAQUE, Outline,
    PITCH, POINTS, PixelLight, SAMPLES, SPACING, SUBPIXELS, SampleWindow, WIDTH,
};

/// Copies a strip (a column of blocks) to a canvas. The strip's top-left pixel goes to `canvas[0]`.
pub fn copy(canvas: &mut [u32], strip: &[Block]) {
    blend_strip(canvas, strip, |_, over| over);
}

/// Copies a strip like `copy`, but skips its transparent pixels.
pub fn overlay(canvas: &mut [u32], strip: &[Block]) {
    blend_strip(canvas, strip, |under, over| if over == 0 { under } else { over });
}

/// Draws a strip like `overlay`, but writes `pixel` in place of every visible pixel.
pub fn silhouette(canvas: &mut [u32], strip: &[Block], pixel: u32) {
    blend_strip(canvas, strip, |under, over| if over == 0 { under } else { pixel });
}

fn blend_strip(canvas: &mut [u32], strip: &[Block], blend: impl Fn(u32, u32) -> u32) {
    for (row, block) in strip.iter().enumerate() {
        for (under, &over) in canvas[row * PITCH..][..block.len()].iter_mut().zip(block) {
            *under = blend(*under, over);
        }
    }
}

/// Blends `quarters`/4 of `colour` into one span of each row, and makes the result emissive. Pixels with any bit of
/// `skip_mask` are unchanged. A span with `start >= end` draws nothing, and every span must end within `WIDTH`. The
/// NEON version needs a block of padding after the canvas's last row.
pub fn tint(canvas: &mut [u32], starts: &[u16], ends: &[u16], colour: u32, quarters: u8, skip_mask: u32) {
    let tint_part = (colour >> 2 & 0x3f3f3f) * u32::from(quarters) + EMISSIVE;
    let kept = 4 - u32::from(quarters);
    for (row, (&start, &end)) in canvas.chunks_mut(PITCH).zip(starts.iter().zip(ends)) {
        for pixel in row[start.min(end).into()..end.into()].iter_mut().filter(|pixel| **pixel & skip_mask == 0) {
            *pixel = (*pixel >> 2 & 0x3f3f3f) * kept + tint_part;
        }
    }
}

/// Computes, for each row from `first` on, the span of pixels whose centres are inside `outline`. Rows are counted from
/// the outline's origin, which is in column `x` of the canvas. A span extends at most one pixel outside the canvas, and
/// may be empty or reversed.
pub fn rasterise_spans(
    starts: &mut [[i16; LANES]],
    ends: &mut [[i16; LANES]],
    outline: &Outline,
    (x, first): (i32, i32),
) {
    let Outline { radius, west, east } = outline;
    for (row, (start, end)) in (first..).zip(starts.as_flattened_mut().iter_mut().zip(ends.as_flattened_mut())) {
        let middle = row as f32 + 0.5;
        // The square root of a negative number is NaN, which casts to 0.
        let half = ((radius * radius - middle * middle).sqrt() * SUBPIXELS) as i32;
        let at = |Edge(x, slope): Edge| x.wrapping_add(slope.wrapping_mul(row));
        let column = |fine: i32| ((fine >> 8) + (fine >> 7 & 1) + x).clamp(-1, WIDTH as i32 + 1) as i16;
        *start = column((-half).max(at(west[0])).max(at(west[1])));
        *end = column(half.min(at(east[0])).min(at(east[1])));
    }
}

/// Adds a light to a patch of the light map that starts at `map[0]`. The patch is `POINTS` points wide, and has one row
/// for each of `peaks`. A point's brightness is `(peak - falloff)² / 256`, from its row's peak and its column's
/// falloff, or 0 if the falloff is the greater.
pub fn add_light(map: &mut [LightSample], peaks: &[u8], falloff: &[u8; POINTS], colour: LightSample) {
    for (row, peak) in peaks.iter().enumerate() {
        let levels = falloff.map(|falloff| scale(peak.saturating_sub(falloff), peak.saturating_sub(falloff)));
        for (sample, level) in map[row * MAP_PITCH..][..POINTS].iter_mut().zip(levels) {
            *sample = std::array::from_fn(|channel| sample[channel].saturating_add(scale(level, colour[channel])));
        }
    }
}

/// Splits a light map row into red, green and blue, clamps it to `MAX_LIGHT`, and scales it by the fog. The fog level
/// (255 is clear) is interpolated `quarters`/4 of the way from `above` to `below`.
pub fn apply_fog(
    channels: &mut [LightLevels; 3],
    row: &[LightSample; MAP_PITCH],
    [above, below]: [&LightLevels; 2],
    quarters: u8,
) {
    let blend =
        |from: u8, to: u8| (u16::from(from) * u16::from(4 - quarters) + u16::from(to) * u16::from(quarters)) / 4;
    for (channel, levels) in channels.iter_mut().enumerate() {
        for point in 0..GROUPS * POINTS {
            levels[point] = scale(row[point][channel].min(MAX_LIGHT), blend(above[point], below[point]) as u8);
        }
    }
}

/// Interpolates the light at each pixel of the line halfway between two light map rows.
pub fn interpolate_light(pixel_light: &mut PixelLight, [above, below]: [&LightLevels; 2]) {
    for (point, pixels) in pixel_light.as_chunks_mut::<SPACING>().0.iter_mut().enumerate() {
        let [west, east] = [point, point + 1].map(|point| above[point].midpoint(below[point]));
        let middle = west.midpoint(east);
        *pixels = [west, west.midpoint(middle), middle, middle.midpoint(east)];
    }
}

fn scale(level: u8, by: u8) -> u8 {
    ((u16::from(level) * u16::from(by)) >> 8) as u8
}

/// Multiplies each non-emissive pixel by its red, green and blue light.
pub fn apply_light(row: &mut [u32; WIDTH], [red, green, blue]: [&[u8; WIDTH]; 3]) {
    for (x, pixel) in row.iter_mut().enumerate() {
        let lit = |shift: u32, light: u8| (((*pixel >> shift & 0xff) * u32::from(light)) >> 7).min(255) << shift;
        let lit = (*pixel & 0xff00_0000) | lit(16, red[x]) | lit(8, green[x]) | lit(0, blue[x]);
        *pixel = if *pixel & EMISSIVE == 0 { lit } else { *pixel };
    }
}

/// Clears a row to black, flagged `NOT_FLOOR`.
pub fn clear(row: &mut [u32; WIDTH]) {
    row.fill(NOT_FLOOR);
}

/// Copies one line of the screen. The NEON version writes in ascending address order, which suits the handheld's
/// uncached video memory.
pub fn copy_line(to: &mut [u32; 2 * WIDTH], from: &[u32; 2 * WIDTH]) {
    *to = *from;
}

/// Scales `row` to twice its width, and makes each pixel opaque.
pub fn double(line: &mut [u32; 2 * WIDTH], row: &[u32; WIDTH]) {
    for (pair, pixel) in line.as_chunks_mut().0.iter_mut().zip(row) {
        *pair = [pixel | OPAQUE; 2];
    }
}

/// Scales a row like `double`, but mirrored.
pub fn double_backwards(line: &mut [u32; 2 * WIDTH], row: &[u32; WIDTH]) {
    for (pair, pixel) in line.as_chunks_mut().0.iter_mut().zip(row.iter().rev()) {
        *pair = [pixel | OPAQUE; 2];
    }
}

/// Resamples a playing sound with linear interpolation, multiplies it by `gain`, and adds it to `sums`. The read
/// position begins at `start` and advances by `step`, both in 65,536ths of a sample.
pub fn resample(sums: &mut [i32; SAMPLES], window: &SampleWindow, start: u16, step: u32, gain: i16) {
    for (nth, sum) in (0..).zip(sums) {
        let position = u32::from(start) + nth * step;
        let index = (position >> 16) as usize;
        let part = (position as i32 & 0xffff) >> 2;
        let sample = (i32::from(window[index]) * (0x4000 - part) + i32::from(window[index + 1]) * part) >> 14;
        *sum += sample * i32::from(gain);
    }
}
