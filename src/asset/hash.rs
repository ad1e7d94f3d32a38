//! The ids that are derived, and the hash by which peers compare their assets. Both are part of the wire format.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::catalog::{Catalog, Type};
use super::names::fold;
use super::value::{Content, Record, Table};
use crate::ecs::manifest::{Manifest, ManifestEntry};

/// The `Guid` of an asset that gives none. It fits a signed integer.
pub(super) fn derived_guid(kind: &Type, name: &str) -> u64 {
    (step(xxh3_64(fold(kind.short_name()).as_bytes()), name.as_bytes()) >> 1).max(1)
}

/// The id of the place that a field, index or key leads to from another.
pub(super) fn step(parent: u64, step: &[u8]) -> u64 {
    xxh3_64_with_seed(step, parent).max(1)
}

/// `assets` are in order of `Guid`.
pub(super) fn manifest(table: &Table, catalog: &Catalog, assets: &[u32]) -> Manifest {
    let entry = |&index: &u32| {
        let record = &table.records[index as usize];
        let hash = step(of_object(table, catalog, record), record.name.as_bytes());
        ManifestEntry { id: record.id.0, hash, name: record.name.clone() }
    };
    let entries: Vec<_> = assets.iter().map(entry).collect();
    Manifest { hash: chain(0, entries.iter().flat_map(|entry| [entry.id, entry.hash])), entries }
}

fn chain(first: u64, words: impl Iterator<Item = u64>) -> u64 {
    words.fold(first, |hash, word| step(hash, &word.to_le_bytes()))
}

/// Hosts may put a type in different namespaces and declare its fields in different orders, so neither counts.
fn of_object(table: &Table, catalog: &Catalog, record: &Record) -> u64 {
    let kind = &catalog.types[record.kind];
    let fields = kind.fields.iter().zip(record.fields.clone());
    let hashes = fields.map(|(field, cell)| step(of_cell(table, catalog, cell), field.key.as_bytes()));
    step(hashes.fold(0, u64::wrapping_add), fold(kind.short_name()).as_bytes())
}

fn of_cell(table: &Table, catalog: &Catalog, cell: u32) -> u64 {
    let of_word = |tag, word: u64| step(tag, &word.to_le_bytes());
    match table.content(cell) {
        Content::Null => 0,
        Content::Bool(value) => of_word(1, u64::from(*value)),
        Content::Integer(value) => of_word(2, *value as u64),
        Content::Float(value) => of_word(3, value.to_bits()),
        Content::Vector(parts) => chain(4, parts.iter().map(|part| part.to_bits().into())),
        Content::Text(text) => step(5, text.as_bytes()),
        Content::Asset(index) => of_word(6, table.records[*index as usize].id.0),
        Content::Object(index) => of_object(table, catalog, &table.records[*index as usize]),
        Content::List(cells) | Content::Map(cells) => {
            chain(7, cells.clone().map(|cell| of_cell(table, catalog, cell)))
        }
    }
}
