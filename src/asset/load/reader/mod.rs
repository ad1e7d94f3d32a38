//! Walks one file by the catalog, and writes its assets and their fields into the table.

mod values;

use std::collections::VecDeque;

use jsonc_parser::ast::Object;
use jsonc_parser::common::Ranged;
use rustc_hash::FxHashMap;

use self::values::Place;
use super::document::{Document, Node, items, mark, word};
use super::literal::{self, expected};
use super::{Defaults, Progress};
use crate::asset::catalog::{ASSET_KEYS, Catalog, Field};
use crate::asset::describe::AssetField;
use crate::asset::names::{excerpt, fold, nearest, same};
use crate::asset::problems::AssetProblem;
use crate::asset::types::MAX_NAME_BYTES;
use crate::asset::value::{Content, NO_PARENT, Record};
use crate::asset::{MAX_ASSETS, hash};
use crate::schema::AssetId;

/// The keys that any object may have, and that give no field.
const MARKS: [&str; 5] = ["$id", "$type", "$schema", "$comment", "hideflags"];

/// Each `Err(String)` is a message for the value at hand.
pub(super) struct Reader<'a, 'p> {
    catalog: &'a Catalog,
    defaults: &'a Defaults<'a>,
    document: &'a Document<'a>,
    progress: &'p mut Progress,
    /// The record of each asset that has been met, by where it starts.
    assets: FxHashMap<usize, u32>,
    /// The assets whose fields are still to be read. References therefore add no depth.
    waiting: VecDeque<(u32, &'a Object<'a>)>,
    /// Where the nested objects that are being read start.
    open: Vec<usize>,
}

impl<'a, 'p> Reader<'a, 'p> {
    pub fn new(
        catalog: &'a Catalog,
        defaults: &'a Defaults<'a>,
        document: &'a Document<'a>,
        progress: &'p mut Progress,
    ) -> Self {
        let (assets, waiting, open) = Default::default();
        Self { catalog, defaults, document, progress, assets, waiting, open }
    }

    /// Reads an asset or a list of them, or else one object of the type `only`.
    pub fn read_file(&mut self, root: &'a Node<'a>, only: Option<usize>) {
        for node in items(root).filter(|_| only.is_none()).unwrap_or(std::slice::from_ref(root)) {
            let outcome =
                self.document.target(node).and_then(|target| match (target.unwrap_or(node), only) {
                    (Node::Object(object), None) => self.asset(object, None).map(drop),
                    (Node::Object(object), Some(kind)) => {
                        let record = self.add_root(kind, 1, "", self.document.line(object))?;
                        self.waiting.push_back((record, object));
                        Ok(())
                    }
                    _ => Err(expected("an object with a '$type' and a 'name'", node)),
                });
            if let Err(message) = outcome {
                self.report_root(node, message);
            }
            if self.progress.has_stopped() {
                return;
            }
        }
        while let Some((record, object)) = self.waiting.pop_front() {
            self.fields(record, object, 0, None);
        }
    }

    /// Reads the default of one field, to see whether it has a problem.
    pub fn try_default(&mut self, kind: usize, field: usize) {
        if let Ok(record) = self.add_root(kind, 1, "", 0) {
            self.field(record, field, None, 0, None);
        }
    }

    fn report(&mut self, cell: u32, line: Option<u32>, message: String) {
        let mut problem = self.progress.table.problem(self.catalog, cell, message);
        problem.line = line.unwrap_or(problem.line);
        self.progress.problems.push(problem);
    }

    /// Reports an asset that could not be begun, at the key that is most likely at fault.
    fn report_root(&mut self, node: &Node<'_>, message: String) {
        let object = node.as_object();
        let key = object.and_then(|object| match () {
            () if message.starts_with("'Guid'") => header(object, "guid"),
            () if message.starts_with("'name'") => header(object, "name"),
            () => mark(object, "$type"),
        });
        let name = object.and_then(|object| header(object, "name")).and_then(word).unwrap_or_default();
        let file = self.progress.table.files.last().cloned().unwrap_or_default();
        let line = self.document.line(key.unwrap_or(node));
        self.progress.problems.push(AssetProblem { file, line, path: excerpt(name), message });
        self.progress.lacks_assets = true;
    }

    fn add_record(&mut self, kind: usize, id: u64, name: &str, cell: u32) -> Result<u32, String> {
        let line = self.progress.table.cells[cell as usize].line;
        let fields = self.progress.add_cells(self.catalog.types[kind].fields.len(), cell, line)?;
        let table = &mut self.progress.table;
        let (record, file) = (table.records.len() as u32, table.files.len() as u32 - 1);
        table.records.push(Record { id: AssetId(id), kind, fields, name: name.into(), cell, file });
        table.cells[cell as usize].content = Content::Object(record);
        Ok(record)
    }

    fn add_root(&mut self, kind: usize, id: u64, name: &str, line: u32) -> Result<u32, String> {
        let cell = self.progress.add_cells(1, NO_PARENT, line)?.start;
        self.add_record(kind, id, name, cell)
    }

    fn type_of(&self, object: &Object<'_>, base: Option<usize>) -> Result<usize, String> {
        let written =
            mark(object, "$type").map(|node| word(node).ok_or_else(|| expected("a type's name", node)));
        self.catalog.choose(written.transpose()?, base)
    }

