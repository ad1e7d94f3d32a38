//! What a native library must be like to be shipped: its processors, its exports and what it needs of the system.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use object::read::archive::ArchiveFile;
use object::read::macho::{FatArch, MachOFatFile32};
use object::{Architecture, BinaryFormat, File, FileKind, Object, ObjectSegment, ObjectSymbol};

use super::platform::{GLIBC, Platform};
use crate::workspace;

/// Android 15 may use pages of this size.
const ANDROID_PAGE: u64 = 16_384;
/// How many names an error lists.
const SHOWN_NAMES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grade {
    Release,
    /// What `cargo build` makes. It suits only the builder's processor and glibc.
    Development,
}

pub(super) fn check(platform: Platform, bytes: &[u8], grade: Grade) -> Result<()> {
    if platform == Platform::Ios {
        return check_archive(bytes);
    }
    let slices = slices(bytes).context("it is not a library")?;
    let found: Vec<_> = slices.iter().map(|file| (file.format(), file.architecture())).collect();
    let wanted = kinds(platform);
    let is_whole = grade == Grade::Development || found.len() == wanted.len();
    let suits = is_whole && found.iter().all(|kind| wanted.contains(kind));
    ensure!(suits, "it is built for {found:?}, but {} needs {wanted:?}", platform.name());

    for file in &slices {
        let mut exports = BTreeSet::new();
        for export in file.exports()? {
            exports.insert(c_name(file, export?.name().into_name().unwrap_or(b"a nameless function")));
        }
        check_exports(&exports, &declared_functions()?)?;
        match platform {
            Platform::LinuxX64 | Platform::LinuxArm64 if grade == Grade::Release => check_glibc(file, GLIBC)?,
            Platform::Android => check_pages(file)?,
            _ => {}
        }
    }
    Ok(())
}

/// The functions of `tickstone.h`.
pub(super) fn declared_functions() -> Result<BTreeSet<String>> {
    let header = workspace::read_text(&workspace::root().join("include/tickstone.h"))?;
    let declarations = header.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let names = declarations.filter_map(|line| line[line.find("tks_")?..].split_once('('));
    Ok(names.map(|(name, _)| name.to_owned()).collect())
}

fn kinds(platform: Platform) -> &'static [(BinaryFormat, Architecture)] {
    use Architecture::{Aarch64, X86_64};
    use BinaryFormat::{Elf, MachO, Pe};
    match platform {
        Platform::LinuxX64 => &[(Elf, X86_64)],
        Platform::LinuxArm64 | Platform::Android => &[(Elf, Aarch64)],
        Platform::Windows => &[(Pe, X86_64)],
        Platform::Macos => &[(MachO, X86_64), (MachO, Aarch64)],
        Platform::Ios => &[(MachO, Aarch64)],
    }
}

/// The library of each processor.
fn slices(bytes: &[u8]) -> object::Result<Vec<File<'_>>> {
    if FileKind::parse(bytes)? == FileKind::MachOFat32 {
        MachOFatFile32::parse(bytes)?.arches().iter().map(|slice| File::parse(slice.data(bytes)?)).collect()
    } else {
        Ok(vec![File::parse(bytes)?])
    }
}

fn c_name(file: &File, symbol: &[u8]) -> String {
    let prefix: &[u8] = if file.format() == BinaryFormat::MachO { b"_" } else { b"" };
    String::from_utf8_lossy(symbol.strip_prefix(prefix).unwrap_or(symbol)).into_owned()
}

fn check_exports(exports: &BTreeSet<String>, declared: &BTreeSet<String>) -> Result<()> {
    for (names, fault) in [(exports - declared, "it exports"), (declared - exports, "it does not export")] {
        if !names.is_empty() {
            let shown: Vec<_> = names.iter().take(SHOWN_NAMES).map(String::as_str).collect();
            let more = if names.len() > SHOWN_NAMES { " and more" } else { "" };
            bail!("it does not match tickstone.h: {fault} {}{more}", shown.join(", "));
        }
    }
    Ok(())
}

