//! Combat: attacks, projectiles, damage, hazards, status effects and lag compensation.

pub(crate) mod damage;
pub(crate) mod hero_attack;
pub(crate) mod hero_damage;
pub(crate) mod lag_compensation;
pub(crate) mod passives;
pub(crate) mod rewind;
pub(crate) mod status;
