//! The library's log, as a queue that the host empties. Rust programs install a logger of their own instead.

use std::cell::RefCell;
use std::collections::VecDeque;

use ::log::{Level, LevelFilter, Log, Metadata, Record};
use parking_lot::Mutex;

use super::args::{TksText, out};
use super::status::{TksStatus, guard};

/// There is no message.
pub const TKS_LOG_NONE: u32 = 0;
/// Something has failed.
pub const TKS_LOG_ERROR: u32 = 1;
/// Something was dropped or changed that the game may not expect.
pub const TKS_LOG_WARNING: u32 = 2;

/// The most messages that wait. The oldest give way.
const CAPACITY: usize = 256;

struct Queue(Mutex<VecDeque<(u32, String)>>);

static QUEUE: Queue = Queue(Mutex::new(VecDeque::new()));

thread_local! {
    static TAKEN: RefCell<String> = const { RefCell::new(String::new()) };
}

impl Log for Queue {
    /// Dependencies would log each forged datagram.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let level = if record.level() == Level::Error { TKS_LOG_ERROR } else { TKS_LOG_WARNING };
            let mut messages = self.0.lock();
            if messages.len() == CAPACITY {
                messages.pop_front();
            }
            messages.push_back((level, record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// Starts to keep messages, unless the process has a logger already.
pub(super) fn install() {
    if ::log::set_logger(&QUEUE).is_ok() {
        ::log::set_max_level(LevelFilter::Warn);
    }
}

pub(super) fn clear() {
    *QUEUE.0.lock() = VecDeque::new();
}

/// Takes the oldest of the last 256 messages of all worlds, or sets `level` to `TKS_LOG_NONE`. The message lasts until
/// this thread takes another. Something that keeps happening is logged ever more rarely.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_log_take(level: *mut u32, message: *mut TksText) -> TksStatus {
    guard(|| {
        let (level, message) = unsafe { (out("level", level)?, out("message", message)?) };
        let (taken_level, text) = QUEUE.0.lock().pop_front().unwrap_or((TKS_LOG_NONE, String::new()));
        level.write(taken_level);
        message.write(TksText::new(&text));
        TAKEN.set(text);
        Ok(())
    })
}
