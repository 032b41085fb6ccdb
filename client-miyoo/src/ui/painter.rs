//! Drawing primitives for the UI: text, sprites, panels and bars, added as commands to a draw list.

use std::fmt::{self, Display};
use std::ops::Range;

use protocol::Gauge;

use super::colour::{INK, SHADE, SLATE, WHITE};
use super::wrap::first_line;
use crate::gfx::atlas::{Atlas, FrameId, GLYPH_HEIGHT, Hand};
use crate::gfx::draw_list::{Colour, DrawList, Rect, UiCommand};
use crate::input::bindings::Bindings;
use crate::input::button::KeyNames;

/// The distance from the top of one line of text to the top of the next, in screen pixels.
pub const LINE_HEIGHT: i32 = 22;
/// The distance from a panel's edge to its contents, in pixels.
pub const PADDING: i32 = 16;
/// UI art is drawn at double size, like the world.
const SCALE: i32 = 2;

/// The colour, size and alignment of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextStyle {
    colour: Colour,
    scale: i32,
    align: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Align {
    Left,
    Centre,
    Right,
}

impl Align {
    /// Returns how much of something `width` wide lies to the left of its position.
    fn offset(self, width: i32) -> i32 {
        match self {
            Self::Left => 0,
            Self::Centre => width / 2,
            Self::Right => width,
        }
    }
}

impl TextStyle {
    pub const PLAIN: Self = Self::new(WHITE);

    pub const fn new(colour: Colour) -> Self {
        Self { colour, scale: SCALE, align: Align::Left }
    }

    pub const fn large(self) -> Self {
        Self { scale: 2 * SCALE, ..self }
    }

    pub const fn centred(self) -> Self {
        Self { align: Align::Centre, ..self }
    }

    pub const fn right(self) -> Self {
        Self { align: Align::Right, ..self }
    }
}

/// Displays a number of seconds as "m:ss".
pub struct MinSec(pub u32);

impl Display for MinSec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{:02}", self.0 / 60, self.0 % 60)
    }
}

/// The index of a UI command in this frame's draw list, for use with `Painter::rect_mut`.
#[derive(Clone, Copy)]
pub struct CommandId(usize);

/// Adds one frame's UI commands to a draw list.
pub struct Painter<'a> {
    pub draw_list: &'a mut DrawList,
    pub atlas: &'a Atlas,
    /// The name of each button's key, if the player is using a keyboard. Hints then show keys instead of buttons.
    pub key_names: Option<KeyNames>,
    /// The top screen's button bindings, which are the defaults in a menu. A hint names the default button, and is
    /// drawn as the button bound in its place.
    pub bindings: Bindings,
    /// The animation clock.
    pub now_ms: u32,
}

