//! Access to the operating system: the clock, entropy, files, thread priority and command-line arguments.

pub mod args;
pub mod catalogue_file;
pub(crate) mod clock;
pub mod content_dir;
pub(crate) mod entropy;
pub mod files;
pub(crate) mod low_priority;
pub mod memory;
