//! Geometry in plan view.
//!
//! Inside this module a point is relative to its mesh's origin, which keeps far-away meshes precise, and its axes
//! are the world's (z, x, y). So `truncate` gives the plan, `z` is up, and polygons run anticlockwise.

use glam::{Vec2, Vec3};

use crate::schema;

/// A world direction on the module's axes.
#[inline]
pub(super) fn turn_in(vector: schema::Vec3) -> Vec3 {
    Vec3::new(vector.z, vector.x, vector.y)
}

/// The reverse of [`turn_in`].
#[inline]
pub(super) fn turn_out(vector: Vec3) -> schema::Vec3 {
    schema::Vec3::new(vector.y, vector.z, vector.x)
}

/// glam's own `length` calls libm, where this is one instruction with the same result.
#[inline]
pub(super) fn length(vector: Vec2) -> f32 {
    vector.length_squared().sqrt()
}

#[inline]
pub(super) fn distance(a: Vec3, b: Vec3) -> f32 {
    a.distance_squared(b).sqrt()
}

/// The vector, shortened if it is longer than `most`.
#[inline]
pub(super) fn limited(vector: Vec2, most: f32) -> Vec2 {
    let squared = vector.length_squared();
    if squared > most * most { vector * (most / squared.sqrt()) } else { vector }
}

/// The share from 0 to 1 that is nearest to `share`. NaN gives 0.
#[inline]
pub(super) fn saturate(share: f32) -> f32 {
    if share > 0.0 { if share < 1.0 { share } else { 1.0 } } else { 0.0 }
}

/// The point of a segment that is nearest to `point` in plan view.
#[inline]
pub(super) fn nearest_on_segment(a: Vec3, b: Vec3, point: Vec2) -> Vec3 {
    let along = (b - a).truncate();
    a + (b - a) * saturate((point - a.truncate()).dot(along) / along.length_squared())
}

/// The sides of a closed outline.
#[inline]
pub(super) fn sides<T: Copy>(outline: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    outline.iter().copied().zip(outline.iter().copied().skip(1).chain(outline.first().copied()))
}

/// Whether a side crosses the ray from `point` towards greater x. A point is inside an outline if an odd number do.
#[inline]
pub(super) fn crosses_ray(a: Vec2, b: Vec2, point: Vec2) -> bool {
    let (a, b) = (a - point, b - point);
    ((a.y > 0.0) != (b.y > 0.0)) & ((a.perp_dot(b) > 0.0) == (b.y > 0.0))
}
