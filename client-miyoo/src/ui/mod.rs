//! The UI widgets that all screens are built from.

mod alphabet;
pub mod colour;
mod dialog;
mod grid;
pub mod hints;
pub mod item;
mod keyboard;
mod list;
mod painter;
mod picker;
pub mod purse;
mod shelf;
pub mod tabs;
mod toasts;
mod wrap;

pub use self::dialog::Dialog;
pub use self::grid::Grid;
pub use self::keyboard::{Keyboard, Typed};
pub use self::list::{List, ROW};
pub use self::painter::{Clock, LINE, PADDING, Painter, Pen};
pub use self::picker::Picker;
pub use self::shelf::Shelf;
pub use self::tabs::Tabs;
pub use self::toasts::Toasts;
