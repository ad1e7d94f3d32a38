//! A tree as it runs: flat, with its subtrees in place and its names resolved.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assets::{AiCurveKind, AiSight, KeyType, ParallelRule};
use super::blackboard::{KeyId, KeyValue};
use super::memory;
use crate::ability::NameKey;
use crate::asset::Assets;
use crate::schema::AssetId;

/// A place among a program's nodes. The root is 0.
pub(super) type NodeIndex = u16;
/// A place among a program's keys.
pub(super) type KeyIndex = usize;
/// A place among the library's paths.
pub(super) type PathIndex = usize;

/// Every tree of one set of assets.
#[derive(Default)]
pub(super) struct Library {
    pub programs: Vec<Program>,
    pub by_asset: FxHashMap<AssetId, u16>,
    pub by_fingerprint: FxHashMap<u32, u16>,
    /// The components and fields that trees name, which each world resolves for itself.
    pub paths: Vec<Path>,
    pub sites: Vec<Site>,
}

impl Library {
    pub fn of(assets: &Assets) -> &Self {
        static EMPTY: LazyLock<Library> = LazyLock::new(Library::default);
        assets.compiled::<Self>().unwrap_or_else(|| &EMPTY)
    }

    pub fn of_asset(&self, asset: AssetId) -> Option<&Program> {
        self.by_asset.get(&asset).map(|&index| &self.programs[usize::from(index)])
    }

    /// The program that laid a memory out.
    pub fn of_memory(&self, words: &[u64]) -> Option<&Program> {
        let index = self.by_fingerprint.get(&(*words.get(memory::PROGRAM)? as u32))?;
        Some(&self.programs[usize::from(*index)]).filter(|program| program.size == words.len())
    }
}

/// One place at which an object of the game's own stands. A subtree's objects have one for each use of it.
pub(super) struct Site {
    pub program: u16,
    /// The key of the utility target that it is about.
    pub target: Option<KeyIndex>,
    /// What each `AiValue` in the object means there.
    pub values: Vec<(AssetId, Operand)>,
}

/// A component's name, or that and a field's.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Path {
    pub text: String,
    /// What the field must hold; nothing for a component alone.
    pub field: Option<KeyType>,
}

#[derive(Default)]
pub(super) struct Program {
    pub name: String,
    pub asset: AssetId,
    pub index: u16,
    /// Changes with any asset that it was made from.
    pub fingerprint: u32,
    pub nodes: Vec<Node>,
    pub keys: Vec<Key>,
    /// The keys that can change by themselves: mirrors, and those of entities.
    pub sensed: Vec<KeyIndex>,
    pub paths: Vec<PathIndex>,
    /// Where the words start that outlast their nodes' runs.
    pub kept: usize,
    /// The words of a memory.
    pub size: usize,
}

#[derive(Clone, PartialEq)]
pub(super) struct Key {
    pub name: String,
    pub id: KeyId,
    pub default: KeyValue,
    pub is_shared: bool,
    /// Whether a change wakes the brain.
    pub is_observed: bool,
    pub mirror: Option<Mirror>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Mirror {
    Field(PathIndex),
    Attribute(NameKey),
    Tag(NameKey),
}

pub(super) struct Node {
    pub op: Op,
    pub children: SmallVec<[NodeIndex; 8]>,
    /// Its first word. Nodes that are never active together share theirs.
    pub state: usize,
    pub object: AssetId,
    pub label: Box<str>,
}

/// Each comment says what the node's words hold.
pub(super) enum Op {
    /// The place of the running child.
    Sequence,
    /// The same in 16 bits, then a bit for each watched child whose gates were open when last seen.
    Selector {
        watched: Vec<usize>,
    },
    /// A bit for each running child.
    Parallel(ParallelRule),
    /// The place of the running child.
    Random(Vec<f32>),
    /// The place of the running option from 1, the tick of the next evaluation, and the target.
    Utility(Box<Utility>),
    /// Only if it asks the host: 1 while it waits for the answer that lets it start.
    Condition(Gate),
    Invert,
    Try,
    /// The runs so far, and the tick that it pauses until, or zero.
    Loop {
        times: u32,
        after_success: bool,
    },
    /// It keeps the tick at which it opens.
    Cooldown {
        seconds: Operand,
        aborts_lower: bool,
        kept: usize,
    },
    /// The tick at which it fails.
    TimeLimit(Operand),
    Subtree,
    /// The tick of the next run, and 1 while the task runs, or before the owner starts [`Op::OPENING`] and four times
    /// the tick. The task is the second child.
    Service {
        interval: f32,
    },
    /// The tick at which it succeeds.
    Wait {
        seconds: Operand,
        extra: f32,
    },
    Idle,
    Set(KeyIndex, Operand),
    Add(KeyIndex, Operand),
    Store(KeyIndex, Input),
    FindNearest(KeyIndex, Targets),
    /// The agent's own stopping distance.
    #[cfg_attr(not(feature = "nav"), allow(dead_code))]
    Walk(Walk),
    UseAbility {
        usage: Usage,
        cancels: bool,
    },
    /// A `memory::Action`.
    Host(Hosted),
}

impl Op {
    pub const OPENING: u64 = 2;
}

pub(super) struct Gate {
    pub test: Test,
    pub aborts_itself: bool,
    pub aborts_lower: bool,
    /// The seconds between checks, if keys alone do not decide it.
    pub interval: Option<f32>,
    pub asks_host: bool,
}

/// An object of the game's own type, and its place among the library's sites.
#[derive(Clone, Copy)]
pub(super) struct Hosted {
    pub object: AssetId,
    pub site: u32,
}

/// An ability, and how it is used.
pub(super) struct Usage {
    pub ability: AssetId,
    pub target: Option<Operand>,
    pub value: Operand,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Constant(KeyValue),
    Key(KeyIndex),
    Itself,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

pub(super) enum Test {
    IsSet(Operand),
    Compare(Operand, Comparison, Operand),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Near(Operand, Operand),
    CanSee(Operand, Sight),
    CanUse(Usage),
    HasTag(NameKey, Operand),
    Host(Hosted),
}

impl Test {
    /// Visits each test that has no others in it.
    pub fn each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Not(test) => test.each_leaf(visit),
            Self::All(tests) | Self::Any(tests) => tests.iter().for_each(|test| test.each_leaf(visit)),
            leaf => visit(leaf),
        }
    }
}

