//! Character locks, which ensure that only one connection at a time plays a character.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use protocol::{CharacterId, PublicKey};
use tokio::sync::{Notify, watch};

#[derive(Default)]
pub(crate) struct CharacterLocks(Mutex<BTreeMap<CharacterId, Holder>>);

struct Holder {
    device: PublicKey,
    takeover_sender: watch::Sender<()>,
    wakeup: Arc<Notify>,
}

impl Holder {
    fn request_takeover(&self) {
        self.takeover_sender.send_replace(());
        self.wakeup.notify_one();
    }
}

/// The exclusive right to play a character. Dropping it releases the lock.
pub(crate) struct CharacterLock {
    takeover_receiver: watch::Receiver<()>,
}

impl CharacterLocks {
    /// Locks a character. Asks the current holder to release it and waits until it has, so that the holder's last
    /// request finishes first. Returns `None` if this is an automatic reconnect (`resuming`) and another device holds
    /// the lock. `wakeup` is woken when another connection later requests a takeover.
    pub async fn acquire(
        &self,
        character: CharacterId,
        device: PublicKey,
        resuming: bool,
        wakeup: Arc<Notify>,
    ) -> Option<CharacterLock> {
        let (takeover_sender, takeover_receiver) = watch::channel(());
        let previous = {
            let mut locks = self.0.lock();
            locks.retain(|_, holder| !holder.takeover_sender.is_closed());
            if resuming && locks.get(&character).is_some_and(|holder| holder.device != device) {
                return None;
            }
            locks.insert(character, Holder { device, takeover_sender, wakeup })
        };
        if let Some(holder) = previous {
            holder.request_takeover();
            holder.takeover_sender.closed().await;
        }
        Some(CharacterLock { takeover_receiver })
    }

    /// Asks every other device that is playing one of `characters` to release its lock.
    pub fn evict_other_devices(&self, characters: &[CharacterId], device: PublicKey) {
        let locks = self.0.lock();
        for holder in characters.iter().filter_map(|character| locks.get(character)) {
            if holder.device != device {
                holder.request_takeover();
            }
        }
    }
}

impl CharacterLock {
    /// Returns whether another connection wants the character.
    pub fn is_takeover_requested(&self) -> bool {
        self.takeover_receiver.has_changed().unwrap_or(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_manual_login_takes_over_but_a_reconnect_from_another_device_does_not() {
        let locks = CharacterLocks::default();
        let hero = CharacterId(1);
        let [first, second] = [1, 2].map(|n| PublicKey([n; 32]));
        let wakeup = Arc::new(Notify::new());
        let held = locks.acquire(hero, first, false, wakeup.clone()).await.unwrap();
        assert!(locks.acquire(hero, second, true, Arc::default()).await.is_none());
        assert!(!held.is_takeover_requested());
        let (taken, ()) = tokio::join!(locks.acquire(hero, second, false, Arc::default()), async move {
            wakeup.notified().await;
            assert!(held.is_takeover_requested());
        });
        assert!(taken.is_some());
    }
}
