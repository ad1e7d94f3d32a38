//! Works out magnitudes.

use super::attributes::slot_of;
use super::{Magnitude, MagnitudeKind, Subject};
use crate::ecs::{Entity, World};
use crate::schema::Vec2;

/// What a magnitude can depend on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Context {
    pub(super) source: Entity,
    pub(super) target: Entity,
    /// The entity of a trigger map, or null.
    pub(super) holder: Entity,
    pub(super) level: f32,
    pub(super) value: f32,
}

impl Context {
    pub(super) fn new(source: Entity, target: Entity, level: f32, value: f32) -> Self {
        Self { source, target, holder: Entity::NULL, level, value }
    }

    pub(super) fn entity(&self, subject: Subject) -> Entity {
        match subject {
            Subject::Source => self.source,
            Subject::Target => self.target,
            Subject::Level => self.holder,
        }
    }
}

/// The nearest finite number, with zero for NaN.
#[inline]
pub(super) fn finite(number: f64) -> f32 {
    if number.is_nan() { 0.0 } else { (number as f32).clamp(-f32::MAX, f32::MAX) }
}

fn along(points: &[Vec2], level: f32) -> f32 {
    let after = points.partition_point(|point| point.x < level);
    let (low, high) = (points[after.saturating_sub(1)], points[after.min(points.len() - 1)]);
    if level >= high.x || low == high {
        high.y
    } else {
        low.y + (high.y - low.y) * ((level - low.x) / (high.x - low.x))
    }
}

impl Magnitude {
    pub(super) fn evaluate(&self, world: &World, context: &Context) -> f32 {
        let each = |part: &Self| f64::from(part.evaluate(world, context));
        let value = match &self.kind {
            MagnitudeKind::Constant { value } => (*value).into(),
            MagnitudeKind::Curve { points } => along(points, context.level).into(),
            MagnitudeKind::Attribute { attribute, of, base } => {
                slot_of(world, context.entity(*of), attribute.key)
                    .map_or(0.0, |slot| if *base { slot.base } else { slot.current })
                    .into()
            }
            MagnitudeKind::Sum { parts } => parts.iter().map(each).sum(),
            MagnitudeKind::Product { parts } => parts.iter().map(each).product(),
            MagnitudeKind::Caller {} | MagnitudeKind::Host => f64::from(context.value),
        };
        finite(value * f64::from(self.times) + f64::from(self.plus))
    }
}
