//! A bit stream of single bits and Exp-Golomb numbers, in which small numbers take few bits.

use crate::net::codec::Malformed;

#[derive(Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    bit_count: usize,
}

impl BitWriter {
    /// Returns the number of bits written.
    pub fn len(&self) -> usize {
        self.bit_count
    }

    pub fn write_bit(&mut self, bit: bool) {
        self.push(bit.into(), 1);
    }

    /// Writes an Exp-Golomb number: 0 takes one bit, 1 and 2 take three, 3 to 6 take five.
    pub fn write_number(&mut self, number: u32) {
        let code = u64::from(number) + 1;
        let zeros = code.ilog2() as usize;
        self.bit_count += zeros;
        self.push(code.reverse_bits() >> code.leading_zeros(), zeros + 1);
    }

    /// Appends `count` bits, lowest first. The buffer is kept longer than the data, so that a whole `u64` can be
    /// stored.
    fn push(&mut self, bits: u64, count: usize) {
        let start = self.bit_count / 8;
        if self.bytes.len() < start + 8 {
            self.bytes.resize(2 * start + 256, 0);
        }
        let word = bits << (self.bit_count % 8) | u64::from(self.bytes[start]);
        self.bytes[start..start + 8].copy_from_slice(&word.to_le_bytes());
        self.bit_count += count;
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.bit_count.div_ceil(8));
        self.bytes
    }
}

/// Zigzag-encodes a signed number: 0, -1, 1, -2 become 0, 1, 2, 3.
pub(crate) fn zigzag(number: i32) -> u32 {
    (number << 1 ^ number >> 31) as u32
}

/// Returns the number of bits that [`BitWriter::write_number`] writes.
pub(crate) fn number_bits(number: u32) -> usize {
    2 * (u64::from(number) + 1).ilog2() as usize + 1
}

pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn read_bit(&mut self) -> Result<bool, Malformed> {
        let byte = self.bytes.get(self.position / 8).ok_or_else(|| Malformed("a snapshot ends early".into()))?;
        let bit = byte >> (self.position % 8) & 1 == 1;
        self.position += 1;
        Ok(bit)
    }

    #[inline]
    pub fn read_number(&mut self) -> Result<u32, Malformed> {
        // Nearly every number lies within the 25 bits that four bytes are sure to hold.
        if let Some(&bytes) = self.bytes.get(self.position / 8..).and_then(<[u8]>::first_chunk) {
            let window = u32::from_le_bytes(bytes) >> (self.position % 8);
            if let zeros @ ..=12 = window.trailing_zeros() {
                self.position += 2 * zeros as usize + 1;
                return Ok((window.reverse_bits() >> (31 - 2 * zeros)) - 1);
            }
        }
        self.read_number_by_bits()
    }

    #[cold]
    fn read_number_by_bits(&mut self) -> Result<u32, Malformed> {
        let mut zeros = 0;
        while !self.read_bit()? {
            zeros += 1;
            if zeros > 32 {
                return Err(Malformed("a number is too long".into()));
            }
        }
        let mut code = 1u64;
        for _ in 0..zeros {
            code = code << 1 | u64::from(self.read_bit()?);
        }
        Ok((code - 1) as u32)
    }

    pub fn read_signed(&mut self) -> Result<i32, Malformed> {
        let number = self.read_number()?;
        Ok((number >> 1) as i32 ^ -((number & 1) as i32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_numbers_round_trip() {
        let numbers = [0, 1, -1, 1000, i32::MAX, i32::MIN];
        let mut writer = BitWriter::default();
        for number in numbers {
            writer.write_number(zigzag(number));
        }
        assert_eq!(writer.len(), numbers.map(|number| number_bits(zigzag(number))).iter().sum());
        let bytes = writer.finish();
        let mut reader = BitReader::new(&bytes);
        assert_eq!(numbers.map(|_| reader.read_signed().unwrap()), numbers);
    }
}
