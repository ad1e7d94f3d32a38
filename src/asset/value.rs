//! The flat table that holds every value of a set, and reading it without a Rust type.

use std::fmt;
use std::ops::Range;

use super::Assets;
use super::catalog::{Catalog, Type};
use super::names::{excerpt, same};
use super::problems::AssetProblem;
use crate::schema::AssetId;

/// The parent of an asset's own cell.
pub(super) const NO_PARENT: u32 = u32::MAX;

/// What a cell holds. Ranges are of cells.
#[derive(Debug, Clone, Default)]
pub(crate) enum Content {
    #[default]
    Null,
    Bool(bool),
    /// Also the value of an enum, and the bits of a `u64`.
    Integer(i64),
    Float(f64),
    Vector([f32; 4]),
    Text(Box<str>),
    /// A reference, as the place of the asset's record.
    Asset(u32),
    /// The place of its record.
    Object(u32),
    List(Range<u32>),
    /// A key and then its value, in order of key.
    Map(Range<u32>),
}

#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub content: Content,
    pub(super) line: u32,
    pub(super) parent: u32,
}

/// An asset or a nested object.
pub(super) struct Record {
    pub id: AssetId,
    /// The place of its type in the catalog.
    pub kind: usize,
    pub fields: Range<u32>,
    /// Empty for a nested object.
    pub name: Box<str>,
    pub(super) cell: u32,
    pub(super) file: u32,
}

#[derive(Default)]
pub(super) struct Table {
    pub cells: Vec<Cell>,
    pub records: Vec<Record>,
    pub(super) files: Vec<String>,
}

impl Table {
    pub(super) fn content(&self, cell: u32) -> &Content {
        &self.cells[cell as usize].content
    }

    /// The way from its asset to a cell, and that asset.
    fn path(&self, catalog: &Catalog, mut cell: u32) -> (String, &Record) {
        let mut steps = Vec::new();
        loop {
            let parent = self.cells[cell as usize].parent;
            let owner = if parent == NO_PARENT { cell } else { parent };
            match self.content(owner) {
                Content::Object(record) => {
                    let record = &self.records[*record as usize];
                    if parent == NO_PARENT {
                        let rest: String = steps.into_iter().rev().collect();
                        let rest = if record.name.is_empty() { rest.trim_start_matches('.') } else { &rest };
                        return (format!("{}{rest}", record.name), record);
                    }
                    let field = &catalog.types[record.kind].fields[(cell - record.fields.start) as usize];
                    steps.push(format!(".{}", field.desc.name));
                }
                Content::List(items) => steps.push(format!("[{}]", cell - items.start)),
                Content::Map(items) => {
                    if let Content::Text(key) = self.content(cell - (cell - items.start) % 2) {
                        steps.push(format!("[{}]", excerpt(key)));
                    }
                }
                _ => unreachable!("a cell's parent is made before it"),
            }
            cell = parent;
        }
    }

    pub(super) fn problem(&self, catalog: &Catalog, cell: u32, message: String) -> AssetProblem {
        let (path, asset) = self.path(catalog, cell);
        let (file, line) = (self.files[asset.file as usize].clone(), self.cells[cell as usize].line);
        AssetProblem { file, line, path, message }
    }

    /// Where a record starts, as `file:line`.
    pub(super) fn place(&self, record: &Record) -> String {
        format!("{}:{}", self.files[record.file as usize], self.cells[record.cell as usize].line)
    }
}

/// An asset or a nested object, of any type.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(super) assets: &'a Assets,
    pub(super) index: u32,
}

