//! Black-box stress tests of the server, through its protocol and its command line.
//!
//! A [`Harness`] of test clients plays every mode. A model that shares no code with the store computes who should hold
//! what, using only what the clients received. [`faults`] runs this on a paused clock; the other scenarios run against
//! a [`ServerProcess`].

mod actor;
mod books;
pub mod capacity;
pub mod faults;
pub mod kills;
pub mod mishaps;
mod model;
mod process;
mod quick;
pub mod siege;
mod troupe;

pub use books::EventCounts;
pub use process::{ServerBinary, ServerProcess};
pub use troupe::Harness;
