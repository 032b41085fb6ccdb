//! Combat: heroes' attacks and projectiles, damage, status effects and lag compensation.

pub(super) mod attack;
pub(super) mod context;
mod damage;
mod damage_roll;
pub(super) mod hero_attack;
mod hero_damage;
pub(super) mod lag_compensation;
pub(super) mod passives;
pub(super) mod projectile;
pub(super) mod rewind;
pub(super) mod status;
mod targets;
