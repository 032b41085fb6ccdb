//! Parses the text format of the palette and sprite sheets (see `docs/art.md`). The build script includes this file
//! too.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};

/// Pixel flags. A pixel is `0xTTRRGGBB`: zero if transparent, and otherwise with `SOLID` or `EMISSIVE` set in its top
/// byte. A glowing pixel is unaffected by lighting.
pub const SOLID: u32 = 1 << 24;
pub const EMISSIVE: u32 = 1 << 31;

const TRANSPARENT: u8 = b'.';
/// The highest palette key. In a packed frame, the byte `LAST_KEY + n` repeats the previous key `n` more times.
const LAST_KEY: u8 = 127;

/// Maps each key, an ASCII character, to a pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Palette([u32; LAST_KEY as usize + 1]);

impl Palette {
    pub fn parse(text: &str) -> Result<Self> {
        Self([0; _]).changed_by(text)
    }

    /// Returns the palette with the keys that `text` lists added or replaced.
    pub fn changed_by(mut self, text: &str) -> Result<Self> {
        for (number, line) in lines(text) {
            let words: Vec<&str> = line.split_whitespace().collect();
            let (key, colour, kind) = match words[..] {
                [key, _, colour] if key.len() == 1 => (key, colour, SOLID),
                [key, _, colour, "glow"] if key.len() == 1 => (key, colour, EMISSIVE),
                _ => bail!("line {number}: expected a key, a name, a colour and perhaps \"glow\""),
            };
            let colour = u32::from_str_radix(colour, 16).ok().filter(|_| colour.len() == 6);
            self.0[usize::from(key.as_bytes()[0])] =
                kind | colour.with_context(|| format!("line {number}: a colour is six hex digits"))?;
        }
        Ok(self)
    }

    /// Returns each `0xRRGGBB` colour that `other` replaces, and its replacement.
    pub fn differences(&self, other: &Self) -> Vec<(u32, u32)> {
        let changed = self.0.iter().zip(&other.0).filter(|&(&old, &new)| old != 0 && old != new);
        changed.map(|(old, new)| (old & 0xff_ffff, new & 0xff_ffff)).collect()
    }

    /// Converts a `0xAARRGGBB` colour to a pixel. It glows if it matches one of the palette's glowing colours.
    pub fn pixel_from_argb(&self, colour: u32) -> u32 {
        let glowing = EMISSIVE | colour & 0xff_ffff;
        match colour >> 31 {
            0 => 0,
            _ if self.0.contains(&glowing) => glowing,
            _ => SOLID | colour & 0xff_ffff,
        }
    }

    pub fn pixel(&self, key: u8) -> Result<u32> {
        let pixel = self.0.get(usize::from(key)).copied().filter(|&pixel| pixel != 0 || key == TRANSPARENT);
        pixel.ok_or_else(|| anyhow!("'{}' is not in the palette", key.escape_ascii()))
    }

    pub fn map(&self, change: impl Fn(u32) -> u32) -> Self {
        Self(self.0.map(change))
    }

    /// Decodes a packed frame and appends its pixels to `pixels`.
    pub fn unpack(&self, packed: &[u8], pixels: &mut Vec<u32>) {
        let mut pixel = 0;
        for &byte in packed {
            match self.0.get(usize::from(byte)) {
                Some(&next) => {
                    pixel = next;
                    pixels.push(pixel);
                }
                None => pixels.resize(pixels.len() + usize::from(byte - LAST_KEY), pixel),
            }
        }
    }

    /// Run-length encodes a frame's keys. Fails if one is not in the palette.
    fn pack(&self, keys: &[u8]) -> Result<Vec<u8>> {
        let mut packed = Vec::new();
        for run in keys.chunk_by(u8::eq) {
            self.pixel(run[0])?;
            packed.push(run[0]);
            packed.extend(run[1..].chunks((u8::MAX - LAST_KEY).into()).map(|more| LAST_KEY + more.len() as u8));
        }
        Ok(packed)
    }
}

/// The pixel rows under a sprite's `@` header, as run-length encoded frames.
#[derive(Default)]
pub(super) struct Drawing {
    pub size: (usize, usize),
    pub frames: Vec<Cow<'static, [u8]>>,
}

