//! Saves that must be refused, with the world left as it was.

use tickstone::ErrorKind;
use tickstone::ecs::{Entity, RandomStream, RestoreOptions};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::scene::*;

const HEADER: usize = 28;

#[track_caller]
fn assert_refused(save: &[u8], kind: ErrorKind, cause: &str) {
    let mut world = empty();
    world.spawn((Quest { stage: 2 },)).unwrap();
    let before = world.save().unwrap();
    let error = world.restore(save).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(cause), "{error}");
    assert_eq!(world.save().unwrap(), before);
}

#[test]
fn a_save_that_is_cut_anywhere_is_refused() {
    let save = scene().world.save().unwrap();
    assert_refused(&[], ErrorKind::Corrupt, "empty");
    (1..save.len()).for_each(|length| assert_refused(&save[..length], ErrorKind::Corrupt, "cut short"));
}

#[test]
fn a_flipped_bit_anywhere_is_noticed() {
    let mut world = scene().world;
    let save = world.save().unwrap();
    for bit in 0..save.len() * 8 {
        let mut damaged = save.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(world.restore(&damaged).is_err(), "bit {bit}");
    }
    assert_eq!(world.save().unwrap(), save);
}

#[test]
fn each_kind_of_damage_is_named() {
    let save = scene().world.save().unwrap();
    let with = |at: usize, byte| [&save[..at], &[byte], &save[at + 1..]].concat();
    assert_refused(&with(8, 2), ErrorKind::Incompatible, "format version 2");
    assert_refused(&with(200, !save[200]), ErrorKind::Corrupt, "checksum");
    assert_refused(&[&save[..], b"\r\n"].concat(), ErrorKind::Corrupt, "handled as text");
    assert_refused(b"{\"entities\": []}", ErrorKind::Corrupt, "not a Tickstone save");
}

/// An edited save with a right checksum reaches the reader itself, which must refuse it or give a sound world.
#[test]
fn an_edited_save_is_refused_or_gives_a_world_that_works() {
    let original = scene().world.save().unwrap();
    let lenient = RestoreOptions::default().ignore_unknown().allow_loss();
    let (mut world, mut random) = (empty(), RandomStream::new(1, 0, 0, 0));
    let (mut opened, mut refused) = (0, 0);
    for at in HEADER..original.len() {
        let old = original[at];
        for byte in [0, 1, 2, 0x7F, 0xFF, old.wrapping_add(1), old.wrapping_sub(1), random.next_u64() as u8] {
            let mut save = original.clone();
            save[at] = byte;
            let checksum = xxh3_64_with_seed(&save[HEADER..], 1);
            save[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
            let before = world.hash();
            if world.restore_with(&save, &lenient).is_err() {
                assert_eq!(world.hash(), before, "byte {at} as {byte}");
                refused += 1;
                continue;
            }
            opened += 1;
            let hash = world.hash();
            world.restore(&world.save().unwrap()).unwrap();
            assert_eq!(world.hash(), hash, "byte {at} as {byte}");
            world.tick().unwrap();
            let mut entities = vec![world.spawn((Boss {},)).unwrap()];
            world.each::<Entity>(|entity| entities.push(entity)).unwrap();
            world.destroy_many(&entities);
        }
    }
    assert!(opened > 1000 && refused > 1000, "{opened} opened, {refused} refused");
}
