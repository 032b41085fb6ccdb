//! The Tower's chat commands and squad timers.

pub(crate) mod chat_commands;
pub(crate) mod timers;
