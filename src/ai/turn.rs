//! The brains' part in a frame: rounds of thinking, with a batch of calls for the host after each.

use rustc_hash::FxHashMap;

use super::brains::{Brains, forget_burst};
use super::calls::{AiAnswer, AiCall, AiCallKind, AiStatus};
use super::program::Library;
use super::{AiCondition, AiInput, AiNode};
use crate::asset::{AssetData, Assets};
use crate::ecs::module::{Hook, Module, Staged};
use crate::ecs::{Phase, Step, StepKind, World};
use crate::error::{ensure, error};
use crate::schema::AssetId;
use crate::{Error, Result};

/// Brains that are still awake after this many rounds go on in the next tick.
const MAX_ROUNDS: u32 = 64;

type Handler = Box<dyn FnMut(&mut World, &Assets, &AiCall) -> Result<AiAnswer> + Send>;

#[derive(Default)]
pub(super) struct Turn {
    /// By the full name of a type.
    handlers: Vec<(&'static str, Handler)>,
    calls: Vec<AiCall>,
    answers: Vec<Option<AiAnswer>>,
    /// The rest of the round's calls, which depend on those answers.
    later: Vec<AiCall>,
    rounds_left: u32,
    /// Whether the hook is being called again, after the host's step.
    is_resuming: bool,
    /// The first error of a handler, kept until the other brains have had their turn.
    failure: Option<Error>,
}

impl Module for Turn {
    fn run(&mut self, world: &mut World, hook: Hook) -> Result<Option<Step>> {
        let Hook::AfterSystems(pass) = hook else { return Ok(None) };
        let is_client = world.role.focus.is_some();
        if is_client || !world.brains()?.is_needed(world) {
            return Ok(None);
        }
        // Calls are also left over after a handler's panic.
        self.take_answers(world)?;
        if !std::mem::take(&mut self.is_resuming) {
            let is_tick = pass.phase == Phase::FixedUpdate;
            self.rounds_left = if is_tick { MAX_ROUNDS } else { 0 };
            world.with_brains(|brains, world| match is_tick {
                true => brains.begin_tick(world),
                false if brains.assets.is_same(world.assets()) => brains.see_off(world),
                false => Ok(()),
            })?;
        }
        while self.next_round(world)? {
            self.call_handlers(world)?;
            if !self.calls.is_empty() && world.wants_steps(StepKind::Ai) {
                self.is_resuming = true;
                return Ok(Some(Step::new(StepKind::Ai, &self.calls)));
            }
            self.take_answers(world)?;
        }
        let brains = world.module_mut::<Brains>().expect("it was there a moment ago");
        self.failure.take().or_else(|| brains.senses.failure.take()).map_or(Ok(None), Err)
    }

    fn restore(&mut self, _: &mut World, _: Staged) {
        self.calls.clear();
        self.answers.clear();
        self.later.clear();
    }

    fn heap_bytes(&self) -> usize {
        self.calls.capacity() * size_of::<AiCall>() + self.answers.capacity() * size_of::<Option<AiAnswer>>()
    }
}

impl Turn {
    /// Runs the brains that are awake, and takes their calls. Returns whether there was anything to do.
    fn next_round(&mut self, world: &mut World) -> Result<bool> {
        world.with_brains(|brains, world| {
            let overtaken = std::mem::take(&mut brains.overtaken);
            if !self.later.is_empty() {
                self.calls.extend(
                    self.later.drain(..).filter(|call| !overtaken.contains(&(call.entity, call.run))),
                );
                self.hold_back();
                return Ok(true);
            }
            let may_run = self.rounds_left > 1;
            if self.rounds_left == 1 && brains.has_work() {
                brains.report_restless(world);
            }
            self.rounds_left = self.rounds_left.saturating_sub(1);
            let runs = may_run && brains.has_work();
            if runs {
                brains.run_round(world)?;
            }
            if !brains.calls.is_empty() {
                std::mem::swap(&mut self.calls, &mut brains.calls);
                self.hold_back();
                forget_burst(&mut self.calls);
                forget_burst(&mut self.answers);
            }
            if brains.calls.capacity() < self.calls.capacity() && self.calls.is_empty() {
                // One list then serves every round.
                std::mem::swap(&mut self.calls, &mut brains.calls);
            }
            Ok(runs || !self.calls.is_empty())
        })
    }

