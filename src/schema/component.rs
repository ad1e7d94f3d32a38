//! The description of one component type.

use super::field::{validate_fields, validate_name};
use super::{Elements, Field, FieldKind, Scalar};
use crate::Result;
use crate::error::ensure;

/// The largest value of a component, or element of a buffer, in bytes.
pub const MAX_COMPONENT_SIZE: usize = 2 << 20;
const MAX_ALIGN: usize = 64;
/// Buffers allocate their elements at this alignment.
pub(crate) const BUFFER_ALIGN: usize = 16;

/// Where a component's values live. The API is the same for all of them; only the costs differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Storage {
    /// A column of a table: the fastest to iterate. Adding or removing it moves the entity.
    #[default]
    Table = 0,
    /// A column and a bit per row. After the first add, adding, removing, enabling and disabling flip the bit.
    Toggle = 1,
    /// A sparse set, for components that are rare or large. Adding or removing it never moves the entity.
    Sparse = 2,
    /// One value for a whole table: entities are grouped by it, and queries can filter on it.
    Shared = 3,
    /// A sparse component that at most one entity holds.
    Singleton = 4,
}

/// Everything that the library knows about a component type.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentDesc {
    /// The stable name that saves and peers match it by.
    pub name: String,
    /// The size of a value in bytes, or of one element of a buffer. Zero makes a tag.
    pub size: usize,
    /// The alignment of a value: a power of two up to 64.
    pub align: usize,
    /// Where its values live.
    pub storage: Storage,
    /// Whether each entity holds a growable list of values instead of one.
    pub buffer: bool,
    /// Its fields. With none, the whole value counts as plain bytes, padding included.
    pub fields: Vec<Field>,
    /// The value that it starts with when none is given. Empty means all zero.
    pub default: Vec<u8>,
    /// Names that it had in older saves.
    pub former_names: Vec<String>,
    /// Whether the host saves and hashes its values, so that the library only records which entities have it.
    pub(crate) host_saved: bool,
    /// Whether the host keeps entity references for it, and so needs to hear of copies.
    pub(crate) host_references: bool,
}

impl ComponentDesc {
    /// A component in Table storage, with no fields yet.
    pub fn new(name: impl Into<String>, size: usize, align: usize) -> Self {
        Self {
            name: name.into(),
            size,
            align,
            storage: Storage::Table,
            buffer: false,
            fields: Vec::new(),
            default: Vec::new(),
            former_names: Vec::new(),
            host_saved: false,
            host_references: false,
        }
    }

    /// Replaces the stable name.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Chooses the storage.
    pub fn storage(self, storage: Storage) -> Self {
        Self { storage, ..self }
    }

    /// Makes each entity hold a growable list of values.
    pub fn buffer(self) -> Self {
        Self { buffer: true, ..self }
    }

    /// Appends a field.
    pub fn field(mut self, field: Field) -> Self {
        self.fields.push(field);
        self
    }

    /// Sets the value that the component starts with when none is given.
    pub fn default<T: bytemuck::Pod>(self, value: T) -> Self {
        Self { default: bytemuck::bytes_of(&value).to_vec(), ..self }
    }

    /// Also reads the component from saves that call it `name`.
    pub fn formerly(mut self, name: impl Into<String>) -> Self {
        self.former_names.push(name.into());
        self
    }

    /// The fields that saves and hashes hold, unless they are transient.
    pub(crate) fn saved_fields(&self) -> &[Field] {
        if self.host_saved { &[] } else { &self.fields }
    }

    /// Checks the description and fills in what it left to the defaults.
    pub(crate) fn completed(mut self) -> Result<Self> {
        self.validate().map_err(|error| error.within(format_args!("component '{}'", self.name)))?;
        self.default.resize(self.size, 0);
        if self.fields.is_empty() && self.size > 0 {
            let bytes =
                Elements { kind: FieldKind::Scalar(Scalar::U8), first: 0, stride: 1, capacity: self.size };
            self.fields.push(Field::new("bytes", FieldKind::Array(Box::new(bytes)), 0));
        }
        Ok(self)
    }

    fn validate(&self) -> Result<()> {
        let Self { size, align, storage, .. } = *self;
        validate_name(&self.name)?;
        ensure!(
            size <= MAX_COMPONENT_SIZE,
            LimitReached,
            "its size, {size}, is over {MAX_COMPONENT_SIZE} bytes"
        );
        let max_align = if self.buffer { BUFFER_ALIGN } else { MAX_ALIGN };
        ensure!(
            align.is_power_of_two() && align <= max_align,
            InvalidArgument,
            "its alignment, {align}, is not a power of two up to {max_align}"
        );
        ensure!(
            size % align == 0,
            InvalidArgument,
            "its size, {size}, is no multiple of its alignment, {align}"
        );
        let given = self.default.len();
        ensure!(given == 0 || given == size, InvalidArgument, "its default has {given} bytes, not {size}");
        if self.buffer {
            ensure!(size > 0, InvalidArgument, "the elements of a buffer cannot be empty");
            ensure!(storage != Storage::Shared, InvalidArgument, "a buffer cannot have Shared storage");
        }
        ensure!(
            !self.host_saved || !self.buffer && storage != Storage::Shared,
            InvalidArgument,
            "the host cannot save a buffer or a Shared component"
        );
        validate_fields(&self.fields, size, 0)
    }
}
