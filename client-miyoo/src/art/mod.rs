//! Every sprite, by name.

mod custom;
mod sheet;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use self::custom::{Custom, Strip};
use self::sheet::{Entry, Palette};
pub use self::sheet::{GLOWING, SOLID};

static SHEETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/sprites");
const PALETTE: &str = include_str!("../../../assets/palette.txt");

/// The height of every letter, in pixels of the art.
pub const LETTER_HEIGHT: i32 = 9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameId(u32);

/// One picture.
#[derive(Clone, Debug)]
pub struct Frame {
    pub width: i32,
    pub height: i32,
    pub anchor: (i32, i32),
    /// Whether it has no transparent pixel.
    pub opaque: bool,
    /// The rows from the first that has any pixel to the last.
    pub inked: Range<i32>,
    pub pixels: Box<[u32]>,
}

impl Frame {
    fn new(pixels: Box<[u32]>, width: usize, anchor: (i32, i32)) -> Self {
        let rows = || pixels.chunks(width).map(|row| row.iter().any(|&pixel| pixel != 0));
        let inked = rows().position(|inked| inked).unwrap_or(0) as i32
            ..rows().rposition(|inked| inked).map_or(0, |last| last as i32 + 1);
        Self { width: width as i32, height: rows().len() as i32, anchor, opaque: !pixels.contains(&0), inked, pixels }
    }

    pub fn row(&self, y: i32) -> &[u32] {
        &self.pixels[(y * self.width) as usize..][..self.width as usize]
    }
}

/// A run of frames: an animation, or a set of variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sprite {
    first: u32,
    count: u32,
    frame_ms: u32,
    once: bool,
}

impl Sprite {
    /// The frame to show `ms` into the animation; of variants, the first.
    pub fn at(self, ms: u32) -> FrameId {
        let step = ms.checked_div(self.frame_ms).unwrap_or(0);
        self.nth(if self.once { step.min(self.count - 1) } else { step })
    }

    pub fn nth(self, number: u32) -> FrameId {
        FrameId(self.first + if self.count > 1 { number % self.count } else { 0 })
    }

    pub fn is_animated(self) -> bool {
        self.frame_ms > 0
    }

    pub fn duration_ms(self) -> u32 {
        self.count * self.frame_ms
    }
}

pub struct Atlas {
    frames: Vec<Frame>,
    sprites: HashMap<String, Sprite>,
    ascii: [FrameId; 128],
    unknown: Sprite,
}

impl Atlas {
    pub fn embedded() -> Result<Self> {
        Self::load(PALETTE, embedded_sheets(), Custom::default())
    }

    /// The embedded art, with that of `folder`'s `sprites` in place of its namesakes.
    pub fn customised(folder: &Path) -> Result<Self> {
        let atlas = Custom::read(folder).and_then(|custom| Self::load(PALETTE, embedded_sheets(), custom));
        atlas.with_context(|| format!("in {}", folder.display()))
    }

    /// The art of `folder`'s `sprites` and no other, which is far quicker to load for a fuzzer.
    pub fn only(folder: &Path) -> Result<Self> {
        Self::load(PALETTE, std::iter::empty(), Custom::read(folder)?)
    }

