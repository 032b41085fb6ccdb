//! The state that all test clients share: the model, event counts and errors received.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::model::Model;

/// The number of times that each event has happened, which shows what a test has covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(pub BTreeMap<String, u64>);

impl Tally {
    pub fn of(&self, what: &str) -> u64 {
        self.0.get(what).copied().unwrap_or(0)
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(what, count)| *self.0.entry(what.clone()).or_default() += count);
    }

    pub(crate) fn count(&mut self, what: &str) {
        *self.0.entry(what.into()).or_default() += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .write_str(&self.0.iter().map(|(what, count)| format!("{what} {count}")).collect::<Vec<_>>().join(", "))
    }
}

#[derive(Default)]
pub(crate) struct Books {
    pub model: Model,
    pub tally: Tally,
    /// Every disconnect reason and save failure that a client has received.
    pub complaints: BTreeSet<String>,
}