impl Painter<'_> {
    pub fn push(&mut self, rect: Rect, command: UiCommand) {
        self.draw_list.ui_commands.push((rect, command));
    }

    /// Returns the id of the command that was added last.
    pub fn last_command(&self) -> CommandId {
        CommandId(self.draw_list.ui_commands.len() - 1)
    }

    /// Returns an earlier command's bounds, so that a background can be sized to what has been drawn over it.
    pub fn rect_mut(&mut self, command: CommandId) -> &mut Rect {
        &mut self.draw_list.ui_commands[command.0].0
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        self.push(rect, UiCommand::Fill(colour));
    }

    pub fn dim(&mut self, rect: Rect) {
        self.push(rect, UiCommand::Overlay(INK));
    }

    /// Draws a nine-slice border. `art` is `ui.panel`, `ui.inset` or `ui.focus`.
    pub fn border(&mut self, rect: Rect, art: &str) {
        self.push(rect, UiCommand::Border(self.atlas.sprite(art).nth(0)));
    }

    /// Draws a panel and returns its content area.
    pub fn panel(&mut self, rect: Rect) -> Rect {
        self.border(rect, "ui.panel");
        rect.inset(PADDING)
    }

    /// Draws an animated sprite with its top left corner at (`x`, `y`), and returns its bounds.
    pub fn sprite(&mut self, x: i32, y: i32, art: &str) -> Rect {
        self.sprite_frame(x, y, self.atlas.sprite(art).frame_at(self.now_ms), SCALE)
    }

    /// Draws the icon of an animal or a crate, and returns its bounds.
    pub fn small_icon(&mut self, x: i32, y: i32, art: &str) -> Rect {
        let sprite = self.atlas.find_suffixed(art, "icon").unwrap_or_else(|| self.atlas.sprite("item.basket"));
        self.sprite_frame(x, y, sprite.nth(0), SCALE)
    }

    pub fn sprite_frame(&mut self, x: i32, y: i32, frame: FrameId, scale: i32) -> Rect {
        let art = self.atlas.frame(frame);
        let rect = Rect::new(x, y & !1, art.width * scale, art.height * scale);
        self.push(rect, UiCommand::Image { frame, scale });
        rect
    }

    /// Draws an actor facing the viewer, with its feet at (`x`, `y`).
    pub fn actor(&mut self, x: i32, y: i32, art: &str, pose: &str, scale: i32) {
        self.hero(x, y, [art, ""], pose, scale);
    }

    /// Draws an actor as [`Self::actor`] does, with a weapon in its hand.
    pub fn hero(&mut self, x: i32, y: i32, [art, weapon]: [&str; 2], pose: &str, scale: i32) {
        let sprite = self.atlas.find_suffixed(art, format_args!("{pose}.down"));
        let sprite = sprite.or_else(|| self.atlas.find_suffixed(art, pose)).unwrap_or_else(|| self.atlas.sprite(art));
        let body = sprite.frame_at(self.now_ms);
        self.anchored_frame(x, y, body, scale);
        if let (Some(Hand { offset, .. }), Some(weapon)) = (self.atlas.frame(body).hand, self.atlas.find(weapon)) {
            let (x, y) = (x + i32::from(offset.0) * scale, y + i32::from(offset.1) * scale);
            self.anchored_frame(x, y, weapon.frame_at(self.now_ms), scale);
        }
    }

    /// Draws a frame two pixels thick, just inside `rect`.
    pub fn outline(&mut self, rect: Rect, colour: Colour) {
        self.fill(Rect { height: SCALE, ..rect }, colour);
        self.fill(Rect { y: rect.bottom() - SCALE, height: SCALE, ..rect }, colour);
        self.fill(Rect { width: SCALE, ..rect }, colour);
        self.fill(Rect { x: rect.right() - SCALE, width: SCALE, ..rect }, colour);
    }

    /// Draws a sprite frame with its anchor at (`x`, `y`).
    pub fn anchored_frame(&mut self, x: i32, y: i32, frame: FrameId, scale: i32) {
        let anchor = self.atlas.frame(frame).anchor;
        self.sprite_frame(x - anchor.0 * scale, y - anchor.1 * scale, frame, scale);
    }

    /// Draws a sprite, or an actor's idle pose, centred in `area` and scaled to fit (from 2 to 6 times).
    pub fn fit_sprite(&mut self, area: Rect, art: &str, is_silhouette: bool) {
        let Some(sprite) = self.atlas.find_suffixed(art, "idle").or_else(|| self.atlas.find(art)) else { return };
        let frame = sprite.frame_at(if is_silhouette { 0 } else { self.now_ms });
        let (width, height) = (self.atlas.frame(frame).width, self.atlas.frame(frame).height);
        let scale = ((area.width / width).min(area.height / height) & !1).clamp(SCALE, 6);
        let (width, height) = (width * scale, height * scale);
        let rect =
            Rect::new((area.centre_x() - width / 2) & !1, (area.y + (area.height - height) / 2) & !1, width, height);
        self.push(
            rect,
            if is_silhouette {
                UiCommand::Silhouette { frame, scale, colour: SLATE }
            } else {
                UiCommand::Image { frame, scale }
            },
        );
    }

    /// Draws a progress bar, filled from the left as far as `gauge` is. Any non-zero amount is visible.
    pub fn bar(&mut self, rect: Rect, gauge: Gauge<u32>, colour: Colour) {
        self.fill(rect, INK);
        self.fill(rect.inset(2), SHADE);
        self.bar_fill(rect.inset(2), gauge, colour);
    }

    /// Draws a progress bar's fill without its background.
    pub fn bar_fill(&mut self, rect: Rect, gauge: Gauge<u32>, colour: Colour) {
        let Gauge { current, max } = gauge;
        let steps = (u64::from(current.min(max)) * (rect.width / SCALE) as u64).div_ceil(max.max(1).into());
        let filled = Rect { width: steps as i32 * SCALE, ..rect };
        self.fill(filled, colour);
        self.push(Rect { height: SCALE, ..filled }, UiCommand::Fill((colour >> 1 & 0x7f7f7f) + 0x707070));
    }

    pub fn text_width(&self, text: &str) -> i32 {
        self.atlas.text_width(text) * SCALE
    }

    /// Draws one line of text and returns its bounds.
    pub fn text(&mut self, x: i32, y: i32, style: TextStyle, text: impl Display) -> Rect {
        let text = self.draw_list.push_text(text);
        self.push_text(x, y, style, text)
    }

    /// Draws low-priority text. It is skipped if it would leave the screen, or overlap text or a border already drawn.
    pub fn text_if_clear(&mut self, x: i32, y: i32, style: TextStyle, text: impl Display) {
        let before = self.draw_list.ui_commands.len();
        let rect = self.text(x, y, style, text);
        if !self.is_clear(rect, before) {
            self.draw_list.pop_text();
        }
    }

    /// Draws a name on a dark plate, centred on `x`. It is skipped as [`Self::text_if_clear`] is. Returns whether it
    /// was drawn.
    pub fn name_tag(&mut self, x: i32, y: i32, colour: Colour, name: &str) -> bool {
        let width = self.text_width(name) + 6;
        let plate = Rect::new((x - width / 2) & !1, y & !1, width, LINE_HEIGHT);
        let is_clear = self.is_clear(plate, self.draw_list.ui_commands.len());
        if is_clear {
            self.dim(plate);
            self.text(plate.x + 4, plate.y + 2, TextStyle::new(colour), name);
        }
        is_clear
    }

    /// Returns whether `rect` is on the screen, and clear of the text and borders of the first `count` commands.
    fn is_clear(&self, rect: Rect, count: usize) -> bool {
        let overlaps = |(other, command): &(Rect, UiCommand)| {
            matches!(command, UiCommand::Text { .. } | UiCommand::Border(_)) && other.intersects(rect)
        };
        // The newest commands are the likeliest to overlap.
        Rect::SCREEN.contains(rect) && !self.draw_list.ui_commands[..count].iter().rev().any(overlaps)
    }

    /// Draws an icon followed by a line of text, and returns their combined bounds.
    pub fn icon_text(&mut self, x: i32, y: i32, icon: &str, style: TextStyle, text: impl Display) -> Rect {
        const ICON_WIDTH: i32 = 24;
        let text = self.text(x + ICON_WIDTH - style.align.offset(ICON_WIDTH), y, style, text);
        self.sprite(text.x - ICON_WIDTH, y - 2, icon);
        Rect { x: text.x - ICON_WIDTH, width: text.width + ICON_WIDTH, ..text }
    }

    /// Draws word-wrapped text from the top of `rect`, as many lines as fit. Returns the y of the next line.
    pub fn paragraph(&mut self, rect: Rect, style: TextStyle, text: impl Display) -> i32 {
        let Range { mut start, end } = self.draw_list.push_text(text);
        let mut y = rect.y;
        while start < end && y + GLYPH_HEIGHT * SCALE <= rect.bottom() {
            let (line, next) = self.first_line(self.draw_list.text(&(start..end)), rect.width);
            self.push_text(rect.x + style.align.offset(rect.width), y, style, start..start + line.end);
            start += next;
            y += LINE_HEIGHT;
        }
        y
    }

    /// Returns the height of `text` when wrapped to `width`.
    pub fn text_height(&self, text: &str, width: i32) -> i32 {
        self.wrap_lines(text, width).count() as i32 * LINE_HEIGHT
    }

    /// Returns the lines of `text` when wrapped to `width`.
    pub fn wrap_lines<'t>(&self, mut text: &'t str, width: i32) -> impl Iterator<Item = &'t str> {
        std::iter::from_fn(move || {
            let (line, next) = (!text.is_empty()).then(|| self.first_line(text, width))?;
            let line = &text[line];
            text = &text[next..];
            Some(line)
        })
    }

    fn first_line(&self, text: &str, width: i32) -> (Range<usize>, usize) {
        first_line(text, width / SCALE, |ch| self.atlas.glyph_advance(ch))
    }

    fn push_text(&mut self, x: i32, y: i32, TextStyle { colour, scale, align }: TextStyle, text: Range<usize>) -> Rect {
        let width = self.atlas.text_width(self.draw_list.text(&text)) * scale;
        // The drop shadow adds one row to the font's height.
        let rect = Rect::new((x - align.offset(width)) & !1, y & !1, width, (GLYPH_HEIGHT + 1) * scale);
        self.push(rect, UiCommand::Text { text, colour, scale });
        rect
    }
}
