//! Writes the C header and the P/Invoke declarations for `src/ffi` into `OUT_DIR`.
//!
//! `cargo xtask generate` copies them into the repository, and a test fails while those copies are stale.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let config = cbindgen::Config::from_file("cbindgen.toml")?;
    let unreferenced = config.export.include.clone();

    // On a syntax error, leave it to the compiler, whose message is better.
    match cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate() {
        Err(cbindgen::Error::ParseSyntaxError { .. }) => return Ok(()),
        header => header?.write_to_file(out.join("tickstone.h")),
    };

    let mut sources = Vec::new();
    collect_sources(Path::new("src/ffi"), &mut sources)?;
    sources.sort();
    sources
        .iter()
        .fold(csbindgen::Builder::default(), |builder, source| builder.input_extern_file(source))
        .always_included_types(unreferenced)
        .csharp_namespace("Tickstone.Interop")
        .csharp_class_name("Native")
        .csharp_dll_name("tickstone")
        .csharp_dll_name_if("(UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR", "__Internal")
        // Mono overflows its stack on a struct with a function pointer, so such a field becomes a `void*`.
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("TKS_"))
        .generate_csharp_file(out.join("Native.g.cs"))
}

fn collect_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect_sources(&path, sources)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push(path);
        }
    }
    Ok(())
}
