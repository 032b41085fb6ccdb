//! Tests that drive the real client against the real server with button presses, on a paused clock.

mod accounts;
mod arena;
mod autoplay;
mod bad_network;
mod input;
mod monkey;
mod multiplayer;
mod onboarding;
mod play;
mod releases;
mod runs;
mod screens;
mod story;
mod styles;
mod tower;
mod town;
mod typing;