/// A static library has the global symbols of Rust's runtime too, so only its `tks_` functions are compared.
fn check_archive(bytes: &[u8]) -> Result<()> {
    let mut defined = BTreeSet::new();
    for member in ArchiveFile::parse(bytes).context("it is not a static library")?.members() {
        let file = File::parse(member?.data(bytes)?)?;
        let kind = (file.format(), file.architecture());
        ensure!(kinds(Platform::Ios).contains(&kind), "it holds code for {kind:?}");
        for symbol in file.symbols().filter(|symbol| symbol.is_global() && symbol.is_definition()) {
            defined.insert(c_name(&file, symbol.name_bytes()?));
        }
    }
    defined.retain(|name| name.starts_with("tks_"));
    check_exports(&defined, &declared_functions()?)
}

fn check_glibc(file: &File, newest: (u32, u32)) -> Result<()> {
    let File::Elf64(elf) = file else { bail!("it is not a 64-bit ELF file") };
    let (sections, endian) = (elf.elf_section_table(), elf.endian());
    let (mut libraries, names) =
        sections.gnu_verneed(endian, elf.data())?.context("it does not name a glibc")?;
    let names = sections.strings(endian, elf.data(), names)?;
    while let Some((_, mut versions)) = libraries.next()? {
        while let Some(version) = versions.next()? {
            let name = String::from_utf8_lossy(version.name(endian, names)?);
            let Some(number) = name.strip_prefix("GLIBC_") else { continue };
            // One that is not a number, such as GLIBC_ABI_DT_RELR, is newer still.
            let mut parts = number.split('.').map(|part| part.parse().unwrap_or(u32::MAX));
            let needed = (parts.next().unwrap_or(0), parts.next().unwrap_or(0));
            ensure!(needed <= newest, "it needs {name}, which is newer than glibc {}.{}", newest.0, newest.1);
        }
    }
    Ok(())
}

fn check_pages(file: &File) -> Result<()> {
    let alignment = file.segments().map(|segment| segment.align()).min().unwrap_or(0);
    ensure!(
        alignment >= ANDROID_PAGE,
        "it is aligned to {alignment} bytes, but Android needs {ANDROID_PAGE}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn this_program() -> Vec<u8> {
        workspace::read(&std::env::current_exe().unwrap()).unwrap()
    }

    #[test]
    fn the_exports_must_be_the_functions_of_the_header() {
        let declared = declared_functions().unwrap();
        assert!(["tks_last_error", "tks_world_create"].iter().all(|name| declared.contains(*name)));
        check_exports(&declared, &declared).unwrap();

        let mut exports = declared.clone();
        exports.remove("tks_tick");
        let error = check_exports(&exports, &declared).unwrap_err();
        assert_eq!(error.to_string(), "it does not match tickstone.h: it does not export tks_tick");
        exports.insert("malloc".to_owned());
        let error = check_exports(&exports, &declared).unwrap_err();
        assert_eq!(error.to_string(), "it does not match tickstone.h: it exports malloc");
    }

    #[test]
    fn a_file_that_is_not_the_platforms_library_is_refused() {
        let refusal =
            |platform, bytes: &[u8]| check(platform, bytes, Grade::Development).unwrap_err().to_string();
        let pointer = b"version https://git-lfs.github.com/spec/v1\n";
        assert_eq!(refusal(Platform::Windows, pointer), "it is not a library");
        assert_eq!(refusal(Platform::Ios, pointer), "it is not a static library");
        let other = if cfg!(windows) { Platform::Macos } else { Platform::Windows };
        assert!(refusal(other, &this_program()).starts_with("it is built for"));
        assert!(refusal(Platform::host().unwrap(), &this_program()).starts_with("it does not match"));
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
    fn a_newer_glibc_and_small_pages_are_refused() {
        let bytes = this_program();
        let file = File::parse(&*bytes).unwrap();
        check_glibc(&file, (2, 999)).unwrap();
        let error = check_glibc(&file, (2, 2)).unwrap_err().to_string();
        assert!(error.starts_with("it needs GLIBC_2.") && error.ends_with("newer than glibc 2.2"), "{error}");
        assert!(check_pages(&file).unwrap_err().to_string().starts_with("it is aligned to 4096 bytes"));
    }
}
