//! Generation-checked handles.
//!
//! A handle is a kind, a generation and an index. While an object rests, its slot's state is that very handle, so
//! one compare-and-swap both checks the handle and locks the object. Slots are never freed, which is what makes any
//! number safe to look up; only creating and destroying take the table's lock.

use std::cell::UnsafeCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::{ensure, error};
use crate::{Error, Result};

const CHUNK: usize = 64;
const CHUNKS: usize = 1024;
const INDEX_MASK: u64 = (CHUNK * CHUNKS - 1) as u64;
const GENERATION_STEP: u64 = INDEX_MASK + 1;
const KIND_SHIFT: u32 = 54;
/// Each of these joins the handle in a slot's state. No handle has them.
const BUSY: u64 = 1 << 61;
const POISONED: u64 = 1 << 62;
const VACANT: u64 = 1 << 63;
/// How long clearing waits for calls on other threads.
const PATIENCE: Duration = Duration::from_secs(2);

/// One to a cache line, so that threads with an object each do not slow one another.
#[repr(align(64))]
struct Slot<T> {
    state: AtomicU64,
    object: UnsafeCell<Option<Box<T>>>,
}

// SAFETY: only the thread that set BUSY, or that holds a vacant slot, touches the object.
unsafe impl<T: Send> Sync for Slot<T> {}

/// The live objects of one type.
pub(super) struct Handles<T> {
    noun: &'static str,
    kind: u64,
    chunks: [OnceLock<Box<[Slot<T>; CHUNK]>>; CHUNKS],
    /// How many slots were ever used, and the last handle of each vacant one.
    vacancies: Mutex<(u64, Vec<u64>)>,
}

/// Unlocks a slot: as poisoned, unless the work on it finished.
struct Lock<'a> {
    state: &'a AtomicU64,
    leaves: u64,
}

impl Drop for Lock<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.state.store(self.leaves, Ordering::Release);
    }
}

impl<T: Send> Handles<T> {
    /// `kind`, from 1 to 127, must differ between tables.
    pub(super) const fn new(noun: &'static str, kind: u8) -> Self {
        assert!(kind > 0 && kind < 128);
        let chunks = [const { OnceLock::new() }; CHUNKS];
        Self { noun, kind: (kind as u64) << KIND_SHIFT, chunks, vacancies: Mutex::new((0, Vec::new())) }
    }

    pub(super) fn insert(&self, object: T) -> Result<u64> {
        let (used, vacant) = &mut *self.vacancies.lock();
        let handle = match vacant.pop() {
            Some(last) => last + GENERATION_STEP,
            None => {
                ensure!(
                    *used <= INDEX_MASK,
                    LimitReached,
                    "{used} {} handles are in use; destroy some",
                    self.noun
                );
                *used += 1;
                self.kind | (*used - 1)
            }
        };
        let index = (handle & INDEX_MASK) as usize;
        let empty = |_| Slot { state: AtomicU64::new(VACANT), object: UnsafeCell::new(None) };
        let slot =
            &self.chunks[index / CHUNK].get_or_init(|| Box::new(std::array::from_fn(empty)))[index % CHUNK];
        // SAFETY: the slot is vacant, and this thread holds it.
        unsafe { *slot.object.get() = Some(Box::new(object)) };
        slot.state.store(handle, Ordering::Release);
        Ok(handle)
    }

    /// Lends the object, which stays at one address for life. A panic in `work` poisons it.
    #[inline(always)]
    pub(super) fn with<R>(&self, handle: u64, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let slot = self.lock(handle, handle)?;
        let mut lock = Lock { state: &slot.state, leaves: handle | POISONED };
        // SAFETY: this thread set BUSY on a slot that holds an object.
        let outcome = work(unsafe { (*slot.object.get()).as_deref_mut().unwrap_unchecked() });
        lock.leaves = handle;
        outcome
    }

    /// For an object that threads share, and lock only for as long as a `look` takes: it waits for the others.
    #[cfg(any(feature = "nav", feature = "service"))]
    pub(super) fn peek<R>(&self, handle: u64, look: impl Fn(&T) -> R) -> Result<R> {
        patiently(|| self.with(handle, |object| Ok(look(object))))
    }

    /// Takes out an object that other threads may [`peek`](Self::peek) at.
    #[cfg(any(feature = "nav", feature = "service"))]
    pub(super) fn remove_peeked(&self, handle: u64) -> Result<Box<T>> {
        patiently(|| self.remove(handle))
    }