impl<'a> Object<'a> {
    pub(super) fn record(self) -> &'a Record {
        &self.assets.table().records[self.index as usize]
    }

    pub(super) fn kind(self) -> &'a Type {
        &self.assets.catalog().types[self.record().kind]
    }

    /// Its place in the set's table.
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    /// The place of its type among those of the set.
    pub(crate) fn type_index(self) -> usize {
        self.record().kind
    }

    /// The place of its first field among the values of the set.
    pub(crate) fn first_field(self) -> usize {
        self.record().fields.start as usize
    }

    /// An asset's `Guid`, or the id that a nested object's place gives it.
    pub fn id(self) -> AssetId {
        self.record().id
    }

    /// An asset's name. A nested object's is empty.
    pub fn name(self) -> &'a str {
        &self.record().name
    }

    /// The full name of its type.
    pub fn type_name(self) -> &'a str {
        &self.kind().desc.name
    }

    /// The full names of its type, of that type's base, and so on.
    pub fn lineage(self) -> impl Iterator<Item = &'a str> {
        self.kind().lineage.iter().map(move |&kind| &*self.assets.catalog().types[kind].desc.name)
    }

    /// The file that it is written in.
    pub fn file(self) -> &'a str {
        &self.assets.table().files[self.record().file as usize]
    }

    /// The line that it starts on.
    pub fn line(self) -> u32 {
        self.assets.table().cells[self.record().cell as usize].line
    }

    /// Every field with its name, those of its bases first.
    pub fn fields(self) -> impl ExactSizeIterator<Item = (&'a str, Value<'a>)> {
        let fields = self.kind().fields.iter().zip(self.record().fields.clone());
        fields.map(move |(field, cell)| (&*field.desc.name, Value { assets: self.assets, cell }))
    }

    /// The value at the end of a way such as `Cost` or `Steps[2].Delay`, which may pass through references.
    pub fn get(self, path: &str) -> Option<Value<'a>> {
        steps(path).try_fold(self.as_value(), Value::step)
    }

    pub(super) fn as_value(self) -> Value<'a> {
        Value { assets: self.assets, cell: self.record().cell }
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} '{}' at {}:{}", self.type_name(), self.name(), self.file(), self.line())
    }
}

/// The names, indices and keys in a way to a value. A key in brackets may have dots.
pub(super) fn steps(mut path: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = Some(path.trim_start_matches('.')).filter(|rest| !rest.is_empty())?;
        let step;
        (step, path) = match rest.strip_prefix('[') {
            Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
            None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
        };
        Some(step)
    })
}

/// The value of a field, or an item of a list or map. Each reader gives nothing for a value of another kind.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) assets: &'a Assets,
    pub(super) cell: u32,
}

impl<'a> Value<'a> {
    pub(crate) fn content(self) -> &'a Content {
        self.assets.table().content(self.cell)
    }

    /// Its place among the values of the set.
    pub(crate) fn index(self) -> usize {
        self.cell as usize
    }

    /// Whether it is an optional value that is absent.
    pub fn is_null(self) -> bool {
        matches!(self.content(), Content::Null)
    }

    /// A truth value.
    pub fn as_bool(self) -> Option<bool> {
        if let Content::Bool(value) = *self.content() { Some(value) } else { None }
    }

    /// An integer or the number of an enum's value. A `u64` is given as its bits.
    pub fn as_integer(self) -> Option<i64> {
        if let Content::Integer(value) = *self.content() { Some(value) } else { None }
    }

    /// An `f32` or `f64`.
    pub fn as_float(self) -> Option<f64> {
        if let Content::Float(value) = *self.content() { Some(value) } else { None }
    }

    /// A vector or rotation, filled up with zeros.
    pub fn as_vector(self) -> Option<[f32; 4]> {
        if let Content::Vector(value) = *self.content() { Some(value) } else { None }
    }

    /// Text.
    pub fn as_text(self) -> Option<&'a str> {
        if let Content::Text(value) = self.content() { Some(value) } else { None }
    }

    /// A nested object, or the asset that a reference names.
    pub fn as_object(self) -> Option<Object<'a>> {
        let (Content::Asset(index) | Content::Object(index)) = *self.content() else { return None };
        Some(Object { assets: self.assets, index })
    }

    /// The items of a list.
    pub fn items(self) -> impl ExactSizeIterator<Item = Value<'a>> {
        let cells = if let Content::List(cells) = self.content() { cells.clone() } else { 0..0 };
        cells.map(move |cell| Self { cell, ..self })
    }

    /// The entries of a map, in order of key.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Value<'a>)> {
        let cells = if let Content::Map(cells) = self.content() { cells.clone() } else { 0..0 };
        let key = move |cell| Self { cell, ..self }.as_text().unwrap_or_default();
        cells.step_by(2).map(move |cell| (key(cell), Self { cell: cell + 1, ..self }))
    }

    pub(super) fn step(self, step: &str) -> Option<Self> {
        match self.content() {
            Content::List(cells) => Some(Self { cell: cells.clone().nth(step.parse().ok()?)?, ..self }),
            Content::Map(_) => self.entries().find(|(key, _)| *key == step).map(|(_, value)| value),
            _ => self.as_object()?.fields().find(|(name, _)| same(name, step)).map(|(_, value)| value),
        }
    }
}
