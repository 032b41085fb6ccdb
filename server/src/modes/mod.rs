//! What the server does for particular modes outside their instances.

pub(crate) mod arena;
pub(crate) mod tower;
