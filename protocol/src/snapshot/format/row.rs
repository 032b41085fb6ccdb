//! A row of integers, sent as the columns that differ from a prediction.

use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::Malformed;

/// The Exp-Golomb order of a column's difference.
const DIFFERENCE_ORDER: u32 = 2;

/// Writes each differing column as its distance from the previous one, and its difference. A distance of 0 ends the row.
pub(super) fn write_row<const N: usize>(row: [i32; N], predicted: [i32; N], bits: &mut BitWriter) {
    let mut columns_passed = 0;
    for column in (0..N).filter(|&column| row[column] != predicted[column]) {
        bits.write_number((column + 1 - columns_passed) as u32, 0);
        bits.write_signed(row[column].wrapping_sub(predicted[column]), DIFFERENCE_ORDER);
        columns_passed = column + 1;
    }
    bits.write_number(0, 0);
}

pub(super) fn read_row<const N: usize>(mut row: [i32; N], bits: &mut BitReader) -> Result<[i32; N], Malformed> {
    let mut columns_passed = 0_usize;
    while let distance @ 1.. = bits.read_number(0)? {
        columns_passed = columns_passed.saturating_add(distance as usize);
        let difference = bits.read_signed(DIFFERENCE_ORDER)?;
        // Skip unknown columns, which a later release may add.
        if let Some(value) = row.get_mut(columns_passed - 1) {
            *value = value.wrapping_add(difference);
        }
    }
    Ok(row)
}
