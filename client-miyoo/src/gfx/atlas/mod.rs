//! The sprite atlas: looks up sprites, animation frames and font glyphs by name.

mod frame;
mod overrides;
mod picture;
mod sheet;
mod strip;

use std::fmt::Display;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use self::frame::FrameData;
pub use self::frame::{Frame, Hand};
use self::overrides::StripLoader;
pub(crate) use self::overrides::{Overrides, PackArt};
pub use self::picture::PictureOptions;
use self::sheet::{Drawing, Entry, Palette};
use self::strip::FrameStrip;
pub(crate) use self::strip::{decode_png, encode_png};

/// The maximum memory for all sprites together. A pixel from a PNG takes four bytes.
const MAX_MEMORY_BYTES: usize = 28_000_000;
const PALETTE: &str = include_str!("../../../../assets/palette.txt");
static EMBEDDED: &[Packed] = include!(concat!(env!("OUT_DIR"), "/sprites.rs"));
/// The run-length encoded frames of every embedded sprite.
static PIXELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/pixels.bin"));

const _: () = assert!(sheet::EMISSIVE == kernels::EMISSIVE);

/// A sprite from `assets/sprites/`, as packed by the build script, whose output names this type and its fields.
struct Packed {
    file: &'static str,
    line: usize,
    header: &'static str,
    size: (usize, usize),
    /// Where each frame starts in `PIXELS`, and then where the last one ends.
    offsets: &'static [usize],
}

impl Packed {
    fn entry<'a>(&self) -> Result<Entry<'a>> {
        let frames = self.offsets.windows(2).map(|ends| PIXELS[ends[0]..ends[1]].into());
        let drawing = Drawing { size: self.size, frames: frames.collect() };
        let drawing = Some(drawing).filter(|it| !it.frames.is_empty());
        Ok(Entry { drawing, ..Entry::new(self.file, self.line, self.header)? })
    }
}

/// The height of a glyph, in art pixels. An accent may [rise](Atlas::glyph_rise) above it.
pub const GLYPH_HEIGHT: i32 = 9;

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
    plays_once: bool,
}

impl Sprite {
    /// Returns the frame to show `ms` into the animation, which loops or else stays on its last frame. For a set of
    /// variants, returns the first.
    pub fn frame_at(self, ms: u32) -> FrameId {
        let step = ms.checked_div(self.frame_ms).unwrap_or(0);
        self.nth(if self.plays_once { step.min(self.count - 1) } else { step })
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
    /// Every glyph of the font. `ascii` is a faster table for the first 128 characters.
    glyphs: FxHashMap<char, FrameId>,
    /// The glyph drawn for a character that the font lacks.
    replacement: FrameId,
    placeholder: Sprite,
    /// The memory used by all frames.
    memory_bytes: usize,
    override_file_count: usize,
    picture: PictureOptions,
    /// Each colour of the built-in palette that the pack's palette replaces, and its replacement.
    replaced_colours: Vec<(u32, u32)>,
}

impl Atlas {
    pub fn embedded() -> Result<Self> {
        Self::embedded_with(Overrides::default())
    }

    /// Returns the part of the executable that holds the embedded sprites' pixels.
    pub fn embedded_pixels() -> &'static [u8] {
        PIXELS
    }

    /// Loads the embedded art, replacing sprites with the overrides of the same name.
    pub(crate) fn embedded_with(overrides: Overrides) -> Result<Self> {
        Self::with_pack(PackArt::default(), overrides)
    }

    /// Loads the embedded art, replaced by a pack's, which is in turn replaced by the overrides.
    pub(crate) fn with_pack(pack: PackArt, overrides: Overrides) -> Result<Self> {
        Self::load(PALETTE, EMBEDDED, pack, overrides)
    }

    pub(crate) fn from_overrides_only(overrides: Overrides) -> Result<Self> {
        Self::load(PALETTE, &[], PackArt::default(), overrides)
    }

