//! The committed header and P/Invoke declarations are the ones that `src/ffi` generates.

use std::path::Path;
use std::{env, fs};

fn check(generated: &str, committed: &str) {
    let expected =
        fs::read_to_string(Path::new(env!("OUT_DIR")).join(generated)).unwrap().replace("\r\n", "\n");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(committed);
    if env::var_os("TICKSTONE_BLESS").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &expected).unwrap();
    }
    let actual = fs::read_to_string(&path).unwrap_or_default();
    assert!(actual == expected, "{committed} is stale; run `cargo xtask generate`");
}

#[test]
fn the_header_is_current() {
    check("tickstone.h", "include/tickstone.h");
}

#[test]
fn the_pinvoke_declarations_are_current() {
    check("Native.g.cs", "bindings/csharp/Tickstone/Interop/Native.g.cs");
}
