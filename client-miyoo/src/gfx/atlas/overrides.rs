//! Art overrides: loads text sheets and PNGs that replace the embedded sprites, and exports sprites as PNGs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use png::{ColorType, Transformations};
use server::os::content_dir::{list_files, misplaced_message};

use super::{Atlas, EMBEDDED, Frame};

/// The maximum memory for all sprites together. A pixel from a PNG takes four bytes.
pub(super) const MAX_MEMORY_BYTES: usize = 28_000_000;
/// This limit and the next bound memory that is held only during loading.
const MAX_PNG_PIXELS: u64 = 1 << 20;
const MAX_SHEET_BYTES: u64 = 8_000_000;
const UNSUPPORTED_IMAGE_EXTENSIONS: [&str; 6] = ["jpg", "jpeg", "gif", "bmp", "webp", "tga"];

/// A decoded PNG: a sprite's frames side by side, as `0xAARRGGBB` pixels.
pub(super) struct FrameStrip {
    pub width: usize,
    pub pixels: Vec<u32>,
}

/// The art files found in a content folder.
#[derive(Default)]
pub(super) struct Overrides {
    /// The file name and text of each sheet.
    pub sheets: Vec<(String, String)>,
    /// The PNG files, by sprite name. They are decoded one at a time.
    pub strips: BTreeMap<String, PathBuf>,
}

impl Overrides {
    pub fn read(folder: &Path) -> Result<Self> {
        let (mut overrides, mut sheet_bytes) = (Self::default(), 0);
        for path in list_files(folder)? {
            let (inner, file) = path.rsplit_once('/').unwrap_or(("", &path));
            let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
            let (full, extension) = (folder.join(&path), extension.to_lowercase());
            let is_among_sprites = inner.split('/').any(|part| part.eq_ignore_ascii_case("sprites"));
            let belongs_at = |file: &str| misplaced_message(folder, &path, &format!("sprites/{file}"));
            match &*extension {
                "png" | "txt" if name.to_lowercase().ends_with(".png") => bail!(belongs_at(name)),
                "png" if inner == "sprites" => drop(overrides.strips.insert(name.into(), full)),
                "txt" if inner == "sprites" => {
                    sheet_bytes += fs::metadata(&full)?.len();
                    ensure!(sheet_bytes <= MAX_SHEET_BYTES, "{path}: all sheets together are at most 8 MB");
                    overrides.sheets.push((file.into(), fs::read_to_string(full).with_context(|| path.clone())?));
                }
                "png" if is_among_sprites || is_built_in(name) => bail!(belongs_at(file)),
                "txt" if is_a_sheet(&full) => bail!(belongs_at(file)),
                _ if is_among_sprites && UNSUPPORTED_IMAGE_EXTENSIONS.contains(&&*extension) => {
                    bail!("{path} is not used; save it as a PNG, at sprites/{name}.png")
                }
                _ => {}
            }
        }
        Ok(overrides)
    }

    pub fn count(&self) -> usize {
        self.sheets.len() + self.strips.len()
    }
}

/// Whether `name` is a built-in sprite's name, or such a name with a dotted suffix (as a recoloured copy's parts have).
fn is_built_in(name: &str) -> bool {
    let mut names = EMBEDDED.iter().filter_map(|packed| packed.header.split_whitespace().next());
    names.any(|known| name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

/// Whether a text file's first line that is not blank or a comment is a sprite header.
fn is_a_sheet(path: &Path) -> bool {
    let lines = File::open(path).map(|file| BufReader::new(file).lines().map_while(Result::ok));
    let mut lines = lines.into_iter().flatten().map(|line| line.trim_start_matches('\u{feff}').trim().to_owned());
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| line.starts_with("@ "))
}

pub(super) fn decode_png(path: &Path) -> Result<FrameStrip> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(Transformations::STRIP_16 | Transformations::ALPHA);
    let mut reader = decoder.read_info().context("it is not a sound PNG")?;
    let (width, height) = reader.info().size();
    ensure!(width <= 8192 && height <= 1024, "a PNG is at most 8192 wide and 1024 high");
    ensure!(
        u64::from(width * height) <= MAX_PNG_PIXELS,
        "a PNG has at most {MAX_PNG_PIXELS} pixels, and this one is {width} by {height}"
    );
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let channels = reader.next_frame(&mut bytes).context("it is not a sound PNG")?.color_type.samples();
    let pixel = |bytes: &[u8]| match *bytes {
        [grey, alpha] => u32::from_be_bytes([alpha, grey, grey, grey]),
        [red, green, blue, alpha] => u32::from_be_bytes([alpha, red, green, blue]),
        _ => 0,
    };
    Ok(FrameStrip { width: width as usize, pixels: bytes.chunks(channels).map(pixel).collect() })
}

impl Atlas {
    /// Writes each sprite as a PNG for editing, and returns how many were written. Existing files are not overwritten.
    pub fn export(&self, folder: &Path) -> Result<usize> {
        let folder = folder.join("sprites");
        fs::create_dir_all(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        let files = self.sprites.iter().map(|(name, sprite)| (folder.join(format!("{name}.png")), sprite));
        let write = |(path, sprite): (std::path::PathBuf, &super::Sprite)| {
            let frames = &self.frames[sprite.first as usize..][..sprite.count as usize];
            encode_png(frames, &path).map(|()| 1).with_context(|| format!("cannot write {}", path.display()))
        };
        files.filter(|(path, _)| !path.exists()).map(write).sum()
    }
}

fn encode_png(frames: &[Frame], path: &Path) -> Result<()> {
    let (width, height) = (frames[0].width * frames.len() as i32, frames[0].height);
    let (unpacked, frame_width): (Vec<_>, _) = (frames.iter().map(Frame::pixels).collect(), frames[0].width as usize);
    let pixels =
        (0..height as usize).flat_map(|y| unpacked.iter().flat_map(move |it| &it[y * frame_width..][..frame_width]));
    let bytes: Vec<u8> =
        pixels.flat_map(|&pixel| (pixel << 8 | if pixel == 0 { 0 } else { 0xff }).to_be_bytes()).collect();
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width as u32, height as u32);
    encoder.set_color(ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
