//! Compiles the peer's side, against the Recast and Detour that are installed.

fn main() {
    #[cfg(feature = "peers")]
    {
        println!("cargo::rerun-if-changed=src/detour.cpp");
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").file("src/detour.cpp");
        if let Err(error) = build.try_compile("peer") {
            panic!(
                "{error}\nThis benchmark needs Recast and Detour. On Debian: apt-get install librecast-dev"
            );
        }
        for library in ["Recast", "Detour", "DetourCrowd"] {
            println!("cargo::rustc-link-lib={library}");
        }
    }
}
