//! One connection at a time plays a character.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use protocol::{CharacterId, PublicKey};
use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Claims(Mutex<BTreeMap<CharacterId, (PublicKey, watch::Sender<()>)>>);

/// The right to play a character, until it is dropped.
pub(crate) struct Claim {
    challenge: watch::Receiver<()>,
}

impl Claims {
    /// Asks the present holder to let go, and waits until it has, so that its last request is finished first.
    /// An automatic reconnect yields to another device instead.
    pub async fn take(&self, character: CharacterId, device: PublicKey, resuming: bool) -> Option<Claim> {
        let (challenger, challenge) = watch::channel(());
        let previous = {
            let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            claims.retain(|_, (_, holder)| !holder.is_closed());
            if resuming && claims.get(&character).is_some_and(|(holder, _)| *holder != device) {
                return None;
            }
            claims.insert(character, (device, challenger))
        };
        if let Some((_, holder)) = previous {
            holder.send_replace(());
            holder.closed().await;
        }
        Some(Claim { challenge })
    }

    /// Asks every other device that is playing one of `characters` to let go.
    pub fn reserve(&self, characters: &[CharacterId], device: PublicKey) {
        let claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let others = characters.iter().filter_map(|character| claims.get(character)).filter(|(it, _)| *it != device);
        others.for_each(|(_, holder)| holder.send_replace(()));
    }
}

impl Claim {
    pub fn is_challenged(&self) -> bool {
        self.challenge.has_changed().unwrap_or(true)
    }

    /// Returns when another connection wants the character.
    pub async fn challenged(&mut self) {
        // An error would mean that the server is gone, which ends the claim just the same.
        let _ = self.challenge.changed().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_login_by_hand_takes_over_and_a_reconnect_from_elsewhere_does_not() {
        let (claims, hero, [first, second]) = (Claims::default(), CharacterId(1), [1, 2].map(|n| PublicKey([n; 32])));
        let mut held = claims.take(hero, first, false).await.unwrap();
        assert!(claims.take(hero, second, true).await.is_none());
        let (taken, ()) = tokio::join!(claims.take(hero, second, false), async move { held.challenged().await });
        assert!(taken.is_some());
    }
}
