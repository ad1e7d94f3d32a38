//! A PostgreSQL server of the tests' own, on loopback.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Cluster {
    pub folder: PathBuf,
    port: u16,
    /// Stops the server and deletes the folder when its input closes, as it does even if the tests are killed.
    janitor: Child,
}

fn is_root() -> bool {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

fn program(name: &str) -> PathBuf {
    let folder = std::env::var_os("TICKSTONE_POSTGRES");
    PathBuf::from(folder.expect("run `cargo xtask test rust`, or set TICKSTONE_POSTGRES to initdb's folder"))
        .join(name)
}

fn command(program: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).env("PGDATA", folder.join("data")).env("LC_ALL", "C");
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

impl Cluster {
    /// It is not started yet.
    pub fn new() -> Self {
        let pg_ctl = program("pg_ctl");
        let folder = tempfile::tempdir().unwrap().keep();
        if is_root() {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut janitor = command("sh", &folder);
        janitor.args(["-c", r#"read _; "$0" stop --mode=immediate; rm -rf "$1""#]).arg(pg_ctl).arg(&folder);
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cluster = Self { janitor: janitor.spawn().unwrap(), folder, port };
        let options =
            ["--username=tester", "--auth=trust", "--encoding=UTF8", "--no-sync", "--wal-segsize=1"];
        cluster.run(cluster.command(program("initdb")).args(options));
        cluster
    }

    /// A program that runs as the server's user, in its folder.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        command(program, &self.folder)
    }

    pub fn run(&self, command: &mut Command) {
        let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
        let log = || std::fs::read_to_string(self.folder.join("log")).unwrap_or_default();
        assert!(
            output.status.success(),
            "{command:?}: {}\n{}",
            String::from_utf8_lossy(&output.stderr),
            log()
        );
    }

    pub fn starter(&self, settings: &str) -> Command {
        let options = format!("-h 127.0.0.1 -p {} -c unix_socket_directories= {settings}", self.port);
        let mut command = self.command(program("pg_ctl"));
        command.args(["start", "--wait", "--log=log", "-o", &options]);
        command
    }

    pub fn start(&self) {
        self.run(&mut self.starter(""));
    }

    /// Stops it without a checkpoint or a word to its clients, so that it must recover.
    pub fn crash(&self) {
        self.run(self.command(program("pg_ctl")).args(["stop", "--wait", "--mode=immediate"]));
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgresql://tester@127.0.0.1:{}/{database}", self.port)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.janitor.wait().unwrap();
    }
}