    /// An action can be aborted in the round that calls it. Its abort, and its entity's further calls, then wait for
    /// the answer, since an action that has ended gets none.
    fn hold_back(&mut self) {
        let mut kept = 0;
        for place in 0..self.calls.len() {
            let call = self.calls[place];
            let mut earlier = self.calls[..kept].iter().rev().take_while(|it| it.entity == call.entity);
            if self.later.last().is_some_and(|it| it.entity == call.entity)
                || call.kind == AiCallKind::Abort && earlier.any(|it| it.run == call.run)
            {
                self.later.push(call);
            } else {
                self.calls[kept] = call;
                kept += 1;
            }
        }
        self.calls.truncate(kept);
        self.answers.resize(kept, None);
    }

    /// Has Rust's handlers answer their calls, and leaves the others.
    fn call_handlers(&mut self, world: &mut World) -> Result<()> {
        if self.handlers.is_empty() || self.calls.is_empty() {
            return Ok(());
        }
        let present = world.brains()?.assets.clone();
        let mut left = 0;
        for place in 0..self.calls.len() {
            let call = self.calls[place];
            let theirs = world.ai_call_assets(&call);
            let retired = (!theirs.is_same(&present)).then(|| theirs.clone());
            let assets = retired.as_ref().unwrap_or(&present);
            let mut lineage = assets.object(call.object)?.lineage();
            let Some(found) = lineage.find_map(|name| self.handlers.iter().position(|it| it.0 == name))
            else {
                self.calls.swap(left, place);
                left += 1;
                continue;
            };
            let (name, handler) = &mut self.handlers[found];
            let is_due = call.kind == AiCallKind::Abort || world.is_alive(call.entity);
            let answer = is_due.then(|| handler(world, assets, &call)).transpose().unwrap_or_else(|error| {
                self.failure.get_or_insert(error.within(format_args!("the handler of '{name}'")));
                Some(AiAnswer::Status(AiStatus::Failure))
            });
            // An answered call becomes one that needs no answer, in case a later handler panics.
            self.calls[place].kind = AiCallKind::Abort;
            world.with_brains(|brains, world| {
                brains.take_answer(world, Library::of(&present), &call, answer);
                Ok(())
            })?;
        }
        self.calls.truncate(left);
        self.answers.truncate(left);
        Ok(())
    }

    fn take_answers(&mut self, world: &mut World) -> Result<()> {
        if self.calls.is_empty() {
            return Ok(());
        }
        world.with_brains(|brains, world| {
            let assets = brains.assets.clone();
            for (call, answer) in self.calls.drain(..).zip(self.answers.drain(..)) {
                brains.take_answer(world, Library::of(&assets), &call, answer);
            }
            Ok(())
        })
    }
}

impl World {
    /// Has `handler` run each action of type `T`, which derives from [`AiNode`], in place of any earlier handler.
    ///
    /// It may do anything to the world. If it returns an error the action fails, and the frame returns that error.
    pub fn on_ai_action<T: AssetData + Send>(
        &mut self,
        mut handler: impl FnMut(&mut World, &T, &AiCall) -> Result<AiStatus> + Send + 'static,
    ) -> Result<()> {
        self.on_ai(AiNode::NAME, move |world, it, call| handler(world, it, call).map(AiAnswer::Status))
    }

    /// The same for a type that derives from [`AiCondition`]. It is asked at most once in a tick for one entity and target.
    pub fn on_ai_condition<T: AssetData + Send>(
        &mut self,
        mut handler: impl FnMut(&mut World, &T, &AiCall) -> Result<bool> + Send + 'static,
    ) -> Result<()> {
        self.on_ai(AiCondition::NAME, move |world, it, call| {
            handler(world, it, call).map(|holds| AiAnswer::Value(u8::from(holds).into()))
        })
    }

