//! The scalar reference implementation of each kernel.

use crate::{
    BLOCK, BORDER, Block, COUNTERS, EMISSIVE, Edge, FILLED, LANES, LightLevels, LightSample, MAP_PITCH, MAX_LIGHT,
    MAX_WIDTH, NOT_FLOOR, OPAQUE, Outline, POINTS, PixelLight, RUN, SAMPLES, SPACING, SUBPIXELS, SampleWindow,
    ShadeTable, TELEGRAPH_COLOURS, Taps, Texture, WIDTH,
};

/// Copies a strip (a column of blocks) to a canvas. The strip's top-left pixel goes to `canvas[0]`.
pub fn copy(canvas: &mut [u32], pitch: usize, strip: &[Block]) {
    blend_strip(canvas, pitch, strip, |_, over, _| over);
}

/// Copies a strip like `copy`, but skips its transparent pixels.
pub fn overlay(canvas: &mut [u32], pitch: usize, strip: &[Block]) {
    blend_strip(canvas, pitch, strip, |under, over, _| if over == 0 { under } else { over });
}

/// Draws a strip like `overlay`, with each pixel that is not emissive multiplied by its column's light. A light is
/// `0x80RRGGBB`.
pub fn overlay_lit(canvas: &mut [u32], pitch: usize, strip: &[Block], lights: &Block) {
    blend_strip(canvas, pitch, strip, |under, over, column| match over {
        0 => under,
        EMISSIVE.. => over,
        _ => combine_bytes(over, lights[column], |level, light| ((level * light) >> 7).min(255)),
    });
}

/// Draws a strip like `overlay`, but writes `pixel` in place of every visible pixel.
pub fn silhouette(canvas: &mut [u32], pitch: usize, strip: &[Block], pixel: u32) {
    blend_strip(canvas, pitch, strip, |under, over, _| if over == 0 { under } else { pixel });
}

/// Fills a column of `rows` blocks with `pixel`.
pub fn fill(canvas: &mut [u32], pitch: usize, rows: usize, pixel: u32) {
    for row in 0..rows {
        canvas[row * pitch..][..BLOCK].fill(pixel);
    }
}

/// Darkens one span of each row to five eighths of its brightness, and keeps each pixel's flags.
pub fn darken(canvas: &mut [u32], pitch: usize, rows: usize, width: usize) {
    for row in 0..rows {
        for pixel in &mut canvas[row * pitch..][..width] {
            *pixel = (*pixel & 0xff00_0000) | combine_bytes(*pixel, 0xa0a0a0, |level, kept| (level * kept) >> 8);
        }
    }
}

/// Calls `blend` with the canvas's pixel, the strip's pixel and its column in the strip.
fn blend_strip(canvas: &mut [u32], pitch: usize, strip: &[Block], blend: impl Fn(u32, u32, usize) -> u32) {
    for (row, block) in strip.iter().enumerate() {
        for (column, (under, &over)) in canvas[row * pitch..][..BLOCK].iter_mut().zip(block).enumerate() {
            *under = blend(*under, over, column);
        }
    }
}

/// Returns the average of each pair of bytes, rounded down.
fn midpoint(first: u32, second: u32) -> u32 {
    (first & second) + ((first ^ second) >> 1 & 0x7f7f_7f7f)
}

fn combine_bytes(first: u32, second: u32, combine: impl Fn(u16, u16) -> u16) -> u32 {
    let (first, second) = (first.to_le_bytes(), second.to_le_bytes());
    u32::from_le_bytes(std::array::from_fn(|byte| combine(first[byte].into(), second[byte].into()) as u8))
}

/// Blends a rectangle three quarters of the way to `colour`, keeping each pixel's flags.
pub fn tint(canvas: &mut [u32], pitch: usize, rows: usize, width: usize, colour: u32) {
    for pixel in canvas.chunks_mut(pitch).take(rows).flat_map(|row| &mut row[..width]) {
        *pixel = *pixel & OPAQUE | midpoint(midpoint(*pixel, colour), colour) & !OPAQUE;
    }
}

/// Colours a column of the canvas for the telegraphs that cover it, and zeroes `steps`. A pixel's counter is the
/// wrapping sum of the steps from the first row down to its own. A coloured pixel becomes emissive, and one that is
/// `NOT_FLOOR` is unchanged.
pub fn paint_telegraphs(canvas: &mut [u32], pitch: usize, steps: &mut [[u16; COUNTERS]]) {
    let [area, border] = TELEGRAPH_COLOURS;
    let mut counters = [0_u16; COUNTERS];
    for (row, steps) in canvas.chunks_mut(pitch).zip(steps) {
        for ((pixel, counter), step) in row[..COUNTERS].iter_mut().zip(&mut counters).zip(std::mem::take(steps)) {
            *counter = counter.wrapping_add(step);
            if *counter == 0 || *pixel & NOT_FLOOR != 0 {
                continue;
            }
            let half = midpoint(*pixel, area);
            let colour = match *counter {
                BORDER.. => border,
                FILLED.. => midpoint(half, area),
                _ => midpoint(*pixel, half),
            };
            *pixel = *pixel & OPAQUE | EMISSIVE | colour & !OPAQUE;
        }
    }
}

/// Fills `span` with the nearest pixels along a straight line through a texture. The line's `start` and `step` are a
/// column and a row, in 65,536ths of a pixel. A position outside the texture takes the pixel on its edge.
pub fn sample_span(span: &mut [u32], texture: Texture, start: [i32; 2], step: [i32; 2]) {
    for (nth, pixel) in (0..).zip(span) {
        let [column, row] = [0, 1].map(|axis| {
            let position = start[axis].wrapping_add(step[axis].wrapping_mul(nth));
            (position >> 16).clamp(0, texture.last[axis].into()) as usize
        });
        *pixel = texture.pixels[row * usize::from(texture.pitch) + column];
    }
}

