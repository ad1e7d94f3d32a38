//! Turns bytes into arguments. A zero byte gives the most ordinary one.

use std::any::Any;
use std::ffi::{c_char, c_void};

use super::exports::TksText;
use crate::game;

/// How many elements every array has, and so the largest count.
const ROOM: usize = 4;
/// How many bytes every untyped pointer has behind it.
const BYTES: usize = 512;

const WORDS: [&str; 10] = [
    "Health",
    "",
    "a",
    "burn",
    "State.Burning",
    "foe",
    "Tickstone.Position",
    "Value",
    "Effect",
    "\u{0}.\u{1F41D}",
];

/// One mistake that is made in every argument that it applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Each has a count of one.
    NullPointers,
    /// Every handle is zero.
    ZeroHandles,
    /// Their objects have been destroyed.
    StaleHandles,
    /// Each is of another kind.
    ForeignHandles,
    /// Every float is NaN.
    Nan,
}

/// The source of arguments, and the owner of what they point to.
#[derive(Default)]
pub struct Maker {
    pub(super) fault: Option<Fault>,
    /// Whether the fault has applied to any argument.
    pub has_erred: bool,
    /// Each handle that the library has given, with its type's name.
    pub(super) known: Vec<(&'static str, u64)>,
    /// Reversed.
    input: Vec<u8>,
    kept: Vec<Box<dyn Any>>,
    outputs: Vec<(&'static str, *mut u64)>,
    /// The length of the text or bytes just made, for the size that follows them.
    length: Option<usize>,
    depth: usize,
}

impl Maker {
    /// After the input, every byte is zero.
    pub fn new(input: &[u8], fault: Option<Fault>) -> Self {
        Self { fault, input: input.iter().rev().copied().collect(), ..Self::default() }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.input.is_empty()
    }

    pub(super) fn byte(&mut self) -> u8 {
        self.input.pop().unwrap_or(0)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    fn errs(&mut self, fault: Fault) -> bool {
        self.has_erred |= self.fault == Some(fault);
        self.fault == Some(fault)
    }

    /// Mostly a small number, and otherwise one at the edge of some width.
    fn integer(&mut self) -> u64 {
        match self.byte() {
            small @ ..224 => u64::from(small % 32),
            _ => (1u64 << (self.byte() % 64))
                .wrapping_mul(self.pick(&[1, 2, 3]))
                .wrapping_sub(self.pick(&[0, 1])),
        }
    }

    fn keep<T: 'static>(&mut self, mut values: Vec<T>) -> *mut T {
        let pointer = values.as_mut_ptr();
        self.kept.push(Box::new(values));
        if self.errs(Fault::NullPointers) || self.byte() == 255 { std::ptr::null_mut() } else { pointer }
    }

    fn bytes(&mut self, bytes: &[u8]) -> *mut u8 {
        let mut words = vec![0u64; BYTES.max(bytes.len()).div_ceil(8)];
        tickstone::bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        self.length = Some(bytes.len());
        self.keep(words).cast()
    }

    pub(super) fn array<T: 'static>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> *const T {
        self.depth += 1;
        let values = (self.depth < 3).then(|| (0..ROOM).map(|_| make(self)).collect());
        (self.depth, self.length) = (self.depth - 1, None);
        values.map_or(std::ptr::null(), |values| self.keep(values))
    }

    pub(super) fn size_of<T>(&mut self) -> u32 {
        size_of::<T>() as u32 - if self.byte() == 255 { 4 } else { 0 }
    }

    pub(super) fn handle(&mut self, kind: &str) -> u64 {
        let is_object = !matches!(kind, "TksEntity" | "TksClient" | "TksTimer");
        if is_object && self.errs(Fault::ZeroHandles) {
            return 0;
        }
        let is_foreign = is_object && self.errs(Fault::ForeignHandles);
        _ = is_object && self.errs(Fault::StaleHandles);
        let fitting = self.known.iter().rev().filter(|(known, _)| (*known == kind) != is_foreign);
        let fitting: Vec<_> = fitting.map(|&(_, handle)| handle).collect();
        match self.byte() {
            index @ ..240 if !fitting.is_empty() => fitting[usize::from(index) % fitting.len()],
            _ => self.integer(),
        }
    }

    pub(super) fn handles_out(&mut self, kind: &'static str) -> *mut u64 {
        let pointer = self.keep(vec![0; ROOM]);
        self.outputs.push((kind, pointer));
        self.length = None;
        pointer
    }

    pub(super) fn finish_call(&mut self, succeeded: bool) {
        for (kind, pointer) in self.outputs.drain(..).filter(|(_, pointer)| succeeded && !pointer.is_null()) {
            // SAFETY: it points into `kept`.
            self.known.push((kind, unsafe { *pointer }));
        }
        self.kept.clear();
        self.length = None;
    }
}

/// A type that crosses the ABI.
pub(super) trait Make: Sized + 'static {
    /// Whether it starts with its own size, which even an output needs.
    const IS_SIZED: bool = false;

