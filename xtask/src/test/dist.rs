//! The slow checks: builds what `cargo xtask dist` ships, and uses every piece of it that can run here.

use super::Report;
use super::consumers::{self, User};
use super::emulation;
use crate::dist::{self, Options, Platform, branch};
use crate::tools::{self, Tools};

pub(super) fn test(tools: &Tools, report: &mut Report) {
    const BUILD: &str = "Release packages, built and linted";
    let Some(host) = Platform::host() else {
        return report.skip(BUILD, "no library is shipped for this machine");
    };
    // Linux for x64 builds for every platform and emulates two of them. Any other machine checks its own.
    let is_hub = host == Platform::LinuxX64;
    let mut platforms = if is_hub { Platform::ALL.to_vec() } else { vec![host] };
    if is_hub && tools::android_linker().is_err_and(|error| error.is::<tools::Missing>()) {
        platforms.retain(|&platform| platform != Platform::Android);
        report.skip("The Android library", "ANDROID_NDK_HOME is not set");
    }

    let has_unity = consumers::unity_host().is_some();
    let (packages, repository) = (dist::work_folder().join("packages"), dist::work_folder().join("upm.git"));
    let built = report.check(BUILD, || {
        branch::create_scratch_repository(&repository)?;
        let upm_repository = has_unity.then(|| repository.clone());
        dist::make(
            tools,
            &Options { platforms: Some(platforms), upm_repository, ..Options::default() },
            &packages,
        )
    });
    if !built {
        return report.skip("Using the packages", "they were not built");
    }

    let user = || User::new(tools, host, &packages);
    if has_unity {
        report.check("The Unity tarball under Mono", || user()?.unity_tarball());
        report.check("The Unity zip under Mono", || user()?.unity_zip());
        report.check("A clone of the upm branch under Mono", || user()?.unity_clone(&repository));
    } else {
        report.skip("The Unity package", consumers::NO_UNITY);
    }
    report.check("The NuGet package from a local feed", || user()?.nuget());
    report.check("CMake's find_package, shared and static", || user()?.cmake());
    if cfg!(unix) {
        report.check("pkg-config, shared and static", || user()?.pkg_config());
    }
    report.check("A Cargo dependency and cargo install, from git", || user()?.cargo());
    if is_hub {
        emulation::test(tools, report, &packages);
    }
}
