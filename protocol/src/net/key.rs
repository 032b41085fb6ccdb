//! The X25519 keys that authenticate servers and devices.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};

/// An X25519 secret key: a device's login, or a server's identity. Serialised as hex.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SecretKey(#[serde(with = "hex")] pub [u8; 32]);

impl SecretKey {
    /// The device key for the offline, in-process server. It is a constant, so an offline player has no key file to
    /// lose. Anyone can know it, so servers refuse it over a network.
    pub const LOCAL: Self = Self([0x42; 32]);

    /// Returns the matching public key.
    pub fn public(&self) -> PublicKey {
        let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("snow is built with Curve25519");
        curve.set(&self.0);
        PublicKey(curve.pubkey().try_into().expect("an X25519 key has 32 bytes"))
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "SecretKey({})", self.public())
    }
}

/// An X25519 public key. It displays as a fingerprint that people can compare, and is serialised as hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PublicKey(#[serde(with = "hex")] pub [u8; 32]);

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let groups: Vec<String> = Sha256::digest(self.0)[..10].chunks(2).map(hex::encode_upper).collect();
        formatter.write_str(&groups.join("-"))
    }
}
