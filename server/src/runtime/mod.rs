//! What all of a running server's tasks share: its state, periodic tick, metrics and shutdown.

pub(crate) mod metrics;
pub(crate) mod shutdown;
pub(crate) mod state;
pub(crate) mod tick_task;
