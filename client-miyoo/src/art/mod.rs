//! The sprite atlas: looks up sprites, animation frames and font glyphs by name.

mod custom;
mod frame;
mod sheet;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use self::custom::{Custom, MAX_MEMORY, Strip};
pub use self::frame::Frame;
use self::frame::Source;
use self::sheet::{Drawing, Entry, Palette};

const PALETTE: &str = include_str!("../../../assets/palette.txt");
static EMBEDDED: &[Packed] = include!(concat!(env!("OUT_DIR"), "/sprites.rs"));

const _: () = assert!(sheet::GLOWING == kernels::GLOWING);

/// A sprite from `assets/sprites/`, as packed by the build script, whose output names this type and its fields.
struct Packed {
    file: &'static str,
    line: usize,
    header: &'static str,
    size: (usize, usize),
    frames: &'static [&'static [u8]],
}

impl Packed {
    fn entry<'a>(&self) -> Result<Entry<'a>> {
        let drawing = Drawing { size: self.size, frames: self.frames.iter().map(|&keys| keys.into()).collect() };
        let drawing = Some(drawing).filter(|it| !it.frames.is_empty());
        Ok(Entry { drawing, ..Entry::new(self.file, self.line, self.header)? })
    }
}

/// The height of a glyph, in art pixels. An accent may [rise](Atlas::glyph_rise) above it.
pub const LETTER_HEIGHT: i32 = 9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameId(u32);

impl FrameId {
    /// Returns the frame's index, which is less than [`Atlas::frame_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A sequence of frames: an animation, or a set of variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sprite {
    first: u32,
    count: u32,
    frame_ms: u32,
    once: bool,
}

impl Sprite {
    /// Returns the frame to show `ms` into the animation. For a set of variants, returns the first.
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
    sprites: FxHashMap<String, Sprite>,
    ascii: [FrameId; 128],
    /// Every glyph of the font.
    letters: FxHashMap<char, FrameId>,
    /// The glyph drawn for a character that the font lacks.
    replacement: FrameId,
    unknown: Sprite,
    /// The memory used by all frames.
    memory: usize,
    custom_files: usize,
}

impl Atlas {
    pub fn embedded() -> Result<Self> {
        Self::load(PALETTE, EMBEDDED, Custom::default())
    }

    /// Loads the embedded art, replacing sprites with those of the same name in `folder/sprites`.
    pub fn customised(folder: &Path) -> Result<Self> {
        let atlas = Custom::read(folder).and_then(|custom| Self::load(PALETTE, EMBEDDED, custom));
        atlas.with_context(|| format!("in {}", folder.display()))
    }

    /// Loads only the art in `folder/sprites`. This is much faster, for fuzzing.
    pub fn only(folder: &Path) -> Result<Self> {
        Self::load(PALETTE, &[], Custom::read(folder)?)
    }

    fn load(palette: &str, embedded: &[Packed], custom: Custom) -> Result<Self> {
        let (custom_files, Custom { sheets, mut strips }) = (custom.count(), custom);
        let palette = Rc::new(Palette::parse(palette).context("palette.txt")?);
        let (frames, sprites, letters, replacement, unknown) = Default::default();
        let mut atlas =
            Self { frames, sprites, ascii: [FrameId(0); 128], letters, replacement, unknown, memory: 0, custom_files };
        let own: Result<Vec<_>> = sheets.iter().map(|(file, text)| sheet::entries(file, text, &palette)).collect();
        let mut own: Vec<Entry> = own?.into_iter().flatten().collect();
        let decode = |name: &str, path: &Path| custom::decode(path).with_context(|| format!("sprites/{name}.png"));
        let mut add = |entry: &Entry| {
            let strip = strips.remove(entry.name).map(|path| decode(entry.name, &path)).transpose()?;
            atlas.add(entry, &palette, strip).with_context(|| entry.place())
        };
        // Overrides are applied in the embedded order, so that recoloured copies of a replaced sprite change too.
        for packed in embedded {
            let entry = packed.entry()?;
            add(&own.iter().position(|it| it.name == entry.name).map_or(entry, |place| own.remove(place)))?;
        }
        own.iter().try_for_each(add)?;
        for (name, path) in strips {
            atlas.repaint(&name, &decode(&name, &path)?, &palette)?;
        }
        atlas.unknown = atlas.find("unknown").context("there is no sprite \"unknown\"")?;
        atlas.index_letters();
        Ok(atlas)
    }

    /// Returns how many files from the content folder were used.
    pub fn custom_files(&self) -> usize {
        self.custom_files
    }

