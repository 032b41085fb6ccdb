//! Cosmetics: an account's credits, grants and tier, and what its characters wear. `game::progression::cosmetics` has
//! the rules.

pub mod earnings;
pub mod entitlements;
pub mod wardrobe;
