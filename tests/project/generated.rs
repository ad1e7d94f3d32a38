//! The committed header and P/Invoke declarations are the ones that `src/ffi` generates.

use crate::{is_generating, path, read};

pub fn generated(name: &str) -> String {
    read(std::path::Path::new(env!("OUT_DIR")).join(name))
}

fn check(name: &str, committed: &str) {
    let expected = generated(name);
    if is_generating() {
        std::fs::write(path(committed), &expected).unwrap();
    }
    assert!(read(path(committed)) == expected, "{committed} is stale; run `cargo xtask generate`");
}

#[test]
fn the_header_is_current() {
    check("tickstone.h", "include/tickstone.h");
}

#[test]
fn the_pinvoke_declarations_are_current() {
    check("Native.g.cs", "bindings/csharp/Tickstone/Interop/Native.g.cs");
}
