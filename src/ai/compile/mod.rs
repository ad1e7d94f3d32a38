//! From trees to programs, while a set loads. Every fault is reported at its place, and refuses the load.

mod abilities;
mod keys;
mod nodes;
mod questions;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::assets::{BehaviourTree, Blackboard, KeyType};
use super::memory;
use super::program::{KeyIndex, Library, Operand, Path, PathIndex, Program, Site};
use crate::ability::AttributeSet;
use crate::asset::{Assets, Problems};
use crate::ecs::random::mix;
use crate::schema::AssetId;

/// The limits of one tree with its subtrees in place, and of all together.
const MAX_NODES: usize = 4096;
const MAX_DEPTH: usize = 64;
const MAX_KEYS: usize = 1024;
const MAX_TOTAL_NODES: usize = 1 << 20;

/// An object, and the way from it to one of its values.
#[derive(Clone, Copy)]
struct At<'a>(AssetId, &'a str);

/// What names mean inside one tree or subtree.
#[derive(Default)]
struct Scope {
    names: BTreeMap<String, Operand>,
    /// The key of the target of the utility option that is being compiled.
    target: Option<KeyIndex>,
}

/// Makes one program. Each method that returns `None` has reported why.
struct Compiler<'a, 'p> {
    assets: &'a Assets,
    trees: &'a [BehaviourTree],
    blackboards: &'a [Blackboard],
    problems: &'a mut Problems<'p>,
    paths: &'a mut Vec<Path>,
    sites: &'a mut Vec<Site>,
    /// Those of every attribute set.
    attributes: &'a BTreeSet<String>,
    program: Program,
    scope: Scope,
    /// The trees that are being expanded, the outermost first.
    open: Vec<usize>,
    depth: usize,
    /// How many kept words have been given out.
    kept: usize,
    fingerprint: u64,
    is_too_large: bool,
}

pub(super) fn library(assets: &Assets, problems: &mut Problems<'_>) -> Library {
    let (trees, blackboards): (Vec<BehaviourTree>, Vec<_>) = (assets.all().collect(), assets.all().collect());
    let attributes = assets.all::<AttributeSet>().flat_map(|set| set.attributes.into_keys()).collect();
    let (mut library, mut total) = (Library::default(), 0);
    for (index, tree) in trees.iter().enumerate() {
        let name = assets.object(tree.id).map_or("", |object| object.name()).to_owned();
        let mut compiler = Compiler {
            assets,
            trees: &trees,
            blackboards: &blackboards,
            problems,
            paths: &mut library.paths,
            sites: &mut library.sites,
            attributes: &attributes,
            program: Program { name, asset: tree.id, index: index as u16, ..Program::default() },
            scope: Scope::default(),
            open: vec![index],
            depth: 0,
            kept: 0,
            fingerprint: memory::VERSION,
            is_too_large: false,
        };
        let end = compiler.tree(tree, None, memory::HEADER).map_or(0, |(_, end)| end);
        let Compiler { mut program, kept, fingerprint, .. } = compiler;
        (program.kept, program.size, program.fingerprint) = (end, end + kept, fingerprint as u32);
        while library.by_fingerprint.contains_key(&program.fingerprint) {
            program.fingerprint = program.fingerprint.wrapping_add(1);
        }
        let keys = program.keys.iter().enumerate();
        let sensed = keys.filter(|(_, key)| key.mirror.is_some() || key.default.kind() == KeyType::Entity);
        program.sensed = sensed.map(|(place, _)| place).collect();
        total += program.nodes.len();
        if total > MAX_TOTAL_NODES {
            problems.add(tree.id, "", format!("the trees have more than {MAX_TOTAL_NODES} nodes together"));
            break;
        }
        library.by_fingerprint.insert(program.fingerprint, program.index);
        library.by_asset.insert(tree.id, program.index);
        library.programs.push(program);
    }
    library
}

impl Compiler<'_, '_> {
    fn fault<T>(&mut self, at: At<'_>, message: impl Display) -> Option<T> {
        self.problems.add(at.0, at.1, message);
        None
    }

    fn require(&mut self, holds: bool, at: At<'_>, message: impl Display) -> Option<()> {
        if holds { Some(()) } else { self.fault(at, message) }
    }

    /// Refuses what this build cannot run.
    fn needs(&mut self, is_built: bool, feature: &str, object: AssetId) -> Option<()> {
        let message =
            format!("'{}' needs the feature `{feature}`, which this build lacks", self.type_name(object));
        self.require(is_built, At(object, ""), message)
    }

    fn type_name(&self, object: AssetId) -> &str {
        let name = self.assets.object(object).map_or("", |object| object.type_name());
        crate::asset::names::last_part(name)
    }

    /// Makes the fingerprint depend on an asset.
    fn depend_on(&mut self, asset: AssetId) {
        let entries = &self.assets.manifest().entries;
        let hash = entries.binary_search_by_key(&asset.0, |entry| entry.id).map_or(0, |it| entries[it].hash);
        self.fingerprint = mix(mix(self.fingerprint ^ asset.0) ^ hash);
    }

    fn path(&mut self, text: &str, field: Option<KeyType>, at: At<'_>) -> Option<PathIndex> {
        let is_whole = !text.split('.').any(str::is_empty) && (field.is_none() || text.contains('.'));
        let form =
            if field.is_some() { "a component and a field, as in 'Health.Value'" } else { "a component" };
        self.require(is_whole, at, format_args!("it must name {form}"))?;
        let path = Path { text: text.to_owned(), field };
        let index = self.paths.iter().position(|other| *other == path).unwrap_or(self.paths.len());
        self.paths.extend((index == self.paths.len()).then_some(path));
        self.program.paths.extend((!self.program.paths.contains(&index)).then_some(index));
        Some(index)
    }
}
