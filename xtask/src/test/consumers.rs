//! Uses each package as its documentation says, from an empty folder outside the checkout.
//!
//! The programs are in packaging/consumers. Each one replicates a world over loopback UDP.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::dist::branch::{self, Branch, git};
use crate::dist::{self, Bundle, Platform, VERSION, unity};
use crate::process::CommandExt;
use crate::tools::Tools;
use crate::workspace;

pub(super) const NO_UNITY: &str = "Unity has no library for this machine";

/// This machine's platform, if the Unity package has a library for it.
pub(super) fn unity_host() -> Option<Platform> {
    Platform::host().filter(|&host| unity::plugin_path(host).is_some())
}

pub(super) fn source(name: &str) -> PathBuf {
    workspace::root().join("packaging/consumers").join(name)
}

/// Runs a built program and returns what it prints. Cargo's search path would lead it to the development library.
pub(super) fn start(program: &mut Command) -> Result<String> {
    let printed = program.env_remove("LD_LIBRARY_PATH").env_remove("DYLD_FALLBACK_LIBRARY_PATH").read()?;
    eprint!("{printed}");
    Ok(printed)
}

pub(super) fn replicates(program: &mut Command) -> Result<()> {
    ensure!(start(program)?.trim() == "100 crates arrived", "the program did not replicate its world");
    Ok(())
}

/// Someone who has the packages and an empty folder.
pub(super) struct User<'a> {
    tools: &'a Tools,
    platform: Platform,
    packages: &'a Path,
    home: TempDir,
}

impl<'a> User<'a> {
    pub(super) fn new(tools: &'a Tools, platform: Platform, packages: &'a Path) -> Result<Self> {
        let home = TempDir::with_prefix("tickstone-user-").context("cannot create a temporary folder")?;
        Ok(Self { tools, platform, packages, home })
    }

    pub(super) fn unity_tarball(&self) -> Result<()> {
        self.unpack(&unity::tarball_name())?;
        self.run_under_mono(unity::TARBALL_FOLDER)
    }

    pub(super) fn unity_zip(&self) -> Result<()> {
        self.unpack(&unity::zip_name())?;
        self.run_under_mono(unity::ASSETS_FOLDER)
    }

    pub(super) fn unity_clone(&self, repository: &Path) -> Result<()> {
        let mut clone = git(self.home.path());
        clone.args([
            "clone",
            "--config",
            "core.autocrlf=true",
            "--branch",
            unity::BRANCH,
            &url(repository),
            "clone",
        ]);
        clone.read()?;
        let tarball = Bundle::read_archive(&self.packages.join(unity::tarball_name()))?;
        for (path, content) in tarball.below(unity::TARBALL_FOLDER).files() {
            let cloned = workspace::read(&self.path("clone").join(path))?;
            ensure!(cloned == content, "{path} differs between the branch and the tarball");
        }
        self.run_under_mono("clone")
    }

    /// Compiles the package's engine-free assembly and then a user's script, with Unity's compiler.
    fn run_under_mono(&self, package: &str) -> Result<()> {
        let (package, compiler) = (self.path(package), self.tools.unity_compiler()?);
        let compile = |arguments: [&str; 3]| {
            let mut command = compiler.command();
            command.current_dir(&self.home).args(arguments);
            command.arg(format!("-analyzer:{}", package.join(unity::GENERATOR).display()));
            command
        };
        let scripts = workspace::files(&package.join(crate::unity_package::CORE), "cs");
        compile(["-target:library", "-unsafe", "-out:Tickstone.Runtime.dll"]).args(scripts).read()?;
        let script = self.copy("Replicate.cs")?;
        compile(["-target:exe", "-reference:Tickstone.Runtime.dll", "-out:Game.exe"]).arg(script).read()?;
        let plugin = unity::plugin_path(self.platform).context(NO_UNITY)?;
        workspace::copy_into(&package.join(plugin), self.home.path())?;
        replicates(self.tools.mono()?.command().arg(self.path("Game.exe")))
    }

    pub(super) fn nuget(&self) -> Result<()> {
        let feed = self.packages.display();
        let sources =
            format!("<packageSources><clear /><add key=\"local\" value=\"{feed}\" /></packageSources>");
        workspace::write(&self.path("NuGet.config"), &format!("<configuration>{sources}</configuration>"))?;
        let sdk = self.tools.dotnet()?;
        let dotnet = |line: &str| {
            let mut command = sdk.command();
            // The user's own store would keep this build for every later one of the same version.
            command
                .current_dir(&self.home)
                .env("NUGET_PACKAGES", self.path("store"))
                .env("UseAppHost", "false");
            command.args(line.split(' '));
            command
        };
        dotnet("new console --output Server --no-update-check").read()?;
        workspace::write(&self.path("Server/Program.cs"), &workspace::read(&source("Replicate.cs"))?)?;
        dotnet(&format!("add Server package Tickstone --version {VERSION}")).read()?;
        dotnet("publish Server -warnaserror --output published").read()?;
        replicates(&mut dotnet("published/Server.dll"))
    }

