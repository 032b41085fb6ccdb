//! `Gauge`: an amount out of a maximum.

use serde::{Deserialize, Serialize};

/// An amount out of a maximum, such as health or the progress towards a goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gauge<T> {
    /// The present amount.
    pub current: T,
    /// The amount at which the gauge is full.
    pub max: T,
}

impl<T> Gauge<T> {
    /// Creates a gauge that shows `current` out of `max`.
    pub const fn new(current: T, max: T) -> Self {
        Self { current, max }
    }
}
