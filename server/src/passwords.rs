//! Hashes and verifies passwords with Argon2id on low-priority threads, and rate limits login attempts.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use argon2::password_hash::phc::{Output, ParamsString, Salt};
use argon2::{Algorithm, Argon2, Block, Params, PasswordHash, Version};
use protocol::Password;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::allowance::{Allowance, Rate};
use crate::chores;
use crate::store::accounts::AccountId;
use crate::store::{StoreError, refuse};

/// The limit on concurrent hashes, each of which uses 19 MiB.
const HASHES_AT_ONCE: usize = 2;
/// The allocation size that glibc always returns to the system when it is freed. It would keep a 19 MiB block, so a
/// flood of logins would leave a dozen in its heaps. Capacity that is never touched costs no memory.
const ALWAYS_MAPPED: usize = 33 << 20;
/// The rate limit on password attempts for one account from one address.
const TRIES: Rate = Rate { burst: 5, pause: Duration::from_secs(12) };
/// The rate limit on password attempts for one account from all addresses. It is far higher than the limit per address,
/// or a stranger could lock the account's owner out by guessing.
const TRIES_IN_ALL: Rate = Rate { burst: 60, pause: Duration::from_secs(1) };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Guesser {
    From(Option<IpAddr>),
    Anyone,
}

pub(crate) struct Passwords {
    turns: Semaphore,
    tries: Mutex<BTreeMap<(AccountId, Guesser), Allowance>>,
}

impl Default for Passwords {
    fn default() -> Self {
        Self { turns: Semaphore::new(HASHES_AT_ONCE), tries: Mutex::default() }
    }
}

impl Passwords {
    /// Hashes a password into a PHC string. The string includes its parameters, so a later release can raise them.
    pub async fn hash(&self, Password(password): Password, salt: [u8; 32]) -> Result<String, StoreError> {
        if !Password::LENGTH.contains(&password.chars().count()) {
            let (least, most) = Password::LENGTH.into_inner();
            return refuse(format!("A password has {least} to {most} letters."));
        }
        self.work(move || Ok(digest(&password, Salt::new(&salt[..16])?, &Params::DEFAULT)?.to_string())).await
    }

    pub async fn matches(
        &self,
        account: AccountId,
        origin: Option<IpAddr>,
        hash: String,
        password: Password,
    ) -> Result<bool, StoreError> {
        if !self.may_try(account, origin) {
            return refuse("That account's password has been tried too often. Wait a minute.");
        }
        self.work(move || {
            let stored = PasswordHash::new(&hash)?;
            let salt = stored.salt.ok_or(argon2::password_hash::Error::SaltInvalid)?;
            // Outputs compare in constant time.
            Ok(digest(&password.0, salt, &Params::try_from(&stored)?)?.hash == stored.hash)
        })
        .await
    }

    fn may_try(&self, account: AccountId, origin: Option<IpAddr>) -> bool {
        let mut tries = self.tries.lock().unwrap_or_else(PoisonError::into_inner);
        tries.retain(|_, left| !left.is_whole(Instant::now()));
        let limits = [(Guesser::From(origin), TRIES), (Guesser::Anyone, TRIES_IN_ALL)];
        limits.into_iter().all(|(guesser, rate)| tries.entry((account, guesser)).or_default().spend(rate, 1))
    }

    async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let _turn = self.turns.acquire().await;
        let failed = |cause: String| StoreError::Failed(format!("a password could not be hashed ({cause})"));
        let outcome = chores::run(work).await.map_err(|error| failed(error.to_string()))?;
        outcome.map_err(|error| failed(error.to_string()))
    }
}

fn digest(password: &str, salt: Salt, params: &Params) -> argon2::password_hash::Result<PasswordHash> {
    let (algorithm, version, mut output) = (Algorithm::Argon2id, Version::V0x13, [0; Params::DEFAULT_OUTPUT_LEN]);
    let mut memory = Vec::with_capacity(ALWAYS_MAPPED / Block::SIZE);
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
    async fn a_hash_is_the_one_that_the_library_would_make() {
        let theirs = Argon2::default().hash_password_with_salt(b"sloe gin", &[3; 16]).unwrap().to_string();
        assert_eq!(Passwords::default().hash(Password("sloe gin".into()), [3; 32]).await, Ok(theirs));
    }
}
