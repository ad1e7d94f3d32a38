//! A value's fields as a plain byte string: no padding, no transient field, no unused capacity.
//!
//! Two values are equal exactly when their packed forms are, so saves, hashes and shared components use it.

use super::{Field, FieldKind, length_at};

#[derive(Debug)]
enum Part {
    Bytes {
        offset: usize,
        length: usize,
    },
    /// The elements of an array or, with `count_at`, of a list or string.
    Repeat {
        count_at: Option<usize>,
        first: usize,
        stride: usize,
        capacity: usize,
        parts: Vec<Part>,
    },
}

/// The plan that packs values of one component.
#[derive(Debug)]
pub(crate) struct PackedLayout {
    parts: Vec<Part>,
    is_dense: bool,
}

impl PackedLayout {
    pub(crate) fn new(fields: &[Field], size: usize) -> Self {
        let mut parts = Vec::new();
        plan_fields(fields, 0, &mut parts);
        Self { is_dense: covers(&parts, size), parts }
    }

    /// Appends the packed form of each value in `values`, which are `size` bytes long.
    #[inline]
    pub(crate) fn pack(&self, values: &[u8], size: usize, out: &mut Vec<u8>) {
        if self.is_dense {
            out.extend_from_slice(values);
        } else {
            values.chunks_exact(size).for_each(|value| pack_parts(&self.parts, value, out));
        }
    }

    /// The packed form of `values`: the values themselves if they have nothing to leave out, or else `scratch`.
    #[inline]
    pub(crate) fn packed<'a>(&self, values: &'a [u8], size: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.is_dense {
            return values;
        }
        scratch.clear();
        self.pack(values, size, scratch);
        scratch
    }

    /// Reads one packed value from the front of `input` over `value`. `None` if the input holds no such value.
    #[inline]
    pub(crate) fn unpack(&self, input: &mut &[u8], value: &mut [u8]) -> Option<()> {
        unpack_parts(&self.parts, input, value)
    }

    /// Whether every value packs to nothing.
    pub(crate) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }
}

/// Whether the parts are exactly the bytes from 0 to `size`.
fn covers(parts: &[Part], size: usize) -> bool {
    match parts {
        [] => size == 0,
        [Part::Bytes { offset: 0, length }] => *length == size,
        _ => false,
    }
}

fn plan_fields(fields: &[Field], offset: usize, parts: &mut Vec<Part>) {
    for field in fields.iter().filter(|field| !field.transient) {
        plan(&field.kind, offset + field.offset, parts);
    }
}

fn plan(kind: &FieldKind, offset: usize, parts: &mut Vec<Part>) {
    match kind {
        FieldKind::Struct(fields) => plan_fields(fields, offset, parts),
        FieldKind::String(capacity) => parts.push(Part::Repeat {
            count_at: Some(offset),
            first: offset + 4,
            stride: 1,
            capacity: *capacity,
            parts: vec![Part::Bytes { offset: 0, length: 1 }],
        }),
        FieldKind::List(elements) | FieldKind::Array(elements) => {
            let mut element = Vec::new();
            plan(&elements.kind, 0, &mut element);
            let count_at = matches!(kind, FieldKind::List(_)).then_some(offset);
            if count_at.is_none() && covers(&element, elements.stride) {
                push_bytes(offset + elements.first, elements.capacity * elements.stride, parts);
            } else if count_at.is_some() || !element.is_empty() {
                let (first, stride, capacity) = (offset + elements.first, elements.stride, elements.capacity);
                parts.push(Part::Repeat { count_at, first, stride, capacity, parts: element });
            }
        }
        _ => push_bytes(offset, kind.extent(), parts),
    }
}

fn push_bytes(offset: usize, length: usize, parts: &mut Vec<Part>) {
    match parts.last_mut() {
        Some(Part::Bytes { offset: start, length: last }) if *start + *last == offset => *last += length,
        _ => parts.push(Part::Bytes { offset, length }),
    }
}

fn pack_parts(parts: &[Part], value: &[u8], out: &mut Vec<u8>) {
    for part in parts {
        match *part {
            Part::Bytes { offset, length } => out.extend_from_slice(&value[offset..offset + length]),
            Part::Repeat { count_at, first, stride, capacity, ref parts } => {
                let count = count_at.map_or(capacity, |offset| length_at(value, offset, capacity));
                if count_at.is_some() {
                    out.extend_from_slice(&(count as u32).to_le_bytes());
                }
                let elements = &value[first..first + count * stride];
                if covers(parts, stride) {
                    out.extend_from_slice(elements);
                } else {
                    elements.chunks_exact(stride).for_each(|element| pack_parts(parts, element, out));
                }
            }
        }
    }
}

fn unpack_parts(parts: &[Part], input: &mut &[u8], value: &mut [u8]) -> Option<()> {
    for part in parts {
        match *part {
            Part::Bytes { offset, length } => {
                value[offset..offset + length].copy_from_slice(input.split_off(..length)?)
            }
            Part::Repeat { count_at, first, stride, capacity, ref parts } => {
                let mut count = capacity;
                if let Some(offset) = count_at {
                    let bytes = input.split_off(..4)?;
                    value[offset..offset + 4].copy_from_slice(bytes);
                    count = Some(length_at(bytes, 0, usize::MAX)).filter(|&count| count <= capacity)?;
                }
                let elements = &mut value[first..first + count * stride];
                if covers(parts, stride) {
                    elements.copy_from_slice(input.split_off(..count * stride)?);
                } else {
                    elements
                        .chunks_exact_mut(stride)
                        .try_for_each(|element| unpack_parts(parts, input, element))?;
                }
            }
        }
    }
    Some(())
}
