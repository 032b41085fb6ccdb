//! The only module that knows the server and the rules: it hosts a world in this process, and lets a bot play.

mod host;
mod pilot;
mod stage;
mod tamer;

pub use self::host::{Routes, opened};
pub use self::pilot::Pilot;
pub use self::stage::Stage;
pub use server::{custom, flags};
