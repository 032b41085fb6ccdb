//! The device's login key, which is kept in two checksummed copies.

use std::io;

use protocol::SecretKey;

use super::integrity::{read_checked, set_aside, with_checksum};
use super::storage::{Durability, Storage};

pub(super) const KEY_FILES: [&str; 2] = ["device.key", "device.key.bak"];

/// Returns unpredictable bytes for a new key, or the reason why the platform has none.
pub type KeySource = fn() -> Result<[u8; 32], String>;

/// Returns the stored key, and repairs a missing or damaged copy. If neither file exists, it creates a key and syncs it
/// to disk before returning, since losing it would lose the account. Fails if files exist but none is intact.
pub(super) fn load_or_create(storage: &dyn Storage, key_source: KeySource) -> Result<SecretKey, String> {
    let _lock = storage.lock();
    let copies = KEY_FILES.map(|name| hex::FromHex::from_hex(read_checked(storage, name)?.trim()).ok().map(SecretKey));
    let is_new = copies.iter().all(Option::is_none);
    let key = match copies.iter().flatten().next() {
        Some(key) => key.clone(),
        None => generate(storage, key_source)?,
    };
    for (name, copy) in KEY_FILES.into_iter().zip(copies) {
        if copy.as_ref() != Some(&key)
            && let Err(error) = write_copy(storage, name, &key)
            && is_new
        {
            let location = storage.location();
            return Err(format!(
                "This device's login cannot be saved in {location}: {error}. Make that folder writable."
            ));
        }
    }
    Ok(key)
}

fn generate(storage: &dyn Storage, key_source: KeySource) -> Result<SecretKey, String> {
    if KEY_FILES.iter().any(|name| storage.exists(name)) {
        return Err(format!(
            "Both copies of this device's login in {} are damaged or unreadable. Restore {} from a backup, or remove both to start a new account.",
            storage.location(),
            KEY_FILES[0]
        ));
    }
    key_source().map(SecretKey).map_err(|error| format!("This device has no source of randomness: {error}."))
}

fn write_copy(storage: &dyn Storage, name: &str, key: &SecretKey) -> io::Result<()> {
    if storage.exists(name) {
        set_aside(storage, name)?;
    }
    storage.write(name, &with_checksum(&format!("{}\n", hex::encode(key.0))), Durability::Synced)
}
