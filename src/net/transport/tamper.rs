//! Lets a fuzzer change packets before they are encrypted. Only `cargo fuzz` builds it.

use std::cell::RefCell;

use super::cipher::MAX_PLAIN_BYTES;

type Edit = Box<dyn FnMut(bool, &mut Vec<u8>)>;

thread_local! {
    static EDIT: RefCell<Option<Edit>> = const { RefCell::new(None) };
}

/// `edit` is told whether a server sends the packet. It serves this thread.
pub fn set(edit: impl FnMut(bool, &mut Vec<u8>) + 'static) {
    EDIT.set(Some(Box::new(edit)));
}

pub(super) fn apply(from_server: bool, plain: &[u8]) -> Vec<u8> {
    let mut packet = plain.to_vec();
    EDIT.with_borrow_mut(|edit| edit.as_mut().map(|edit| edit(from_server, &mut packet)));
    packet.truncate(MAX_PLAIN_BYTES);
    packet
}