pub(super) enum Input {
    Value(Operand),
    Distance(Operand),
    Field(PathIndex, Operand),
    Attribute(NameKey, Operand),
    Test(Test),
    Host(Hosted),
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "physics"), allow(dead_code))]
pub(super) struct Sight {
    pub height: f32,
    /// Of half the field of view. Nothing for all round.
    pub cosine: Option<f32>,
    pub layers: u32,
}

impl Sight {
    pub fn new(sight: Option<&AiSight>) -> Self {
        sight.map_or(Self { height: 1.0, cosine: None, layers: 0 }, |sight| Self {
            height: sight.height,
            cosine: (sight.angle < 360.0).then(|| libm::cosf(sight.angle * std::f32::consts::PI / 360.0)),
            layers: sight.layers,
        })
    }
}

pub(super) struct Targets {
    pub with: PathIndex,
    pub radius: Operand,
    /// Each with whether a target must have it, or must not.
    pub tags: Vec<(NameKey, bool)>,
    pub sight: Option<Sight>,
}

#[cfg_attr(not(feature = "nav"), allow(dead_code))]
pub(super) struct Walk {
    pub kind: WalkKind,
    pub place: Operand,
    pub within: Option<f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WalkKind {
    To,
    Follow,
    Wander(f32),
    Flee(f32),
}

pub(super) struct Utility {
    /// One for each child.
    pub options: Vec<Choice>,
    pub interval: f32,
    pub momentum: f32,
    pub spread: f32,
}

pub(super) struct Choice {
    pub object: AssetId,
    pub label: Box<str>,
    pub weight: f32,
    pub cooldown: f32,
    pub considerations: Vec<Consideration>,
    /// With the key that stands for each, and how many are scored.
    pub targets: Option<(Targets, KeyIndex, usize)>,
    /// It keeps the tick at which its cooldown ends, then half a word for its score and for each consideration's.
    pub kept: usize,
}

pub(super) struct Consideration {
    pub object: AssetId,
    pub label: Box<str>,
    pub input: Input,
    pub from: f32,
    pub to: f32,
    pub curve: Option<AiCurveKind>,
}

impl Program {
    pub fn node(&self, index: NodeIndex) -> &Node {
        &self.nodes[usize::from(index)]
    }

    /// The key of this name, whatever its type.
    pub fn key_named(&self, name: KeyId) -> Option<&Key> {
        self.keys.iter().find(|key| key.id.has_name_of(name))
    }

    /// The children that are running under a node that is.
    pub fn running_children(&self, index: NodeIndex, words: &[u64]) -> SmallVec<[NodeIndex; 8]> {
        let node = self.node(index);
        let word = |offset: usize| words[node.state + offset];
        let is_running = |place: u64| match &node.op {
            Op::Sequence | Op::Random(_) => word(0) == place,
            Op::Selector { .. } => word(0) & 0xFFFF == place,
            Op::Parallel(_) => word(0) >> place & 1 != 0,
            Op::Utility(_) => word(0) == place + 1,
            Op::Condition(gate) => !gate.asks_host || word(0) == 0,
            Op::Loop { .. } => word(1) == 0,
            Op::Service { .. } if place == 0 => word(1) & Op::OPENING == 0,
            Op::Service { .. } => word(1) != 0,
            _ => true,
        };
        (0..).zip(&node.children).filter(|&(place, _)| is_running(place)).map(|(_, &child)| child).collect()
    }

    /// Visits each running node.
    pub fn each_running(&self, words: &[u64], mut visit: impl FnMut(NodeIndex)) {
        let mut stack = SmallVec::<[NodeIndex; 16]>::new();
        stack.extend(memory::is_running(words).then_some(0));
        while let Some(index) = stack.pop() {
            visit(index);
            stack.extend(self.running_children(index, words));
        }
    }

    /// The node, and those directly under it for as long as they only guard or wrap another.
    pub fn gates(&self, first: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(Some(first), |&index| {
            let node = self.node(index);
            let wraps =
                matches!(node.op, Op::Condition(_) | Op::Cooldown { .. } | Op::Subtree | Op::Service { .. });
            node.children.first().copied().filter(|_| wraps)
        })
    }
}
