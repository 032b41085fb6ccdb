//! Black-box stress tests of the server, through its protocol and its command line.
//!
//! A [`Harness`] of test clients plays every mode. A model that shares no code with the store computes who should hold
//! what, using only what the clients received. [`faults`] runs this on a paused clock; the other scenarios run against
//! a [`ServerProcess`].

pub mod backfill;
pub mod capacity;
mod client;
pub mod disk_faults;
pub mod downloads;
mod fast_content;
pub mod faults;
pub mod flood;
mod harness;
pub mod kills;
mod model;
mod process;
mod shared_state;
mod socket_floor;
pub mod targets;
mod transport;

pub use harness::Harness;
pub use process::{ServerBinary, ServerProcess};
pub use shared_state::EventCounts;
