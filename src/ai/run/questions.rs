//! Conditions, inputs and targets. Nothing here changes the world, and `None` means that the host has yet to answer.

use smallvec::SmallVec;

use super::Run;
use crate::ai::assets::KeyType;
use crate::ai::blackboard::KeyValue;
use crate::ai::calls::{AiCallKind, AiRun};
use crate::ai::program::{Comparison, Hosted, Input, Operand, Sight, Targets, Test};
use crate::ai::senses::position;
use crate::ecs::Entity;
use crate::schema::Vec3;

impl Run<'_> {
    /// A vector, or where an entity is.
    pub(super) fn point(&self, operand: Operand) -> Option<Vec3> {
        match self.value(operand) {
            KeyValue::Vector(point) => Some(point),
            other => position(self.world, other.entity()),
        }
    }

    fn distance(&self, operand: Operand) -> Option<f32> {
        Some((self.point(operand)? - position(self.world, self.entity)?).length())
    }

    pub(super) fn holds(&mut self, test: &Test) -> Option<bool> {
        Some(match test {
            Test::IsSet(operand) => match self.value(*operand) {
                KeyValue::Entity(entity) => self.world.is_alive(entity),
                KeyValue::Vector(vector) => vector != Vec3::ZERO,
                other => other.number() != 0.0,
            },
            Test::Compare(left, comparison, right) => {
                compare(self.value(*left), *comparison, self.value(*right))
            }
            Test::Not(test) => !self.holds(test)?,
            Test::All(tests) | Test::Any(tests) => {
                let decisive = matches!(test, Test::Any(_));
                for test in tests {
                    if self.holds(test)? == decisive {
                        return Some(decisive);
                    }
                }
                !decisive
            }
            Test::Near(to, within) => {
                self.distance(*to).is_some_and(|distance| f64::from(distance) <= self.value(*within).number())
            }
            Test::CanSee(target, sight) => {
                let entity = self.value(*target).entity();
                self.point(*target).is_some_and(|point| self.sees(point, entity, *sight))
            }
            Test::CanUse(usage) => self.can_use(usage),
            Test::HasTag(tag, of) => self.world.has_tag_by_key(self.value(*of).entity(), *tag),
            Test::Host(hosted) => self.ask(AiCallKind::Condition, *hosted)? != 0.0,
        })
    }

    pub(super) fn measure(&mut self, input: &Input) -> Option<f32> {
        Some(match input {
            Input::Value(operand) => self.value(*operand).number() as f32,
            Input::Distance(to) => self.distance(*to).unwrap_or(f32::MAX),
            Input::Field(path, of) => {
                let value =
                    self.brains.senses.field(self.world, *path, self.value(*of).entity(), KeyType::Float);
                value.map_or(0.0, |value| value.number() as f32)
            }
            Input::Attribute(name, of) => {
                self.world.find_attribute(self.value(*of).entity(), *name).map_or(0.0, |it| it.current)
            }
            Input::Test(test) => u8::from(self.holds(test)?).into(),
            Input::Host(hosted) => self.ask(AiCallKind::Input, *hosted)?,
        })
    }

    fn ask(&mut self, kind: AiCallKind, hosted: Hosted) -> Option<f32> {
        let (entity, target) = (self.entity, self.target_of(hosted));
        if let Some(&answer) = self.brains.answers.get(&(entity, hosted.site, target)) {
            self.unanswered += i32::from(answer.is_none());
            return answer;
        }
        self.unanswered += 1;
        self.brains.answers.insert((entity, hosted.site, target), None);
        self.brains.call(kind, entity, hosted, target, AiRun::default());
        None
    }

    /// Up to `most` targets, the nearest first. Of two as near, the lower entity comes first.
    pub(super) fn nearest(&mut self, targets: &Targets, most: usize) -> SmallVec<[Entity; 8]> {
        let Some(here) = position(self.world, self.entity) else { return SmallVec::new() };
        let radius = self.value(targets.radius).number() as f32;
        let strip = self.brains.senses.strip(self.world, targets.with, here, radius);
        let mut near: SmallVec<[(f32, Vec3, Entity); 32]> = strip
            .iter()
            .map(|&(point, entity)| ((point - here).dot(point - here), point, entity))
            .filter(|it| it.0 <= radius * radius && it.2 != self.entity && self.world.is_alive(it.2))
            .filter(|it| targets.tags.iter().all(|&(tag, has)| self.world.has_tag_by_key(it.2, tag) == has))
            .collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
        let seen =
            near.into_iter().filter(|it| targets.sight.is_none_or(|sight| self.sees(it.1, it.2, sight)));
        seen.map(|it| it.2).take(most).collect()
    }

    /// Whether a point is in the field of view, with nothing in between but the entity that stands there.
    #[cfg(feature = "physics")]
    fn sees(&mut self, point: Vec3, entity: Entity, sight: Sight) -> bool {
        use crate::physics::{PhysicsFilter, RayCast};

        let Some(here) = position(self.world, self.entity) else { return false };
        let (direction, distance) = (point - here, (point - here).length());
        let rotation = self.world.read(self.entity, crate::ecs::ComponentId::ROTATION);
        let ahead = rotation.unwrap_or(crate::schema::Quat::IDENTITY) * Vec3::new(0.0, 0.0, 1.0);
        if sight.cosine.is_some_and(|cosine| ahead.dot(direction) < cosine * distance) {
            return false;
        }
        let ray = RayCast { origin: here + Vec3::new(0.0, sight.height, 0.0), direction, distance };
        let filter = PhysicsFilter { layers: sight.layers, ..PhysicsFilter::ignoring(self.entity) };
        let hit = self.world.raycast(ray, &filter);
        hit.is_ok_and(|hit| hit.is_none_or(|hit| hit.entity == entity || hit.body == entity))
    }

    #[cfg(not(feature = "physics"))]
    fn sees(&mut self, _: Vec3, _: Entity, _: Sight) -> bool {
        unreachable!("a load refuses trees that need sight")
    }
}

fn compare(left: KeyValue, comparison: Comparison, right: KeyValue) -> bool {
    let (a, b) = (left.number(), right.number());
    let is_equal =
        || if matches!(left.kind(), KeyType::Vector | KeyType::Entity) { left == right } else { a == b };
    match comparison {
        Comparison::Equal => is_equal(),
        Comparison::Unequal => !is_equal(),
        Comparison::Less => a < b,
        Comparison::AtMost => a <= b,
        Comparison::Greater => a > b,
        Comparison::AtLeast => a >= b,
    }
}