    /// `name` is that of the argument or field.
    fn make(maker: &mut Maker, name: &str) -> Self;
}

macro_rules! make_integers {
    ($($integer:ty),*) => {$(
        impl Make for $integer {
            fn make(maker: &mut Maker, name: &str) -> Self {
                match name {
                    "reserved" | "port" => 0,
                    // These are the lengths of memory, or ask for that much work.
                    "count" | "threads" | "value_size" | "shared_size" => (maker.integer() % 32) as Self,
                    _ => maker.integer() as Self,
                }
            }
        }
    )*};
}
make_integers!(u8, u16, u32, u64, i32, i64);

impl Make for usize {
    fn make(maker: &mut Maker, _: &str) -> Self {
        match maker.length.take() {
            Some(length) => length.max(usize::from(maker.fault == Some(Fault::NullPointers))),
            None => maker.pick(&[1, 0, 2, 3, ROOM]),
        }
    }
}

impl Make for f64 {
    fn make(maker: &mut Maker, name: &str) -> Self {
        let odd =
            [1e-40, 1e-9, 1e6, -1e6, 1e20, 3.4e38, -3.4e38, Self::INFINITY, Self::NEG_INFINITY, Self::NAN];
        match maker.byte() {
            _ if maker.errs(Fault::Nan) => Self::NAN,
            // The call would wait for so long.
            _ if name == "timeout" => 0.0,
            ordinary @ ..224 => Self::from((ordinary % 64) as i8 - if ordinary < 160 { 0 } else { 64 }) / 4.0,
            _ => maker.pick(&odd),
        }
    }
}

impl Make for f32 {
    fn make(maker: &mut Maker, name: &str) -> Self {
        f64::make(maker, name) as Self
    }
}

impl<T: Make, const N: usize> Make for [T; N] {
    fn make(maker: &mut Maker, name: &str) -> Self {
        std::array::from_fn(|_| T::make(maker, name))
    }
}

impl<T: Make> Make for *const T {
    fn make(maker: &mut Maker, name: &str) -> Self {
        maker.array(|maker| T::make(maker, name))
    }
}

impl<T: Make> Make for *mut T {
    fn make(maker: &mut Maker, _: &str) -> Self {
        let mut words = vec![0u64; (ROOM * size_of::<T>()).div_ceil(8)];
        words[0] = if T::IS_SIZED { size_of::<T>() as u64 } else { 0 };
        maker.length = None;
        maker.keep(words).cast()
    }
}

impl Make for *const c_void {
    fn make(maker: &mut Maker, _: &str) -> Self {
        let bytes = match maker.byte() {
            255 => game::SAVE.0.clone(),
            254 => game::level(),
            253 => game::navmesh(),
            252 => game::ASSETS.into(),
            floats @ 128.. => (0..floats % 32).flat_map(|_| f32::make(maker, "").to_le_bytes()).collect(),
            words => (0..words % 64).flat_map(|_| u32::make(maker, "").to_le_bytes()).collect(),
        };
        maker.bytes(&bytes).cast()
    }
}

impl Make for *mut c_void {
    fn make(maker: &mut Maker, _: &str) -> Self {
        let length = maker.pick(&[BYTES, 0, 4, 12, 48]);
        maker.bytes(&[0; BYTES][..length]).cast()
    }
}

/// Addresses stay on loopback with no port, and paths lead into a folder that does not exist.
impl Make for *const c_char {
    fn make(maker: &mut Maker, name: &str) -> Self {
        let text = match name {
            "address" => "127.0.0.1:0",
            "path" | "paths" | "database" => concat!(env!("OUT_DIR"), "/missing/file"),
            _ => maker.pick(&WORDS),
        };
        maker.bytes(text.as_bytes()).cast()
    }
}

impl Make for *mut c_char {
    fn make(maker: &mut Maker, name: &str) -> Self {
        <*mut c_void>::make(maker, name).cast()
    }
}

impl Make for TksText {
    fn make(maker: &mut Maker, name: &str) -> Self {
        Self { data: Make::make(maker, name), length: Make::make(maker, name) }
    }
}

impl TksText {
    pub(super) fn of(text: &'static str) -> Self {
        Self { data: text.as_ptr().cast(), length: text.len() }
    }
}