    /// Takes the object out, poisoned or not.
    pub(super) fn remove(&self, handle: u64) -> Result<Box<T>> {
        let slot = self.lock(handle, handle | POISONED).or_else(|_| self.lock(handle, handle))?;
        // SAFETY: this thread set BUSY.
        let object = unsafe { (*slot.object.get()).take() };
        slot.state.store(VACANT, Ordering::Release);
        if (handle + GENERATION_STEP) >> KIND_SHIFT == handle >> KIND_SHIFT {
            self.vacancies.lock().1.push(handle);
        }
        Ok(object.expect("a slot that can be locked holds an object"))
    }

    /// Drops every object, waiting a little for those in use.
    pub(super) fn clear(&self) -> Result<()> {
        let (deadline, mut outcome) = (Instant::now() + PATIENCE, Ok(()));
        for slot in self.chunks.iter().filter_map(OnceLock::get).flat_map(|chunk| chunk.iter()) {
            loop {
                let state = slot.state.load(Ordering::Acquire);
                let Some(Err(error)) = (state != VACANT).then(|| self.remove(state & !(BUSY | POISONED)))
                else {
                    break;
                };
                if Instant::now() >= deadline {
                    outcome = Err(error);
                    break;
                }
                std::thread::yield_now();
            }
        }
        outcome
    }

    #[inline(always)]
    fn lock(&self, handle: u64, expected: u64) -> Result<&Slot<T>> {
        let index = (handle & INDEX_MASK) as usize;
        let chunk = self.chunks[index / CHUNK].get().filter(|_| handle < BUSY);
        let slot = &chunk.ok_or_else(|| self.refusal(handle, VACANT))?[index % CHUNK];
        match slot.state.compare_exchange(expected, handle | BUSY, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => Ok(slot),
            Err(state) => Err(self.refusal(handle, state)),
        }
    }

    #[cold]
    fn refusal(&self, handle: u64, state: u64) -> Error {
        let noun = self.noun;
        if handle == 0 {
            error!(InvalidHandle, "the {noun} handle is zero")
        } else if handle >> KIND_SHIFT != self.kind >> KIND_SHIFT {
            error!(InvalidHandle, "{handle:#x} is not a {noun} handle")
        } else if state == handle | BUSY {
            error!(Busy, "the {noun} is in use, by another thread or by the call that this callback runs in")
        } else if state == handle | POISONED {
            error!(Panicked, "an earlier call on this {noun} met an internal fault; it can only be destroyed")
        } else {
            error!(InvalidHandle, "the {noun} was destroyed, or never existed")
        }
    }
}

#[cfg(any(feature = "nav", feature = "service"))]
fn patiently<R>(attempt: impl Fn() -> Result<R>) -> Result<R> {
    loop {
        match attempt() {
            Err(error) if error.kind() == crate::ErrorKind::Busy => std::thread::yield_now(),
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::ffi::status::{TKS_ERROR_PANICKED, guard};

    fn refusal(handles: &Handles<u32>, handle: u64) -> ErrorKind {
        handles.with(handle, |_| Ok(())).unwrap_err().kind()
    }

    #[test]
    fn a_stale_foreign_or_made_up_handle_is_refused() {
        let (ours, theirs) = (Handles::new("thing", 1), Handles::new("other", 2));
        let (old, foreign) = (ours.insert(1).unwrap(), theirs.insert(2).unwrap());
        assert_eq!(*ours.remove(old).unwrap(), 1);
        let new = ours.insert(3).unwrap();
        for handle in [0, old, foreign, new + 1, new | BUSY, VACANT, VACANT | 1, u64::MAX] {
            assert_eq!(refusal(&ours, handle), ErrorKind::InvalidHandle, "{handle:#x}");
        }
        assert_eq!(ours.with(new, |value| Ok(*value)), Ok(3));
    }

    #[test]
    fn an_object_in_use_can_be_neither_used_nor_destroyed() {
        let handles = Handles::new("thing", 1);
        let handle = handles.insert(1).unwrap();
        let inside = handles
            .with(handle, |_| Ok((refusal(&handles, handle), handles.remove(handle).unwrap_err().kind())));
        assert_eq!(inside, Ok((ErrorKind::Busy, ErrorKind::Busy)));
    }

    #[test]
    fn a_panic_poisons_the_object_which_can_still_be_destroyed() {
        let handles = Handles::new("thing", 1);
        let handle = handles.insert(1).unwrap();
        assert_eq!(guard(|| handles.with(handle, |_| panic!("on purpose"))), TKS_ERROR_PANICKED);
        assert_eq!(refusal(&handles, handle), ErrorKind::Panicked);
        handles.clear().unwrap();
        assert_eq!(refusal(&handles, handle), ErrorKind::InvalidHandle);
    }
}