    pub(super) fn cmake(&self) -> Result<()> {
        let (cmake, prefix, build) = (self.tools.cmake()?, self.unpack_c_archive()?, self.path("build"));
        self.copy("CMakeLists.txt")?;
        self.copy("replicate.cpp")?;
        let mut configure = cmake.command();
        configure
            .arg("-S")
            .arg(self.home.path())
            .arg("-B")
            .arg(&build)
            .arg(format!("-DWANTED_VERSION={VERSION}"));
        configure.arg(format!("-DCMAKE_PREFIX_PATH={}", prefix.display())).read()?;
        cmake.command().arg("--build").arg(&build).arg("--parallel").read()?;

        replicates(&mut Command::new(build.join(format!("with_shared{EXE_SUFFIX}"))))?;
        std::fs::remove_dir_all(&prefix)?;
        replicates(&mut Command::new(build.join(format!("with_static{EXE_SUFFIX}"))))
    }

    pub(super) fn pkg_config(&self) -> Result<()> {
        let (prefix, source) = (self.unpack_c_archive()?, self.copy("replicate.cpp")?);
        let compile = |package: &str, extra: &[String]| {
            let mut query = Command::new(self.tools.pkg_config()?);
            query.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).args(["--cflags", "--libs", package]);
            let mut compiler = Command::new("c++");
            compiler.arg("-std=c++17").arg(&source).args(query.read()?.split_whitespace()).args(extra);
            compiler.arg("-o").arg(self.path(package)).read()?;
            replicates(&mut Command::new(self.path(package)))
        };
        compile("tickstone", &[format!("-Wl,-rpath,{}", prefix.join("lib").display())])?;
        compile("tickstone-static", &[])
    }

    pub(super) fn cargo(&self) -> Result<()> {
        let url = url(&publish_work_tree()?);
        let cargo = |folder: &str, line: &str| {
            let mut command = workspace::cargo();
            command.current_dir(self.path(folder)).env("CARGO_TARGET_DIR", dist::work_folder().join("users"));
            command.args(line.split(' '));
            command
        };
        cargo("", "new --vcs none game").read()?;
        workspace::write(&self.path("game/src/main.rs"), &workspace::read(&source("replicate.rs"))?)?;
        cargo("game", "add tickstone --git").arg(&url).read()?;
        replicates(&mut cargo("game", "run --quiet"))?;
        cargo("game", "clippy --quiet -- --deny warnings").read()?;

        cargo("", "install --debug --locked --root installed tickstone-cli --git").arg(&url).read()?;
        let tool = |line: &str| {
            Command::new(self.path("installed/bin/tickstone"))
                .current_dir(&self.home)
                .args(line.split(' '))
                .read()
        };
        tool("token key server.key")?;
        let token = tool("token new --key server.key --client 42 --address 127.0.0.1:7777")?;
        let described = tool(&format!("token info {}", token.trim()))?;
        ensure!(
            described.contains("127.0.0.1:7777"),
            "the installed tool describes its token as\n{described}"
        );
        Ok(())
    }

    /// Returns the installation prefix.
    pub(super) fn unpack_c_archive(&self) -> Result<PathBuf> {
        self.unpack(&dist::c_archive_name(self.platform))?;
        Ok(self.path(&dist::c_folder_name(self.platform)))
    }

    /// With CMake's unpacker, which shares no code with what packed it.
    fn unpack(&self, archive: &str) -> Result<()> {
        let mut cmake = self.tools.cmake()?.command();
        cmake
            .current_dir(&self.home)
            .args(["-E", "tar", "xf"])
            .arg(self.packages.join(archive))
            .read()
            .map(drop)
    }

    fn copy(&self, name: &str) -> Result<PathBuf> {
        workspace::copy_into(&source(name), self.home.path())
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }
}

/// A repository of the work tree as it is now, so that the check sees what is not committed yet.
fn publish_work_tree() -> Result<PathBuf> {
    let (root, mut files) = (workspace::root(), Bundle::default());
    let listed = git(&root).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).read()?;
    for path in listed.split('\0').filter(|path| root.join(path).is_file()) {
        files.add_file(path, &root.join(path))?;
    }
    // Always in one place, since Cargo keeps a copy of each URL.
    let repository = dist::work_folder().join("source.git");
    branch::create_scratch_repository(&repository)?;
    Branch::open(&repository, "main")?.commit(&files, "The work tree")?;
    Ok(repository)
}

fn url(repository: &Path) -> String {
    format!("file:///{}", repository.to_string_lossy().replace('\\', "/").trim_start_matches('/'))
}
