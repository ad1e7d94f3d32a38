//! Reads a PostgreSQL URL, and sets up TLS for it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres::Config;
use postgres::config::{Host, SslMode};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Result;
use crate::error::error;

/// TLS always checks the certificate and the host's name. Unless the URL says, only a local server goes without.
pub(super) fn parse(url: &str) -> Result<(Config, MakeRustlsConnect)> {
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let (mut mode, mut root_file, mut others) = ("prefer", None, Vec::new());
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        match parameter.split_once('=') {
            Some(("sslmode", value)) => mode = value,
            Some(("sslrootcert", path)) => root_file = Some(percent_decode_str(path).decode_utf8_lossy()),
            _ => others.push(parameter),
        }
    }
    let mut config: Config = format!("{base}?{}", others.join("&")).parse().map_err(|cause| {
        error!(InvalidArgument, "the database's URL: {}", super::postgres::explain(&cause))
    })?;
    let is_local =
        config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
    let uses_tls = match mode {
        "disable" => false,
        "allow" | "prefer" => !is_local || root_file.is_some(),
        "require" | "verify-ca" | "verify-full" => true,
        _ => return Err(error!(InvalidArgument, "'{mode}' is no sslmode; use verify-full or disable")),
    };
    config.ssl_mode(if uses_tls { SslMode::Require } else { SslMode::Disable });
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(5));
    }
    // A server that vanishes must become an error, and not a wait of hours.
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(Duration::from_secs(30));
        config.keepalives_idle(Duration::from_secs(10)).keepalives_interval(Duration::from_secs(5));
    }

    let mut roots = RootCertStore::empty();
    match root_file.filter(|path| path != "system") {
        _ if !uses_tls => {}
        Some(path) => {
            let found =
                CertificateDer::pem_file_iter(&*path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            roots.add_parsable_certificates(
                found.map_err(|cause| error!(Io, "sslrootcert '{path}': {cause}"))?,
            );
        }
        None => drop(roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs)),
    }
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but is the lighter one to cross-compile"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .map_err(|cause| error!(Io, "TLS: {cause}"))?;
    Ok((config, MakeRustlsConnect::new(tls.with_root_certificates(roots).with_no_client_auth())))
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_server_goes_without_tls_unasked() {
        let mode = |url| parse(url).map(|(config, _)| config.get_ssl_mode());
        assert_eq!(mode("postgresql://me@127.0.0.1/game"), Ok(SslMode::Disable));
        assert_eq!(mode("postgresql://me@db.invalid/game?application_name=x"), Ok(SslMode::Require));
        assert_eq!(mode("postgresql://me@db.invalid/game?sslmode=disable"), Ok(SslMode::Disable));
        let error = mode("postgresql://me:secret@localhost/game?colour=red").unwrap_err();
        assert!(error.message().contains("colour") && !error.message().contains("secret"), "{error}");
    }
}
