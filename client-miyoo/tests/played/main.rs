//! Integration tests that drive the real client against the real server with button presses. They form one binary, so
//! that the test rig is built and linked once.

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
