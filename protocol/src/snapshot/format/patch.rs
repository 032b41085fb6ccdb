//! A value that changes a little at a time, such as a hero's status or loadout, sent as a patch to its serialised bytes.
//!
//! A patch is the change in length, and then in turn: a count of bytes to copy from the old value, a count of new bytes
//! and those bytes, and a jump in the old value. It ends when the new value is complete.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::{self, Malformed};

/// The Exp-Golomb order of a count of copied bytes.
const COPY_ORDER: u32 = 3;
/// The number of equal bytes at which copying resumes.
const MATCH_BYTES: usize = 6;
/// The number of new bytes from which a match is searched for, and how far ahead in the old value. They bound the time
/// that a patch takes.
const MAX_SEARCHES: usize = 256;
const SEARCH_BYTES: usize = 1024;
/// The capacity that a reader reserves. It exceeds any status, so that reading one does not allocate.
const RESERVED_BYTES: usize = 512;
const MAX_VALUE_BYTES: usize = 8 << 20;

/// The serialised bytes of the value that the client has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patched(Vec<u8>);

impl Patched {
    /// Writes a 0 bit if `value` is `None` or unchanged, and otherwise a 1 bit and the patch.
    pub fn write(&mut self, value: Option<&impl Serialize>, scratch: &mut Vec<u8>, bits: &mut BitWriter) {
        scratch.clear();
        if let Some(value) = value {
            codec::encode(value, scratch);
        }
        if bits.write_bit(value.is_some() && *scratch != self.0) {
            write_patch(&self.0, scratch, bits);
            self.0.clone_from(scratch);
        }
    }

    /// Returns whether the client's value is an empty list.
    pub fn is_empty_list(&self) -> bool {
        self.0.len() == 1
    }

    /// Replaces `value`, if it has changed.
    pub fn read<T: DeserializeOwned>(
        &mut self,
        value: &mut T,
        scratch: &mut Vec<u8>,
        bits: &mut BitReader,
    ) -> Result<(), Malformed> {
        if bits.read_bit()? {
            read_patch(&self.0, scratch, bits)?;
            self.0.clear();
            self.0.reserve(RESERVED_BYTES);
            self.0.extend_from_slice(scratch);
            *value = codec::decode(&self.0)?;
        }
        Ok(())
    }
}

fn write_patch(old: &[u8], mut new: &[u8], bits: &mut BitWriter) {
    bits.write_signed(new.len() as i32 - old.len() as i32, 0);
    let mut old_index = 0;
    while !new.is_empty() {
        let copied = new.iter().zip(&old[old_index..]).take_while(|(new, old)| new == old).count();
        bits.write_number(copied as u32, COPY_ORDER);
        old_index += copied;
        new = &new[copied..];
        if new.is_empty() {
            break;
        }
        let (inserted, skipped) = next_match(&old[old_index..], new);
        bits.write_number(inserted as u32, 0);
        for &byte in &new[..inserted] {
            bits.write_field(byte.into(), u8::BITS);
        }
        bits.write_signed(skipped as i32 - inserted as i32, 0);
        old_index += skipped;
        new = &new[inserted..];
    }
}

/// Returns where the two next agree, as an index into `new` and one into `old`. It prefers equal indices, which is a
/// field that has changed in place.
fn next_match(old: &[u8], new: &[u8]) -> (usize, usize) {
    let found = (0..new.len()).find_map(|new_index| {
        let rest = &new[new_index..];
        let wanted = &rest[..rest.len().min(MATCH_BYTES)];
        if old.get(new_index..).is_some_and(|old| old.starts_with(wanted)) {
            return Some((new_index, new_index));
        }
        let wanted: &[u8; MATCH_BYTES] = rest.first_chunk().filter(|_| new_index < MAX_SEARCHES)?;
        Some((new_index, old.array_windows().take(SEARCH_BYTES).position(|window| window == wanted)?))
    });
    found.unwrap_or((new.len(), 0))
}

fn read_patch(old: &[u8], new: &mut Vec<u8>, bits: &mut BitReader) -> Result<(), Malformed> {
    let out_of_range = || Malformed("a patch does not fit the value that it changes".into());
    let length = old.len().checked_add_signed(bits.read_signed(0)? as isize);
    let length = length.filter(|&length| length <= MAX_VALUE_BYTES).ok_or_else(out_of_range)?;
    new.clear();
    new.reserve(RESERVED_BYTES);
    let mut old = old;
    while new.len() < length {
        let (copied, rest) = old.split_at_checked(bits.read_number(COPY_ORDER)? as usize).ok_or_else(out_of_range)?;
        new.extend_from_slice(copied);
        if new.len() >= length {
            break;
        }
        let inserted = bits.read_number(0)?;
        for _ in 0..inserted {
            new.push(bits.read_field(u8::BITS)? as u8);
        }
        let skipped = inserted.wrapping_add_signed(bits.read_signed(0)?);
        old = rest.get(skipped as usize..).ok_or_else(out_of_range)?;
    }
    if new.len() == length { Ok(()) } else { Err(out_of_range()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Returns the size of the patch, after checking that it turns `old` into `new`.
    fn patch_bytes(old: &[u8], new: &[u8]) -> usize {
        let mut bits = BitWriter::default();
        write_patch(old, new, &mut bits);
        let patch = bits.finish();
        let mut patched = Vec::new();
        read_patch(old, &mut patched, &mut BitReader::new(&patch)).unwrap();
        assert_eq!(patched, new);
        patch.len()
    }

    #[test]
    fn a_patch_holds_little_more_than_what_has_changed() {
        let old: Vec<u8> = (0..=255).collect();
        assert!(patch_bytes(&old, &[&old[..9], &[0], &old[10..]].concat()) <= 5);
        assert!(patch_bytes(&old, &[&[7], &old[1..100], &[9; 20], &old[100..]].concat()) <= 30);
        assert!(patch_bytes(&old, &[&[7], &old[1..100], &old[150..]].concat()) <= 8);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_value_can_be_patched_into_any_other(
            old in prop::collection::vec(0..2u8, 0..60),
            new in prop::collection::vec(0..2u8, 0..60),
        ) {
            prop_assert!(patch_bytes(&old, &new) <= 4 + 2 * new.len());
        }
    }
}
