//! Randomness from the operating system.

use std::time::SystemTime;

/// Returns unpredictable bytes, or the reason why the system has none.
pub(crate) fn secret() -> Result<[u8; 32], String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

/// Returns a seed that differs on every launch. Without a source of randomness it is the time, so it is not secret.
pub fn seed() -> u64 {
    getrandom::u64().unwrap_or_else(|_| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64)
}
