//! The client's integration tests. They form one binary, so that the test rig is built and linked once.

mod allocations;
mod assets;
mod command;
mod discovery;
mod played;
mod rig;
mod update;
