//! Reading a level's OBJ file, in one way for collision and for navigation.

use anyhow::{Result, ensure};
use clap::Args;
use tickstone::geometry::Triangles;
use tickstone::schema::Vec3;

#[derive(Args)]
pub(crate) struct Import {
    /// Multiply every coordinate of the file by this
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f32,
    /// Mirror x, as Unity does when it imports an OBJ
    #[arg(long)]
    mirror_x: bool,
}

impl Import {
    pub(crate) fn triangles(&self, file: &[u8]) -> Result<Triangles> {
        let &Self { scale, mirror_x } = self;
        ensure!(scale > 0.0 && scale.is_finite(), "--scale is {scale}, but must be a number above zero");
        let read = Triangles::from_obj(file)?;
        let vertices =
            read.vertices().iter().map(|&at| Vec3 { x: if mirror_x { -at.x } else { at.x }, ..at } * scale);
        let indices = read.indices().iter().map(|&[a, b, c]| if mirror_x { [a, c, b] } else { [a, b, c] });
        Ok(Triangles::new(vertices.collect(), indices.collect())?)
    }
}
