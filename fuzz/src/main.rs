//! Runs the target that `TICKSTONE_FUZZ` names under libFuzzer, after putting its samples into `fuzz/corpus/NAME`.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use tickstone_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let (name, names) = (env::var("TICKSTONE_FUZZ").unwrap_or_default(), TARGETS.map(|target| target.name));
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("set TICKSTONE_FUZZ to one of {names:?}"))
});

fn write_samples() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(TARGET.name);
    fs::create_dir_all(&folder).unwrap();
    for (index, sample) in (TARGET.samples)().iter().enumerate() {
        fs::write(folder.join(format!("sample-{index}")), sample).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_samples(), |input: &[u8]| {
    (TARGET.run)(input);
});
