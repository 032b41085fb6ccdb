//! Whether each outside service works, for the log, `/health` and the metrics.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// The most characters that are kept of a text that a service has sent.
const MAX_QUOTED_CHARS: usize = 200;
const NO_ANSWER_YET: &str = "it has not answered yet";

/// Each service's name, and the cause if it is not working.
#[derive(Default)]
pub(crate) struct ServiceHealth(Mutex<BTreeMap<String, Option<String>>>);

impl ServiceHealth {
    pub fn register(&self, service: &str) {
        self.0.lock().insert(service.into(), Some(NO_ANSWER_YET.into()));
    }

    pub fn report_working(&self, service: &str) {
        if self.0.lock().insert(service.into(), None) != Some(None) {
            tracing::info!("{service} is working");
        }
    }

    /// Records a failure, and logs it unless the service was failing already.
    pub fn report_failure(&self, service: &str, cause: &anyhow::Error) {
        let cause = printable(&format!("{cause:#}"));
        let earlier = self.0.lock().insert(service.into(), Some(cause.clone())).flatten();
        if earlier.is_none_or(|earlier| earlier == NO_ANSWER_YET) {
            tracing::warn!("{service} is not working: {cause}");
        }
    }

    pub fn snapshot(&self) -> BTreeMap<String, Option<String>> {
        self.0.lock().clone()
    }
}

/// Shortens a text that a service has sent, and removes its control characters, so that it fits on one line of a log.
pub(crate) fn printable(text: &str) -> String {
    text.chars().filter(|ch| !ch.is_control()).take(MAX_QUOTED_CHARS).collect()
}
