//! Offline play: hosts a server in this process.

mod host;

pub use server::os::{args, content_dir};

pub use self::host::{NativeNetwork, offline_stream};
