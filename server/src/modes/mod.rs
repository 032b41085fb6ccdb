//! What the server does for particular modes outside their instances. The rest of the server reaches them only through
//! [`registry::Modes`].

mod arena;
pub(crate) mod registry;
mod tower;
