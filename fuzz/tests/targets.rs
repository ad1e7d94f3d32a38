//! The fuzz targets, briefly and with fixed seeds.

use std::sync::Mutex;

use tickstone::ecs::RandomStream;
use tickstone_fuzz::TARGETS;
use tickstone_fuzz::abi::{EXPORTS, Fault, Maker, reset};

/// A reset ends every object of the process.
static ABI: Mutex<()> = Mutex::new(());

fn comment_of(export: &str) -> String {
    let header = include_str!("../../include/tickstone.h");
    let above = header[..header.find(&format!("{export}(")).unwrap()].lines().rev().skip(1);
    let mut lines: Vec<_> = above.map_while(|line| line.strip_prefix("//")).collect();
    lines.reverse();
    lines.concat()
}

/// The exports that succeed although an argument has the fault, and whose comment has none of the excuses.
fn accepting(fault: Fault, excuses: &[&str]) -> Vec<&'static str> {
    let _alone = ABI.lock();
    let mut names = Vec::new();
    for export in EXPORTS {
        let mut maker = Maker::new(&[], Some(fault));
        reset(&mut maker);
        if fault == Fault::StaleHandles {
            reset(&mut Maker::default());
        }
        if export.call(&mut maker)
            && maker.has_erred
            && !excuses.iter().any(|excuse| comment_of(export.name).contains(excuse))
        {
            names.push(export.name);
        }
    }
    names
}

#[test]
fn a_zero_handle_is_refused_unless_it_is_documented() {
    assert_eq!(accepting(Fault::ZeroHandles, &["may be zero"]), [""; 0]);
}

#[test]
fn a_stale_or_foreign_handle_is_refused() {
    assert_eq!(accepting(Fault::StaleHandles, &[]), [""; 0]);
    assert_eq!(accepting(Fault::ForeignHandles, &[]), [""; 0]);
}

#[test]
fn a_null_pointer_is_refused_unless_it_is_documented() {
    assert_eq!(accepting(Fault::NullPointers, &["may be null", "is null"]), [""; 0]);
}

#[test]
fn nan_is_refused() {
    assert_eq!(accepting(Fault::Nan, &[]), [""; 0]);
}

#[test]
fn every_target_accepts_its_samples_and_survives_their_damage() {
    let (_alone, mut random) = (ABI.lock(), RandomStream::new(1, 0, 0, 0));
    for target in TARGETS {
        for sample in (target.samples)() {
            assert!((target.run)(&sample), "{}", target.name);
            for _ in 0..200 {
                let mut damaged = sample.clone();
                for _ in 0..=random.next_below(4) {
                    damaged[random.next_below(sample.len() as u32) as usize] =
                        random.next_u64() as u8 >> random.next_below(8);
                }
                (target.run)(&damaged);
            }
        }
    }
}
