//! Tests of whole matches, played by bots. They form one binary, which is linked once.

mod cosmetics;
mod rewording;
mod runs;
mod verify;
