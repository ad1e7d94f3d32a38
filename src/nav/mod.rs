//! Navigation meshes, paths and crowds.

use crate::Result;
use crate::ecs::World;

pub(crate) fn install(_world: &mut World) -> Result<()> {
    Ok(())
}