/// Replaces each byte of `row` with the average of itself and `other`'s.
pub fn average(row: &mut [Block], other: &[Block]) {
    for (pixel, &other) in row.as_flattened_mut().iter_mut().zip(other.as_flattened()) {
        *pixel = midpoint(*pixel, other);
    }
}

/// Enlarges `row` to four pixels for each of `taps`, and makes each pixel opaque.
pub fn stretch(line: &mut [[u32; 4]], row: &[u32; WIDTH], taps: &[Taps]) {
    for (pixels, taps) in line.iter_mut().zip(taps) {
        *pixels = std::array::from_fn(|nth| {
            let [left, right] = taps.offsets.map(|it| row[taps.first as usize + usize::from(it[4 * nth]) / 4]);
            midpoint(left, right) | OPAQUE
        });
    }
}

/// Replaces each pixel's colour with the table's for its brightness. Brightness is the average of the luma and the
/// strongest channel, so that a pure red or blue does not turn black.
pub fn map_shades(row: &mut [u32; WIDTH], table: &ShadeTable) {
    for pixel in row {
        let [blue, green, red, flags] = pixel.to_le_bytes();
        let weighted = [(blue, 15), (green, 75), (red, 38), (red.max(green).max(blue), 128)];
        let level = weighted.iter().map(|&(channel, weight)| usize::from(channel) * weight).sum::<usize>() >> 12;
        *pixel = u32::from_le_bytes([table[0][level], table[1][level], table[2][level], flags]);
    }
}

/// Computes, for each row from `first` on, the span of pixels whose centres are inside `outline`. Rows are counted from
/// the outline's origin, which is in column `x` of the canvas. A span extends at most one pixel outside the widest
/// canvas, and may be empty or reversed.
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
        let column = |fine: i32| ((fine >> 8) + (fine >> 7 & 1) + x).clamp(-1, MAX_WIDTH as i32 + 1) as i16;
        *start = column((-half).max(at(west[0])).max(at(west[1])));
        *end = column(half.min(at(east[0])).min(at(east[1])));
    }
}

/// Adds a light to a patch of the light map that starts at `map[0]`. The patch is `POINTS` points wide, and has every
/// second row, one for each of `peaks`. A point's brightness is `(peak - falloff)² / 256`, from its row's peak and
/// its column's falloff, or 0 if the falloff is the greater.
pub fn add_light(map: &mut [LightSample], peaks: &[u8], falloff: &[u8; POINTS], colour: LightSample) {
    for (row, peak) in peaks.iter().enumerate() {
        let levels = falloff.map(|falloff| scale(peak.saturating_sub(falloff), peak.saturating_sub(falloff)));
        for (sample, level) in map[2 * row * MAP_PITCH..][..POINTS].iter_mut().zip(levels) {
            *sample = std::array::from_fn(|channel| sample[channel].saturating_add(scale(level, colour[channel])));
        }
    }
}

/// Splits the first `groups` groups of a light map row into red, green and blue, clamps them to `MAX_LIGHT`, and scales
/// them by the fog. The fog level (255 is clear) is interpolated `weight`/64 of the way from `above` to `below`.
pub fn apply_fog(
    channels: &mut [LightLevels; 3],
    row: &[LightSample; MAP_PITCH],
    [above, below]: [&LightLevels; 2],
    weight: u8,
    groups: usize,
) {
    let blend = |from: u8, to: u8| (u16::from(from) * u16::from(64 - weight) + u16::from(to) * u16::from(weight)) / 64;
    for (channel, levels) in channels.iter_mut().enumerate() {
        for point in 0..groups * POINTS {
            levels[point] = scale(row[point][channel].min(MAX_LIGHT), blend(above[point], below[point]) as u8);
        }
    }
}

/// Interpolates the light at each pixel of the line halfway between two light map rows, for `groups` groups.
pub fn interpolate_light(pixel_light: &mut PixelLight, [above, below]: [&LightLevels; 2], groups: usize) {
    for (point, pixels) in pixel_light.as_chunks_mut::<SPACING>().0[..groups * POINTS].iter_mut().enumerate() {
        let [west, east] = [point, point + 1].map(|point| above[point].midpoint(below[point]));
        let middle = west.midpoint(east);
        *pixels = [west, west.midpoint(middle), middle, middle.midpoint(east)];
    }
}

fn scale(level: u8, by: u8) -> u8 {
    ((u16::from(level) * u16::from(by)) >> 8) as u8
}

/// Multiplies each non-emissive pixel by its red, green and blue light.
pub fn apply_light(row: &mut [[u32; RUN]], lights: [&[u8]; 3]) {
    let row = row.as_flattened_mut();
    let [red, green, blue] = lights.map(|light| &light[..row.len()]);
    for (x, pixel) in row.iter_mut().enumerate() {
        let lit = |shift: u32, light: u8| (((*pixel >> shift & 0xff) * u32::from(light)) >> 7).min(255) << shift;
        let lit = (*pixel & 0xff00_0000) | lit(16, red[x]) | lit(8, green[x]) | lit(0, blue[x]);
        *pixel = if *pixel & EMISSIVE == 0 { lit } else { *pixel };
    }
}

/// Clears a row to black, flagged `NOT_FLOOR`.
pub fn clear(row: &mut [[u32; RUN]]) {
    row.as_flattened_mut().fill(NOT_FLOOR);
}

/// Copies one line of the screen. The NEON version writes in ascending address order, which suits the handheld's
/// uncached video memory.
pub fn copy_line(to: &mut [u32], from: &[u32]) {
    to.copy_from_slice(from);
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
