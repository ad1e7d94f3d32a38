//! The C# assemblies that are shipped built: the generator, and for NuGet the runtime.

use std::path::PathBuf;

use anyhow::Result;

use super::{Bundle, VERSION, work_folder};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::{csharp, workspace};

pub(crate) struct Assemblies {
    pub(super) runtime: PathBuf,
    pub(super) generator: PathBuf,
}

impl Assemblies {
    /// They are built apart from the tests' copies, which have no version and name the builder's folders.
    pub(crate) fn build(tools: &Tools) -> Result<Self> {
        let (root, folder) = (workspace::root(), work_folder().join("dotnet"));
        let mut build = csharp::sdk(tools)?;
        build.arg("build").arg(root.join("bindings/csharp/Tickstone/Tickstone.csproj"));
        build.args([
            "--configuration",
            "Release",
            "--verbosity",
            "quiet",
            "--tl:off",
            "-p:RunAnalyzers=false",
        ]);
        build.arg(format!("-p:Version={VERSION}")).arg(format!("-p:ArtifactsPath={}", folder.display()));
        build.arg(format!("-p:PathMap={}=tickstone%2C{}=build", root.display(), folder.display())).read()?;
        Ok(Self {
            runtime: folder.join("bin/Tickstone/release/Tickstone.Runtime.dll"),
            generator: folder.join("bin/Tickstone.Generator/release/Tickstone.Generator.dll"),
        })
    }

    pub(super) fn symbols(&self) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        bundle.add_file("dotnet/Tickstone.Runtime.pdb", &self.runtime.with_extension("pdb"))?;
        Ok(bundle)
    }
}
