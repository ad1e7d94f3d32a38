//! A checked list of triangles.

use super::check_vector;
use crate::Result;
use crate::error::ensure;
use crate::schema::Vec3;

/// The most vertices, and the most triangles.
pub(crate) const MAX_COUNT: usize = 1 << 24;

/// Triangles whose corners are finite and whose indices are in range. There may be none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Triangles {
    vertices: Vec<Vec3>,
    indices: Vec<[u32; 3]>,
}

impl Triangles {
    /// Each of `indices` names the three `vertices` of one triangle. Both hold at most 2^24.
    pub fn new(vertices: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Result<Self> {
        for (noun, count) in [("vertices", vertices.len()), ("triangles", indices.len())] {
            ensure!(count <= MAX_COUNT, LimitReached, "a mesh has at most {MAX_COUNT} {noun}, not {count}");
        }
        for (index, &vertex) in vertices.iter().enumerate() {
            check_vector(format_args!("vertex {index}"), vertex)?;
        }
        for (triangle, corners) in indices.iter().enumerate() {
            let (last, count) = (corners[0].max(corners[1]).max(corners[2]), vertices.len());
            ensure!(
                (last as usize) < count,
                InvalidArgument,
                "triangle {triangle} has the index {last}, but there are {count} vertices"
            );
        }
        Ok(Self { vertices, indices })
    }

    /// The points that the triangles share.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// The three vertices of each triangle.
    pub fn indices(&self) -> &[[u32; 3]] {
        &self.indices
    }

    /// The corners of each triangle.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        self.indices.iter().map(|corners| corners.map(|corner| self.vertices[corner as usize]))
    }
}
