//! Entity ids.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::schema::{FieldKind, FieldType};

/// A handle to an entity: a 32-bit index and a 32-bit generation. Once destroyed, it never comes back to life.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Entity(u64);

impl Entity {
    /// No entity.
    pub const NULL: Self = Self(0);

    #[inline(always)]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        Self((generation as u64) << 32 | index as u64)
    }

    /// The entity with these bits, as the C ABI passes it.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The generation in the high half and the index in the low half.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The slot that it occupies. Living entities have different ones.
    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0 as u32
    }

    /// Which of its slot's occupants it is, from 1.
    #[inline(always)]
    pub const fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether it is [`Entity::NULL`].
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// For a command buffer's placeholder, which of the buffer's spawns it stands for, from 0.
    #[inline]
    pub(crate) fn placeholder(self) -> Option<usize> {
        (self.generation() == 0 && !self.is_null()).then(|| self.index() as usize - 1)
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.index(), self.generation()) {
            (0, 0) => f.write_str("null"),
            (index, 0) => write!(f, "placeholder {index}"),
            (index, generation) => write!(f, "{index}v{generation}"),
        }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({self})")
    }
}

impl FieldType for Entity {
    fn kind() -> FieldKind {
        FieldKind::Entity
    }
}