    fn load<'a>(palette: &str, sheets: impl Iterator<Item = (&'a str, &'a str)>, custom: Custom) -> Result<Self> {
        let (palette, Custom { sheets: own_sheets, mut strips }) =
            (Palette::parse(palette).context("palette.txt")?, custom);
        let mut atlas =
            Self { frames: Vec::new(), sprites: HashMap::new(), ascii: [FrameId(0); 128], unknown: Sprite::default() };
        let own: Result<Vec<_>> = own_sheets.iter().map(|(file, text)| entries(file, text)).collect();
        let mut own: Vec<Entry> = own?.into_iter().flatten().collect();
        // Each is replaced in its turn, so that the copies made from it are replaced too.
        let mut add = |entry: &Entry| {
            let added = atlas.add(entry, &palette, strips.remove(entry.name));
            added.with_context(|| format!("sprites/{}: line {}: {}", entry.file, entry.line, entry.name))
        };
        for (file, text) in sheets {
            for entry in entries(file, text)? {
                add(&own.iter().position(|it| it.name == entry.name).map_or(entry, |place| own.remove(place)))?;
            }
        }
        own.iter().try_for_each(add)?;
        for (name, strip) in strips {
            atlas.repaint(&name, &strip, &palette)?;
        }
        atlas.unknown = atlas.find("unknown").context("there is no sprite \"unknown\"")?;
        atlas.ascii = std::array::from_fn(|code| atlas.find_letter(char::from(code as u8)));
        Ok(atlas)
    }

    pub fn find(&self, name: &str) -> Option<Sprite> {
        self.sprites.get(name).copied()
    }

    /// The sprite `art.suffix`.
    pub fn find_part(&self, art: &str, suffix: impl std::fmt::Display) -> Option<Sprite> {
        use std::io::Write;
        let mut name = std::io::Cursor::new([0; 96]);
        write!(name, "{art}.{suffix}").ok()?;
        self.find(str::from_utf8(&name.get_ref()[..name.position() as usize]).ok()?)
    }

    /// A newer server may name art that this client lacks, so there is always a stand-in.
    pub fn sprite(&self, name: &str) -> Sprite {
        self.find(name).unwrap_or(self.unknown)
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    pub fn letter(&self, letter: char) -> &Frame {
        self.frame(self.ascii.get(letter as usize).copied().unwrap_or_else(|| self.find_letter(letter)))
    }

    /// In pixels of the art, with one after each letter.
    pub fn text_width(&self, text: &str) -> i32 {
        text.chars().map(|letter| self.letter(letter).width + 1).sum()
    }

    fn find_letter(&self, letter: char) -> FrameId {
        let find = |letter| self.find_part("font", u32::from(letter));
        find(letter).or_else(|| find(char::REPLACEMENT_CHARACTER)).unwrap_or(self.unknown).nth(0)
    }

    fn add(&mut self, entry: &Entry, palette: &Palette, strip: Option<Strip>) -> Result<()> {
        ensure!(!self.sprites.contains_key(entry.name), "the name is used twice");
        match (entry.copy_of, entry.png_frames) {
            (Some(original), _) => self.copy(original, entry, palette)?,
            (None, None) => self.draw(entry, palette)?,
            (None, Some(count)) => {
                let strip = strip.as_ref().with_context(|| format!("there is no sprites/{}.png", entry.name))?;
                let (width, height) = ((strip.width / usize::from(count)).max(1), strip.pixels.len() / strip.width);
                let blank = Frame::new(vec![0; width * height].into(), width, entry.anchor(width, height as i32));
                self.insert(entry, vec![blank; count.into()]);
            }
        }
        strip.map_or(Ok(()), |strip| self.repaint(entry.name, &strip, palette))
    }

    fn insert(&mut self, entry: &Entry, frames: Vec<Frame>) {
        let (first, count) = (self.frames.len() as u32, frames.len() as u32);
        self.frames.extend(frames);
        self.sprites
            .insert(entry.name.into(), Sprite { first, count, frame_ms: entry.frame_ms.into(), once: entry.once });
    }

    /// A sprite keeps its timing, and its anchor keeps its place against the middle of the bottom edge.
    fn repaint(&mut self, name: &str, strip: &Strip, palette: &Palette) -> Result<()> {
        let sprite = self.find(name).with_context(|| format!("sprites/{name}.png: there is no sprite of that name"))?;
        let (count, height) = (sprite.count as usize, (strip.pixels.len() / strip.width) as i32);
        ensure!(
            strip.width.is_multiple_of(count),
            "sprites/{name}.png must hold {count} frames of one width, side by side"
        );
        let width = strip.width / count;
        for (nth, frame) in self.frames[sprite.first as usize..][..count].iter_mut().enumerate() {
            let colours = strip.pixels.chunks(strip.width).flat_map(|row| &row[nth * width..][..width]);
            let anchor = (frame.anchor.0 + (width as i32 - frame.width) / 2, frame.anchor.1 + height - frame.height);
            *frame = Frame::new(colours.map(|&colour| palette.pixel_like(colour)).collect(), width, anchor);
        }
        Ok(())
    }

    fn draw(&mut self, entry: &Entry, palette: &Palette) -> Result<()> {
        let ((width, count), height) = (entry.frames()?, entry.rows.len() as i32);
        let frame = |start: usize| {
            let mut pixels = Vec::with_capacity(width * entry.rows.len());
            for &key in entry.rows.iter().flat_map(|row| &row.as_bytes()[start..start + width]) {
                pixels.push(palette.pixel(key)?);
            }
            Ok(Frame::new(pixels.into(), width, entry.anchor(width, height)))
        };
        self.insert(entry, (0..count).map(|nth| frame(nth * (width + 1))).collect::<Result<_>>()?);
        Ok(())
    }

    fn copy(&mut self, original: &str, entry: &Entry, palette: &Palette) -> Result<()> {
        let swaps = entry.swaps.as_bytes().chunks(2).map(|pair| Ok((palette.pixel(pair[0])?, palette.pixel(pair[1])?)));
        let swaps: Vec<(u32, u32)> = swaps.collect::<Result<_>>()?;
        let family = self.sprites.iter().filter_map(|(name, &sprite)| {
            let rest = name.strip_prefix(original).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            Some((format!("{}{rest}", entry.name), sprite))
        });
        let family: Vec<(String, Sprite)> = family.collect();
        ensure!(!family.is_empty(), "there is no sprite \"{original}\" above");
        for (name, sprite) in family {
            let first = self.frames.len();
            self.frames.extend_from_within(sprite.first as usize..(sprite.first + sprite.count) as usize);
            for pixel in
                self.frames[first..].iter_mut().flat_map(|frame| &mut frame.pixels).filter(|pixel| **pixel != 0)
            {
                *pixel = swaps.iter().find(|(old, _)| old == pixel).map_or(*pixel, |&(_, new)| new);
            }
            self.sprites.insert(name, Sprite { first: first as u32, ..sprite });
        }
        Ok(())
    }
}