    /// The record of an asset that is written out here. Its fields are read later.
    fn asset(&mut self, object: &'a Object<'a>, base: Option<usize>) -> Result<u32, String> {
        if let Some(&record) = self.assets.get(&object.start()) {
            let found = &self.progress.table.records[record as usize];
            return match base.filter(|&base| !self.catalog.is_a(found.kind, base)) {
                Some(base) => {
                    Err(format!("'{}' is no kind of {}", found.name, self.catalog.types[base].short_name()))
                }
                None => Ok(record),
            };
        }
        let kind = self.type_of(object, base)?;
        let name = header(object, "name").ok_or_else(|| {
            let keys = object.properties.iter().map(|it| it.name.as_str());
            let slip =
                keys.take(100).find(|key| key.len() < 8 && strsim::osa_distance(&fold(key), "name") == 1);
            let hint = slip.map(|key| format!("; is '{}' meant to be it?", excerpt(key)));
            format!("'name' is missing, which every asset needs{}", hint.unwrap_or_default())
        })?;
        let is_fit =
            |name: &&str| (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        let name = word(name).filter(is_fit).ok_or_else(|| {
            format!("'name': {}", expected(&format!("one line of 1 to {MAX_NAME_BYTES} bytes"), name))
        })?;
        let guid = match header(object, "guid").map(literal::guid) {
            None => hash::derived_guid(&self.catalog.types[kind], name),
            Some(Ok(0)) => {
                return Err("'Guid' is 0, which means no asset; give another, or leave it out".into());
            }
            Some(other) => other.map_err(|message| format!("'Guid': {message}"))?,
        };
        if self.progress.asset_count == MAX_ASSETS {
            self.progress.is_full = true;
            return Err(format!("a set may have at most {MAX_ASSETS} assets"));
        }
        self.progress.asset_count += 1;
        let record = self.add_root(kind, guid, name, self.document.line(object))?;
        self.assets.insert(object.start(), record);
        self.waiting.push_back((record, object));
        Ok(record)
    }

    fn fields(&mut self, record: u32, object: &'a Object<'a>, depth: usize, default: Option<&'a str>) {
        let Record { kind, cell, .. } = self.progress.table.records[record as usize];
        let kind = &self.catalog.types[kind];
        let (mut given, mut marks) = (vec![None; kind.fields.len()], Vec::new());
        let mut has_unknown_key = false;
        for property in &object.properties {
            let (name, key) = (property.name.as_str(), fold(property.name.as_str()));
            let is_repeated = if self.progress.has_stopped() {
                return;
            } else if let Some(&field) = kind.keys.get(&key) {
                given[field].replace(&property.value).is_some()
            } else if MARKS.contains(&&*key) || kind.desc.is_asset && ASSET_KEYS.contains(&&*key) {
                let is_known = marks.contains(&key);
                marks.extend((!is_known && key != "$comment").then_some(key));
                is_known
            } else {
                let own = ["Guid", "name"].into_iter().filter(|_| kind.desc.is_asset);
                let hint = nearest(name, kind.fields.iter().map(|field| &*field.desc.name).chain(own));
                let message = format!("unknown field '{}' in {}{hint}", excerpt(name), kind.short_name());
                self.report(cell, default.is_none().then(|| self.document.line(property)), message);
                has_unknown_key = true;
                false
            };
            if is_repeated {
                let message = format!("'{}' is given twice", excerpt(name));
                self.report(cell, default.is_none().then(|| self.document.line(property)), message);
            }
        }
        for (field, node) in given.into_iter().enumerate() {
            // A misspelt key would otherwise be reported a second time, as missing.
            if node.is_some() || !(has_unknown_key && kind.fields[field].is_required()) {
                self.field(record, field, node, depth, default);
            }
        }
    }

    fn field(
        &mut self,
        record: u32,
        index: usize,
        node: Option<&'a Node<'a>>,
        depth: usize,
        default: Option<&'a str>,
    ) {
        if self.progress.has_stopped() {
            return;
        }
        let owner = &self.progress.table.records[record as usize];
        let field @ Field { desc, shape, key } = &self.catalog.types[owner.kind].fields[index];
        let (cell, id) = (owner.fields.start + index as u32, hash::step(owner.id.0, key.as_bytes()));
        let place = Place { cell, id, depth: depth + 1, field: desc, default };
        let outcome = match (node, desc.default.as_deref()) {
            (Some(node), _) => self.value(place, shape, node),
            (None, Some(text)) => self.progress.add_bytes(text.len()).and_then(|()| {
                let node = self
                    .defaults
                    .get(text)
                    .ok_or_else(|| format!("the default of '{}' is not JSON", desc.name))?;
                self.value(Place { default: Some(text), ..place }, shape, node)
            }),
            (None, None) if field.is_required() => Err("it is missing, and has no default".to_owned()),
            (None, None) => self.absent(place, shape),
        };
        if let Err(message) = outcome.and_then(|()| self.check_length(cell, desc)) {
            self.report(cell, None, message);
        }
    }

    fn check_length(&self, cell: u32, field: &AssetField) -> Result<(), String> {
        let (length, unit) = match self.progress.table.content(cell) {
            Content::Text(text) => (text.len(), "bytes"),
            Content::List(cells) => (cells.len(), "items"),
            Content::Map(cells) => (cells.len() / 2, "entries"),
            _ => return Ok(()),
        };
        match (field.min_length, field.max_length) {
            (Some(min), _) if length < min as usize => {
                Err(format!("it has {length} {unit}, but needs at least {min}"))
            }
            (_, Some(max)) if length > max as usize => {
                Err(format!("it has {length} {unit}, but may have at most {max}"))
            }
            _ => Ok(()),
        }
    }
}

fn header<'n, 'a>(object: &'n Object<'a>, key: &str) -> Option<&'n Node<'a>> {
    object.properties.iter().find(|it| same(it.name.as_str(), key)).map(|it| &it.value)
}
