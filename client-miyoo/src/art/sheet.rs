//! The text format of the palette and the sprites. `docs/art.md` describes it.

use anyhow::{Context, Result, anyhow, bail, ensure};

/// A pixel is `0xTTRRGGBB`. One that is all zeros is transparent; otherwise T has one of these bits.
pub const SOLID: u32 = 1 << 24;
pub const GLOWING: u32 = 1 << 31;

/// The pixel for each key.
pub(super) struct Palette([Option<u32>; 256]);

impl Palette {
    pub fn parse(text: &str) -> Result<Self> {
        let mut palette = Self([None; 256]);
        palette.0[usize::from(b'.')] = Some(0);
        for (number, line) in lines(text) {
            let words: Vec<&str> = line.split_whitespace().collect();
            let (key, colour, kind) = match words[..] {
                [key, _, colour] if key.len() == 1 => (key, colour, SOLID),
                [key, _, colour, "glow"] if key.len() == 1 => (key, colour, GLOWING),
                _ => bail!("line {number}: expected a key, a name, a colour and perhaps \"glow\""),
            };
            let colour = u32::from_str_radix(colour, 16).ok().filter(|_| colour.len() == 6);
            palette.0[usize::from(key.as_bytes()[0])] =
                Some(kind | colour.with_context(|| format!("line {number}: a colour is six hex digits"))?);
        }
        Ok(palette)
    }

    /// For `0xAARRGGBB`. The palette's glowing colours glow wherever they are found.
    pub fn pixel_like(&self, colour: u32) -> u32 {
        let glowing = GLOWING | colour & 0xff_ffff;
        match colour >> 31 {
            0 => 0,
            _ if self.0.contains(&Some(glowing)) => glowing,
            _ => SOLID | colour & 0xff_ffff,
        }
    }

    pub fn pixel(&self, key: u8) -> Result<u32> {
        self.0[usize::from(key)].ok_or_else(|| anyhow!("'{}' is not in the palette", key.escape_ascii()))
    }
}

/// One `@` block.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub file: &'a str,
    pub line: usize,
    pub name: &'a str,
    pub anchor: Option<(i16, i16)>,
    pub frame_ms: u16,
    pub once: bool,
    /// How many frames its PNG has, if it has one in place of rows.
    pub png_frames: Option<u8>,
    pub copy_of: Option<&'a str>,
    pub swaps: &'a str,
    pub rows: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    fn header(file: &'a str, line: usize, text: &'a str) -> Result<Self> {
        let mut words = text.split_whitespace();
        let mut entry = Self { file, line, name: words.next().context("a sprite needs a name")?, ..Self::default() };
        for word in words {
            let mistake = || anyhow!("cannot understand \"{word}\"");
            match word.split_once('=').unwrap_or((word, "")) {
                ("anchor", point) => {
                    let point = point.split_once(',').and_then(|(x, y)| Some((x.parse().ok()?, y.parse().ok()?)));
                    entry.anchor = Some(point.ok_or_else(mistake)?);
                }
                ("ms", time) => entry.frame_ms = time.parse().map_err(|_| mistake())?,
                ("frames", count) => {
                    entry.png_frames = Some(count.parse().ok().filter(|&it| it > 0).ok_or_else(mistake)?)
                }
                ("once", "") => entry.once = true,
                ("from", name) => entry.copy_of = Some(name),
                ("swap", pairs) if pairs.len().is_multiple_of(2) => entry.swaps = pairs,
                _ => return Err(mistake()),
            }
        }
        Ok(entry)
    }

    /// In a frame of this size.
    pub fn anchor(&self, width: usize, height: i32) -> (i32, i32) {
        self.anchor.map_or((width as i32 / 2, height), |(x, y)| (x.into(), y.into()))
    }

    /// The width of a frame, and how many there are.
    pub fn frames(&self) -> Result<(usize, usize)> {
        let first = self.rows.first().context("the sprite has no rows")?;
        let width = first.find(' ').unwrap_or(first.len());
        let is_even = |row: &&str| row.len() == first.len() && row.split(' ').all(|frame| frame.len() == width);
        ensure!(self.rows.iter().all(is_even), "every frame of every row must be {width} wide");
        ensure!(width <= 1024 && self.rows.len() <= 1024, "a frame is at most 1024 pixels across");
        Ok((width, (first.len() + 1) / (width + 1)))
    }
}

pub(super) fn entries<'a>(file: &'a str, text: &'a str) -> Result<Vec<Entry<'a>>> {
    let mut entries = Vec::new();
    for (number, line) in lines(text) {
        match (line.strip_prefix('@'), entries.last_mut()) {
            (Some(header), _) => {
                entries.push(Entry::header(file, number, header).with_context(|| format!("line {number}"))?)
            }
            (None, Some(entry)) => entry.rows.push(line),
            (None, None) => bail!("line {number}: pixels must follow a line that starts with @"),
        }
    }
    Ok(entries)
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
