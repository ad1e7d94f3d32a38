//! The inside of a packet.
//!
//! ```text
//! flags     1 byte   the four flags below; the high four bits give the form of the ack
//! ack       the newest kept sequence (u16), the milliseconds since it came (u8), and in the long form a
//!           length and then alternating counts of kept and missing packets, newest first
//! frames    if MESSAGES: each a tag and its fields; tag 0 ends them when a payload follows
//! payload   if PAYLOAD: the rest
//! ```
//!
//! A packet with CLOSE holds only a reason's code and text.

use crate::Result;
use crate::error::{ensure, error};
use crate::net::transport::wire::{Reader, put_prefixed};
use crate::net::transport::{Disconnect, DisconnectKind};

pub const PAYLOAD: u8 = 1;
pub const MESSAGES: u8 = 2;
pub const PING: u8 = 4;
pub const CLOSE: u8 = 8;

/// A packet with any of these flags must be acknowledged.
pub const WANTS_ACK: u8 = PAYLOAD | MESSAGES | PING;

/// The forms 1 to 14 acknowledge 2^(form - 1) packets in a row, and 0 is no ack.
pub const LONG_ACK: u8 = 15;

pub const END_OF_FRAMES: u8 = 0;
const SEGMENT: u8 = 1;
const WHOLE: u8 = 2;
const FRAGMENT: u8 = 3;
const FENCE: u8 = 4;

/// The most bytes of a frame that are not its contents.
pub const SEGMENT_OVERHEAD: usize = 5;
pub const WHOLE_OVERHEAD: usize = 3;
pub const FRAGMENT_OVERHEAD: usize = 9;

/// A fence's frame, and the mark that ends the frames.
pub const FENCE_BYTES: usize = 10;

#[derive(Debug, Clone, Copy)]
pub struct Ack<'a> {
    pub newest: u16,
    pub delay_ms: u8,
    /// How many packets in a row, up to the newest, were kept.
    pub first_run: usize,
    /// Pairs of varints: how many packets before those are missing, and how many before that were kept.
    pub earlier_runs: &'a [u8],
}

#[derive(Debug, Clone, Copy)]
pub enum Frame<'a> {
    /// A piece of the reliable stream.
    Segment { number: u16, bytes: &'a [u8] },
    /// An unreliable message.
    Whole(&'a [u8]),
    /// A piece of a long unreliable message.
    Fragment(Fragment<'a>),
    /// The payload was sent after messages in these groups, which end at this place in the reliable stream.
    Fence { groups: u32, end: u32 },
}

#[derive(Debug, Clone, Copy)]
pub struct Fragment<'a> {
    pub message: u16,
    pub index: u16,
    pub count: u16,
    pub bytes: &'a [u8],
}

impl<'a> Frame<'a> {
    pub fn write(self, out: &mut Vec<u8>) {
        let (tag, fields, bytes): (_, &[u16], _) = match self {
            Self::Segment { number, bytes } => (SEGMENT, &[number], bytes),
            Self::Whole(bytes) => (WHOLE, &[], bytes),
            Self::Fragment(piece) => (FRAGMENT, &[piece.message, piece.index, piece.count], piece.bytes),
            Self::Fence { groups, end } => {
                out.push(FENCE);
                return out.extend([groups, end].into_iter().flat_map(u32::to_le_bytes));
            }
        };
        out.push(tag);
        out.extend(fields.iter().flat_map(|field| field.to_le_bytes()));
        put_prefixed(out, bytes);
    }

    /// The next frame, or `None` after the last.
    pub fn read(reader: &mut Reader<'a>) -> Result<Option<Self>> {
        if reader.0.is_empty() {
            return Ok(None);
        }
        Ok(Some(match reader.u8()? {
            END_OF_FRAMES => return Ok(None),
            SEGMENT => Self::Segment { number: reader.u16()?, bytes: reader.prefixed()? },
            WHOLE => Self::Whole(reader.prefixed()?),
            FRAGMENT => Self::Fragment(Fragment {
                message: reader.u16()?,
                index: reader.u16()?,
                count: reader.u16()?,
                bytes: reader.prefixed()?,
            }),
            FENCE => Self::Fence { groups: reader.u32()?, end: reader.u32()? },
            tag => return Err(error!(Corrupt, "a frame has the unknown tag {tag}")),
        }))
    }
}

/// Reads the ack that `flags` announces.
pub fn read_ack<'a>(flags: u8, reader: &mut Reader<'a>) -> Result<Option<Ack<'a>>> {
    let form = flags >> 4;
    if form == 0 {
        return Ok(None);
    }
    let (newest, delay_ms) = (reader.u16()?, reader.u8()?);
    if form != LONG_ACK {
        return Ok(Some(Ack { newest, delay_ms, first_run: 1 << (form - 1), earlier_runs: &[] }));
    }
    let mut runs = Reader(reader.prefixed()?);
    let first_run = runs.varint()?;
    ensure!(first_run > 0, Corrupt, "an ack leaves out its own newest packet");
    Ok(Some(Ack { newest, delay_ms, first_run, earlier_runs: runs.0 }))
}

pub fn write_close(reason: &Disconnect, out: &mut Vec<u8>) {
    out.extend([CLOSE, reason.kind as u8]);
    out.extend_from_slice(reason.message.as_bytes());
}

pub fn read_close(mut reader: Reader<'_>) -> Result<Disconnect> {
    let code = reader.u8()?;
    let kind =
        DisconnectKind::from_code(code).ok_or_else(|| error!(Corrupt, "the reason {code} is unknown"))?;
    Ok(Disconnect::new(kind, String::from_utf8_lossy(reader.0)))
}
