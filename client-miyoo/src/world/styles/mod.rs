//! Styles: the ways in which the world can be drawn.

pub mod ascii;
mod cave_ins;
mod lighting;
mod raised;
mod ring;
mod sprites;
mod style;
mod tiled;
mod viewport;

use std::rc::Rc;

use self::ascii::AsciiStyle;
use self::raised::{Isometric, Perspective, RaisedStyle};
pub use self::style::Style;
use self::tiled::TiledStyle;
use crate::gfx::atlas::Atlas;
use crate::saves::{StyleId, Zoom};

pub fn new_style(id: StyleId, zoom: Zoom, atlas: Rc<Atlas>) -> Box<dyn Style> {
    match id {
        StyleId::Tiled => Box::new(TiledStyle::new(atlas, zoom)),
        StyleId::Ascii => Box::new(AsciiStyle::new(atlas, zoom)),
        StyleId::Iso => Box::new(RaisedStyle::new(atlas, Isometric::new(zoom))),
        StyleId::ThreeD => Box::new(RaisedStyle::new(atlas, Perspective::new(zoom))),
    }
}
