//! `cargo xtask dist`: builds the library for every platform that it can, and packs it for each kind of user.
//!
//! `native` makes a platform's `Binaries`, and `managed` the C# assemblies. `unity`, `nuget` and `c_archive`
//! each lay those out as a `Bundle`, which becomes an archive or, through `branch`, a commit. `library` and
//! `lint` refuse what is unfit to ship.

mod binaries;
pub(crate) mod branch;
mod bundle;
mod c_archive;
pub(crate) mod library;
pub(crate) mod lint;
pub(crate) mod managed;
mod meta;
mod native;
pub(crate) mod notices;
mod nuget;
mod options;
mod platform;
pub(crate) mod unity;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use self::binaries::Binaries;
use self::branch::Branch;
pub(crate) use self::bundle::Bundle;
pub(crate) use self::c_archive::{file_name as c_archive_name, folder_name as c_folder_name};
use self::library::Grade;
use self::managed::Assemblies;
pub(crate) use self::options::Options;
pub(crate) use self::platform::Platform;
use crate::tools::{Missing, Tools};
use crate::workspace;

/// The workspace's version, which every package has.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn run(tools: &Tools, arguments: &[OsString]) -> Result<ExitCode> {
    if arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        println!("{}", options::USAGE);
    } else {
        make(tools, &Options::parse(arguments)?, &workspace::root().join("dist"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Where builds are kept between runs.
pub(crate) fn work_folder() -> PathBuf {
    workspace::target().join("dist")
}

/// Writes the packages into `output`, and prints what was built.
pub(crate) fn make(tools: &Tools, options: &Options, output: &Path) -> Result<()> {
    // What can be refused is refused before the long builds.
    let branch = options.upm_repository.as_deref().map(|it| Branch::open(it, unity::BRANCH)).transpose()?;
    if options.binaries_to.is_none() {
        unity::sources()?;
    }

    let mut summary = Vec::new();
    let outcome = gather(tools, options, &mut summary).and_then(|binaries| {
        if options.binaries_to.is_none() {
            pack(tools, &binaries, branch.as_ref(), output, &mut summary)?;
        }
        Ok(())
    });
    if !summary.is_empty() {
        println!("\n{}", summary.join("\n"));
    }
    outcome
}

/// A platform whose tools are missing is left out, unless it was asked for by name.
fn gather(tools: &Tools, options: &Options, summary: &mut Vec<String>) -> Result<Vec<Binaries>> {
    let platforms = match (&options.platforms, &options.binaries_from) {
        (Some(named), _) => named.clone(),
        (None, Some(folder)) => Binaries::platforms_in(folder)?,
        (None, None) => Platform::ALL.to_vec(),
    };
    let parent = options.binaries_to.clone().unwrap_or_else(|| work_folder().join("binaries"));
    let (mut gathered, mut failed) = (Vec::new(), Vec::new());
    for platform in platforms {
        let name = platform.name();
        eprintln!("\n== {name}");
        let outcome = match &options.binaries_from {
            Some(folder) => Binaries::open(platform, folder.join(name)),
            None => native::build(tools, platform, &parent),
        };
        match outcome {
            Ok(binaries) => {
                summary.push(format!("ok         {name}"));
                gathered.push(binaries);
            }
            Err(error) => {
                eprintln!("{error:#}");
                let is_optional = error.is::<Missing>() && options.platforms.is_none();
                let reason = format!("{error:#}").lines().next().unwrap_or_default().to_owned();
                summary.push(format!(
                    "{:<11}{name}: {reason}",
                    if is_optional { "NOT BUILT" } else { "FAILED" }
                ));
                failed.extend((!is_optional).then_some(name));
            }
        }
    }
    ensure!(failed.is_empty(), "nothing was packed, because {} failed", failed.join(", "));
    ensure!(!gathered.is_empty(), "no platform could be built");
    Ok(gathered)
}

fn pack(
    tools: &Tools,
    binaries: &[Binaries],
    branch: Option<&Branch>,
    output: &Path,
    summary: &mut Vec<String>,
) -> Result<()> {
    eprintln!("\n== Packages");
    let assemblies = Assemblies::build(tools)?;
    let legal = notices::legal_files()?;
    let libraries: Vec<_> = binaries.iter().map(|built| (built.platform, built.library())).collect();
    let plugins: Vec<_> = binaries.iter().map(|built| (built.platform, built.plugin())).collect();
    let staging = work_folder().join("staging");
    workspace::reset_folder(&staging)?;

    let has_plugin = binaries.iter().any(|built| unity::plugin_path(built.platform).is_some());
    let package = has_plugin.then(|| unity::package(&assemblies, &plugins, &legal)).transpose()?;
    match &package {
        Some(package) => unity::write_archives(package, Grade::Release, &staging)?,
        None => summary.push("NOT BUILT  the Unity package: none of its platforms was built".to_owned()),
    }
    if !nuget::pack(tools, &assemblies, &libraries, &legal, &staging)? {
        summary.push("NOT BUILT  the NuGet package: none of its platforms was built".to_owned());
    }
    let mut symbols = assemblies.symbols()?;
    for built in binaries {
        c_archive::write(built, &legal, &staging)?;
        symbols.add_folder(built.platform.name(), &built.symbols())?;
    }
    let name = format!("tickstone-{VERSION}-symbols");
    symbols.inside(&name).write_archive(&staging.join(format!("{name}.tar.gz")))?;

    deliver(&staging, output, summary)?;
    if let Some(branch) = branch {
        let package = package.context("there is no Unity package to commit")?;
        summary.push(unity::commit(&package, branch)?);
    }
    Ok(())
}

/// Replaces this version's packages, so that those in the folder are all from one run. Other files stay.
fn deliver(staging: &Path, output: &Path, summary: &mut Vec<String>) -> Result<()> {
    for stale in Platform::ALL
        .map(c_archive_name)
        .into_iter()
        .chain(unity::archive_names())
        .chain([nuget::file_name()])
    {
        let file = output.join(stale);
        if file.exists() {
            fs::remove_file(&file).with_context(|| format!("cannot replace {}", file.display()))?;
        }
    }
    for file in workspace::entries(staging) {
        let copy = workspace::copy_into(&file, output)?;
        let megabytes = fs::metadata(&copy)?.len() as f64 / 1e6;
        summary.push(format!("{megabytes:>6.2} MB  {}", workspace::relative(&copy, &workspace::root())));
    }
    Ok(())
}

/// A file of packaging/, with each `@NAME@` replaced. `@VERSION@` is always known.
fn template(path: &str, values: &[(&str, &str)]) -> Result<String> {
    let text = workspace::read_text(&workspace::root().join("packaging").join(path))?;
    let values = values.iter().chain(&[("VERSION", VERSION)]);
    Ok(values.fold(text, |text, (name, value)| text.replace(&format!("@{name}@"), value)))
}
