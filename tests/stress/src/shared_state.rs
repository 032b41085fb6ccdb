//! The state that all test clients share: the model, event counts and errors received.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use strum::AsRefStr;

use crate::model::Model;

/// An event that a test counts.
#[derive(Clone, Copy, AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Event {
    // Faults that a client injects.
    Cuts,
    Stalls,
    Repeats,
    // Faults that a scenario injects.
    Locks,
    Stops,
    Crashes,
    Kills,
    // Results.
    Extractions,
    Deaths,
    Withdrawals,
    Refunds,
    Placings,
    #[strum(serialize = "rescued items")]
    RescuedItems,
    // Commands sent in a run.
    Consumables,
    Boons,
    // Granted requests, and the audits between them.
    Gifts,
    Requests,
    Audits,
}

/// The number of times that each event has happened, which shows what a test has covered. A key is the name of an
/// `Event`, or the title of a match. All Tower battles are counted under "Tower".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventCounts(pub BTreeMap<String, u64>);

impl EventCounts {
    pub fn get(&self, event: impl AsRef<str>) -> u64 {
        self.0.get(event.as_ref()).copied().unwrap_or(0)
    }

    pub fn merge(&mut self, other: &Self) {
        for (event, count) in &other.0 {
            *self.0.entry(event.clone()).or_default() += count;
        }
    }

    pub(crate) fn increment(&mut self, event: impl AsRef<str>) {
        *self.0.entry(event.as_ref().into()).or_default() += 1;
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
