//! The tile world as one player sees it, and the geometry and movement that both ends compute.

pub(crate) mod build;
pub(crate) mod collapse;
pub(crate) mod controls;
pub(crate) mod entity;
pub(crate) mod geometry;
mod line_of_sight;
pub(crate) mod movement;
pub(crate) mod objective;
pub(crate) mod pathfinding;
pub(crate) mod pose;
pub(crate) mod team;
pub(crate) mod terrain;
pub(crate) mod tracker;
pub(crate) mod view;
pub(crate) mod visibility;
