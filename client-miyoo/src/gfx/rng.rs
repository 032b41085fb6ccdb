//! The client's random number generator, for request ids and for cosmetic choices such as particles and the pitch of a
//! sound.
//!
//! Draw from it with `rand::RngExt`. A seed gives the same numbers on every processor, so pictures are reproducible.

use rand::Rng as _;

/// The generator. Seed it with `Rng::new`.
pub type Rng = wyrand::WyRand;

/// Returns a random `bool`, from the lowest bit of the next number. `RngExt::random::<bool>` uses another bit, so using
/// it instead would change the pictures that a seed gives.
pub fn coin_flip(rng: &mut Rng) -> bool {
    rng.next_u32().is_multiple_of(2)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_seed_always_gives_the_same_numbers() {
        let mut rng = Rng::new(1);
        assert_eq!(rng.random_range(70..160_u32), 134);
        assert_eq!(rng.random_range(-36..=36_i32), 12);
        assert_eq!(rng.random::<u8>(), 134);
        assert_eq!([(); 4].map(|()| coin_flip(&mut rng)), [true, false, true, false]);
    }
}
