//! Triangles going in, and lines coming out.
//!
//! Physics and navigation both take [`Triangles`] and draw into [`DebugLines`], and so need not know each other. This
//! module imports only `schema`.

mod lines;
#[cfg(any(feature = "nav", feature = "physics"))]
mod obj;
mod triangles;

pub use lines::{DebugLine, DebugLines};
#[cfg(feature = "physics")]
pub(crate) use triangles::MAX_COUNT as MAX_TRIANGLES;
pub use triangles::Triangles;

use crate::Result;
use crate::error::ensure;
use crate::schema::Vec3;

/// The farthest that a coordinate may be from zero. There, neighbouring floats are 6 cm apart.
pub const MAX_COORDINATE: f32 = 1e6;

/// Refuses a vector that has NaN in it, or a part beyond [`MAX_COORDINATE`].
#[inline]
pub(crate) fn check_vector(name: impl std::fmt::Display, vector: Vec3) -> Result<()> {
    let Vec3 { x, y, z } = vector;
    ensure!(
        [x, y, z].iter().all(|part| part.abs() <= MAX_COORDINATE),
        InvalidArgument,
        "{name} is ({x}, {y}, {z}), but each part must be a number within {MAX_COORDINATE} of zero"
    );
    Ok(())
}
