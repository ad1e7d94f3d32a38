//! Builds one platform's libraries, and lays them out as `Binaries`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::binaries::{self, Binaries};
use super::platform::{Edition, GLIBC, Platform};
use super::{library, work_folder};
use crate::process::CommandExt;
use crate::tools::{self, Llvm, Rust, Tools};
use crate::workspace;

/// Builds into `parent`, in a folder that is named after the platform.
pub(super) fn build(tools: &Tools, platform: Platform, parent: &Path) -> Result<Binaries> {
    let linker = Linker::for_platform(tools, platform)?;
    let is_msvc = platform == Platform::Windows && cfg!(windows);
    let llvm = if is_msvc { None } else { Some(tools.llvm()?) };
    Binaries::create(platform, parent.join(platform.name()), |folder| {
        let compile_all = |edition| {
            let compile = |target: &&str| compile(tools, platform, target, &linker, edition);
            platform.targets().iter().map(compile).collect::<Result<Vec<_>>>()
        };
        if let (Some(llvm), true) = (llvm, platform.has_two_editions()) {
            let symbols = folder.join(binaries::SYMBOLS).join(binaries::PLUGIN);
            workspace::create_folder(&symbols)?;
            let outputs = compile_all(Edition::Client)?;
            Layout { llvm, platform, outputs: &outputs, folder }.shared(binaries::PLUGIN, &symbols)?;
        }
        let outputs = compile_all(platform.edition())?;
        workspace::copy_into(&outputs[0].join(binaries::SYSTEM_LIBRARIES), folder)?;
        match llvm {
            Some(llvm) => Layout { llvm, platform, outputs: &outputs, folder }.write(),
            None => lay_out_msvc(&outputs[0], folder),
        }
    })
}

enum Linker {
    /// The one that Rust chooses.
    Default,
    Zig,
    /// Rust's own copy of LLD, with an SDK for macOS. Zig's linker would export more than it is told to.
    Lld(PathBuf),
    Program(PathBuf),
}

impl Linker {
    fn for_platform(tools: &Tools, platform: Platform) -> Result<Self> {
        Ok(match platform {
            Platform::Ios => Self::Default,
            Platform::Windows | Platform::Macos if Platform::host() == Some(platform) => Self::Default,
            Platform::LinuxX64 | Platform::LinuxArm64 => tools.zig().map(|_| Self::Zig)?,
            Platform::Macos => Self::Lld(tools.macos_sdk()?),
            Platform::Windows => Self::Program(tools.mingw()?),
            Platform::Android => Self::Program(tools::android_linker()?),
        })
    }
}

/// Returns the folder of Cargo's output.
fn compile(
    tools: &Tools,
    platform: Platform,
    target: &str,
    linker: &Linker,
    edition: Edition,
) -> Result<PathBuf> {
    let rust = tools.rust(target)?;
    // Building the standard library changes what build scripts see, which would make the other targets stale.
    let mut cargo_folder = work_folder().join(if rust.builds_std() { "cargo-with-std" } else { "cargo" });
    // Both editions have one file name, so each would make the other stale.
    cargo_folder.extend((edition != platform.edition()).then_some(binaries::PLUGIN));
    let output = cargo_folder.join(target).join("dist");
    let driver = if let Linker::Zig = linker { Some(tools.zig()?.cargo()) } else { None };
    let mut cargo = rust.cargo_rustc(driver);
    cargo.args(["--locked", "--package", "tickstone", "--lib", "--profile", "dist", "--target"]);
    cargo.arg(match platform {
        Platform::LinuxX64 | Platform::LinuxArm64 => format!("{target}.{}.{}", GLIBC.0, GLIBC.1),
        _ => target.to_owned(),
    });
    cargo.args(feature_flags(edition)?);
    // Cargo leaves out link-time optimisation for a crate that is also built as an rlib.
    cargo.args(["--crate-type", if platform == Platform::Ios { "staticlib" } else { "cdylib,staticlib" }]);
    cargo.arg("--target-dir").arg(cargo_folder);
    // This also sets aside the user's own flags, such as `target-cpu=native`.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", common_flags(&rust, target)?.join("\x1f"));
    // The oldest that Unity 2022.3 builds for.
    cargo.env("IPHONEOS_DEPLOYMENT_TARGET", "12.0");
    cargo.env("MACOSX_DEPLOYMENT_TARGET", if target == "x86_64-apple-darwin" { "10.14" } else { "11.0" });

    if let Linker::Lld(_) = linker {
        compile_c_for_macos(tools, target, &mut cargo)?;
    }

    let system_libraries = output.join(binaries::SYSTEM_LIBRARIES);
    cargo.arg("--").arg(format!("--print=native-static-libs={}", system_libraries.display()));
    cargo.args(link_flags(platform));
    match linker {
        Linker::Default | Linker::Zig => &mut cargo,
        Linker::Lld(sdk) => cargo.env("SDKROOT", sdk).arg("-Clinker=rust-lld"),
        Linker::Program(program) => cargo.arg(format!("-Clinker={}", program.display())),
    }
    .run()?;
    Ok(output)
}

