//! The schemas of what makes one dungeon run differ from the next.

mod actions;
mod boons;
mod collapse;
mod consumables;
mod modifiers;
mod special_rooms;
mod weapons;

pub use actions::*;
pub use boons::*;
pub use collapse::*;
pub use consumables::*;
pub use modifiers::*;
pub use special_rooms::*;
pub use weapons::*;
