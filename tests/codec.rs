//! The public codecs: bit and word streams, the SIMD scan and word delta.

use proptest::collection::vec;
use proptest::prelude::*;
use tickstone::ErrorKind;
use tickstone::codec::*;

/// A baseline and a block in which a share of the words, from none to all, differ from it.
fn blocks() -> impl Strategy<Value = (Vec<u32>, Vec<u32>)> {
    (vec(any::<(u32, u32, u8)>(), 0..2200), any::<u8>()).prop_map(|(words, share)| {
        let change =
            |&(old, new, roll): &(u32, u32, u8)| if roll < share { old ^ new >> (roll % 32) } else { old };
        words.iter().map(|word| (word.0, change(word))).unzip()
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn every_simd_path_lists_the_same_words((old, new) in blocks(), skip in 0..8usize) {
        let skip = skip.min(old.len());
        let (old, new) = (&old[skip..], &new[skip..]);
        let expected: Vec<usize> = (0..old.len()).filter(|&index| old[index] != new[index]).collect();
        for simd in Simd::available() {
            let mut listed = Vec::new();
            simd.changed_words(old, new, |index| listed.push(index)).unwrap();
            prop_assert_eq!(&listed, &expected, "{}", simd.name());
        }
    }

    #[test]
    fn a_delta_round_trips_after_the_block_grew((mut old, new) in blocks(), grown in 0..100usize) {
        old.truncate(old.len().saturating_sub(grown));
        let mut delta = vec![0; max_delta_size(new.len())];
        let size = encode_delta(&old, &new, &mut delta).unwrap();
        prop_assert_eq!(encode_delta(&old, &new, &mut delta[..size - 1]).unwrap_err().kind(), ErrorKind::BufferTooSmall);
        prop_assert_eq!(encode_delta(&old, &new, &mut delta[..size]).unwrap(), size);
        old.resize(new.len(), 0);
        prop_assert_eq!(apply_delta(&delta, &mut old).unwrap(), size);
        prop_assert_eq!(old, new);
    }

    #[test]
    fn a_corrupt_delta_changes_nothing(delta in vec(any::<u8>(), 0..40)) {
        let mut words = [9; 100];
        if let Err(error) = apply_delta(&delta, &mut words) {
            prop_assert_eq!((error.kind(), words), (ErrorKind::Corrupt, [9; 100]));
        }
    }

    #[test]
    fn bits_round_trip_in_a_buffer_of_the_exact_size(items in vec((any::<u64>(), 0..=64u32), 0..50)) {
        let masked = |value: u64, bits: u32| value & u64::MAX.checked_shr(64 - bits).unwrap_or(0);
        let write = |writer: &mut BitWriter| for &(value, bits) in &items {
            writer.write(value, bits);
            writer.write_small(masked(value, bits) as u32);
        };
        let mut measure = BitWriter::new(&mut []);
        write(&mut measure);
        let mut bytes = vec![0xff; measure.bits().div_ceil(8)];
        let mut writer = BitWriter::new(&mut bytes);
        write(&mut writer);
        let size = writer.finish().unwrap();
        let mut reader = BitReader::new(&bytes);
        for &(value, bits) in &items {
            prop_assert_eq!(reader.read(bits), masked(value, bits));
            prop_assert_eq!(reader.read_small(), masked(value, bits) as u32);
        }
        prop_assert_eq!(reader.finish().unwrap(), size);
    }
}

#[test]
fn the_delta_format_is_pinned() {
    let mut delta = [0; 16];
    let size = encode_delta(&[1, 2, 3, 0], &[1, 1, 3, 100], &mut delta).unwrap();
    assert_eq!(delta[..size], [2, 1, 1, 1, 0xc8, 1]);
}

#[test]
fn bit_streams_report_passing_their_end() {
    let mut bytes = [0; 1];
    let mut writer = BitWriter::new(&mut bytes);
    writer.write(0x1ff, 9);
    assert_eq!(writer.finish().unwrap_err().kind(), ErrorKind::BufferTooSmall);
    let mut reader = BitReader::new(&bytes);
    assert_eq!(reader.read(9), 0xff);
    assert_eq!(reader.finish().unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn words_round_trip_and_refuse_what_does_not_fit() {
    let mut words = [0; 7];
    let mut writer = WordWriter::new(&mut words);
    writer.write_u64(u64::MAX - 1).unwrap();
    writer.write_quantised(-1.234, 100).unwrap();
    assert_eq!(writer.write_bytes(b"too long", 5).unwrap_err().kind(), ErrorKind::InvalidArgument);
    writer.write_bytes(b"abc", 5).unwrap();
    assert_eq!(writer.write_u64(1).unwrap_err().kind(), ErrorKind::BufferTooSmall);
    writer.write_f32(0.1).unwrap();

    let mut reader = WordReader::new(&words);
    assert_eq!(reader.read_u64().unwrap(), u64::MAX - 1);
    assert_eq!(reader.read_quantised(100).unwrap(), -1.23);
    assert_eq!(reader.read_bytes(5).unwrap(), b"abc");
    assert_eq!(reader.read_f32().unwrap(), 0.1);
    assert_eq!(reader.read_u32().unwrap_err().kind(), ErrorKind::Corrupt);
}
