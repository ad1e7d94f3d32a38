//! The .NET SDK, and the few packages that the C# projects need besides it.
//!
//! Those packages normally come from NuGet. Where no feed can be reached, SDK 6 from conda-forge holds the same
//! files: the .NET Standard reference assemblies, and Roslyn 4.3, which is the compiler in Unity 2022.3.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::cache::{Cache, variable};
use super::packages::{self, Source};
use super::{Found, Missing, version_in};
use crate::process::CommandExt;
use crate::workspace;

const SDK_MAJOR: u32 = 10;
const SDK_SOURCES: [Source; 4] = [
    Source::Conda("dotnet-sdk=10.0"),
    Source::Apt("dotnet-sdk-10.0"),
    Source::Brew("dotnet"),
    Source::Winget("Microsoft.DotNet.SDK.10"),
];
const ASPNET_SOURCES: [Source; 2] =
    [Source::Conda("dotnet-aspnetcore=10.0"), Source::Apt("aspnetcore-runtime-10.0")];
const OLD_SDK: &str = "6.0.403";
const UNITY_ROSLYN: &str = "4.3.1";
const STANDARD_PACK: &str = "NETStandard.Library.Ref";
const STANDARD_VERSION: &str = "2.1.0";

/// Names of cache entries. Change a name when what it holds changes.
const OFFLINE_ENTRY: &str = "offline-references-1";
const NUGET_ENTRY: &str = "nuget-references-1";

const SETTINGS: [(&str, &str); 9] = [
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
    ("DOTNET_LTTNG", "0"),
    ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
    // These would go to the network on a build that needs nothing from it.
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
    ("DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK", "1"),
    ("NuGetAudit", "false"),
    // No build server outlives the command.
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("UseSharedCompilation", "false"),
];

pub(crate) struct Dotnet {
    program: PathBuf,
    from_conda: bool,
}

impl Dotnet {
    pub(super) fn find(cache: &Cache) -> Found<Self> {
        Self::listing(cache, "the .NET 10 SDK", &SDK_SOURCES, "--list-sdks", "")
    }

    pub(super) fn with_aspnet(cache: &Cache) -> Found<Self> {
        Self::listing(
            cache,
            "ASP.NET Core 10",
            &ASPNET_SOURCES,
            "--list-runtimes",
            "Microsoft.AspNetCore.App",
        )
    }

