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
pub use self::keyboard::{Keyboard, KeyboardResult};
pub use self::list::{List, ROW_HEIGHT};
pub use self::painter::{LINE_HEIGHT, MinSec, PADDING, Painter, TextStyle};
pub use self::picker::Spinner;
pub use self::shelf::ItemGrid;
pub use self::tabs::Tabs;
pub use self::toasts::Toasts;
