//! Frame strips: a sprite's frames side by side in one PNG.

use std::io::{BufRead, Seek, Write};

use anyhow::{Context, Result, ensure};
use png::{ColorType, Transformations};

use super::frame::Frame;

/// The maximum number of pixels in a PNG, which bounds the memory used to decode it.
const MAX_PNG_PIXELS: u64 = 1 << 20;

/// A decoded PNG, as `0xAARRGGBB` pixels.
pub(crate) struct FrameStrip {
    pub width: usize,
    pub pixels: Vec<u32>,
}

pub(crate) fn decode_png(file: impl BufRead + Seek) -> Result<FrameStrip> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(Transformations::STRIP_16 | Transformations::ALPHA);
    let mut reader = decoder.read_info().context("it is not a valid PNG")?;
    let (width, height) = reader.info().size();
    ensure!(width <= 8192 && height <= 1024, "a PNG is at most 8192 wide and 1024 high");
    ensure!(
        u64::from(width * height) <= MAX_PNG_PIXELS,
        "a PNG has at most {MAX_PNG_PIXELS} pixels, and this one is {width} by {height}"
    );
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let channels = reader.next_frame(&mut bytes).context("it is not a valid PNG")?.color_type.samples();
    let pixel = |bytes: &[u8]| match *bytes {
        [grey, alpha] => u32::from_be_bytes([alpha, grey, grey, grey]),
        [red, green, blue, alpha] => u32::from_be_bytes([alpha, red, green, blue]),
        _ => 0,
    };
    Ok(FrameStrip { width: width as usize, pixels: bytes.chunks(channels).map(pixel).collect() })
}

pub(crate) fn encode_png(frames: &[Frame], file: impl Write) -> Result<()> {
    let frame_width = frames[0].width as usize;
    let height = frames[0].height as usize;
    let unpacked: Vec<_> = frames.iter().map(Frame::pixels).collect();
    let pixels = (0..height).flat_map(|y| unpacked.iter().flat_map(move |it| &it[y * frame_width..][..frame_width]));
    let bytes: Vec<u8> =
        pixels.flat_map(|&pixel| (pixel << 8 | if pixel == 0 { 0 } else { 0xff }).to_be_bytes()).collect();
    let mut encoder = png::Encoder::new(file, (frame_width * frames.len()) as u32, height as u32);
    encoder.set_color(ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
