//! What wakes a connection for its world, its mail or a rival login. It then arms one wait a turn, and not three.

use std::sync::Arc;

use tokio::sync::Notify;

#[derive(Clone, Default)]
pub(crate) struct Bell(Arc<Notify>);

impl Bell {
    /// A ring that nobody is waiting for is heard by the next wait.
    pub fn ring(&self) {
        self.0.notify_one();
    }

    pub async fn rung(&self) {
        self.0.notified().await;
    }
}
