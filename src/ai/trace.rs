//! What a brain is doing, and why.

use std::fmt;

use super::brains::Brain;
use super::memory::{self, Abort, LAST_ABORT, Reason};
use super::program::{Library, Op, Program};
use super::senses::Binding;
use crate::Result;
use crate::ecs::{Entity, World};
use crate::error::error;
use crate::schema::AssetId;

/// What a line of a trace is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum AiTraceKind {
    /// A running node.
    Node = 1,
    /// The last interruption. The value is its tick.
    Abort = 2,
    /// An option of a utility node, with its last score, for its best target.
    Option = 3,
    /// A consideration of the option above, with its score.
    Consideration = 4,
    /// A key, and its value in the text.
    Key = 5,
    /// Something that the tree needs, and the world or the entity lacks.
    Problem = 6,
    /// A node that is not running. Only [`World::ai_outline`] has these.
    InactiveNode = 7,
}

/// One line of a trace.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct AiTraceLine {
    /// What it is about.
    pub kind: AiTraceKind,
    /// How many nodes are above a node.
    pub depth: u32,
    /// The node, option or consideration among the assets, or zero.
    pub object: AssetId,
    /// Its label, or a sentence.
    pub text: String,
    /// A score or a tick. What a veto or a cooldown left unscored has none.
    pub value: Option<f64>,
}

/// The state of one brain. It prints as indented text.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct AiTrace {
    /// The running nodes, parents first; then the last abort, scores, keys and problems.
    pub lines: Vec<AiTraceLine>,
}

impl AiTrace {
    /// The lines of one kind.
    pub fn of(&self, kind: AiTraceKind) -> impl Iterator<Item = &AiTraceLine> {
        self.lines.iter().filter(move |line| line.kind == kind)
    }

    fn add(&mut self, kind: AiTraceKind, object: AssetId, text: impl Into<String>, value: Option<f64>) {
        self.lines.push(AiTraceLine { kind, depth: 0, object, text: text.into(), value });
    }

    /// `words` is empty for a brain that has not started.
    fn add_nodes(&mut self, program: &Program, words: &[u64], is_whole: bool) {
        let mut stack = vec![(0, 0, !words.is_empty() && memory::is_running(words))];
        while let Some((index, depth, is_running)) = stack.pop() {
            if !is_running && !is_whole {
                continue;
            }
            let node = program.node(index);
            let kind = if is_running { AiTraceKind::Node } else { AiTraceKind::InactiveNode };
            let (object, text) = (node.object, node.label.to_string());
            self.lines.push(AiTraceLine { kind, depth, object, text, value: None });
            let running =
                if is_running { program.running_children(index, words) } else { Default::default() };
            stack
                .extend(node.children.iter().rev().map(|child| (*child, depth + 1, running.contains(child))));
        }
    }

    fn add_memory(&mut self, program: &Program, words: &[u64], now: u64) {
        let node = |index| program.nodes.get(usize::from(index));
        if let Some(abort) = Abort::read(words[LAST_ABORT], now)
            && let (Some(victim), Some(cause)) = (node(abort.victim), node(abort.cause))
        {
            let (object, victim, cause) = (victim.object, &victim.label, &cause.label);
            let text = match abort.reason {
                Reason::ConditionFailed => format!("'{victim}' was aborted: '{cause}' no longer held"),
                Reason::HigherPriority => format!("'{victim}' was aborted: '{cause}' has a higher priority"),
                Reason::TimeLimit => format!("'{victim}' was aborted: '{cause}' ran out of time"),
                Reason::ParallelEnded => format!("'{victim}' was aborted: '{cause}' ended"),
                Reason::BetterOption => format!("'{victim}' was aborted: '{cause}' scored better"),
                Reason::NoOption => format!("'{victim}' was aborted: no option of '{cause}' scored"),
                Reason::Restart => "the brain was restarted: its tree changed".to_owned(),
                Reason::Runaway => format!("'{victim}' was put off: it loops without waiting"),
            };
            self.add(AiTraceKind::Abort, object, text, Some(abort.tick as f64));
        }
        for node in &program.nodes {
            let Op::Utility(utility) = &node.op else { continue };
            for option in &utility.options {
                let score =
                    |place| memory::score(words, program.kept + option.kept + 1, place).map(f64::from);
                self.add(AiTraceKind::Option, option.object, &*option.label, score(0));
                for (place, it) in option.considerations.iter().enumerate() {
                    self.add(AiTraceKind::Consideration, it.object, &*it.label, score(place + 1));
                }
            }
        }
    }
}

