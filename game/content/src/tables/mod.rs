//! The schema of each content file. Comments in the files under `assets/content` explain the fields.
//! Where a key in the files is not a plain name for its value, the field has a plainer name and `serde(rename)`.

mod arena;
mod biomes;
mod campaign;
mod candy;
mod chains;
mod classes;
mod defaults;
mod enemies;
mod loot;
mod portals;
mod rulesets;
mod run;
mod tower;
mod town;

pub use arena::*;
pub use biomes::*;
pub use campaign::*;
pub use candy::*;
pub use chains::*;
pub use classes::*;
pub use enemies::*;
pub use loot::*;
pub use portals::*;
pub use rulesets::*;
pub use run::*;
pub use tower::*;
pub use town::*;