    pub fn find(&self, name: &str) -> Option<Sprite> {
        self.sprites.get(name).copied()
    }

    /// Looks up the sprite named `art.suffix`, without allocating.
    pub fn find_part(&self, art: &str, suffix: impl std::fmt::Display) -> Option<Sprite> {
        use std::io::Write;
        let mut name = std::io::Cursor::new([0; 96]);
        write!(name, "{art}.{suffix}").ok()?;
        self.find(str::from_utf8(&name.get_ref()[..name.position() as usize]).ok()?)
    }

    /// Returns the named sprite, or a placeholder, since a newer server may name art that this client lacks.
    pub fn sprite(&self, name: &str) -> Sprite {
        self.find(name).unwrap_or(self.unknown)
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    pub fn letter(&self, letter: char) -> FrameId {
        self.ascii.get(letter as usize).copied().unwrap_or_else(|| self.find_letter(letter))
    }

    /// Returns the distance from a glyph's left edge to the next glyph's, in art pixels.
    pub fn letter_width(&self, letter: char) -> i32 {
        self.frame(self.letter(letter)).width + 1
    }

    /// Returns how many pixels above the top of its line a glyph starts. A tall glyph uses the one free row between
    /// lines.
    pub fn letter_rise(&self, letter: char) -> i32 {
        (self.frame(self.letter(letter)).height > LETTER_HEIGHT).into()
    }

    pub fn text_width(&self, text: &str) -> i32 {
        text.chars().map(|letter| self.letter_width(letter)).sum()
    }

    fn find_letter(&self, letter: char) -> FrameId {
        self.letters.get(&letter).copied().unwrap_or(self.replacement)
    }

    fn index_letters(&mut self) {
        let letter = |name: &str| char::from_u32(name.strip_prefix("font.")?.parse().ok()?);
        self.letters = self.sprites.iter().filter_map(|(name, sprite)| Some((letter(name)?, sprite.nth(0)))).collect();
        self.replacement = self.letters.get(&char::REPLACEMENT_CHARACTER).copied().unwrap_or(self.unknown.nth(0));
        self.ascii = std::array::from_fn(|code| self.find_letter(char::from(code as u8)));
    }

    fn add(&mut self, entry: &Entry, palette: &Rc<Palette>, strip: Option<Strip>) -> Result<()> {
        ensure!(!self.sprites.contains_key(entry.name), "the name is used twice");
        match (entry.copy_of, entry.png_frames) {
            (Some(original), _) => self.copy(original, entry, palette)?,
            (None, None) => self.draw(entry, palette)?,
            (None, Some(count)) => {
                let strip = strip.as_ref().with_context(|| format!("there is no sprites/{}.png", entry.name))?;
                let size = ((strip.width / usize::from(count)).max(1), strip.pixels.len() / strip.width);
                let blank = Frame::new(Source::Pixels(Box::default()), size, entry.anchor(size));
                self.insert(entry, vec![blank; count.into()])?;
            }
        }
        strip.map_or(Ok(()), |strip| self.repaint(entry.name, &strip, palette))
    }

    fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.memory += bytes;
        let limit = MAX_MEMORY / 1_000_000;
        ensure!(
            self.memory <= MAX_MEMORY,
            "all sprites together may take {limit} MB, at 4 bytes for each pixel of a PNG"
        );
        Ok(())
    }

    fn insert(&mut self, entry: &Entry, frames: Vec<Frame>) -> Result<()> {
        self.reserve(frames.iter().map(Frame::memory).sum())?;
        let (first, count) = (self.frames.len() as u32, frames.len() as u32);
        self.frames.extend(frames);
        self.sprites
            .insert(entry.name.into(), Sprite { first, count, frame_ms: entry.frame_ms.into(), once: entry.once });
        Ok(())
    }

