//! Offline play: hosts a server in this process.

mod host;
mod pilot;
mod stage;
mod tamer;

pub use self::host::{NativeNetwork, offline_stream};
pub use self::pilot::Autoplay;
pub use self::stage::BenchServer;
pub use server::{custom, flags};
