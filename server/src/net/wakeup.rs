//! The wakeup signal of a connection task, shared by its instance, its mailbox and its character lock. The task then
//! registers one wait per loop iteration instead of three.

use std::sync::Arc;

use tokio::sync::Notify;

#[derive(Clone, Default)]
pub(crate) struct Wakeup(Arc<Notify>);

impl Wakeup {
    /// Wakes the task. If it is not waiting, its next wait returns at once.
    pub fn wake(&self) {
        self.0.notify_one();
    }

    pub async fn wait(&self) {
        self.0.notified().await;
    }
}
