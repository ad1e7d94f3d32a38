//! Keys and connect tokens.

use std::ffi::{c_char, c_void};
use std::time::{Duration, SystemTime};

use super::args::{self, TksText, copy_out, or_default, slice, text, write_sized};
use super::status::{TksStatus, guard};
use crate::Result;
use crate::error::error;
use crate::net::transport::{ConnectToken, TokenKey, TokenOptions};

/// The text of a key or a token is never longer than this many bytes.
#[allow(dead_code)]
pub const TKS_MAX_TOKEN_TEXT: u32 = 4096;

/// What goes into a token.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksTokenDesc {
    /// The size of this struct.
    pub size: u32,
    /// For how many seconds the token can be used to connect. The default is 60.
    pub lifetime: u32,
    /// The text of the server's key.
    pub key: TksText,
    /// The client that the token admits: any number but zero.
    pub client: u64,
    /// The id of the server that accepts it.
    pub server_id: u64,
    /// The seconds since 1970. The default is the system's time.
    pub unix_time: u64,
    /// Where the client should connect, such as `play.example.com:7777`. It may be empty.
    pub address: TksText,
    /// Up to 200 bytes for the server, which the client can neither read nor change.
    pub data: *const c_void,
    pub data_size: usize,
}

/// What anyone who holds a token can read of it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksTokenInfo {
    /// The size of this struct, set by the caller.
    pub size: u32,
    /// The bytes in `address`.
    pub address_length: u32,
    /// The client that it admits.
    pub client: u64,
    /// The id of the server that accepts it.
    pub server_id: u64,
    /// When it was made, in seconds since 1970.
    pub created: u64,
    /// When it stops working, in seconds since 1970.
    pub expires: u64,
    /// Where to connect, as UTF-8.
    pub address: [u8; 304],
}

/// `seconds` since 1970, or for zero the system's time.
pub(super) fn unix_time(seconds: u64) -> Result<Duration> {
    match seconds {
        0 => {
            SystemTime::UNIX_EPOCH.elapsed().map_err(|_| error!(Io, "the system's clock is set before 1970"))
        }
        _ => Ok(Duration::from_secs(seconds)),
    }
}

/// Writes the text of a new random key, with no terminator. It must never reach a client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_token_key_generate(
    key: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> TksStatus {
    guard(|| unsafe {
        copy_out("key", TokenKey::generate().to_text().as_bytes(), key.cast(), capacity, length)
    })
}

/// Writes the text of a new token, with no terminator. It admits one client once, so hand it over by HTTPS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_token_generate(
    desc: *const TksTokenDesc,
    token: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> TksStatus {
    guard(|| unsafe {
        let desc = args::desc("desc", desc)?;
        let mut options = TokenOptions::new(desc.client);
        options.server_id = desc.server_id;
        options.lifetime = or_default(Duration::from_secs(desc.lifetime.into()), options.lifetime);
        options.address = desc.address.read("desc.address")?.to_owned();
        options.data = slice("desc.data", desc.data.cast(), desc.data_size)?.to_vec();
        let key = desc.key.read("desc.key")?.parse()?;
        let made = ConnectToken::generate(&key, &options, unix_time(desc.unix_time)?)?;
        copy_out("token", made.to_text().as_bytes(), token.cast(), capacity, length)
    })
}

/// Fills `info` from the text of a token. Only its server can tell whether the token is genuine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_token_info(
    token: *const c_char,
    length: usize,
    info: *mut TksTokenInfo,
) -> TksStatus {
    guard(|| {
        let token: ConnectToken = unsafe { text("token", token, length) }?.parse()?;
        let mut value = TksTokenInfo {
            size: 0,
            address_length: token.address().len() as u32,
            client: token.client(),
            server_id: token.server_id(),
            created: token.created().as_secs(),
            expires: token.expires().as_secs(),
            address: [0; _],
        };
        value.address[..token.address().len()].copy_from_slice(token.address().as_bytes());
        unsafe { write_sized("info", info, value) }
    })
}

#[cfg(test)]
mod tests {
    use super::super::status::{TKS_ERROR_BUFFER_TOO_SMALL, TKS_ERROR_CORRUPT, TKS_OK};
    use super::*;

    fn written(write: impl FnOnce(*mut c_char, usize, *mut usize) -> TksStatus) -> String {
        let (mut bytes, mut length) = ([0u8; TKS_MAX_TOKEN_TEXT as usize], 0);
        assert_eq!(write(bytes.as_mut_ptr().cast(), bytes.len(), &mut length), TKS_OK);
        String::from_utf8(bytes[..length].to_vec()).unwrap()
    }

    #[test]
    fn the_largest_token_fits_and_reads_back() {
        let key = written(|key, capacity, length| unsafe { tks_token_key_generate(key, capacity, length) });
        let (address, data) = ("a".repeat(300), [7u8; 200]);
        let desc = TksTokenDesc {
            size: size_of::<TksTokenDesc>() as u32,
            lifetime: 0,
            key: TksText::new(&key),
            client: 42,
            server_id: 3,
            unix_time: 1000,
            address: TksText::new(&address),
            data: data.as_ptr().cast(),
            data_size: data.len(),
        };
        let token =
            written(|token, capacity, length| unsafe { tks_token_generate(&desc, token, capacity, length) });
        let mut info =
            TksTokenInfo { size: size_of::<TksTokenInfo>() as u32, ..unsafe { std::mem::zeroed() } };
        assert_eq!(unsafe { tks_token_info(token.as_ptr().cast(), token.len(), &mut info) }, TKS_OK);
        assert_eq!((info.client, info.server_id, info.created, info.expires), (42, 3, 1000, 1060));
        assert_eq!(&info.address[..info.address_length as usize], address.as_bytes());

        assert_eq!(unsafe { tks_token_info(token.as_ptr().cast(), 100, &mut info) }, TKS_ERROR_CORRUPT);
        let mut needed = 0;
        let status = unsafe { tks_token_generate(&desc, std::ptr::null_mut(), 0, &mut needed) };
        assert_eq!((status, needed), (TKS_ERROR_BUFFER_TOO_SMALL, token.len()));
    }
}