    /// The same for a type that derives from [`AiInput`].
    pub fn on_ai_input<T: AssetData + Send>(
        &mut self,
        mut handler: impl FnMut(&mut World, &T, &AiCall) -> Result<f32> + Send + 'static,
    ) -> Result<()> {
        self.on_ai(AiInput::NAME, move |world, it, call| handler(world, it, call).map(AiAnswer::Value))
    }

    fn on_ai<T: AssetData + Send>(
        &mut self,
        base: &'static str,
        mut handler: impl FnMut(&mut World, &T, &AiCall) -> Result<AiAnswer> + Send + 'static,
    ) -> Result<()> {
        let (mut read_from, mut objects) = (Assets::default(), FxHashMap::<AssetId, T>::default());
        let erased: Handler = Box::new(move |world, assets, call| {
            if !assets.is_same(&read_from) {
                read_from = assets.clone();
                objects.clear();
            }
            if let Some(object) = objects.get(&call.object) {
                return handler(world, object, call);
            }
            let object = assets.object(call.object)?;
            ensure!(object.lineage().any(|it| it == base), InvalidArgument, "it does not derive from {base}");
            let object = assets.get(call.object)?;
            handler(world, objects.entry(call.object).or_insert(object), call)
        });
        let turn = self.module_mut::<Turn>();
        let turn = turn.ok_or_else(|| error!(InvalidState, "a brain's handler cannot set another"))?;
        turn.handlers.retain(|(name, _)| *name != T::NAME);
        turn.handlers.push((T::NAME, erased));
        Ok(())
    }

    /// During a [`StepKind::Ai`] step, the calls that have no Rust handler. Those of one entity are in order.
    pub fn ai_calls(&self) -> &[AiCall] {
        self.module::<Turn>().map_or(&[], |turn| &turn.calls)
    }

    /// The set that has a call's object: the world's, or for an abort after a reload the one before.
    pub fn ai_call_assets(&self, call: &AiCall) -> &Assets {
        self.ai_assets_numbered(call.asset_set).unwrap_or(self.assets())
    }

    /// The number of the set that brains run by. It changes in the first tick after a reload, and in a restore.
    pub(crate) fn ai_assets_number(&self) -> Result<u32> {
        Ok(self.brains()?.asset_set)
    }

    pub(crate) fn ai_assets_numbered(&self, asset_set: u32) -> Option<&Assets> {
        self.brains().ok()?.assets_numbered(asset_set)
    }

    /// Answers the call at a place in [`World::ai_calls`]. Without an answer an action fails, and a value is zero.
    pub fn answer_ai_call(&mut self, place: usize, answer: AiAnswer) -> Result<()> {
        self.answer_ai_calls(place, [Ok(Some(answer))].into_iter())
    }

    /// The same for the calls from `first` on. If any answer is refused, none is taken.
    pub(crate) fn answer_ai_calls(
        &mut self,
        first: usize,
        answers: impl Iterator<Item = Result<Option<AiAnswer>>> + Clone,
    ) -> Result<()> {
        let turn = self.module_mut::<Turn>();
        let turn = turn.ok_or_else(|| error!(InvalidState, "a brain's handler answers by returning"))?;
        for (offset, answer) in answers.clone().enumerate() {
            let place = first.saturating_add(offset);
            let call = turn.calls.get(place);
            let kind = call
                .ok_or_else(|| error!(InvalidArgument, "no call of a brain waits at place {place}"))?
                .kind;
            let Some(answer) = answer? else { continue };
            ensure!(
                kind.is_question() == matches!(answer, AiAnswer::Value(_)),
                InvalidArgument,
                "call {place} is of the kind {kind:?}, which {answer:?} does not answer"
            );
        }
        for (kept, answer) in turn.answers.iter_mut().skip(first).zip(answers) {
            *kept = answer?;
        }
        Ok(())
    }
}
