//! The state that all test clients share: the model, event counts and errors received.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::model::Model;

/// The number of times that each event has happened, which shows what a test has covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventCounts(pub BTreeMap<String, u64>);

impl EventCounts {
    pub fn get(&self, event: &str) -> u64 {
        self.0.get(event).copied().unwrap_or(0)
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(event, count)| *self.0.entry(event.clone()).or_default() += count);
    }

    pub(crate) fn increment(&mut self, event: &str) {
        *self.0.entry(event.into()).or_default() += 1;
    }
}

impl fmt::Display for EventCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .write_str(&self.0.iter().map(|(event, count)| format!("{event} {count}")).collect::<Vec<_>>().join(", "))
    }
}

#[derive(Default)]
pub(crate) struct SharedState {
    pub model: Model,
    pub counts: EventCounts,
    /// Every disconnect reason and save failure that a client has received.
    pub errors: BTreeSet<String>,
}
