//! A folder of art that takes the place of the embedded art: text sheets, and a PNG for any sprite.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use png::{ColorType, Transformations};

use super::{Atlas, Frame};

/// A sprite's frames side by side, as `0xAARRGGBB`.
pub(super) struct Strip {
    pub width: usize,
    pub pixels: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Custom {
    /// Each file's name and text.
    pub sheets: Vec<(String, String)>,
    /// By the name of the sprite.
    pub strips: BTreeMap<String, Strip>,
}

impl Custom {
    pub fn read(folder: &Path) -> Result<Self> {
        let (mut custom, folder) = (Self::default(), folder.join("sprites"));
        if !folder.exists() {
            return Ok(custom);
        }
        for entry in fs::read_dir(&folder).context("cannot read sprites")? {
            let (path, file) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
            let context = || format!("sprites/{file}");
            // Editors and macOS leave hidden files beside the real ones.
            match file
                .rsplit_once('.')
                .filter(|_| !file.starts_with('.'))
                .map(|(name, kind)| (name, kind.to_lowercase()))
            {
                Some((_, kind)) if kind == "txt" => {
                    custom.sheets.push((file.clone(), fs::read_to_string(path).with_context(context)?))
                }
                Some((name, kind)) if kind == "png" => {
                    drop(custom.strips.insert(name.into(), decode(&path).with_context(context)?))
                }
                _ => {}
            }
        }
        custom.sheets.sort();
        Ok(custom)
    }
}

fn decode(path: &Path) -> Result<Strip> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(Transformations::STRIP_16 | Transformations::ALPHA);
    let mut reader = decoder.read_info().context("it is not a sound PNG")?;
    let (width, height) = reader.info().size();
    ensure!(width <= 8192 && height <= 1024, "a sheet is at most 8192 by 1024");
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let channels = reader.next_frame(&mut bytes).context("it is not a sound PNG")?.color_type.samples();
    let pixel = |bytes: &[u8]| match *bytes {
        [grey, alpha] => u32::from_be_bytes([alpha, grey, grey, grey]),
        [red, green, blue, alpha] => u32::from_be_bytes([alpha, red, green, blue]),
        _ => 0,
    };
    Ok(Strip { width: width as usize, pixels: bytes.chunks(channels).map(pixel).collect() })
}

impl Atlas {
    /// Writes each sprite as a PNG, to be painted over. One that is already there is left as it is.
    pub fn export(&self, folder: &Path) -> Result<usize> {
        let folder = folder.join("sprites");
        fs::create_dir_all(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        let files = self.sprites.iter().map(|(name, sprite)| (folder.join(format!("{name}.png")), sprite));
        let write = |(path, sprite): (std::path::PathBuf, &super::Sprite)| {
            let frames = &self.frames[sprite.first as usize..][..sprite.count as usize];
            encode(frames, &path).map(|()| 1).with_context(|| format!("cannot write {}", path.display()))
        };
        files.filter(|(path, _)| !path.exists()).map(write).sum()
    }
}

fn encode(frames: &[Frame], path: &Path) -> Result<()> {
    let (width, height) = (frames[0].width * frames.len() as i32, frames[0].height);
    let (unpacked, across): (Vec<_>, _) = (frames.iter().map(Frame::pixels).collect(), frames[0].width as usize);
    let pixels = (0..height as usize).flat_map(|y| unpacked.iter().flat_map(move |it| &it[y * across..][..across]));
    let bytes: Vec<u8> =
        pixels.flat_map(|&pixel| (pixel << 8 | if pixel == 0 { 0 } else { 0xff }).to_be_bytes()).collect();
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width as u32, height as u32);
    encoder.set_color(ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
