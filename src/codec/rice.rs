//! Rice codes for a column of up to 64 numbers, with the parameter fitted to the column and sent before it.
//!
//! A number's low `shift` bits go as they are. The rest, its quotient, goes in unary while it is small and in
//! an exponential code after that, so that one teleport among small steps costs bits and not kilobytes.
//! A column that is mostly zeros lists only the others, each after the length of the gap before it.

use super::bits::{WIDEST, low_bits};
use super::{BitReader, BitWriter, widely};
use crate::Result;
use crate::error::ensure;

/// The most numbers in one column.
pub(crate) const MAX_ROWS: usize = 64;

/// Quotients below this are plain unary.
const UNARY: u32 = 3;

/// The code and its length for each small quotient.
const QUOTIENTS: [(u16, u8); 64] = {
    let mut table = [(0, 0); 64];
    let mut quotient = 0;
    while quotient < table.len() {
        let (zeros, extra, extra_bits) = split_quotient(quotient as u32);
        table[quotient] = (((extra << 1 | 1) << zeros) as u16, (zeros + 1 + extra_bits) as u8);
        quotient += 1;
    }
    table
};

/// The zeros before the stop bit, and the bits after it with their count.
const fn split_quotient(quotient: u32) -> (u32, u64, u32) {
    if quotient < UNARY {
        return (quotient, 0, 0);
    }
    let biased = (quotient - UNARY) as u64 + 1;
    let width = biased.ilog2();
    (UNARY + width, biased & low_bits(width), width)
}

#[inline(always)]
fn write_number(writer: &mut BitWriter, value: u32, shift: u32) {
    let remainder = u64::from(value) & low_bits(shift);
    if let Some(&(code, bits)) = QUOTIENTS.get((value >> shift) as usize) {
        writer.put(u64::from(code) | remainder << bits, u32::from(bits) + shift);
    } else {
        let (zeros, extra, extra_bits) = split_quotient(value >> shift);
        writer.put(1 << zeros, zeros + 1);
        writer.put(extra | remainder << extra_bits, extra_bits + shift);
    }
}

/// Writes what four calls of [`write_number`] would, in one step if the codes are short.
#[inline(always)]
fn write_four(writer: &mut BitWriter, values: &[u32; 4], shift: u32) {
    if (((values[0] | values[1] | values[2] | values[3]) >> shift) as usize) < QUOTIENTS.len() {
        // From the last to the first, so that no running length is needed to place a code.
        let (mut codes, mut length) = (0u64, 4 * shift);
        for &value in values.iter().rev() {
            let (code, bits) = QUOTIENTS[(value >> shift) as usize % QUOTIENTS.len()];
            codes = (codes << shift | u64::from(value) & low_bits(shift)) << bits | u64::from(code);
            length += u32::from(bits);
        }
        if length <= WIDEST {
            return writer.put(codes, length);
        }
    }
    for &value in values {
        write_number(writer, value, shift);
    }
}

#[inline(always)]
fn read_number(reader: &mut BitReader, shift: u32) -> u32 {
    let zeros = reader.peek().trailing_zeros().min(UNARY + 32);
    reader.skip(zeros + 1);
    let quotient = match zeros.checked_sub(UNARY) {
        None => u64::from(zeros),
        Some(width) => (1 << width | reader.read(width)) - 1 + u64::from(UNARY),
    };
    let value = u64::from(reader.narrow(quotient)) << shift | reader.read(shift);
    reader.narrow(value)
}

/// What one pass over a column learns: enough to choose its code.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    nonzero: u32,
    /// The sum of the numbers' widths in bits. Unlike their sum, one outlier barely moves it.
    widths: u32,
}

impl Profile {
    #[inline(always)]
    pub(crate) fn of(column: &[u32]) -> Self {
        let (mut nonzero, mut exponents) = (0, 0);
        for &value in column {
            nonzero += u32::from(value != 0);
            // A float's exponent gives the width, and unlike a count of leading zeros SSE2 vectorises it.
            exponents += ((value.cast_signed() as f32).to_bits() >> 23).min(126 + 32);
        }
        Self { nonzero, widths: exponents - 126 * nonzero }
    }

    pub(crate) fn is_zero(self) -> bool {
        self.nonzero == 0
    }