    /// Replaces a sprite's frames with a PNG's. The timing is kept, and so is the anchor's offset from the bottom
    /// centre.
    fn repaint(&mut self, name: &str, strip: &Strip, palette: &Palette) -> Result<()> {
        let sprite = self.find(name).with_context(|| format!("sprites/{name}.png: there is no sprite of that name"))?;
        let (count, height) = (sprite.count as usize, (strip.pixels.len() / strip.width) as i32);
        ensure!(
            strip.width.is_multiple_of(count),
            "sprites/{name}.png must hold {count} frames of one width, side by side"
        );
        let width = strip.width / count;
        for nth in 0..count {
            let frame = &mut self.frames[sprite.first as usize + nth];
            let colours = strip.pixels.chunks(strip.width).flat_map(|row| &row[nth * width..][..width]);
            let anchor = (frame.anchor.0 + (width as i32 - frame.width) / 2, frame.anchor.1 + height - frame.height);
            let pixels: Vec<u32> = colours.map(|&colour| palette.pixel_like(colour)).collect();
            // An exported frame that has not been edited stays packed.
            if frame.width != width as i32 || frame.pixels() != pixels {
                self.memory -= frame.memory();
                *frame = Frame::new(Source::Pixels(pixels.into()), (width, height as usize), anchor);
                let memory = frame.memory();
                self.reserve(memory).with_context(|| format!("sprites/{name}.png"))?;
            }
        }
        Ok(())
    }

    fn draw(&mut self, entry: &Entry, palette: &Rc<Palette>) -> Result<()> {
        let Drawing { size, frames } = entry.drawing.as_ref().context("the sprite has no rows")?;
        let sources = frames.iter().map(|keys| Source::Keys(keys.clone(), palette.clone()));
        self.insert(entry, sources.map(|source| Frame::new(source, *size, entry.anchor(*size))).collect())
    }

    fn copy(&mut self, original: &str, entry: &Entry, palette: &Palette) -> Result<()> {
        let swaps = entry.swaps.as_bytes().chunks(2).map(|pair| Ok((palette.pixel(pair[0])?, palette.pixel(pair[1])?)));
        let swaps: Vec<(u32, u32)> = swaps.collect::<Result<_>>()?;
        let swapped = |pixel| swaps.iter().find(|&&(old, _)| old == pixel && old != 0).map_or(pixel, |&(_, new)| new);
        let family = self.sprites.iter().filter_map(|(name, &sprite)| {
            let rest = name.strip_prefix(original).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            Some((format!("{}{rest}", entry.name), sprite))
        });
        let family: Vec<(String, Sprite)> = family.collect();
        ensure!(!family.is_empty(), "there is no sprite \"{original}\" above");
        for (name, sprite) in family {
            let (first, frames) = (self.frames.len(), sprite.first as usize..(sprite.first + sprite.count) as usize);
            self.reserve(self.frames[frames.clone()].iter().map(|frame| frame.memory() + size_of::<Palette>()).sum())?;
            self.frames.extend_from_within(frames);
            self.frames[first..].iter_mut().for_each(|frame| frame.recolour(swapped));
            self.sprites.insert(name, Sprite { first: first as u32, ..sprite });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::sheet::{GLOWING, SOLID};
    use super::*;

    fn load(sheet: &str) -> Result<Atlas> {
        let custom = Custom { sheets: vec![("test.txt".into(), sheet.into())], ..Custom::default() };
        Atlas::load("r red ff0000\nb blue 0000ff glow", &[], custom)
    }

    #[test]
    fn frames_and_recoloured_copies_are_read_from_a_windows_file() {
        let atlas =
            load("\u{feff}@ unknown\r\nr\r\n\r\n@ a.walk ms=100 once\r\nr. .b\r\n@ c from=a swap=rbbr\r\n").unwrap();
        let pixels = |name, ms| atlas.frame(atlas.sprite(name).at(ms)).pixels();
        let (red, blue) = (SOLID | 0xff0000, GLOWING | 0xff);
        assert_eq!([pixels("a.walk", 99), pixels("a.walk", 900)], [[red, 0], [0, blue]]);
        assert_eq!([pixels("c.walk", 0), pixels("c.walk", 100)], [[blue, 0], [0, red]]);
        assert_eq!(pixels("art of a later release", 0), [red]);
    }

    #[test]
    fn a_run_of_any_length_comes_back_whole() {
        for length in [1, 2, 128, 129, 130, 257, 258] {
            let atlas = load(&format!("@ unknown\n{}b", "r".repeat(length))).unwrap();
            let expected = [vec![SOLID | 0xff0000; length], vec![GLOWING | 0xff]].concat();
            assert_eq!(atlas.frame(atlas.sprite("unknown").nth(0)).pixels(), expected);
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_file_and_line() {
        let error = |sheet| format!("{:#}", load(sheet).err().unwrap());
        assert_eq!(error("\n@ a\nrx"), "sprites/test.txt: line 2: a: 'x' is not in the palette");
        assert_eq!(error("@ a\nrr r"), "sprites/test.txt: line 1: a: every frame of every row must be 2 wide");
        assert_eq!(error("@ a ms=x"), "sprites/test.txt: line 1: cannot understand \"ms=x\"");
    }
}
