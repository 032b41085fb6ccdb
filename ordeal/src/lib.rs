//! Ordeals for the server. Each plays it from outside, through its protocol and its command line.
//!
//! A [`Troupe`] of bots plays every mode, and a model that shares no code with the store works out who should hold
//! what from nothing but what they were told. [`faults`] runs that on a paused clock, and the others on a [`Process`].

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

pub use books::Tally;
pub use process::{Process, Program};
pub use troupe::Troupe;
