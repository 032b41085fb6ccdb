//! Offline play: hosts a server in this process.

mod host;
mod pilot;
mod stage;
mod tamer;

pub use self::host::{Routes, opened};
pub use self::pilot::Pilot;
pub use self::stage::Stage;
pub use server::{custom, flags};
