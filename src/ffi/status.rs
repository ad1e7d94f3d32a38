//! Status codes, the last error, and the wrapper that keeps panics inside the library.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{self, AssertUnwindSafe};

use crate::error::error;
use crate::{Error, ErrorKind, Result};

/// `TKS_OK`, or one of the `TKS_ERROR_` codes.
pub type TksStatus = i32;

/// Success.
pub const TKS_OK: i32 = 0;
/// An argument is null, out of range, not finite or of the wrong size.
pub const TKS_ERROR_INVALID_ARGUMENT: i32 = 1;
/// A handle or id is zero, stale, or belongs to something else.
pub const TKS_ERROR_INVALID_HANDLE: i32 = 2;
/// The entity was destroyed or never existed.
pub const TKS_ERROR_DEAD_ENTITY: i32 = 3;
/// The entity lacks the component, or nothing has that name.
pub const TKS_ERROR_NOT_FOUND: i32 = 4;
/// The call is not allowed now.
pub const TKS_ERROR_INVALID_STATE: i32 = 5;
/// The caller's buffer cannot hold the result.
pub const TKS_ERROR_BUFFER_TOO_SMALL: i32 = 6;
/// A documented limit would be passed.
pub const TKS_ERROR_LIMIT_REACHED: i32 = 7;
/// A packet or file is damaged.
pub const TKS_ERROR_CORRUPT: i32 = 8;
/// A peer, file or struct has another version or schema.
pub const TKS_ERROR_INCOMPATIBLE: i32 = 9;
/// The operating system refused.
pub const TKS_ERROR_IO: i32 = 10;
/// Another call is using the object.
pub const TKS_ERROR_BUSY: i32 = 11;
/// The library met a fault of its own, now or in an earlier call. The object can only be destroyed.
pub const TKS_ERROR_PANICKED: i32 = 12;

thread_local! {
    /// The message, with a terminator.
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs the body of an export.
#[inline(always)]
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> TksStatus {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => TKS_OK,
        Ok(Err(error)) => report(error),
        Err(payload) => report(panic_error(payload)),
    }
}

#[cold]
fn panic_error(payload: Box<dyn Any + Send>) -> Error {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    error!(Panicked, "Tickstone met an internal fault; please report it: {}", text.unwrap_or("no message"))
}

#[cold]
fn report(error: Error) -> TksStatus {
    // A thread that is ending may have lost its storage already, and then gets only the code.
    let _ = LAST_ERROR.try_with(|last| *last.borrow_mut() = format!("{error}\0"));
    match error.kind() {
        ErrorKind::InvalidArgument => TKS_ERROR_INVALID_ARGUMENT,
        ErrorKind::InvalidHandle => TKS_ERROR_INVALID_HANDLE,
        ErrorKind::DeadEntity => TKS_ERROR_DEAD_ENTITY,
        ErrorKind::NotFound => TKS_ERROR_NOT_FOUND,
        ErrorKind::InvalidState => TKS_ERROR_INVALID_STATE,
        ErrorKind::BufferTooSmall => TKS_ERROR_BUFFER_TOO_SMALL,
        ErrorKind::LimitReached => TKS_ERROR_LIMIT_REACHED,
        ErrorKind::Corrupt => TKS_ERROR_CORRUPT,
        ErrorKind::Incompatible => TKS_ERROR_INCOMPATIBLE,
        ErrorKind::Io => TKS_ERROR_IO,
        ErrorKind::Busy => TKS_ERROR_BUSY,
        ErrorKind::Panicked => TKS_ERROR_PANICKED,
    }
}

/// Why this thread's last failed call failed, or an empty string. It is terminated, and lasts until the thread's
/// next failure. `length`, which may be null, receives its length in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_last_error(length: *mut usize) -> *const c_char {
    let last = LAST_ERROR
        .try_with(|last| last.borrow().strip_suffix('\0').map(|text| (text.as_ptr().cast(), text.len())));
    let (text, size) = last.ok().flatten().unwrap_or((c"".as_ptr(), 0));
    unsafe { super::args::optional_out(length) }.write(size);
    text
}
