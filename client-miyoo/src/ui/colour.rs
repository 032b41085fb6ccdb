//! The UI's colours, all from `assets/palette.txt`.

use protocol::{Channel, Rarity};

use crate::gfx::draw_list::Colour;

pub const INK: Colour = 0x0f0b1a;
pub const SHADE: Colour = 0x2e2a47;
pub const SLATE: Colour = 0x454463;
pub const STONE: Colour = 0x646782;
pub const ASH: Colour = 0x8d92a6;
pub const SILVER: Colour = 0xbcc2cc;
pub const WHITE: Colour = 0xf4f1e8;
pub const CREAM: Colour = 0xf3dba6;
pub const GOLD: Colour = 0xf2c445;
pub const FLAME: Colour = 0xff9a33;
pub const CORAL: Colour = 0xee7358;
pub const RED: Colour = 0xc73a3f;
pub const BLOOD: Colour = 0x862138;
pub const PINK: Colour = 0xff9be8;
pub const LIME: Colour = 0xb7d46a;
pub const SKY: Colour = 0x7cc0e6;
pub const AETHER: Colour = 0x4fd8e8;
pub const PURPLE: Colour = 0x9450b8;
pub const ARCANE: Colour = 0xb56bff;

pub fn of_rarity(rarity: Rarity) -> Colour {
    [SILVER, LIME, SKY, ARCANE, FLAME][rarity as usize]
}

pub fn of_channel(channel: Channel) -> Colour {
    [SKY, LIME, GOLD, PINK][channel as usize]
}

pub fn from_rgb([red, green, blue]: [u8; 3]) -> Colour {
    Colour::from_be_bytes([0, red, green, blue])
}
