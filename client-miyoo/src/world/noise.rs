//! Noise: values that look random but stay the same from frame to frame.

/// Returns a cheap, uniform 20-bit hash of two numbers.
pub(super) fn hash_pair(a: i32, b: i32) -> u32 {
    let mixed = (a as u32).wrapping_mul(0x9e37_79b1) ^ (b as u32).wrapping_mul(0x85eb_ca77);
    (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 12
}
