//! Indexing the records of every file, and resolving the references between them.

use super::Loader;
use crate::asset::problems::{AssetProblems, DANGLING, MAX_PROBLEMS};
use crate::asset::set::Index;
use crate::asset::value::{Content, Table};
use crate::schema::AssetId;

/// A reference as a file gives it. Text may be either a name or the digits of a `Guid`.
pub(super) struct Reference {
    pub cell: u32,
    pub wanted: Option<usize>,
    pub is_optional: bool,
    pub name: Option<String>,
    /// With its digits as written.
    pub guid: Option<(u64, String)>,
}

impl Loader<'_> {
    pub fn link(mut self) -> Result<(Table, Index), AssetProblems> {
        let index = self.index();
        for reference in std::mem::take(&mut self.progress.references) {
            if self.progress.lacks_assets || self.progress.has_stopped() {
                break;
            }
            let outcome = self.resolve(&index, &reference);
            let (table, problems) = (&mut self.progress.table, &mut self.progress.problems);
            match outcome {
                Ok(content) => table.cells[reference.cell as usize].content = content,
                Err(message) => problems.push(table.problem(self.catalog, reference.cell, message)),
            }
        }
        AssetProblems::refuse(self.progress.problems)?;
        Ok((self.progress.table, index))
    }

    fn index(&mut self) -> Index {
        let mut index = Index { by_type: vec![Vec::new(); self.catalog.types.len()], ..Index::default() };
        let table = &self.progress.table;
        let mut order: Vec<_> = (0..table.records.len() as u32).collect();
        order.sort_by_key(|&place| table.records[place as usize].id.0);
        let mut repeats = Vec::new();
        for place in order {
            let record = &table.records[place as usize];
            let kind = &self.catalog.types[record.kind];
            let first = *index.by_id.entry(record.id).or_insert(place);
            if first != place {
                repeats.push((record, &table.records[first as usize]));
            }
            index.assets.extend(kind.desc.is_asset.then_some(place));
            kind.lineage.iter().for_each(|&base| index.by_type[base].push(place));
        }
        index.by_name = index.assets.clone();
        index.by_name.sort_by_key(|&place| &table.records[place as usize].name);

        // What is nested in two assets of one Guid shares its ids too, which needs no saying.
        if repeats.iter().any(|(record, _)| !record.name.is_empty()) {
            repeats.retain(|(record, _)| !record.name.is_empty());
        }
        for (record, first) in repeats.into_iter().take(MAX_PROBLEMS) {
            let (guid, name, place) = (record.id.0, &first.name, table.place(first));
            let hint = if *name == record.name {
                "; without a Guid, one is made from the type and the name"
            } else {
                ""
            };
            let message = format!("the Guid {guid} is repeated: '{name}' has it too, at {place}{hint}");
            self.progress.problems.push(table.problem(self.catalog, record.cell, message));
        }
        index
    }

    fn resolve(&self, index: &Index, reference: &Reference) -> Result<Content, String> {
        let (table, catalog) = (&self.progress.table, self.catalog);
        let noun = reference.wanted.map_or("asset", |kind| catalog.types[kind].short_name());
        let by_guid = |(guid, digits): &(u64, String)| {
            let found =
                index.by_id.get(&AssetId(*guid)).map(|&place| (place, &table.records[place as usize]));
            match found.filter(|(_, record)| !record.name.is_empty()) {
                None if *guid == 0 && reference.is_optional => Ok(Content::Null),
                None => Err(format!("{DANGLING}: no {noun} has the Guid {digits}")),
                Some((_, record))
                    if reference.wanted.is_some_and(|kind| !catalog.is_a(record.kind, kind)) =>
                {
                    let (name, kind) = (&record.name, catalog.types[record.kind].short_name());
                    Err(format!(
                        "the Guid {digits} is that of the {kind} '{name}', which is no kind of {noun}"
                    ))
                }
                Some((place, _)) => Ok(Content::Asset(place)),
            }
        };
        match (&reference.name, &reference.guid) {
            (Some(name), _) if index.has_name(table, name) => {
                index.find(table, catalog, name, reference.wanted).map(Content::Asset)
            }
            (Some(name), None) => {
                let found = index.find(table, catalog, name, reference.wanted);
                found.map(Content::Asset).map_err(|message| format!("{DANGLING}: {message}"))
            }
            (_, guid) => by_guid(guid.as_ref().expect("a reference has a name or a Guid")),
        }
    }
}
