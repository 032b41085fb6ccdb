//! Offline play: hosts a server in this process.

mod host;
mod world;

pub use server::os::{args, catalogue_file, content_dir, memory};

pub use self::host::{NativeNetwork, offline_stream};
pub use self::world::OfflineWorld;
