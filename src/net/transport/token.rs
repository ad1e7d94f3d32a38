//! Keys and connect tokens, and their text forms.

use std::fmt;
use std::net::{Ipv6Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use renetcode2::{NETCODE_USER_DATA_BYTES, generate_random_bytes};
use xxhash_rust::xxh3::xxh3_64;

use super::ClientId;
use super::cipher::{PROTOCOL_ID, Secret};
use super::wire::{Reader, put_prefixed};
use crate::error::{ensure, error};
use crate::{Error, Result};

const KEY_PREFIX: &str = "tkskey";
const TOKEN_PREFIX: &str = "tkstoken";
const FORMAT_VERSION: &str = "1";
const MAX_DATA_BYTES: usize = 200;
const MAX_ADDRESS_BYTES: usize = 300;
const MAX_LIFETIME: Duration = Duration::from_secs(366 * 24 * 60 * 60);

/// The secret that a server shares with whatever issues its tokens. It must never reach a client.
#[derive(Clone, PartialEq, Eq)]
pub struct TokenKey(pub(super) Secret);

impl TokenKey {
    /// The key of open mode, which everyone knows.
    pub(super) const OPEN: Self = Self([0; 32]);

    /// A new key from the operating system's random generator.
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }

    /// A key from 32 random bytes. Zeros are refused, since they are what a forgotten key looks like.
    pub fn from_bytes(bytes: [u8; 32]) -> Result<Self> {
        ensure!(
            bytes != Self::OPEN.0,
            InvalidArgument,
            "the key is all zeros; make one with `tickstone token key`"
        );
        Ok(Self(bytes))
    }

    /// The key as one line of text, which [`str::parse`] reads back.
    pub fn to_text(&self) -> String {
        armour(KEY_PREFIX, self.0.to_vec())
    }
}

impl FromStr for TokenKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bytes = unarmour(KEY_PREFIX, "key", text)?;
        Self::from_bytes(bytes.try_into().map_err(|_| error!(Corrupt, "the key does not have 32 bytes"))?)
    }
}

impl fmt::Debug for TokenKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TokenKey").finish_non_exhaustive()
    }
}

/// What goes into a token.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TokenOptions {
    /// The client that the token admits.
    pub client: ClientId,
    /// The id of the server that accepts it. The default is 0.
    pub server_id: u64,
    /// How long the token can be used to connect; a session may last longer. The default is a minute.
    pub lifetime: Duration,
    /// Where to connect, such as `play.example.com:7777`. It is a note for the client, and may be empty.
    pub address: String,
    /// Up to 200 bytes for the server, which the client can neither read nor change.
    pub data: Vec<u8>,
}

impl TokenOptions {
    /// The default options.
    pub fn new(client: ClientId) -> Self {
        Self {
            client,
            server_id: 0,
            lifetime: Duration::from_secs(60),
            address: String::new(),
            data: Vec::new(),
        }
    }

    fn validate(&self) -> Result<()> {
        ensure!(self.client != 0, InvalidArgument, "the client id is 0, which stands for no client");
        ensure!(
            (Duration::from_secs(1)..=MAX_LIFETIME).contains(&self.lifetime),
            InvalidArgument,
            "the lifetime is {:?}; it must be from a second to a year",
            self.lifetime
        );
        for (name, length, limit) in
            [("data", self.data.len(), MAX_DATA_BYTES), ("address", self.address.len(), MAX_ADDRESS_BYTES)]
        {
            ensure!(length <= limit, InvalidArgument, "the {name} has {length} bytes; the most is {limit}");
        }
        Ok(())
    }
}

/// One client's permission to connect once. It holds secrets, so hand it over by HTTPS or the like.
#[derive(Clone, PartialEq, Eq)]
pub struct ConnectToken {
    pub(super) netcode: Box<renetcode2::ConnectToken>,
    pub(super) secret: Secret,
    server_id: u64,
    address: String,
}

impl ConnectToken {
    /// Makes a token. `unix_time` is the time since 1970.
    pub fn generate(key: &TokenKey, options: &TokenOptions, unix_time: Duration) -> Result<Self> {
        options.validate()?;
        ensure!(unix_time.checked_add(MAX_LIFETIME).is_some(), InvalidArgument, "unix_time is out of range");
        let claims = Claims { secret: generate_random_bytes(), data: options.data.clone() };
        let netcode = renetcode2::ConnectToken::generate(
            unix_time,
            PROTOCOL_ID,
            options.lifetime.as_secs(),
            options.client,
            -1,
            0,
            vec![stand_in_address(options.server_id.into())],
            Some(&claims.to_user_data()),
            &key.0,
        )
        .map_err(|cause| error!(InvalidArgument, "the token cannot be made: {cause}"))?;
        Ok(Self {
            netcode: Box::new(netcode),
            secret: claims.secret,
            server_id: options.server_id,
            address: options.address.clone(),
        })
    }

    /// The client that the token admits.
    pub fn client(&self) -> ClientId {
        self.netcode.client_id
    }

