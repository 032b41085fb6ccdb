//! Character locks, which ensure that only one connection at a time plays a character.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use protocol::{CharacterId, PublicKey};
use tokio::sync::watch;

use crate::bell::Bell;

#[derive(Default)]
pub(crate) struct Claims(Mutex<BTreeMap<CharacterId, Holder>>);

struct Holder {
    device: PublicKey,
    challenger: watch::Sender<()>,
    bell: Bell,
}

impl Holder {
    fn challenge(&self) {
        self.challenger.send_replace(());
        self.bell.ring();
    }
}

/// The exclusive right to play a character. Dropping it releases the lock.
pub(crate) struct Claim {
    challenge: watch::Receiver<()>,
}

impl Claims {
    /// Locks a character. Asks the current holder to release it and waits until it has, so that the holder's last
    /// request finishes first. Returns `None` if this is an automatic reconnect (`resuming`) and another device holds
    /// the lock. `wakeup` is woken when another connection later requests a takeover.
    pub async fn take(&self, character: CharacterId, device: PublicKey, resuming: bool, bell: Bell) -> Option<Claim> {
        let (challenger, challenge) = watch::channel(());
        let previous = {
            let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            claims.retain(|_, holder| !holder.challenger.is_closed());
            if resuming && claims.get(&character).is_some_and(|holder| holder.device != device) {
                return None;
            }
            claims.insert(character, Holder { device, challenger, bell })
        };
        if let Some(holder) = previous {
            holder.challenge();
            holder.challenger.closed().await;
        }
        Some(Claim { challenge })
    }

    /// Asks every other device that is playing one of `characters` to release its lock.
    pub fn reserve(&self, characters: &[CharacterId], device: PublicKey) {
        let claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let holders = characters.iter().filter_map(|character| claims.get(character));
        holders.filter(|holder| holder.device != device).for_each(Holder::challenge);
    }
}

impl Claim {
    /// Returns whether another connection wants the character.
    pub fn is_challenged(&self) -> bool {
        self.challenge.has_changed().unwrap_or(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_login_by_hand_takes_over_and_a_reconnect_from_elsewhere_does_not() {
        let (claims, hero, [first, second]) = (Claims::default(), CharacterId(1), [1, 2].map(|n| PublicKey([n; 32])));
        let bell = Bell::default();
        let held = claims.take(hero, first, false, bell.clone()).await.unwrap();
        assert!(claims.take(hero, second, true, Bell::default()).await.is_none());
        assert!(!held.is_challenged());
        let (taken, ()) = tokio::join!(claims.take(hero, second, false, Bell::default()), async move {
            bell.rung().await;
            assert!(held.is_challenged());
        });
        assert!(taken.is_some());
    }
}