    /// Grows with the column's coded size; good for comparing two columns of one length.
    pub(crate) fn weight(self) -> u32 {
        self.widths + self.nonzero
    }

    fn is_sparse(self, rows: u32) -> bool {
        let zeros = rows - self.nonzero;
        zeros * 3 > rows * 2 || (zeros * 4 > rows && self.widths > self.nonzero * 3)
    }
}

/// The shift for `count` numbers whose widths sum to `widths`.
fn fit_shift(widths: u32, count: u32) -> u32 {
    ((widths * 8).saturating_sub(count * 3) / (count * 8)).min(31)
}

fn gap_shift(rows: u32, nonzero: u32) -> u32 {
    ((rows - nonzero) / nonzero).max(1).ilog2()
}

/// Writes a column of 1 to [`MAX_ROWS`] numbers whose length the reader knows.
pub(crate) fn write_column(stream: &mut BitWriter, column: &[u32], profile: Profile) {
    widely(
        #[inline(always)]
        || write_numbers(stream, column, profile),
    );
}

#[inline(always)]
fn write_numbers(stream: &mut BitWriter, column: &[u32], profile: Profile) {
    // A local writer stays in registers.
    let mut writer = std::mem::take(stream);
    let rows = column.len() as u32;
    let sparse = profile.is_sparse(rows);
    writer.write_bool(sparse);
    if !sparse {
        let shift = fit_shift(profile.widths, rows);
        writer.write_small(shift);
        let (fours, rest) = column.as_chunks();
        for values in fours {
            write_four(&mut writer, values, shift);
        }
        for &value in rest {
            write_number(&mut writer, value, shift);
        }
    } else {
        writer.write_small(profile.nonzero);
        if !profile.is_zero() {
            let (shift, gaps) =
                (fit_shift(profile.widths, profile.nonzero), gap_shift(rows, profile.nonzero));
            writer.write_small(shift);
            let listed = column.iter().rev().fold(0, |mask, &value| mask << 1 | u64::from(value != 0));
            let mut next = 0;
            for row in super::set_bits(listed) {
                write_number(&mut writer, (row - next) as u32, gaps);
                write_number(&mut writer, column[row] - 1, shift);
                next = row + 1;
            }
        }
    }
    *stream = writer;
}

/// Reads what [`write_column`] wrote.
pub(crate) fn read_column(reader: &mut BitReader, column: &mut [u32]) -> Result<()> {
    if !reader.read_bool() {
        let shift = read_shift(reader)?;
        column.fill_with(|| read_number(reader, shift));
        return Ok(());
    }
    column.fill(0);
    let (rows, nonzero) = (column.len(), reader.read_small());
    ensure!(nonzero as usize <= rows, Corrupt, "a column of {rows} numbers lists {nonzero}");
    if nonzero > 0 {
        let (shift, gaps) = (read_shift(reader)?, gap_shift(rows as u32, nonzero));
        let mut next = 0usize;
        for _ in 0..nonzero {
            let row = next.saturating_add(read_number(reader, gaps) as usize);
            ensure!(row < rows, Corrupt, "a column of {rows} numbers lists number {row}");
            column[row] = read_number(reader, shift).wrapping_add(1);
            next = row + 1;
        }
    }
    Ok(())
}

fn read_shift(reader: &mut BitReader) -> Result<u32> {
    let shift = reader.read_small();
    ensure!(shift < 32, Corrupt, "a column's Rice parameter is {shift}");
    Ok(shift)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn four_numbers_at_once_give_the_bits_of_one_at_a_time(
            values in any::<[u32; 4]>(), dropped in 0..32u32, shift in 0..32u32, offset in 0..8u32
        ) {
            let values = values.map(|value| value >> dropped);
            let [mut together, mut apart] = [[0; 64]; 2];
            let [mut first, mut second] = [&mut together, &mut apart].map(|bytes| BitWriter::new(bytes));
            first.write(0x55, offset);
            second.write(0x55, offset);
            write_four(&mut first, &values, shift);
            values.iter().for_each(|&value| write_number(&mut second, value, shift));
            prop_assert_eq!(first.bits(), second.bits());
            prop_assert_eq!(together, apart);
        }
    }
}
