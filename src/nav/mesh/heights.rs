//! The height of the ground inside each baked polygon.

use glam::{Vec2, Vec3};

use super::{Dimensions, Graph};

/// A triangle's index names a vertex of the polygon below this, and from it on one of the polygon's samples.
pub(in crate::nav) const FIRST_SAMPLE: u8 = 128;
const STEPS_PER_CELL: f32 = 8.0;

/// Triangles that follow the ground. A level polygon has none.
#[derive(Debug)]
pub(in crate::nav) struct Heights {
    /// Where each polygon's triangles and samples start, and then where the last end.
    pub(in crate::nav) starts: Vec<[u32; 2]>,
    pub(in crate::nav) triangles: Vec<[u8; 3]>,
    /// Points in steps from their polygon's first vertex.
    pub(in crate::nav) samples: Vec<[i16; 3]>,
    pub(in crate::nav) step: Vec3,
}

impl Heights {
    pub(in crate::nav) fn new(dimensions: &Dimensions) -> Self {
        let step = Vec2::splat(dimensions.cell_size / STEPS_PER_CELL).extend(dimensions.cell_height);
        Self { starts: vec![[0; 2]], triangles: Vec::new(), samples: Vec::new(), step }
    }

    /// Gives what was added since the last call to the next polygon.
    pub(in crate::nav) fn end_polygon(&mut self) {
        self.starts.push([self.triangles.len() as u32, self.samples.len() as u32]);
    }

    /// The indices of a polygon's triangles and of its samples.
    #[inline]
    pub(in crate::nav) fn ranges(&self, polygon: u32) -> [std::ops::Range<usize>; 2] {
        let (start, end) = (self.starts[polygon as usize], self.starts[polygon as usize + 1]);
        [start[0] as usize..end[0] as usize, start[1] as usize..end[1] as usize]
    }

    /// The height at a point of a polygon of the baked graph, or at about the nearest one.
    #[inline]
    pub(in crate::nav) fn at(&self, graph: &Graph, polygon: u32, point: Vec2) -> f32 {
        let (edges, [triangles, samples]) = (graph.edges_of(polygon), self.ranges(polygon));
        let (first, samples) = (graph.start(&edges[0]), &self.samples[samples]);
        let vertex = |index: u8| match index.checked_sub(FIRST_SAMPLE) {
            None => graph.start(&edges[usize::from(index)]),
            Some(sample) => first + Vec3::from(samples[usize::from(sample)].map(f32::from)) * self.step,
        };
        let (mut least_outside, mut height) = (f32::MAX, first.z);
        for triangle in &self.triangles[triangles] {
            let [a, b, c] = [vertex(triangle[0]), vertex(triangle[1]), vertex(triangle[2])];
            let (to_a, to_b, to_c) = (a.truncate() - point, b.truncate() - point, c.truncate() - point);
            let weights = Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b));
            // Rounding the samples leaves cracks along the sides, so the triangle that is missed least counts.
            let outside = -weights.min_element() / weights.element_sum().abs();
            if outside < least_outside {
                let weights = weights.max(Vec3::ZERO);
                let share = weights / weights.element_sum();
                if share.is_finite() {
                    (least_outside, height) = (outside, a.z + share.y * (b.z - a.z) + share.z * (c.z - a.z));
                    if outside <= 0.0 {
                        break;
                    }
                }
            }
        }
        height
    }

    pub(super) fn heap_bytes(&self) -> usize {
        super::bytes_of(&self.starts) + super::bytes_of(&self.triangles) + super::bytes_of(&self.samples)
    }
}
