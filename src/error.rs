//! The library's one error type.

use std::fmt;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to branch on. Each kind is one status code of the C ABI.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is null, out of range, not finite or of the wrong size.
    InvalidArgument,
    /// A handle or id is zero, stale, or belongs to something else.
    InvalidHandle,
    /// The entity was destroyed or never existed.
    DeadEntity,
    /// The entity lacks the component, or nothing has that name.
    NotFound,
    /// The call is not allowed now.
    InvalidState,
    /// The caller's buffer cannot hold the result.
    BufferTooSmall,
    /// A documented limit would be passed.
    LimitReached,
    /// A packet or file is damaged.
    Corrupt,
    /// A peer or file has another version or schema.
    Incompatible,
    /// The operating system refused.
    Io,
    /// Another thread is using the object.
    Busy,
    /// The library panicked, now or in an earlier call on this object.
    Panicked,
}

/// A failure: its kind, and a message that names the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// Puts `context: ` before the message.
    #[cold]
    pub(crate) fn within(self, context: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{context}: {self}"))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if $condition {
        } else {
            return Err($crate::error::error!($kind, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};

/// Logs that a count has grown, but only as it passes a power of two, so that nothing can flood the log.
pub(crate) fn warn_of_growth(before: u64, now: u64, what: std::fmt::Arguments<'_>) {
    if now.leading_zeros() < before.leading_zeros() {
        log::warn!("{what} ({now} so far)");
    }
}
