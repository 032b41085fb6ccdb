//! The connection without its socket: framing, encryption, serialisation and LAN discovery.

pub(crate) mod bits;
pub(crate) mod codec;
pub(crate) mod discovery;
pub(crate) mod key;
pub(crate) mod link;
pub(crate) mod pooled_vec;
pub(crate) mod reject;