fn embedded_sheets() -> impl Iterator<Item = (&'static str, &'static str)> {
    SHEETS.files().map(|file| (file.path().to_str().unwrap_or_default(), file.contents_utf8().unwrap_or_default()))
}

fn entries<'a>(file: &'a str, text: &'a str) -> Result<Vec<Entry<'a>>> {
    sheet::entries(file, text).with_context(|| format!("sprites/{file}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(sheet: &str) -> Result<Atlas> {
        Atlas::load("r red ff0000\nb blue 0000ff glow", [("test.txt", sheet)].into_iter(), Custom::default())
    }

    #[test]
    fn frames_and_recoloured_copies_are_read_from_a_windows_file() {
        let atlas =
            load("\u{feff}@ unknown\r\nr\r\n\r\n@ a.walk ms=100 once\r\nr. .b\r\n@ c from=a swap=rbbr\r\n").unwrap();
        let pixels = |name, ms| atlas.frame(atlas.sprite(name).at(ms)).pixels.to_vec();
        let (red, blue) = (SOLID | 0xff0000, GLOWING | 0xff);
        assert_eq!([pixels("a.walk", 99), pixels("a.walk", 900)], [[red, 0], [0, blue]]);
        assert_eq!([pixels("c.walk", 0), pixels("c.walk", 100)], [[blue, 0], [0, red]]);
        assert_eq!(pixels("art of a later release", 0), [red]);
    }

    #[test]
    fn a_mistake_is_named_with_its_file_and_line() {
        let error = |sheet| format!("{:#}", load(sheet).err().unwrap());
        assert_eq!(error("\n@ a\nrx"), "sprites/test.txt: line 2: a: 'x' is not in the palette");
        assert_eq!(error("@ a\nrr r"), "sprites/test.txt: line 1: a: every frame of every row must be 2 wide");
        assert_eq!(error("@ a ms=x"), "sprites/test.txt: line 1: cannot understand \"ms=x\"");
    }
}
