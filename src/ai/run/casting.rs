//! The leaf that uses an ability. `senses` wakes it when the ability has ended.

use super::{Run, Status};
use crate::ability::Cast;
use crate::ai::blackboard::KeyValue;
use crate::ai::program::Usage;
use crate::ai::senses::position;

impl Run<'_> {
    /// Nothing if its target is gone.
    fn cast(&self, usage: &Usage) -> Option<Cast> {
        let cast = match usage.target.map(|target| self.value(target)) {
            Some(KeyValue::Vector(point)) => Cast::towards(point - position(self.world, self.entity)?),
            Some(target) => self.world.is_alive(target.entity()).then(|| Cast::at(target.entity()))?,
            None => Cast::default(),
        };
        Some(Cast { value: self.value(usage.value).number() as f32, ..cast })
    }

    pub(super) fn can_use(&self, usage: &Usage) -> bool {
        self.cast(usage)
            .is_some_and(|cast| matches!(self.world.refusal_of(self.entity, usage.ability, &cast), Ok(None)))
    }

    pub(super) fn use_ability(&mut self, usage: &Usage, starts: bool) -> Status {
        let (entity, ability) = (self.entity, usage.ability);
        if starts
            && !self
                .cast(usage)
                .is_some_and(|cast| matches!(self.world.activate(entity, ability, &cast), Ok(None)))
        {
            return Status::Failure;
        }
        let outcome = self.world.ability_outcome(entity, ability);
        self.brains.senses.await_ability(entity, ability, outcome.is_none());
        outcome.map_or(Status::Running, Status::from)
    }

    pub(super) fn stop_casting(&mut self, usage: &Usage, cancels: bool) {
        self.brains.senses.await_ability(self.entity, usage.ability, false);
        if cancels {
            // It fails only for an entity that is gone, whose abilities went with it.
            _ = self.world.cancel_ability(self.entity, usage.ability);
        }
    }
}
