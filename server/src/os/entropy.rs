//! The server's injected source of randomness, which a test can seed.

use std::sync::Arc;

use parking_lot::Mutex;
use rand::rngs::ChaCha20Rng;
use rand::{Rng, SeedableRng};

/// Characters that are easy to type on a D-pad keyboard, with none that look alike.
const CODE_ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";

/// The random source for keys and seeds.
#[derive(Clone)]
pub struct Entropy(Arc<Mutex<ChaCha20Rng>>);

impl Entropy {
    pub fn from_system() -> Result<Self, getrandom::Error> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        Ok(Self::from_seed(seed))
    }

    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(Arc::new(Mutex::new(ChaCha20Rng::from_seed(seed))))
    }

    pub(crate) fn bytes(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        self.0.lock().fill_bytes(&mut bytes);
        bytes
    }

    /// Returns a random code of up to 32 characters, for a person to read and type.
    pub(crate) fn typable_code(&self, length: usize) -> String {
        let to_char = |&byte: &u8| char::from(CODE_ALPHABET[usize::from(byte) % CODE_ALPHABET.len()]);
        self.bytes()[..length].iter().map(to_char).collect()
    }
}
