//! How a connection begins.
//!
//! A client's `Dialer` and the server's `Gate` run netcode's request, challenge and response, which prove
//! the token and the client's address. The server then opens a session, whose first reliable messages are
//! the client's `Hello` and the server's `Welcome`. This module holds no state of a live connection.

mod dialer;
mod gate;
mod hello;

pub(super) use dialer::Dialer;
pub(super) use gate::{Admitted, Gate};
pub(super) use hello::{Hello, Welcome};

/// Why the gate turned a request away. The server cannot authenticate this, as it has no valid token to
/// take keys from, so a client believes it only when nothing better follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rejection {
    Version,
    Expired,
    WrongKey,
    Used,
    ServerIsOpen,
}

impl Rejection {
    const ALL: [Self; 5] = [Self::Version, Self::Expired, Self::WrongKey, Self::Used, Self::ServerIsOpen];

    fn explanation(self) -> &'static str {
        match self {
            Self::Version => "the client and the server speak different versions of Tickstone's protocol",
            Self::Expired => "it has expired by the server's clock; get a new one",
            Self::WrongKey => "it is damaged, or was made with another key or for another server id",
            Self::Used => "it was used before, or the server is admitting too many clients; get a new one",
            Self::ServerIsOpen => "the server runs in open mode, so connect without a token",
        }
    }
}
