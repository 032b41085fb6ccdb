//! Combat: heroes' attacks, projectiles and spells, damage, status effects and lag compensation.

pub(super) mod area_effect;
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
pub(super) mod spells;
pub(super) mod status;
mod strikes;
mod targets;
