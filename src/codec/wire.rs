//! The wire codec: up to 64 rows of words, each predicted from its own baselines.
//!
//! Every word has two candidate predictions. For a row with baselines they are the newer baseline (*plain*) and
//! the line through both (*refined*); for a row without, zero and the row before it. The encoder picks the cheaper
//! one for each column, so counters and flags are not extrapolated, and a column that plain prediction gets
//! right is not mentioned at all.

use super::rice::{MAX_ROWS, Profile, read_column, write_column};
use super::{BitReader, BitWriter, unzigzag, widely, zigzag};
use crate::Result;
use crate::error::ensure;

/// What a row is predicted from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Baselines<'a> {
    pub newer: &'a [u32],
    pub older: &'a [u32],
    pub reach: Reach,
}

/// How far past the newer baseline to extrapolate, in 256ths of the distance between the two.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reach(i32);

impl Reach {
    /// For a newer baseline `age` steps old and an older one `spacing` steps before that; 0 means none.
    #[inline]
    pub(crate) fn new(age: u8, spacing: u8) -> Self {
        Self((i32::from(age) << 8).checked_div(spacing.into()).unwrap_or(0))
    }

    /// Wraps like the residuals do, so any words round-trip.
    #[inline(always)]
    fn advance(self, slope: u32) -> u32 {
        let scaled = slope.cast_signed().wrapping_mul(self.0);
        // Halves round towards zero, which favours neither direction.
        (scaled.wrapping_add(127 - (scaled >> 31)) >> 8).cast_unsigned()
    }
}

/// Columns are worked on in multiples of this many rows, which leaves vectors no odd end.
const LANES: usize = 16;

#[derive(Debug, Clone)]
struct Residuals {
    plain: [u32; MAX_ROWS],
    /// Until `choose`, for rows with baselines: the newer baseline less the older.
    refined: [u32; MAX_ROWS],
}

/// Gathers rows and writes them. It keeps its memory from one use to the next.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    residuals: Vec<Residuals>,
    /// By row. Rows without baselines have none.
    reaches: Vec<Reach>,
    rows: usize,
}

impl Encoder {
    /// Starts a set of rows, of which only the listed `columns` will be sent.
    ///
    /// The reader keeps the plain prediction for the rest. Every later call takes the same, ascending, list.
    pub(crate) fn begin(&mut self, columns: &[u16]) {
        if self.residuals.len() < columns.len() {
            self.residuals.resize(columns.len(), Residuals { plain: [0; MAX_ROWS], refined: [0; MAX_ROWS] });
        }
        self.reaches.clear();
        self.rows = 0;
    }

    /// Adds a row that has baselines.
    #[inline(always)]
    pub(crate) fn push(&mut self, columns: &[u16], current: &[u32], from: Baselines) {
        let row = self.rows % MAX_ROWS;
        let (newer, older) = (&from.newer[..current.len()], &from.older[..current.len()]);
        for (residuals, &column) in self.residuals.iter_mut().zip(columns) {
            let column = usize::from(column);
            let (current, newer, older) = (current[column], newer[column], older[column]);
            residuals.plain[row] = current.wrapping_sub(newer);
            residuals.refined[row] = newer.wrapping_sub(older);
        }
        self.reaches.push(from.reach);
        self.rows += 1;
    }

    /// Adds a row that has no baseline. One set never mixes these with the others.
    pub(crate) fn push_fresh(&mut self, columns: &[u16], current: &[u32]) {
        let row = self.rows;
        for (residuals, &column) in self.residuals.iter_mut().zip(columns) {
            let previous = row.checked_sub(1).map_or(0, |before| residuals.plain[before]);
            residuals.plain[row] = current[usize::from(column)];
            residuals.refined[row] = residuals.plain[row].wrapping_sub(previous);
        }
        self.rows += 1;
    }

    /// Grows with the size that [`write`](Self::write) would give, at a fraction of its cost.
    pub(crate) fn weigh(&mut self, columns: &[u16]) -> u32 {
        let (rows, reaches) = (self.rows, padded(&mut self.reaches));
        let chosen = self.residuals[..columns.len()]
            .iter_mut()
            .filter_map(|residuals| residuals.choose(rows, reaches));
        chosen.map(|(_, _, profile)| profile.weight()).sum()
    }

    /// Writes the rows, and tells `spent` the bits that each column took.
    pub(crate) fn write(&mut self, columns: &[u16], writer: &mut BitWriter, mut spent: impl FnMut(u16, u32)) {
        let (mut next, reaches) = (0, padded(&mut self.reaches));
        for (residuals, &column) in self.residuals.iter_mut().zip(columns) {
            let Some((refined, values, profile)) = residuals.choose(self.rows, reaches) else { continue };
            let start = writer.bits();
            writer.write_bool(true);
            writer.write_small(u32::from(column - next));
            writer.write_bool(refined);
            write_column(writer, values, profile);
            spent(column, (writer.bits() - start) as u32);
            next = column + 1;
        }
        writer.write_bool(false);
    }
}

fn padded(reaches: &mut Vec<Reach>) -> &[Reach] {
    reaches.resize(reaches.len().next_multiple_of(LANES), Reach(0));
    reaches
}

impl Residuals {
    /// Finishes the refined residuals, folds the signs in place, and profiles both predictions.
    #[inline(always)]
    fn fold(&mut self, rows: usize, reaches: &[Reach]) -> [Profile; 2] {
        let padded = rows.div_ceil(LANES) * LANES;
        let (plain, refined) = (&mut self.plain[..padded], &mut self.refined[..padded]);
        for ((refined, plain), reach) in refined.iter_mut().zip(&*plain).zip(reaches) {
            *refined = plain.wrapping_sub(reach.advance(*refined));
        }
        for (row, (plain, refined)) in (0..).zip(plain.iter_mut().zip(&mut *refined)) {
            let kept = if row < rows as i32 { u32::MAX } else { 0 };
            (*plain, *refined) = (zigzag(*plain) & kept, zigzag(*refined) & kept);
        }
        [Profile::of(plain), Profile::of(refined)]
    }

