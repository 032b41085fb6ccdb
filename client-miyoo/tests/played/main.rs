//! The real client against the real server, by buttons. They are one program, so that the rig is built and linked once.

mod accounts;
mod arena;
mod comfort;
mod input;
mod link;
mod monkey;
mod play;
mod releases;
mod rig;
mod rules;
mod screens;
mod together;
mod tower;
mod town;
mod typing;
