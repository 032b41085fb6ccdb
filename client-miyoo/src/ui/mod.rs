//! The UI widgets that all screens are built from.

mod alphabet;
pub mod button_hints;
mod carousel;
pub mod colour;
pub mod currency;
mod dialog;
mod grid;
pub mod item;
mod item_grid;
mod keyboard;
mod list;
mod outfit;
mod painter;
mod spinner;
pub mod tabs;
mod toasts;
pub mod tracker;
mod wrap;

pub use self::carousel::Carousel;
pub use self::dialog::Dialog;
pub use self::grid::Grid;
pub use self::item_grid::ItemGrid;
pub use self::keyboard::{Keyboard, KeyboardResult};
pub use self::list::{List, ROW_HEIGHT, wrap_index};
pub use self::outfit::Outfit;
pub use self::painter::{LINE_HEIGHT, MinSec, PADDING, Painter, TextStyle};
pub use self::spinner::Spinner;
pub use self::tabs::Tabs;
pub use self::toasts::Toasts;
