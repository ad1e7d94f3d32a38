//! Takes any shape apart into convex pieces.

use rapier3d::geometry::SharedShape;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{Shape, Triangle, TypedShape};

#[derive(Clone)]
pub(super) enum Piece {
    Triangle(Triangle),
    Convex(SharedShape),
}

impl Piece {
    #[inline]
    pub(super) fn shape(&self) -> &dyn Shape {
        match self {
            Self::Triangle(triangle) => triangle,
            Self::Convex(shape) => &**shape,
        }
    }
}

/// Visits, each with its pose, the pieces of `shape` that may reach into `region`, or with `None` all of them.
pub(super) fn each_piece(
    shape: &SharedShape,
    pose: &Pose,
    region: Option<&Aabb>,
    mut visit: impl FnMut(Piece, Pose),
) {
    let local =
        || region.map_or_else(|| shape.compute_local_aabb(), |region| region.transform_by(&pose.inverse()));
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => {
            mesh.bvh()
                .intersect_aabb(&local())
                .for_each(|index| visit(Piece::Triangle(mesh.triangle(index)), *pose));
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&local(), &mut |_, triangle| {
                visit(Piece::Triangle(*triangle), *pose)
            });
        }
        TypedShape::Compound(compound) => {
            for index in compound.bvh().intersect_aabb(&local()) {
                let (part_pose, part) = &compound.shapes()[index as usize];
                visit(Piece::Convex(part.clone()), *pose * *part_pose);
            }
        }
        _ => visit(Piece::Convex(shape.clone()), *pose),
    }
}
