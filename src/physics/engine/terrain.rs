//! Rays against height fields. parry's own test visits one cell at a time, and misses a ray that runs between two.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::Ray;
use rapier3d::parry::shape::{HeightField, Triangle};

/// The share of a cell by which triangles overlap, so that rounding leaves no crack.
const OVERLAP: f32 = 1e-3;
const CELLS_IN_A_STRIDE: f32 = 2.0;

/// The distance, and the normal on the ray's side.
fn cross_triangle(
    &Triangle { a, b, c }: &Triangle,
    origin: Vector,
    direction: Vector,
) -> Option<(f32, Vector)> {
    let (normal, offset) = ((b - a).cross(c - a), origin - a);
    let (approach, turned) = (-direction.dot(normal), offset.cross(direction));
    let (towards_b, towards_c) = ((c - a).dot(turned) / approach, -(b - a).dot(turned) / approach);
    let is_inside = towards_b >= -OVERLAP && towards_c >= -OVERLAP && towards_b + towards_c <= 1.0 + OVERLAP;
    is_inside.then(|| (offset.dot(normal) / approach, normal.normalize() * approach.signum()))
}

/// The distance to the first hit within `reach`, and its normal.
pub(super) fn cast_ray(field: &HeightField, pose: &Pose, ray: &Ray, reach: f32) -> Option<(f32, Vector)> {
    let (ray, bounds) = (ray.inverse_transform_by(pose), field.local_aabb());
    let cell = Vector::new(field.cell_width(), 0.0, field.cell_height());
    let margin = Vector::splat(OVERLAP * cell.max_element() + 1e-6 * ray.origin.abs().max_element());
    let (first, last) = Aabb::new(bounds.mins - margin, bounds.maxs + margin).clip_ray_parameters(&ray)?;
    let (first, last) = (first.max(0.0), last.min(reach));
    let cells = (last - first) * (ray.dir.x.abs() / cell.x).max(ray.dir.z.abs() / cell.z);
    let strides = (cells / CELLS_IN_A_STRIDE) as u32 + 1;
    (0..strides).filter(|_| first <= last).find_map(|stride| {
        let [start, end] =
            [stride, stride + 1].map(|part| first + (last - first) * (part as f32 / strides as f32));
        let (from, to, mut nearest) = (ray.point_at(start), ray.point_at(end), None::<(f32, Vector)>);
        field.map_elements_in_local_aabb(
            &Aabb::new(from.min(to) - margin, from.max(to) + margin),
            &mut |_, triangle| {
                if let Some((beyond, normal)) = cross_triangle(triangle, from, ray.dir)
                    && (0.0..=reach).contains(&(start + beyond))
                    && start + beyond <= end + margin.x
                    && nearest.is_none_or(|(distance, _)| start + beyond < distance)
                {
                    nearest = Some((start + beyond, pose.rotation * normal));
                }
            },
        );
        nearest
    })
}