    /// The id of the server that accepts it.
    pub fn server_id(&self) -> u64 {
        self.server_id
    }

    /// Where to connect. It may be empty.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// When it was made, as the time since 1970.
    pub fn created(&self) -> Duration {
        Duration::from_secs(self.netcode.create_timestamp)
    }

    /// When it stops working, as the time since 1970.
    pub fn expires(&self) -> Duration {
        Duration::from_secs(self.netcode.expire_timestamp)
    }

    /// The token as one line of URL-safe text, which [`str::parse`] reads back.
    pub fn to_text(&self) -> String {
        let mut bytes = self.secret.to_vec();
        bytes.extend(self.server_id.to_le_bytes());
        put_prefixed(&mut bytes, self.address.as_bytes());
        self.netcode.write(&mut bytes).expect("writing to memory succeeds");
        armour(TOKEN_PREFIX, bytes)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let (secret, server_id) = (reader.array()?, reader.u64()?);
        let address = String::from_utf8_lossy(reader.prefixed()?).into_owned();
        ensure!(address.len() <= MAX_ADDRESS_BYTES, Corrupt, "its address is over {MAX_ADDRESS_BYTES} bytes");
        let netcode =
            renetcode2::ConnectToken::read(&mut reader.0).map_err(|cause| error!(Corrupt, "{cause}"))?;
        // renetcode2 reads such tokens, and then panics on them.
        ensure!(netcode.server_addresses[0].is_some(), Corrupt, "it names no server");
        ensure!(
            netcode.create_timestamp < netcode.expire_timestamp,
            Corrupt,
            "it expires before it was made"
        );
        Ok(Self { netcode: Box::new(netcode), secret, server_id, address })
    }
}

impl FromStr for ConnectToken {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(&unarmour(TOKEN_PREFIX, "token", text)?)
            .map_err(|cause| cause.within("the token is damaged"))
    }
}

impl fmt::Debug for ConnectToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectToken").field("client", &self.client()).finish_non_exhaustive()
    }
}

/// What a token tells the server alone. It travels as netcode's user data.
pub(super) struct Claims {
    pub secret: Secret,
    pub data: Vec<u8>,
}

impl Claims {
    fn to_user_data(&self) -> [u8; NETCODE_USER_DATA_BYTES] {
        let mut bytes = self.secret.to_vec();
        put_prefixed(&mut bytes, &self.data);
        let mut user_data = [0; NETCODE_USER_DATA_BYTES];
        user_data[..bytes.len()].copy_from_slice(&bytes);
        user_data
    }

    pub fn from_user_data(user_data: &[u8]) -> Result<Self> {
        let mut reader = Reader(user_data);
        Ok(Self { secret: reader.array()?, data: reader.prefixed()?.to_vec() })
    }
}

/// renetcode2 names servers and clients by IP address, which a relayed peer lacks. Nothing is sent to these.
pub(super) fn stand_in_address(id: u128) -> SocketAddr {
    SocketAddr::new(Ipv6Addr::from_bits(id).into(), 0)
}

/// `PREFIX1.` and base64 of the bytes and a checksum, which catches a bad copy and paste.
fn armour(prefix: &str, mut bytes: Vec<u8>) -> String {
    bytes.extend(checksum(&bytes));
    format!("{prefix}{FORMAT_VERSION}.{}", BASE64.encode(bytes))
}

fn unarmour(prefix: &str, noun: &str, text: &str) -> Result<Vec<u8>> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let Some((version, body)) = text.strip_prefix(prefix).and_then(|rest| rest.split_once('.')) else {
        return Err(error!(Corrupt, "this is not a {noun}: one begins with \"{prefix}{FORMAT_VERSION}.\""));
    };
    ensure!(
        version == FORMAT_VERSION,
        Incompatible,
        "the {noun} has format version {version:.8}, and this library reads version {FORMAT_VERSION}"
    );
    match BASE64.decode(body).unwrap_or_default().split_last_chunk() {
        Some((bytes, sum)) if *sum == checksum(bytes) => Ok(bytes.to_vec()),
        _ => Err(error!(Corrupt, "the {noun} is damaged or cut short; copy it again")),
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reparse(edit: impl FnOnce(&mut renetcode2::ConnectToken)) -> Result<ConnectToken> {
        let mut token = ConnectToken::generate(&TokenKey::generate(), &TokenOptions::new(1), Duration::ZERO)?;
        edit(&mut token.netcode);
        token.to_text().parse()
    }

    #[test]
    fn tokens_that_would_panic_renetcode2_are_refused() {
        assert!(reparse(|_| {}).is_ok());
        let nowhere = reparse(|token| token.server_addresses = [None; 32]).unwrap_err();
        assert_eq!(nowhere.message(), "the token is damaged: it names no server");
        let backwards = reparse(|token| token.create_timestamp = u64::MAX).unwrap_err();
        assert_eq!(backwards.message(), "the token is damaged: it expires before it was made");
    }
}
