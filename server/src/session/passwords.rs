//! Hashes and verifies passwords with Argon2id on low-priority threads, and rate limits login attempts.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use argon2::password_hash::phc::{Output, ParamsString, Salt};
use argon2::{Algorithm, Argon2, Block, Params, PasswordHash, Version};
use parking_lot::Mutex;
use protocol::Password;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::limits::rate::{Quota, RateLimiter};
use crate::os::low_priority;
use crate::refusal::{Refusal, RequestError};
use crate::store::StoreError;
use crate::store::accounts::AccountId;

/// The limit on concurrent hashes, each of which uses 19 MiB.
const MAX_CONCURRENT_HASHES: usize = 2;
/// The capacity allocated for a hash's memory. A hash needs only 19 MiB, but glibc would keep a freed block of that
/// size, so a flood of logins would leave a dozen in its heaps. A block this large is always returned to the system,
/// and the part that is never touched costs no memory.
const HASH_CAPACITY_BYTES: usize = 33 << 20;
const SALT_BYTES: usize = 16;
/// The rate limit on password attempts for one account from one address.
const ADDRESS_ATTEMPT_QUOTA: Quota = Quota { burst: 5, interval: Duration::from_secs(12) };
/// The rate limit on password attempts for one account from all addresses. It is far higher than the limit per address,
/// or a stranger could lock the account's owner out by guessing.
const TOTAL_ATTEMPT_QUOTA: Quota = Quota { burst: 60, interval: Duration::from_secs(1) };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AttemptKey {
    Address(Option<IpAddr>),
    Total,
}

pub(crate) struct Passwords {
    hash_slots: Semaphore,
    attempts: Mutex<BTreeMap<(AccountId, AttemptKey), RateLimiter>>,
}

impl Default for Passwords {
    fn default() -> Self {
        Self { hash_slots: Semaphore::new(MAX_CONCURRENT_HASHES), attempts: Mutex::default() }
    }
}

impl Passwords {
    /// Hashes a password into a PHC string. The string includes its parameters, so a later release can raise them.
    pub async fn hash(&self, Password(password): Password, salt: [u8; 32]) -> Result<String, RequestError> {
        if !Password::LENGTH.contains(&password.chars().count()) {
            return Err(Refusal::PasswordLength.into());
        }
        self.run_hash_job(move || {
            Ok(argon2_hash(&password, Salt::new(&salt[..SALT_BYTES])?, &Params::DEFAULT)?.to_string())
        })
        .await
    }

    pub async fn verify(
        &self,
        account: AccountId,
        origin: Option<IpAddr>,
        hash: String,
        password: Password,
    ) -> Result<bool, RequestError> {
        if !self.try_acquire_attempt(account, origin) {
            return Err(Refusal::TooManyLoginAttempts.into());
        }
        self.run_hash_job(move || {
            let stored = PasswordHash::new(&hash)?;
            let salt = stored.salt.ok_or(argon2::password_hash::Error::SaltInvalid)?;
            // `==` on argon2's `Output` takes constant time.
            Ok(argon2_hash(&password.0, salt, &Params::try_from(&stored)?)?.hash == stored.hash)
        })
        .await
    }

    fn try_acquire_attempt(&self, account: AccountId, origin: Option<IpAddr>) -> bool {
        let mut attempts = self.attempts.lock();
        attempts.retain(|_, limiter| !limiter.is_full(Instant::now()));
        let mut try_acquire = |key, quota| attempts.entry((account, key)).or_default().try_acquire(quota, 1);
        try_acquire(AttemptKey::Address(origin), ADDRESS_ATTEMPT_QUOTA)
            && try_acquire(AttemptKey::Total, TOTAL_ATTEMPT_QUOTA)
    }

    async fn run_hash_job<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
    ) -> Result<T, RequestError> {
        let _slot = self.hash_slots.acquire().await;
        let failed = |cause: String| StoreError::Failed(format!("a password could not be hashed ({cause})"));
        let outcome = low_priority::run(job).await.map_err(|error| failed(error.to_string()))?;
        Ok(outcome.map_err(|error| failed(error.to_string()))?)
    }
}

fn argon2_hash(password: &str, salt: Salt, params: &Params) -> argon2::password_hash::Result<PasswordHash> {
    let algorithm = Algorithm::Argon2id;
    let version = Version::V0x13;
    let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
    let mut memory = Vec::with_capacity(HASH_CAPACITY_BYTES / Block::SIZE);
    memory.resize(params.block_count(), Block::default());
    let argon2 = Argon2::new(algorithm, version, params.clone());
    argon2.hash_password_into_with_memory(password.as_bytes(), &salt, &mut output, memory)?;
    Ok(PasswordHash {
        algorithm: algorithm.ident(),
        version: Some(version.into()),
        params: ParamsString::try_from(params)?,
        salt: Some(salt),
        hash: Some(Output::new(&output)?),
    })
}

#[cfg(test)]
mod tests {
    use argon2::PasswordHasher;

    use super::*;

    #[tokio::test]
    async fn the_hash_equals_the_argon2_crates_default() {
        let expected = Argon2::default().hash_password_with_salt(b"sloe gin", &[3; 16]).unwrap().to_string();
        assert_eq!(Passwords::default().hash(Password("sloe gin".into()), [3; 32]).await, Ok(expected));
    }
}
