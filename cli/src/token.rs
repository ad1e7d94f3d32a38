//! `tickstone token`: keys, and the connect tokens that are made with them.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use tickstone::net::transport::{ConnectToken, TokenKey, TokenOptions};

const KEY_VARIABLE: &str = "TICKSTONE_KEY";

/// Far more than any key or token, so that a wrong file is not read to its end.
const MAX_TEXT_BYTES: u64 = 1 << 16;

#[derive(Args)]
#[command(after_help = "Example:
  tickstone token key server.key
  tickstone token new --key server.key --client 42 --address localhost:7777")]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make the secret key that a server shares with whatever issues its tokens
    Key {
        /// A new file to write it to. Without one, it is printed
        file: Option<PathBuf>,
    },
    /// Print a token that lets one client connect once
    New(Order),
    /// Describe a token
    Info {
        /// The token, or a file that holds it, or - for standard input
        token: PathBuf,
    },
}

#[derive(Args)]
struct Order {
    /// The file that holds the key, or - for standard input [default: the key in $TICKSTONE_KEY]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The player's id: any number but 0
    #[arg(long, value_name = "ID")]
    client: u64,
    /// The id of the server that accepts the token
    #[arg(long, value_name = "ID", default_value_t = 0)]
    server_id: u64,
    /// Where the client should connect
    #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port)]
    address: Option<String>,
    /// How long the token can be used to connect
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    lifetime: u64,
    /// Up to 200 bytes for the server, which the client can neither read nor change
    #[arg(long, value_name = "TEXT")]
    data: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<String> {
    match arguments.action {
        Action::Key { file: None } => Ok(TokenKey::generate().to_text()),
        Action::Key { file: Some(file) } => {
            write_key(&file).with_context(|| format!("cannot write a new key to {}", file.display()))?;
            Ok(format!("Wrote {}. Keep it out of clients and of version control.", file.display()))
        }
        Action::New(order) => issue(order),
        Action::Info { token } => match token.to_str().filter(|text| text.starts_with("tkstoken")) {
            Some(text) if !token.exists() => describe(&text.parse()?),
            _ => describe(&parse_file(&token)?),
        },
    }
}

/// Checks only the form, since the name need not resolve where the token is made.
fn host_and_port(address: &str) -> Result<String, &'static str> {
    let is_name =
        |host: &str| !host.is_empty() && !host.contains(|c: char| c.is_whitespace() || ":/[]".contains(c));
    let port = address.parse::<SocketAddr>().map(|numeric| numeric.port()).ok().or_else(|| {
        address.rsplit_once(':').filter(|(host, _)| is_name(host)).and_then(|(_, port)| port.parse().ok())
    });
    match port {
        Some(1..) => Ok(address.into()),
        _ => Err("give a host and a port from 1 to 65535, such as localhost:7777 or [::1]:7777"),
    }
}

/// Never replaces a file, since a server may depend on the key in it.
fn write_key(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    writeln!(options.write(true).create_new(true).open(path)?, "{}", TokenKey::generate().to_text())
}

fn issue(order: Order) -> Result<String> {
    let key: TokenKey = match &order.key {
        Some(file) => parse_file(file)?,
        None => std::env::var(KEY_VARIABLE)
            .ok()
            .with_context(|| {
                format!("give --key FILE or set {KEY_VARIABLE}; `tickstone token key` makes a key")
            })?
            .parse()
            .context(KEY_VARIABLE)?,
    };
    let mut options = TokenOptions::new(order.client);
    options.server_id = order.server_id;
    options.lifetime = Duration::from_secs(order.lifetime);
    options.address = order.address.unwrap_or_default();
    options.data = order.data.unwrap_or_default().into_bytes();
    Ok(ConnectToken::generate(&key, &options, SystemTime::UNIX_EPOCH.elapsed()?)?.to_text())
}

fn describe(token: &ConnectToken) -> Result<String> {
    let (now, end) = (SystemTime::UNIX_EPOCH.elapsed()?.as_secs(), token.expires().as_secs());
    let expiry = if end > now { format!("in {} s", end - now) } else { format!("{} s ago", now - end) };
    let address = if token.address().is_empty() { "none" } else { token.address() };
    Ok(format!(
        "client     {}\nserver id  {}\naddress    {}\nexpiry     {expiry} (Unix time {end})",
        token.client(),
        token.server_id(),
        address.escape_debug(),
    ))
}

fn parse_file<T: std::str::FromStr<Err = tickstone::Error>>(path: &Path) -> Result<T> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.parse().with_context(|| path.display().to_string())
}

fn read_text(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
    Ok(crate::text::decode(&bytes))
}