impl fmt::Display for AiTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|AiTraceLine { kind, depth, text, value, .. }| {
            let score = || value.map_or("not scored".to_owned(), |value| format!("{value:.3}"));
            match kind {
                AiTraceKind::Node => writeln!(f, "{:1$}{text}", "", 2 * *depth as usize),
                AiTraceKind::InactiveNode => writeln!(f, "{:1$}({text})", "", 2 * *depth as usize),
                AiTraceKind::Abort => writeln!(f, "Tick {}: {text}", value.unwrap_or(0.0)),
                AiTraceKind::Option => writeln!(f, "Option {text}: {}", score()),
                AiTraceKind::Consideration => writeln!(f, "  {text}: {}", score()),
                AiTraceKind::Key => writeln!(f, "Key {text}"),
                AiTraceKind::Problem => writeln!(f, "Problem: {text}"),
            }
        })
    }
}

impl World {
    /// What an entity's brain is doing, and why. It is read from the brain's memory, so nothing has to be switched on.
    pub fn ai_trace(&self, entity: Entity) -> Result<AiTrace> {
        self.trace_brain(entity, false)
    }

    /// The same with every node of its tree and subtrees, running or not, for a tool that draws the whole tree.
    pub fn ai_outline(&self, entity: Entity) -> Result<AiTrace> {
        self.trace_brain(entity, true)
    }

    fn trace_brain(&self, entity: Entity, is_whole: bool) -> Result<AiTrace> {
        let (brains, asset) = (self.brains()?, self.get::<Brain>(entity)?.asset);
        let library = Library::of(self.assets());
        let program = library.of_asset(asset).ok_or_else(|| {
            error!(NotFound, "the Brain of {entity} has the asset {}, which is no BehaviourTree", asset.0)
        })?;
        let mut trace = AiTrace { lines: Vec::new() };
        let has_started =
            brains.program_of(self, library, entity).is_some_and(|running| running.asset == asset);
        let words = if has_started { brains.memory(self, entity) } else { &[] };
        trace.add_nodes(program, words, is_whole);
        if has_started {
            trace.add_memory(program, words, self.time.tick);
        }
        for key in &program.keys {
            let text = format!("{} = {}", key.name, brains.read_key(self, entity, key));
            trace.add(AiTraceKind::Key, AssetId(0), text, None);
        }
        for &path in program.paths.iter().filter(|_| brains.assets.is_same(self.assets())) {
            let text = match brains.senses.bindings.get(path) {
                Some(Binding::Unknown) => {
                    format!("no component is registered for '{}'", library.paths[path].text)
                }
                Some(Binding::Faulty(cause)) => cause.clone(),
                _ => continue,
            };
            trace.add(AiTraceKind::Problem, AssetId(0), text, None);
        }
        for node in &program.nodes {
            let lack = match &node.op {
                Op::UseAbility { usage, .. } if self.ability_status(entity, usage.ability).is_none() => {
                    "has not been granted the ability"
                }
                #[cfg(feature = "nav")]
                Op::Walk(_) if !self.has::<crate::nav::NavAgent>(entity) => "has no NavAgent",
                #[cfg(feature = "nav")]
                Op::Walk(_) if self.nav_mesh().is_none() => "is in a world without a navmesh",
                _ => continue,
            };
            trace.add(
                AiTraceKind::Problem,
                node.object,
                format!("'{}' fails: the entity {lack}", node.label),
                None,
            );
        }
        Ok(trace)
    }
}