    /// Picks the cheaper prediction; `None` if the plain one is exact.
    #[inline]
    fn choose(&mut self, rows: usize, reaches: &[Reach]) -> Option<(bool, &[u32], Profile)> {
        let [plain, refined] = widely(
            #[inline(always)]
            || self.fold(rows, reaches),
        );
        if plain.is_zero() {
            return None;
        }
        Some(if refined.weight() < plain.weight() {
            (true, &self.refined[..rows], refined)
        } else {
            (false, &self.plain[..rows], plain)
        })
    }
}

/// Reads rows of `width` words into `rows`. `baselines` has one entry for each, or none if they are fresh.
pub(crate) fn decode(
    reader: &mut BitReader,
    baselines: &[Baselines],
    width: usize,
    rows: &mut [u32],
    mut spent: impl FnMut(u16, u32),
) -> Result<()> {
    rows.fill(0);
    for (row, from) in rows.chunks_exact_mut(width).zip(baselines) {
        row.copy_from_slice(from.newer);
    }
    let residuals = &mut [0; MAX_ROWS][..rows.len() / width];
    let (mut next, mut start) = (0usize, reader.bits());
    while reader.read_bool() {
        let column = next.saturating_add(reader.read_small() as usize);
        ensure!(column < width, Corrupt, "word {column} is named in rows of {width} words");
        let refined = reader.read_bool();
        read_column(reader, residuals)?;
        let mut previous = 0;
        for (index, (row, &residual)) in rows.chunks_exact_mut(width).zip(&*residuals).enumerate() {
            let refinement = match baselines.get(index) {
                _ if !refined => 0,
                Some(from) => from.reach.advance(from.newer[column].wrapping_sub(from.older[column])),
                None => previous,
            };
            row[column] = row[column].wrapping_add(refinement).wrapping_add(unzigzag(residual));
            previous = row[column];
        }
        spent(column as u16, (reader.bits() - start) as u32);
        (next, start) = (column + 1, reader.bits());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const WIDTH: usize = 3;
    const COLUMNS: [u16; WIDTH] = [0, 1, 2];

    fn row() -> impl Strategy<Value = [u32; WIDTH]> {
        let ends = prop::sample::select(vec![0x7fff_ffff, 0x8000_0000, u32::MAX]);
        (prop_oneof![9 => Just(0), 1 => any::<u32>()], 0..40u32, prop_oneof![any::<u32>(), ends])
            .prop_map(Into::into)
    }

    fn round_trip(encoder: &mut Encoder, baselines: &[Baselines], rows: usize) -> (Vec<u32>, usize) {
        let mut bytes = [0; 4096];
        let mut writer = BitWriter::new(&mut bytes);
        encoder.write(&COLUMNS, &mut writer, |_, _| {});
        let size = writer.finish().unwrap();
        let mut reader = BitReader::new(&bytes[..size]);
        let mut decoded = vec![7; rows * WIDTH];
        decode(&mut reader, baselines, WIDTH, &mut decoded, |_, _| {}).unwrap();
        assert_eq!(reader.finish().unwrap(), size);
        (decoded, size)
    }

    proptest! {
        #[test]
        fn rows_with_baselines_round_trip(rows in vec((row(), row(), row(), 1..64u8, 0..64u8), 1..=MAX_ROWS)) {
            let mut encoder = Encoder::default();
            encoder.begin(&COLUMNS);
            let mut baselines = Vec::new();
            for (current, newer, older, age, spacing) in &rows {
                let from = Baselines { newer, older, reach: Reach::new(*age, *spacing) };
                encoder.push(&COLUMNS, current, from);
                baselines.push(from);
            }
            let expected: Vec<u32> = rows.iter().flat_map(|row| row.0).collect();
            prop_assert_eq!(round_trip(&mut encoder, &baselines, rows.len()).0, expected);
        }

        #[test]
        fn fresh_rows_round_trip(rows in vec(row(), 1..=MAX_ROWS)) {
            let mut encoder = Encoder::default();
            encoder.begin(&COLUMNS);
            rows.iter().for_each(|row| encoder.push_fresh(&COLUMNS, row));
            prop_assert_eq!(round_trip(&mut encoder, &[], rows.len()).0, rows.concat());
        }

        #[test]
        fn noise_is_decoded_or_refused_without_a_panic(bytes in vec(any::<u8>(), 0..80), rows in 1..=MAX_ROWS) {
            let mut reader = BitReader::new(&bytes);
            let outcome = decode(&mut reader, &[], WIDTH, &mut vec![0; rows * WIDTH], |_, _| {});
            if let Err(error) = outcome.and_then(|()| reader.finish()) {
                prop_assert_eq!(error.kind(), crate::ErrorKind::Corrupt);
            }
        }
    }

    #[test]
    fn steady_motion_costs_only_the_column_headers() {
        let from = Baselines { newer: &[20, 5, 80], older: &[10, 5, 100], reach: Reach::new(3, 2) };
        let mut encoder = Encoder::default();
        encoder.begin(&COLUMNS);
        (0..MAX_ROWS).for_each(|_| encoder.push(&COLUMNS, &[35, 5, 50], from));
        let (decoded, size) = round_trip(&mut encoder, &[from; MAX_ROWS], MAX_ROWS);
        assert_eq!(decoded, [35, 5, 50].repeat(MAX_ROWS));
        assert_eq!(size, 2);
    }
}
