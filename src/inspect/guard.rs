//! Who may ask: whoever has the token, and is not a page of another site.

use subtle::ConstantTimeEq;

use super::http::HttpRequest;

pub(super) struct Guard {
    token: String,
}

impl Guard {
    /// With a new token of 128 bits from the operating system's random generator.
    pub fn new() -> Self {
        Self { token: format!("{:032x}", u128::from_le_bytes(renetcode2::generate_random_bytes())) }
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// What follows the token in the request's target, or why it is refused.
    pub fn admit<'a>(&self, request: &'a HttpRequest) -> Result<&'a str, &'static str> {
        let host = request.header("Host").filter(|host| is_loopback(host));
        let host = host.ok_or("the Host header must name 127.0.0.1 or localhost")?;
        if request.header("Origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err("the request comes from a page of another origin");
        }
        let given = request.target.strip_prefix('/').and_then(|path| path.split_once('/'));
        given
            .filter(|(token, _)| token.as_bytes().ct_eq(self.token.as_bytes()).into())
            .map(|(_, rest)| rest)
            .ok_or("the token is missing or wrong; open the whole URL that the game printed, with its last slash")
    }
}

/// Any port counts, since a tunnel may listen on another than the game's.
fn is_loopback(host: &str) -> bool {
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |parts| parts.0);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| name.eq_ignore_ascii_case(known))
}