fn feature_flags(edition: Edition) -> Result<Vec<String>> {
    Ok(match edition {
        Edition::Client => Vec::new(),
        Edition::Server => vec![workspace::SERVER_FEATURES.to_owned()],
        Edition::Phone => {
            let manifest = workspace::read_text(&workspace::root().join("Cargo.toml"))?;
            let list = manifest.split_once("\ndefault = [").and_then(|(_, rest)| rest.split_once(']'));
            let names = list.context("Cargo.toml has no default features")?.0.split('"').skip(1).step_by(2);
            let kept: Vec<_> = names.filter(|&name| name != "sqlite").collect();
            vec!["--no-default-features".to_owned(), format!("--features={}", kept.join(","))]
        }
    })
}

/// SQLite is C, and away from a Mac only Zig has the headers for it.
fn compile_c_for_macos(tools: &Tools, target: &str, cargo: &mut Command) -> Result<()> {
    let system = if target == "x86_64-apple-darwin" { "x86_64-macos.10.14" } else { "aarch64-macos.11.0" };
    let (zig, archiver) = (tools.zig()?.command(), tools.llvm()?.command("llvm-ar"));
    // For this target alone: the build scripts are still built for this machine.
    let name = |variable: &str| format!("{variable}_{}", target.replace('-', "_"));
    cargo
        .env(name("CC"), format!("{} cc", zig.get_program().display()))
        .env(name("AR"), archiver.get_program());
    // Zig does not know the names that the `cc` crate would give to the targets.
    cargo
        .env("CRATE_CC_NO_DEFAULTS", "1")
        .env(name("CFLAGS"), format!("-target {system} -O2 -g0 -fno-sanitize=undefined"));
    Ok(())
}

/// The flags for every crate. They keep the builder's folders out of panic messages and debug symbols.
fn common_flags(rust: &Rust, target: &str) -> Result<Vec<String>> {
    let sysroot = PathBuf::from(rust.rustc().args(["--print", "sysroot"]).read()?.trim());
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = workspace::entries(&cargo_home.context("there is no home folder")?.join("registry/src"));
    let mut places = vec![(workspace::root(), "tickstone"), (sysroot.join("lib/rustlib/src/rust"), "rust")];
    places.extend(registries.into_iter().map(|folder| (folder, "crates")));

    let remap = |(folder, name): (PathBuf, _)| format!("--remap-path-prefix={}={name}", folder.display());
    let mut flags: Vec<_> = places.into_iter().map(remap).collect();
    // Players then need no Visual C++ redistributable.
    flags.extend(target.ends_with("msvc").then(|| "-Ctarget-feature=+crt-static".to_owned()));
    Ok(flags)
}

fn link_flags(platform: Platform) -> &'static [&'static str] {
    const SONAME: &str = "-Clink-arg=-Wl,-soname,libtickstone.so";
    match platform {
        Platform::LinuxX64 | Platform::LinuxArm64 => &[SONAME],
        Platform::Android => &[SONAME, "-Clink-arg=-Wl,-z,max-page-size=16384"],
        Platform::Macos => &["-Clink-args=-install_name @rpath/libtickstone.dylib"],
        Platform::Windows | Platform::Ios => &[],
    }
}

/// Microsoft's linker has already put the symbols in a file of their own.
fn lay_out_msvc(output: &Path, folder: &Path) -> Result<()> {
    for (file, place) in [
        (Platform::Windows.library(), "bin"),
        (binaries::IMPORT_LIBRARY, "lib"),
        (binaries::MSVC_STATIC_LIBRARY, "lib"),
        ("tickstone.pdb", binaries::SYMBOLS),
    ] {
        workspace::copy_into(&output.join(file), &folder.join(place))?;
    }
    Ok(())
}

/// Takes the libraries from Cargo's output, and moves their debug symbols out of them.
struct Layout<'a> {
    llvm: &'a Llvm,
    platform: Platform,
    /// One folder for each processor.
    outputs: &'a [PathBuf],
    folder: &'a Path,
}

