//! The first reliable message in each direction. Readers ignore what follows the fields that they know.

use std::time::Duration;

use crate::Result;
use crate::net::transport::wire::{Reader, put_prefixed};

/// The client's introduction.
pub struct Hello<'a> {
    pub game_version: u64,
    pub schema: &'a [u8],
    pub approval: &'a [u8],
}

impl<'a> Hello<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.game_version.to_le_bytes().to_vec();
        put_prefixed(&mut bytes, self.schema);
        put_prefixed(&mut bytes, self.approval);
        bytes
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        Ok(Self { game_version: reader.u64()?, schema: reader.prefixed()?, approval: reader.prefixed()? })
    }
}

/// The server's acceptance, with the terms of the connection.
pub struct Welcome<'a> {
    pub rejoined: bool,
    pub timeout: Duration,
    pub reconnect_grace: Duration,
    pub receive_rate: u64,
    pub data: &'a [u8],
}

impl<'a> Welcome<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![u8::from(self.rejoined)];
        for field in
            [self.timeout.as_millis() as u64, self.reconnect_grace.as_millis() as u64, self.receive_rate]
        {
            bytes.extend(field.to_le_bytes());
        }
        put_prefixed(&mut bytes, self.data);
        bytes
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        Ok(Self {
            rejoined: reader.u8()? != 0,
            timeout: Duration::from_millis(reader.u64()?),
            reconnect_grace: Duration::from_millis(reader.u64()?),
            receive_rate: reader.u64()?,
            data: reader.prefixed()?,
        })
    }
}
