//! What the host does with a call: it reads and writes the values that the call's object names, and answers.

use super::blackboard::KeyValue;
use super::brains::{Brains, OpenAction};
use super::calls::{AiAnswer, AiCall, AiCallKind, AiRun, AiStatus};
use super::memory::{ALARM, Action};
use super::program::{Key, Library, Operand};
use crate::Result;
use crate::asset::Assets;
use crate::ecs::{Entity, World};
use crate::error::{error, warn_of_growth};
use crate::schema::AssetId;

impl Brains {
    /// Takes the host's answer to a call, or the lack of one.
    pub(super) fn take_answer(
        &mut self,
        world: &mut World,
        library: &Library,
        call: &AiCall,
        answer: Option<AiAnswer>,
    ) {
        self.stats.calls += 1;
        let AiCall { entity, object, site, target, run, kind, .. } = *call;
        if answer.is_none() && kind != AiCallKind::Abort && world.is_alive(entity) {
            let name = self.assets.object(object).map_or("", |object| object.type_name());
            self.stats.unanswered += 1;
            warn_of_growth(
                self.stats.unanswered - 1,
                self.stats.unanswered,
                format_args!("a brain's '{name}' got no answer: its handler failed, or it has none"),
            );
        }
        let status = match (kind, answer) {
            (AiCallKind::Abort, _) => return,
            (AiCallKind::Condition | AiCallKind::Input, _) => {
                let value = if let Some(AiAnswer::Value(value)) = answer { value } else { 0.0 };
                self.answers.insert((entity, site, target), Some(if value.is_nan() { 0.0 } else { value }));
                return self.wake(world, entity);
            }
            (_, Some(AiAnswer::Status(status))) => status,
            // Its abort is still to come.
            (AiCallKind::Update, _) if !world.is_alive(entity) => return,
            _ => AiStatus::Failure,
        };
        if !self.set_status(world, library, entity, run, status) && status.has_ended() {
            self.overtaken.insert((entity, run));
        }
    }

    /// Returns whether the run was open.
    pub(super) fn set_status(
        &mut self,
        world: &mut World,
        library: &Library,
        entity: Entity,
        run: AiRun,
        status: AiStatus,
    ) -> bool {
        let found = self.open.range((entity, run.serial(), 0, 0)..).next();
        let is_it = |it: &&OpenAction| (it.0, it.1, Some(it.3)) == (entity, run.serial(), run.node());
        let Some(&open @ (_, _, program, node)) = found.filter(is_it) else { return false };
        let has_ended = status.has_ended();
        if has_ended {
            self.open.remove(&open);
        }
        let (program, next) = (&library.programs[usize::from(program)], world.time.tick + 1);
        let words = self.memory_mut(world, entity);
        if words.len() != program.size {
            return false;
        }
        let word = &mut words[program.node(node).state];
        let phase = match status {
            AiStatus::Success => Action::SUCCEEDED,
            AiStatus::Failure => Action::FAILED,
            AiStatus::Running => Action::RUNNING,
            AiStatus::Waiting => Action::WAITING,
        };
        *word = Action { phase, ..Action::read(*word) }.word();
        if status == AiStatus::Running {
            self.set_alarm(&mut words[ALARM], entity, next);
        } else if has_ended {
            self.wake(world, entity);
        }
        true
    }
}

/// What an `AiValue` of a call's object stands for.
enum Meaning<'a> {
    Fixed(KeyValue),
    Key(&'a Key),
}

/// With `is_of_target`, the key of a utility's target stands for the call's own.
fn meaning<'a>(assets: &'a Assets, call: &AiCall, value: AssetId, is_of_target: bool) -> Result<Meaning<'a>> {
    let library = Library::of(assets);
    let found = library
        .sites
        .get(call.site as usize)
        .and_then(|site| Some((site, site.values.iter().find(|it| it.0 == value)?.1)));
    let (site, operand) = found
        .ok_or_else(|| error!(NotFound, "the object of this call has no AiValue with the id {}", value.0))?;
    Ok(match operand {
        Operand::Constant(value) => Meaning::Fixed(value),
        Operand::Itself => Meaning::Fixed(call.entity.into()),
        Operand::Key(key) if is_of_target && site.target == Some(key) => Meaning::Fixed(call.target.into()),
        Operand::Key(key) => Meaning::Key(&library.programs[usize::from(site.program)].keys[key]),
    })
}

impl World {
    /// Ends an action from outside its calls. Returns false if that run has ended or been aborted already.
    pub fn finish_ai_action(&mut self, entity: Entity, run: AiRun, succeeded: bool) -> Result<bool> {
        let status = if succeeded { AiStatus::Success } else { AiStatus::Failure };
        self.with_brains(|brains, world| {
            let assets = brains.assets.clone();
            Ok(brains.set_status(world, Library::of(&assets), entity, run, status))
        })
    }

    /// What an [`AiValue`](super::AiValue) in a call's object is now: a constant, or what its key or parameter holds.
    pub fn ai_value(&self, call: &AiCall, value: AssetId) -> Result<KeyValue> {
        // By the time of an abort, the key may hold the next option's target.
        let is_of_target = call.kind.is_question() || call.kind == AiCallKind::Abort;
        Ok(match meaning(self.ai_call_assets(call), call, value, is_of_target)? {
            Meaning::Fixed(value) => value,
            Meaning::Key(key) => self.brains()?.read_key(self, call.entity, key),
        })
    }

    /// Writes the key that such a value names.
    pub fn set_ai_value(&mut self, call: &AiCall, value: AssetId, new: impl Into<KeyValue>) -> Result<()> {
        let assets = self.ai_call_assets(call).clone();
        match meaning(&assets, call, value, call.kind.is_question())? {
            Meaning::Key(key) => self.set_key(call.entity, &key.name, new),
            Meaning::Fixed(_) => Err(error!(
                InvalidArgument,
                "{}",
                assets.problem(value, "", "it names no key here, so it cannot be written")
            )),
        }
    }
}