impl Layout<'_> {
    fn write(&self) -> Result<()> {
        let symbols = self.folder.join(binaries::SYMBOLS);
        workspace::create_folder(&symbols)?;
        match self.platform {
            // An app's own symbols are made from those of its static libraries.
            Platform::Ios => drop(self.take(binaries::STATIC_LIBRARY, binaries::SYMBOLS)?),
            Platform::Macos => self.shared_for_macos(&symbols)?,
            Platform::Windows => self.shared("bin", &symbols).and_then(|()| self.import_libraries())?,
            _ => self.shared("lib", &symbols)?,
        }
        self.static_library()
    }

    fn static_library(&self) -> Result<()> {
        // Rust leaves bitcode in its runtime's objects, which an older linker refuses to read.
        let bitcode = [".llvmbc", ".llvmcmd", "__LLVM,__bitcode", "__LLVM,__cmdline"];
        let bitcode = bitcode.map(|section| format!("--remove-section={section}"));
        let stripped = format!("stripped/{}", binaries::STATIC_LIBRARY);
        for output in self.outputs {
            let copy =
                workspace::copy_into(&output.join(binaries::STATIC_LIBRARY), &output.join("stripped"))?;
            self.objcopy().arg("--strip-debug").args(&bitcode).arg(copy).run()?;
        }
        self.take(&stripped, "lib").map(drop)
    }

    /// Copies a file of Cargo's output, joining the processors' copies into one if there are several.
    fn take(&self, file: &str, place: &str) -> Result<PathBuf> {
        let folder = self.folder.join(place);
        if let [output] = self.outputs {
            return workspace::copy_into(&output.join(file), &folder);
        }
        workspace::create_folder(&folder)?;
        let mut lipo = self.llvm.command("llvm-lipo");
        lipo.arg("-create").args(self.outputs.iter().map(|output| output.join(file)));
        let joined = folder.join(Path::new(file).file_name().unwrap_or_default());
        lipo.arg("-output").arg(&joined).run()?;
        Ok(joined)
    }

    fn shared(&self, place: &str, symbols: &Path) -> Result<()> {
        let library = self.take(self.platform.library(), place)?;
        let debug = symbols.join(format!("{}.debug", self.platform.library()));
        self.objcopy().arg("--only-keep-debug").arg(&library).arg(&debug).run()?;
        let link = format!("--add-gnu-debuglink={}", debug.display());
        self.objcopy().args(["--strip-all", &link]).arg(library).run()
    }

    /// One symbol bundle for each processor: dsymutil cannot join them without Apple's own lipo.
    fn shared_for_macos(&self, symbols: &Path) -> Result<()> {
        for (output, target) in self.outputs.iter().zip(self.platform.targets()) {
            let mut dsymutil = self.llvm.command("dsymutil");
            dsymutil.arg(output.join(self.platform.library()));
            dsymutil.arg("-o").arg(symbols.join(format!("{target}.dSYM"))).run()?;
        }
        let library = self.take(self.platform.library(), "lib")?;
        self.objcopy().args(["--strip-debug", "--discard-all"]).arg(library).run()
    }

    /// MinGW's own import library, and one in Microsoft's format.
    fn import_libraries(&self) -> Result<()> {
        self.take("libtickstone.dll.a", "lib")?;
        let names: Vec<_> = library::declared_functions()?.into_iter().collect();
        let definition = self.outputs[0].join("tickstone.def");
        workspace::write(&definition, &format!("LIBRARY tickstone.dll\nEXPORTS\n{}\n", names.join("\n")))?;
        let mut dlltool = self.llvm.command("llvm-dlltool");
        dlltool.args(["-m", "i386:x86-64", "-d"]).arg(definition);
        dlltool.arg("-l").arg(self.folder.join("lib").join(binaries::IMPORT_LIBRARY)).run()
    }

    fn objcopy(&self) -> Command {
        self.llvm.command("llvm-objcopy")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phones_have_the_service_but_no_c_and_only_servers_have_postgres() {
        for (edition, crates) in [
            (Edition::Phone, [true, false, false]),
            (Edition::Client, [true, true, false]),
            (Edition::Server, [true, true, true]),
        ] {
            let mut tree = workspace::cargo();
            tree.args(["tree", "--package", "tickstone", "--edges", "normal", "--prefix", "none"]);
            let tree = tree.args(feature_flags(edition).unwrap()).arg("--format={p} {f}").read().unwrap();
            let has = |name| tree.lines().any(|line| line.starts_with(name));
            let has_service = tree.lines().next().unwrap().rsplit(' ').next().unwrap().contains("service");
            assert_eq!([has_service, has("libsqlite3-sys "), has("postgres ")], crates);
        }
    }
}