impl Drawing {
    fn new(rows: &[&str], palette: &Palette) -> Result<Self> {
        let width = rows[0].find(' ').unwrap_or(rows[0].len());
        let is_even = |row: &&str| row.len() == rows[0].len() && row.split(' ').all(|frame| frame.len() == width);
        ensure!(rows.iter().all(is_even), "every frame of every row must be {width} wide");
        ensure!(width <= 1024 && rows.len() <= 1024, "a frame is at most 1024 pixels wide and high");
        let frame = |start: usize| {
            let rows: Vec<&[u8]> = rows.iter().map(|row| &row.as_bytes()[start..start + width]).collect();
            palette.pack(&rows.concat()).map(Cow::Owned)
        };
        Ok(Self {
            size: (width, rows.len()),
            frames: (0..rows[0].len()).step_by(width + 1).map(frame).collect::<Result<_>>()?,
        })
    }
}

/// One sprite in a sheet: an `@` header and the rows under it.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub file: &'a str,
    pub line: usize,
    #[allow(dead_code, reason = "only the build script reads it")]
    pub header: &'a str,
    pub name: &'a str,
    pub anchor: Option<(i16, i16)>,
    pub frame_ms: u16,
    pub plays_once: bool,
    /// Where the weapon hand is in each frame. It is empty if the sprite shows no weapon.
    pub hands: Vec<(i16, i16)>,
    /// Whether the weapon is drawn behind the body.
    pub is_hand_behind: bool,
    /// The number of frames in the sprite's PNG, if it has a PNG instead of rows.
    pub png_frames: Option<u8>,
    pub copy_of: Option<&'a str>,
    pub swaps: &'a str,
    pub drawing: Option<Drawing>,
}

impl<'a> Entry<'a> {
    pub fn new(file: &'a str, line: usize, header: &'a str) -> Result<Self> {
        let mut words = header.split_whitespace();
        let name = words.next().context("a sprite needs a name")?;
        let mut entry = Self { file, line, header, name, ..Self::default() };
        for word in words {
            let bad_word = || anyhow!("cannot understand \"{word}\"");
            match word.split_once('=').unwrap_or((word, "")) {
                ("anchor", point) => entry.anchor = Some(parse_point(point).ok_or_else(bad_word)?),
                ("hand", points) => {
                    entry.hands = points.split('/').map(parse_point).collect::<Option<_>>().ok_or_else(bad_word)?;
                }
                ("behind", "") => entry.is_hand_behind = true,
                ("ms", time) => entry.frame_ms = time.parse().map_err(|_| bad_word())?,
                ("frames", count) => {
                    entry.png_frames = Some(count.parse().ok().filter(|&it| it > 0).ok_or_else(bad_word)?)
                }
                ("once", "") => entry.plays_once = true,
                ("from", name) => entry.copy_of = Some(name),
                ("swap", pairs) if pairs.len().is_multiple_of(2) => entry.swaps = pairs,
                _ => return Err(bad_word()),
            }
        }
        Ok(entry)
    }

    /// Returns the anchor for a frame of this size. The default is the bottom centre.
    pub fn anchor(&self, (width, height): (usize, usize)) -> (i32, i32) {
        self.anchor.map_or((width as i32 / 2, height as i32), |(x, y)| (x.into(), y.into()))
    }

    /// Returns the file, line and sprite name, for error messages.
    pub fn location(&self) -> String {
        format!("sprites/{}: line {}: {}", self.file, self.line, self.name)
    }
}

fn parse_point(text: &str) -> Option<(i16, i16)> {
    let (x, y) = text.split_once(',')?;
    Some((x.parse().ok()?, y.parse().ok()?))
}

pub(super) fn entries<'a>(file: &'a str, text: &'a str, palette: &Palette) -> Result<Vec<Entry<'a>>> {
    let lines: Vec<(usize, &str)> = lines(text).collect();
    let entry = |block: &[(usize, &'a str)]| {
        let (line, first) = block[0];
        let header = first.strip_prefix('@').context("pixels must follow a line that starts with @");
        let entry = header.and_then(|header| Entry::new(file, line, header));
        let entry = entry.with_context(|| format!("sprites/{file}: line {line}"))?;
        let rows: Vec<&str> = block[1..].iter().map(|&(_, row)| row).collect();
        let drawing = (!rows.is_empty()).then(|| Drawing::new(&rows, palette));
        Ok(Entry { drawing: drawing.transpose().with_context(|| entry.location())?, ..entry })
    };
    lines.chunk_by(|_, (_, next)| !next.starts_with('@')).map(entry).collect()
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
