//! Rate limiting and connection limits.

pub(crate) mod address;
pub(crate) mod chat;
pub(crate) mod idle;
pub(crate) mod rate;