    /// The first `dotnet` whose `list` has a line for `item` with our major version.
    fn listing(cache: &Cache, tool: &'static str, sources: &[Source], list: &str, item: &str) -> Found<Self> {
        let has_item = |dotnet: &Self| {
            let listed = dotnet.command().arg(list).read().unwrap_or_default();
            listed
                .lines()
                .filter_map(|line| version_in(line.strip_prefix(item)?))
                .any(|(major, _)| major == SDK_MAJOR)
        };
        packages::provide(cache, tool, sources, |environment| {
            let found = packages::programs("dotnet", environment).into_iter();
            found.map(|program| Self { program, from_conda: environment.is_some() }).find(has_item)
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.program.parent().unwrap_or(&self.program)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.envs(SETTINGS);
        if self.from_conda {
            command.env("DOTNET_ROOT", self.folder());
        }
        command
    }

    /// Fetches one NuGet package from the user's feeds, and returns the folder that it is unpacked in.
    fn download(&self, folder: &Path, package: &str, version: &str) -> Result<PathBuf> {
        let item = format!("<PackageDownload Include=\"{package}\" Version=\"[{version}]\" />");
        let project = scratch_project(folder, &item)?;
        self.command().arg("restore").arg(project).arg("--packages").arg(folder).read()?;
        Ok(package_folder(folder, package, version))
    }
}

fn package_folder(folder: &Path, package: &str, version: &str) -> PathBuf {
    folder.join(package.to_lowercase()).join(version)
}

/// Writes a project for one of our own chores, shielded from the build settings of the folders above it.
fn scratch_project(parent: &Path, items: &str) -> Result<PathBuf> {
    let folder = parent.join("scratch");
    workspace::reset_folder(&folder)?;
    for shield in ["Directory.Build.props", "Directory.Build.targets"] {
        workspace::write(&folder.join(shield), "<Project />")?;
    }
    let project = folder.join("Scratch.csproj");
    let text = format!(
        "<Project Sdk=\"Microsoft.NET.Sdk\">
           <PropertyGroup>
             <OutputType>Exe</OutputType>
             <TargetFramework>net{SDK_MAJOR}.0</TargetFramework>
             <UseAppHost>false</UseAppHost>
           </PropertyGroup>
           <ItemGroup>{items}</ItemGroup>
         </Project>"
    );
    workspace::write(&project, &text)?;
    Ok(project)
}

/// Where the reference assemblies for .NET Standard and Roslyn come from.
pub(crate) enum References {
    /// The projects restore their own packages. The folder holds the .NET Standard pack.
    Nuget(PathBuf),
    /// The folder holds what was taken from SDK 6.
    Offline(PathBuf),
}

impl References {
    pub(super) fn find(cache: &Cache, dotnet: &Dotnet) -> Found<Self> {
        let cached = cache.get(OFFLINE_ENTRY).map(Self::Offline);
        if let Some(found) = cached.or_else(|| cache.get(NUGET_ENTRY).map(Self::Nuget)) {
            return Ok(found);
        }
        // Try first the source that supplied the SDK, since it is known to work here.
        let mut sources = [Self::from_nuget, Self::from_old_sdk];
        if dotnet.from_conda {
            sources.reverse();
        }
        let mut attempts = Vec::new();
        for source in sources {
            match source(cache, dotnet) {
                Ok(found) => return Ok(found),
                Err(error) => attempts.push(format!("{error:#}")),
            }
        }
        Err(Missing { tool: "micromamba (or a NuGet feed that can be reached)", attempts })
    }

    fn from_nuget(cache: &Cache, dotnet: &Dotnet) -> Result<Self> {
        let fill = |folder: &Path| dotnet.download(folder, STANDARD_PACK, STANDARD_VERSION).map(drop);
        cache.get_or_fill(NUGET_ENTRY, fill).map(Self::Nuget)
    }

    fn from_old_sdk(cache: &Cache, dotnet: &Dotnet) -> Result<Self> {
        let environment = packages::conda(cache, &format!("dotnet-sdk={OLD_SDK}"), &["--no-deps"])
            .context("there is no micromamba, mamba or conda on PATH")??;
        let old = ["lib/dotnet", "dotnet"].map(|folder| environment.join(folder));
        let old =
            old.iter().find(|folder| folder.exists()).context("conda-forge's SDK 6 has a new layout")?;
        cache.get_or_fill(OFFLINE_ENTRY, |folder| take_from_old_sdk(dotnet, old, folder)).map(Self::Offline)
    }

    /// The variables through which MSBuild and the projects find these references.
    pub(crate) fn environment(&self) -> Vec<(&'static str, PathBuf)> {
        match self {
            Self::Nuget(_) => Vec::new(),
            // The SDK looks for targeting packs under each of these roots before it asks NuGet.
            Self::Offline(folder) => {
                vec![
                    ("DOTNETSDK_WORKLOAD_PACK_ROOTS", folder.clone()),
                    ("ROSLYN_REFS", folder.join("roslyn")),
                ]
            }
        }
    }

    pub(super) fn unity_compiler<'a>(&self, cache: &Cache, dotnet: &'a Dotnet) -> Found<UnityCompiler<'a>> {
        const TOOLSET: &str = "Microsoft.Net.Compilers.Toolset";
        let (compiler, pack) = match self {
            Self::Offline(folder) => {
                (folder.join("bincore"), folder.join("packs").join(STANDARD_PACK).join(STANDARD_VERSION))
            }
            Self::Nuget(folder) => {
                let download = |folder: &Path| dotnet.download(folder, TOOLSET, UNITY_ROSLYN).map(drop);
                let toolset = cache
                    .get_or_fill(&format!("roslyn-{UNITY_ROSLYN}"), download)
                    .map_err(|error| Missing::after("Roslyn 4.3 from NuGet", &error))?;
                // The folder under tasks/ is named after a framework, which differs between releases.
                let tasks =
                    workspace::entries(&package_folder(&toolset, TOOLSET, UNITY_ROSLYN).join("tasks"));
                let compiler = tasks.iter().map(|folder| folder.join("bincore")).find(|f| f.exists());
                let compiler =
                    compiler.ok_or(Missing { tool: "Roslyn 4.3 for .NET", attempts: Vec::new() })?;
                (compiler, package_folder(folder, STANDARD_PACK, STANDARD_VERSION))
            }
        };
        let standard = pack.join("ref").join("netstandard2.1").join("netstandard.dll");
        Ok(UnityCompiler { dotnet, compiler: compiler.join("csc.dll"), standard })
    }
}

