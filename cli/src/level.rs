//! `tickstone level`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use tickstone::ecs::{World, WorldOptions};
use tickstone::geometry::Triangles;
use tickstone::physics::{CollisionShape, PhysicsCollider};
use tickstone::schema::Vec3;

#[derive(Args)]
pub(crate) struct Arguments {
    /// An OBJ file, with y up
    mesh: PathBuf,
    /// The file to write [default: the mesh's name, ending in .level]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Multiply every coordinate by this
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f32,
    /// Mirror x, as Unity does when it imports an OBJ
    #[arg(long)]
    mirror_x: bool,
    /// The collider's layer, from 0 to 31
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u32).range(..32))]
    layer: u32,
    /// Zero is ice
    #[arg(long, default_value_t = 0.5, allow_negative_numbers = true)]
    friction: f32,
}

impl Arguments {
    fn add_mesh(&self, world: &mut World, file: &[u8]) -> tickstone::Result<(CollisionShape, usize)> {
        let read = Triangles::from_obj(file)?;
        let mirror = if self.mirror_x { -1.0 } else { 1.0 };
        let vertices =
            read.vertices().iter().map(|vertex| Vec3 { x: vertex.x * mirror, ..*vertex } * self.scale);
        let indices =
            read.indices().iter().map(|&[a, b, c]| if self.mirror_x { [a, c, b] } else { [a, b, c] });
        Ok((world.add_mesh(&Triangles::new(vertices.collect(), indices.collect())?)?, read.indices().len()))
    }
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let Arguments { ref mesh, scale, layer, friction, .. } = arguments;
    ensure!(scale > 0.0 && scale.is_finite(), "--scale is {scale}, but must be a number above zero");
    ensure!(friction >= 0.0, "--friction is {friction}, but must be a number that is not negative");
    let output = arguments.output.clone().unwrap_or_else(|| mesh.with_extension("level"));
    let file = std::fs::read(mesh).with_context(|| format!("cannot read {}", mesh.display()))?;
    ensure!(
        output.canonicalize().ok() != Some(mesh.canonicalize()?),
        "the level would replace its own mesh; name another file with -o"
    );
    let mut world = World::new(WorldOptions::default())?;
    let (shape, triangles) =
        arguments.add_mesh(&mut world, &file).with_context(|| mesh.display().to_string())?;
    world.spawn((PhysicsCollider { layer, friction, ..PhysicsCollider::new(shape) },))?;
    let level = world.save_collision_level()?;
    std::fs::write(&output, &level).with_context(|| format!("cannot write {}", output.display()))?;
    Ok(format!("Wrote {}: {triangles} triangles in {} bytes", output.display(), level.len()))
}
