//! The schema of each content file. Comments in the files under `assets/content` explain the fields.

mod arena;
mod classes;
mod enemies;
mod loot;
mod places;
mod tower;
mod town;

pub use arena::*;
pub use classes::*;
pub use enemies::*;
pub use loot::*;
pub use places::*;
pub use tower::*;
pub use town::*;

fn one() -> u8 {
    1
}

fn all() -> u16 {
    100
}