fn take_from_old_sdk(dotnet: &Dotnet, old: &Path, folder: &Path) -> Result<()> {
    let sdk = old.join("sdk").join(OLD_SDK);
    workspace::copy_into(&old.join("packs").join(STANDARD_PACK), &folder.join("packs"))?;
    let compiler = workspace::copy_into(&sdk.join("Roslyn").join("bincore"), folder)?;

    let runtime_pack = workspace::entries(&old.join("packs/Microsoft.NETCore.App.Ref")).pop();
    let roslyn = folder.join("roslyn");
    for assembly in [
        sdk.join("ref/netstandard.dll"),
        compiler.join("Microsoft.CodeAnalysis.dll"),
        compiler.join("Microsoft.CodeAnalysis.CSharp.dll"),
        runtime_pack
            .context("SDK 6 has no reference pack")?
            .join("ref/net6.0/System.Collections.Immutable.dll"),
    ] {
        workspace::copy_into(&assembly, &roslyn)?;
    }

    let project = scratch_project(folder, "")?;
    workspace::write(&project.with_file_name("Facades.cs"), include_str!("Facades.cs"))?;
    dotnet.command().arg("run").arg("--project").arg(project).arg("--").arg(roslyn).read().map(drop)
}

/// The C# compiler of the oldest Unity that Tickstone supports.
pub(crate) struct UnityCompiler<'a> {
    dotnet: &'a Dotnet,
    compiler: PathBuf,
    standard: PathBuf,
}

impl UnityCompiler<'_> {
    /// The compiler, set to C# 9 on .NET Standard 2.1 as it is in Unity.
    pub(crate) fn command(&self) -> Command {
        let mut command = self.dotnet.command();
        command.args(["exec", "--roll-forward", "Major"]).arg(&self.compiler);
        command.args(["-nologo", "-noconfig", "-nostdlib", "-langversion:9.0", "-optimize", "-warnaserror"]);
        command.arg("-nullable:enable");
        // The second lets code use a library that was built for the .NET Framework, as Unity's own shims do.
        let assemblies = [self.standard.clone(), self.standard.with_file_name("mscorlib.dll")];
        command.args(assemblies.map(|assembly| format!("-reference:{}", assembly.display())));
        command
    }
}

/// NUnit 2.6 from Debian, for machines without NuGet. Where that cannot be had, the projects restore it.
pub(crate) struct Nunit(Option<PathBuf>);

impl Nunit {
    pub(super) fn find(cache: &Cache) -> Self {
        const ASSEMBLY: &str = "usr/lib/cli/nunit.framework-2.6.3/nunit.framework.dll";
        let installed = || Some(Path::new("/").join(ASSEMBLY)).filter(|file| file.exists());
        let unpacked = || match packages::unpack_debian(cache, "libnunit-framework2.6.3-cil")? {
            Ok(folder) => Some(folder.join(ASSEMBLY)),
            Err(error) => {
                eprintln!("note: NUnit will come from NuGet, because {error:#}");
                None
            }
        };
        let without_nuget = || cache.get(NUGET_ENTRY).is_none().then(unpacked).flatten();
        Self(variable("NUNIT_FRAMEWORK").or_else(installed).or_else(without_nuget))
    }

    pub(crate) fn environment(&self) -> Option<(&'static str, &Path)> {
        Some(("NUNIT_FRAMEWORK", self.0.as_deref()?))
    }
}
