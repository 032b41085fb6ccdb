//! World replication: delta compression on the server, and the replica and prediction on the client.

pub(crate) mod encoder;
pub(crate) mod format;
pub(crate) mod prediction;
pub(crate) mod replica;
mod thing_list;
