//! Hashing and checking passwords with Argon2id, away from the ticks.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use protocol::Password;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::allowance::{Allowance, Rate};
use crate::store::accounts::AccountId;
use crate::store::{StoreError, refuse};

/// Each hash takes 19 MiB while it runs.
const HASHES_AT_ONCE: usize = 2;
/// How often an account's password can be tried, from all addresses together.
const TRIES: Rate = Rate { burst: 5, pause: Duration::from_secs(12) };

pub(crate) struct Passwords {
    turns: Semaphore,
    tries: Mutex<BTreeMap<AccountId, Allowance>>,
}

impl Default for Passwords {
    fn default() -> Self {
        Self { turns: Semaphore::new(HASHES_AT_ONCE), tries: Mutex::default() }
    }
}

impl Passwords {
    /// A PHC string, which names its own parameters, so that a later release can raise them.
    pub async fn hash(&self, Password(password): Password, salt: [u8; 32]) -> Result<String, StoreError> {
        if !Password::LENGTH.contains(&password.chars().count()) {
            let (least, most) = Password::LENGTH.into_inner();
            return refuse(format!("A password has {least} to {most} letters."));
        }
        self.work(move || Ok(Argon2::default().hash_password_with_salt(password.as_bytes(), &salt[..16])?.to_string()))
            .await
    }

    pub async fn matches(&self, account: AccountId, hash: String, password: Password) -> Result<bool, StoreError> {
        if !self.may_try(account) {
            return refuse("That account's password has been tried too often. Wait a minute.");
        }
        self.work(move || {
            Ok(Argon2::default().verify_password(password.0.as_bytes(), &PasswordHash::new(&hash)?).is_ok())
        })
        .await
    }

    fn may_try(&self, account: AccountId) -> bool {
        let mut tries = self.tries.lock().unwrap_or_else(PoisonError::into_inner);
        tries.retain(|_, left| !left.is_whole(Instant::now()));
        tries.entry(account).or_default().spend(TRIES, 1)
    }

    async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let _turn = self.turns.acquire().await;
        let failed = |cause: String| StoreError::Failed(format!("a password could not be hashed ({cause})"));
        let outcome = tokio::task::spawn_blocking(work).await.map_err(|error| failed(error.to_string()))?;
        outcome.map_err(|error| failed(error.to_string()))
    }
}