    /// Whether `name` is a built-in sprite's name, alone or followed by a dot and a suffix. The suffix is allowed
    /// because a recoloured copy has only one header: `@ c from=a` also makes `c.walk` from `a.walk`.
    pub(crate) fn is_built_in(name: &str) -> bool {
        let mut names = EMBEDDED.iter().filter_map(|packed| packed.header.split_whitespace().next());
        names.any(|known| name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    fn load(palette: &str, embedded: &[Packed], pack: PackArt, overrides: Overrides) -> Result<Self> {
        let override_file_count = overrides.count();
        let built_in = Palette::parse(palette).context("palette.txt")?;
        let palette = Rc::new(built_in.clone().changed_by(&pack.palette).context("palette.txt")?);
        let mut atlas = Self {
            frames: Vec::new(),
            sprites: FxHashMap::default(),
            ascii: [FrameId(0); 128],
            glyphs: FxHashMap::default(),
            replacement: FrameId(0),
            placeholder: Sprite::default(),
            memory_bytes: 0,
            override_file_count,
            picture: pack.picture,
            replaced_colours: built_in.differences(&palette),
        };
        let own_entries = parse_sheets(&overrides.sheets, &palette)?;
        let is_overridden = |name: &str| own_entries.iter().any(|entry| entry.name == name);
        let mut custom_entries = parse_sheets(&pack.sprites.sheets, &palette)?;
        let mut strips = pack.sprites.strips;
        custom_entries.retain(|entry| !is_overridden(entry.name));
        strips.retain(|name, _| !is_overridden(name));
        custom_entries.extend(own_entries);
        strips.extend(overrides.strips);
        let decode = |name: &str, load: StripLoader| load().with_context(|| format!("sprites/{name}.png"));
        let mut add = |entry: &Entry| {
            let strip = strips.remove(entry.name).map(|load| decode(entry.name, load)).transpose()?;
            atlas.add(entry, &palette, strip).with_context(|| entry.location())
        };
        // Overrides are applied in the embedded order, so that recoloured copies of a replaced sprite change too.
        for packed in embedded {
            let entry = packed.entry()?;
            add(&custom_entries
                .iter()
                .position(|it| it.name == entry.name)
                .map_or(entry, |index| custom_entries.remove(index)))?;
        }
        custom_entries.iter().try_for_each(add)?;
        for (name, load) in strips {
            atlas.replace_frames(&name, &decode(&name, load)?, &palette)?;
        }
        atlas.placeholder = atlas.find("unknown").context("there is no sprite \"unknown\"")?;
        atlas.index_glyphs();
        atlas.frames.shrink_to_fit();
        Ok(atlas)
    }

    /// Returns how many art files (text sheets and PNGs) were loaded from the content folder.
    pub fn override_file_count(&self) -> usize {
        self.override_file_count
    }

    pub fn picture(&self) -> &PictureOptions {
        &self.picture
    }

    /// Returns what the pack's palette makes of a colour of the interface.
    #[inline]
    pub fn ui_colour(&self, colour: u32) -> u32 {
        self.replaced_colours.iter().find(|(old, _)| *old == colour).map_or(colour, |&(_, new)| new)
    }

    /// Returns the glyphs of a font, whose sprites are named by `prefix` and a code point.
    pub fn characters(&self, prefix: &str) -> impl Iterator<Item = (char, FrameId)> {
        let character = move |name: &str| char::from_u32(name.strip_prefix(prefix)?.parse().ok()?);
        self.sprites.iter().filter_map(move |(name, sprite)| Some((character(name)?, sprite.nth(0))))
    }

    /// Returns the name and frames of every sprite, in no particular order.
    pub(crate) fn all_sprites(&self) -> impl Iterator<Item = (&str, &[Frame])> {
        let frames = |sprite: &Sprite| &self.frames[sprite.first as usize..][..sprite.count as usize];
        self.sprites.iter().map(move |(name, sprite)| (name.as_str(), frames(sprite)))
    }

    pub fn find(&self, name: &str) -> Option<Sprite> {
        self.sprites.get(name).copied()
    }

    /// Looks up the sprite named `art.suffix`, without allocating.
    pub fn find_suffixed(&self, art: impl Display, suffix: impl Display) -> Option<Sprite> {
        use std::io::Write;
        let mut name = std::io::Cursor::new([0; 96]);
        write!(name, "{art}.{suffix}").ok()?;
        self.find(str::from_utf8(&name.get_ref()[..name.position() as usize]).ok()?)
    }

    /// Returns the named sprite, or a placeholder, since a newer server may name art that this client lacks.
    pub fn sprite(&self, name: &str) -> Sprite {
        self.find(name).unwrap_or(self.placeholder)
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    pub fn glyph(&self, character: char) -> FrameId {
        self.ascii.get(character as usize).copied().unwrap_or_else(|| self.find_glyph(character))
    }

    /// Returns the distance from a glyph's left edge to the next glyph's, in art pixels.
    pub fn glyph_advance(&self, character: char) -> i32 {
        self.frame(self.glyph(character)).width + 1
    }

    /// Returns how many pixels above the top of its line a glyph starts. A tall glyph uses the one free row between
    /// lines.
    pub fn glyph_rise(&self, character: char) -> i32 {
        (self.frame(self.glyph(character)).height > GLYPH_HEIGHT).into()
    }

    pub fn text_width(&self, text: &str) -> i32 {
        text.chars().map(|character| self.glyph_advance(character)).sum()
    }

    fn find_glyph(&self, character: char) -> FrameId {
        self.glyphs.get(&character).copied().unwrap_or(self.replacement)
    }

    fn index_glyphs(&mut self) {
        self.glyphs = self.characters("font.").collect();
        self.replacement = self.glyphs.get(&char::REPLACEMENT_CHARACTER).copied().unwrap_or(self.placeholder.nth(0));
        self.ascii = std::array::from_fn(|code| self.find_glyph(char::from(code as u8)));
    }

    fn add(&mut self, entry: &Entry, palette: &Rc<Palette>, strip: Option<FrameStrip>) -> Result<()> {
        ensure!(!self.sprites.contains_key(entry.name), "the name is used twice");
        match (entry.copy_of, entry.png_frames) {
            (Some(original), _) => self.add_recoloured_copy(original, entry, palette)?,
            (None, None) => self.add_drawing(entry, palette)?,
            (None, Some(count)) => {
                let strip = strip.as_ref().with_context(|| format!("there is no sprites/{}.png", entry.name))?;
                let size = ((strip.width / usize::from(count)).max(1), strip.pixels.len() / strip.width);
                let blank = Frame::new(FrameData::Pixels(Box::default()), size, entry.anchor(size));
                self.insert(entry, vec![blank; count.into()])?;
            }
        }
        strip.map_or(Ok(()), |strip| self.replace_frames(entry.name, &strip, palette))
    }

    fn reserve_memory(&mut self, bytes: usize) -> Result<()> {
        self.memory_bytes += bytes;
        let limit = MAX_MEMORY_BYTES / 1_000_000;
        ensure!(
            self.memory_bytes <= MAX_MEMORY_BYTES,
            "all sprites together may take at most {limit} MB, at 4 bytes for each pixel of a PNG"
        );
        Ok(())
    }

    fn insert(&mut self, entry: &Entry, mut frames: Vec<Frame>) -> Result<()> {
        let has_each_hand = entry.hands.is_empty() || entry.hands.len() == frames.len();
        ensure!(has_each_hand, "hand needs one point for each of the {} frames", frames.len());
        for (frame, &(x, y)) in frames.iter_mut().zip(&entry.hands) {
            let offset = ((i32::from(x) - frame.anchor.0) as i16, (i32::from(y) - frame.anchor.1) as i16);
            frame.hand = Some(Hand { offset, is_behind: entry.is_hand_behind });
        }
        self.reserve_memory(frames.iter().map(Frame::memory_bytes).sum())?;
        let first = self.frames.len() as u32;
        let count = frames.len() as u32;
        self.frames.extend(frames);
        self.sprites.insert(
            entry.name.into(),
            Sprite { first, count, frame_ms: entry.frame_ms.into(), plays_once: entry.plays_once },
        );
        Ok(())
    }

    /// Replaces a sprite's frames with a PNG's. The timing is kept, and so is the anchor's offset from the bottom
    /// centre.
    fn replace_frames(&mut self, name: &str, strip: &FrameStrip, palette: &Palette) -> Result<()> {
        let sprite = self.find(name).with_context(|| format!("sprites/{name}.png: there is no sprite of that name"))?;
        let count = sprite.count as usize;
        let height = (strip.pixels.len() / strip.width) as i32;
        ensure!(
            strip.width.is_multiple_of(count),
            "sprites/{name}.png must hold {count} frames of one width, side by side"
        );
        let width = strip.width / count;
        for nth in 0..count {
            let frame = &mut self.frames[sprite.first as usize + nth];
            let colours = strip.pixels.chunks(strip.width).flat_map(|row| &row[nth * width..][..width]);
            let anchor = (frame.anchor.0 + (width as i32 - frame.width) / 2, frame.anchor.1 + height - frame.height);
            let pixels: Vec<u32> = colours.map(|&colour| palette.pixel_from_argb(colour)).collect();
            // A frame that the PNG leaves unchanged stays packed, to save memory.
            if frame.width != width as i32 || frame.pixels() != pixels {
                self.memory_bytes -= frame.memory_bytes();
                let replacement = Frame::new(FrameData::Pixels(pixels.into()), (width, height as usize), anchor);
                *frame = Frame { hand: frame.hand, ..replacement };
                let memory_bytes = frame.memory_bytes();
                self.reserve_memory(memory_bytes).with_context(|| format!("sprites/{name}.png"))?;
            }
        }
        Ok(())
    }

    fn add_drawing(&mut self, entry: &Entry, palette: &Rc<Palette>) -> Result<()> {
        let Drawing { size, frames } = entry.drawing.as_ref().context("the sprite has no rows")?;
        let sources = frames.iter().map(|keys| FrameData::Packed(keys.clone(), palette.clone()));
        self.insert(entry, sources.map(|source| Frame::new(source, *size, entry.anchor(*size))).collect())
    }

    fn add_recoloured_copy(&mut self, original: &str, entry: &Entry, palette: &Palette) -> Result<()> {
        let swaps = entry.swaps.as_bytes().chunks(2).map(|pair| Ok((palette.pixel(pair[0])?, palette.pixel(pair[1])?)));
        let swaps: Vec<(u32, u32)> = swaps.collect::<Result<_>>()?;
        let swapped = |pixel| swaps.iter().find(|&&(old, _)| old == pixel && old != 0).map_or(pixel, |&(_, new)| new);
        let family = self.sprites.iter().filter_map(|(name, &sprite)| {
            let rest = name.strip_prefix(original).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            Some((format!("{}{rest}", entry.name), sprite))
        });
        let family: Vec<(String, Sprite)> = family.collect();
        ensure!(!family.is_empty(), "there is no sprite \"{original}\" above");
        let mut last_palette = None;
        for (name, sprite) in family {
            let first = self.frames.len();
            let frames = sprite.first as usize..(sprite.first + sprite.count) as usize;
            self.reserve_memory(
                self.frames[frames.clone()].iter().map(|frame| frame.memory_bytes() + size_of::<Palette>()).sum(),
            )?;
            self.frames.extend_from_within(frames);
            for frame in &mut self.frames[first..] {
                frame.recolour(swapped, &mut last_palette);
            }
            self.sprites.insert(name, Sprite { first: first as u32, ..sprite });
        }
        Ok(())
    }
}

/// Returns the sprites of sheets, which are each a file name and its text.
fn parse_sheets<'a>(sheets: &'a [(String, String)], palette: &Palette) -> Result<Vec<Entry<'a>>> {
    let entries: Result<Vec<_>> = sheets.iter().map(|(file, text)| sheet::entries(file, text, palette)).collect();
    Ok(entries?.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::sheet::{EMISSIVE, SOLID};
    use super::*;

    fn load(sheet: &str) -> Result<Atlas> {
        let overrides = Overrides { sheets: vec![("test.txt".into(), sheet.into())], ..Overrides::default() };
        Atlas::load("r red ff0000\nb blue 0000ff glow", &[], PackArt::default(), overrides)
    }

    #[test]
    fn frames_and_recoloured_copies_are_read_from_a_windows_file() {
        let atlas =
            load("\u{feff}@ unknown\r\nr\r\n\r\n@ a.walk ms=100 once\r\nr. .b\r\n@ c from=a swap=rbbr\r\n").unwrap();
        let pixels = |name, ms| atlas.frame(atlas.sprite(name).frame_at(ms)).pixels();
        let red = SOLID | 0xff0000;
        let blue = EMISSIVE | 0xff;
        assert_eq!([pixels("a.walk", 99), pixels("a.walk", 900)], [[red, 0], [0, blue]]);
        assert_eq!([pixels("c.walk", 0), pixels("c.walk", 100)], [[blue, 0], [0, red]]);
        assert_eq!(pixels("art of a later release", 0), [red]);
    }

    #[test]
    fn run_length_encoding_round_trips_any_length() {
        for length in [1, 2, 128, 129, 130, 257, 258] {
            let atlas = load(&format!("@ unknown\n{}b", "r".repeat(length))).unwrap();
            let expected = [vec![SOLID | 0xff0000; length], vec![EMISSIVE | 0xff]].concat();
            assert_eq!(atlas.frame(atlas.sprite("unknown").nth(0)).pixels(), expected);
        }
    }

    #[test]
    fn an_error_names_its_file_and_line() {
        let error = |sheet| format!("{:#}", load(sheet).err().unwrap());
        assert_eq!(error("\n@ a\nrx"), "sprites/test.txt: line 2: a: 'x' is not in the palette");
        assert_eq!(error("@ a\nrr r"), "sprites/test.txt: line 1: a: every frame of every row must be 2 wide");
        assert_eq!(error("@ a ms=x"), "sprites/test.txt: line 1: cannot understand \"ms=x\"");
    }
}
