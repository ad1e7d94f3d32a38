//! Why connections end.

use std::fmt;

/// The longest explanation, so that it fits one packet.
const MAX_REASON_BYTES: usize = 1000;

/// Why a connection ended or never began. The numbers are part of the wire format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u8)]
pub enum DisconnectKind {
    /// The client chose to leave.
    Left = 1,
    /// The game removed the client.
    Kicked = 2,
    /// The server shut down.
    ServerClosed = 3,
    /// The other side was silent for too long.
    TimedOut = 4,
    /// No server answered.
    Unreachable = 5,
    /// The game did not approve the client.
    Refused = 6,
    /// The two sides describe their networked types differently.
    SchemaMismatch = 7,
    /// The two sides run different versions of the game or of the protocol.
    VersionMismatch = 8,
    /// The server has no free place.
    ServerFull = 9,
    /// The connect token is missing, expired, used, or for another server.
    InvalidToken = 10,
    /// In open mode, someone with another secret has this client id.
    IdInUse = 11,
    /// The same client connected again.
    Replaced = 12,
    /// The client sent far more than its limit.
    Flooding = 13,
    /// The other side kept sending, but acknowledged nothing.
    Unresponsive = 14,
    /// The other side sent something that the protocol does not allow.
    ProtocolViolation = 15,
    /// The two sides have different assets.
    AssetMismatch = 16,
}

impl DisconnectKind {
    const SUMMARIES: [(Self, &str); 16] = [
        (Self::Left, "the client left"),
        (Self::Kicked, "kicked by the server"),
        (Self::ServerClosed, "the server closed"),
        (Self::TimedOut, "timed out"),
        (Self::Unreachable, "the server cannot be reached"),
        (Self::Refused, "refused by the server"),
        (Self::SchemaMismatch, "the schemas differ"),
        (Self::VersionMismatch, "the versions differ"),
        (Self::ServerFull, "the server is full"),
        (Self::InvalidToken, "the connect token was not accepted"),
        (Self::IdInUse, "the client id is in use"),
        (Self::Replaced, "replaced by a newer connection of the same client"),
        (Self::Flooding, "dropped for sending too much"),
        (Self::Unresponsive, "dropped for acknowledging nothing"),
        (Self::ProtocolViolation, "the protocol was broken"),
        (Self::AssetMismatch, "the assets differ"),
    ];

    pub(super) fn from_code(code: u8) -> Option<Self> {
        Some(Self::SUMMARIES.get(usize::from(code).checked_sub(1)?)?.0)
    }
}

impl fmt::Display for DisconnectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::SUMMARIES[*self as usize - 1].1)
    }
}

/// The end of a connection: a kind for programs, and an explanation for people.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disconnect {
    /// What happened.
    pub kind: DisconnectKind,
    /// The details, or the text that the other side gave. It may be empty.
    pub message: String,
}

impl Disconnect {
    /// A reason. A message over 1,000 bytes is cut short.
    pub fn new(kind: DisconnectKind, message: impl Into<String>) -> Self {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(MAX_REASON_BYTES));
        Self { kind, message }
    }
}

impl fmt::Display for Disconnect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.message.as_str() {
            "" => self.kind.fmt(f),
            message => write!(f, "{}: {message}", self.kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_round_trips_through_its_code() {
        for (kind, _) in DisconnectKind::SUMMARIES {
            assert_eq!(DisconnectKind::from_code(kind as u8), Some(kind));
        }
        assert_eq!(DisconnectKind::from_code(0), None);
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        assert_eq!(Disconnect::new(DisconnectKind::Kicked, "€".repeat(400)).message.len(), 999);
    }
}
