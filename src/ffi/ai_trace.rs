//! What a brain is doing, and why.

use std::cell::RefCell;

use super::args::{TksText, check_flags, out};
use super::entity::TksEntity;
use super::status::TksStatus;
use super::world::{TksWorld, with_world};
use crate::ai::{AiTraceKind, AiTraceLine};
use crate::ecs::Entity;

/// A running node.
pub const TKS_TRACE_NODE: u32 = 1;
/// The last interruption. The value is its tick.
pub const TKS_TRACE_ABORT: u32 = 2;
/// An option of a utility node, with its last score, for its best target.
pub const TKS_TRACE_OPTION: u32 = 3;
/// A consideration of the option above, with its score.
pub const TKS_TRACE_CONSIDERATION: u32 = 4;
/// A key, and its value in the text.
pub const TKS_TRACE_KEY: u32 = 5;
/// Something that the tree needs, and the world or the entity lacks.
pub const TKS_TRACE_PROBLEM: u32 = 6;
/// A node that is not running. Only an outline has these.
pub const TKS_TRACE_INACTIVE_NODE: u32 = 7;

const _: () = assert!(
    TKS_TRACE_NODE == AiTraceKind::Node as u32
        && TKS_TRACE_ABORT == AiTraceKind::Abort as u32
        && TKS_TRACE_OPTION == AiTraceKind::Option as u32
        && TKS_TRACE_CONSIDERATION == AiTraceKind::Consideration as u32
        && TKS_TRACE_KEY == AiTraceKind::Key as u32
        && TKS_TRACE_PROBLEM == AiTraceKind::Problem as u32
        && TKS_TRACE_INACTIVE_NODE == AiTraceKind::InactiveNode as u32
);

/// Lists every node of the tree and its subtrees, running or not.
pub const TKS_AI_OUTLINE: u32 = 1;

/// One line of a trace.
#[repr(C)]
pub struct TksAiTraceLine {
    /// A `TKS_TRACE_` constant.
    pub kind: u32,
    /// How many nodes are above a node.
    pub depth: u32,
    /// The id of the node, option or consideration, or zero.
    pub object: u64,
    /// A score or a tick, or NaN for none.
    pub value: f64,
    /// Its label, or a sentence.
    pub text: TksText,
}

/// The state of one brain.
#[repr(C)]
pub struct TksAiTrace {
    /// The nodes, parents first; then the last abort, scores, keys and problems.
    pub lines: *const TksAiTraceLine,
    pub count: usize,
    /// All of it as indented text.
    pub text: TksText,
}

thread_local! {
    /// The array that was handed out, and what the trace points into.
    static TRACE: RefCell<(Vec<TksAiTraceLine>, Vec<AiTraceLine>, String)> = RefCell::default();
}

/// What an entity's brain is doing, and why. `flags` is `TKS_AI_OUTLINE` or zero. What the trace points to lasts until
/// this thread's next one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_ai_trace(
    world: TksWorld,
    entity: TksEntity,
    flags: u32,
    trace: *mut TksAiTrace,
) -> TksStatus {
    with_world(world, |world| {
        check_flags("flags", flags, TKS_AI_OUTLINE)?;
        let (entity, out) = (Entity::from_bits(entity), unsafe { out("trace", trace) }?);
        let trace = if flags == TKS_AI_OUTLINE { world.ai_outline(entity) } else { world.ai_trace(entity) }?;
        let expose = |line: &AiTraceLine| TksAiTraceLine {
            kind: line.kind as u32,
            depth: line.depth,
            object: line.object.0,
            value: line.value.unwrap_or(f64::NAN),
            text: TksText::new(&line.text),
        };
        let (lines, text): (Vec<_>, _) = (trace.lines.iter().map(expose).collect(), trace.to_string());
        out.write(TksAiTrace { lines: lines.as_ptr(), count: lines.len(), text: TksText::new(&text) });
        TRACE.set((lines, trace.lines, text));
        Ok(())
    })
}
