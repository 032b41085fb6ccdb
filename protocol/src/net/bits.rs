//! A bit stream of single bits, fixed-width fields, Exp-Golomb numbers and serialised values.
//!
//! An Exp-Golomb number of order `k` takes `k + 1` bits if it is under `2^k`, and two more for each doubling.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::net::codec::{self, Malformed};

/// The capacity that a writer starts with, which is enough for nearly every snapshot.
const INITIAL_BYTES: usize = 120;
/// The Exp-Golomb order of a serialised value's length.
const LENGTH_ORDER: u32 = 5;

pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// The bits that are not yet in `bytes`, lowest first. There are always under 32.
    pending: u64,
    pending_count: u32,
}

impl Default for BitWriter {
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(INITIAL_BYTES), pending: 0, pending_count: 0 }
    }
}

impl BitWriter {
    /// Writes one bit, and returns it.
    #[inline]
    pub fn write_bit(&mut self, bit: bool) -> bool {
        self.write_field(bit.into(), 1);
        bit
    }

    /// Writes a value that fits in `width` bits, which is at most 32.
    #[inline]
    pub fn write_field(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_count;
        self.pending_count += width;
        if self.pending_count >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_count -= 32;
        }
    }

    pub fn write_number(&mut self, number: u32, order: u32) {
        let code = u64::from(number) + (1 << order);
        let width = code.ilog2();
        self.write_field(0, width - order);
        self.write_bit(true);
        self.write_field((code - (1 << width)) as u32, width);
    }

    /// Writes a zigzag-encoded number: 0, -1, 1, -2 become 0, 1, 2, 3.
    pub fn write_signed(&mut self, number: i32, order: u32) {
        self.write_number((number << 1 ^ number >> 31) as u32, order);
    }

    /// Writes a value's length, and then its serialised bytes from the next byte boundary.
    pub fn write_value(&mut self, value: &impl Serialize) {
        self.write_number(codec::encoded_length(value) as u32, LENGTH_ORDER);
        self.pad_to_byte();
        codec::encode(value, &mut self.bytes);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.pad_to_byte();
        self.bytes
    }

    fn pad_to_byte(&mut self) {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_count.div_ceil(8) as usize]);
        self.pending = 0;
        self.pending_count = 0;
    }
}

pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    /// The index of the next bit.
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline]
    pub fn read_bit(&mut self) -> Result<bool, Malformed> {
        let byte = self.bytes.get(self.position / 8).ok_or_else(ends_early)?;
        let bit = byte >> (self.position % 8) & 1 == 1;
        self.position += 1;
        Ok(bit)
    }

    pub fn read_field(&mut self, width: u32) -> Result<u32, Malformed> {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        if self.position > 8 * self.bytes.len() { Err(ends_early()) } else { Ok(value as u32) }
    }

    pub fn read_number(&mut self, order: u32) -> Result<u32, Malformed> {
        let zeros = self.peek().trailing_zeros();
        let width = zeros + order;
        if width > 32 {
            return Err(Malformed("a number in a snapshot is too long, or is missing".into()));
        }
        self.position += zeros as usize + 1;
        Ok((u64::from(self.read_field(width)?) + (1 << width) - (1 << order)) as u32)
    }

    pub fn read_signed(&mut self, order: u32) -> Result<i32, Malformed> {
        let number = self.read_number(order)?;
        Ok((number >> 1) as i32 ^ -((number & 1) as i32))
    }

    pub fn read_value<T: DeserializeOwned>(&mut self) -> Result<T, Malformed> {
        let length = self.read_number(LENGTH_ORDER)? as usize;
        let start = self.position.div_ceil(8);
        let bytes = self.bytes[start..].get(..length).ok_or_else(ends_early)?;
        self.position = 8 * (start + length);
        codec::decode(bytes)
    }

    /// Returns at least the next 57 bits, with zeros for any that are past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = match rest.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => rest.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte)),
        };
        window >> (self.position % 8)
    }
}

#[cold]
fn ends_early() -> Malformed {
    Malformed("a snapshot ends early".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_numbers_round_trip_among_values_in_every_order() {
        let numbers = [0, 1, -1, 1000, i32::MAX, i32::MIN];
        for order in 0..8 {
            let mut writer = BitWriter::default();
            for number in numbers {
                writer.write_signed(number, order);
                writer.write_value(&number);
                writer.write_field(5, 3);
            }
            let bytes = writer.finish();
            let mut reader = BitReader::new(&bytes);
            for number in numbers {
                assert_eq!(reader.read_signed(order), Ok(number));
                assert_eq!(reader.read_value(), Ok(number));
                assert_eq!(reader.read_field(3), Ok(5));
            }
            assert!(reader.read_field(8).is_err());
        }
    }
}
