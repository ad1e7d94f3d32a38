//! Puts a world together from the parts that `ecs` does not know.

use crate::Result;
use crate::asset::AssetTypes;
use crate::ecs::{World, WorldOptions};

impl World {
    /// An empty world with the built-in components.
    pub fn new(options: WorldOptions) -> Result<Self> {
        let mut world = Self::bare(options)?;
        crate::asset::install(&mut world);
        crate::timer::install(&mut world);
        crate::net::install(&mut world)?;
        crate::ai::install(&mut world);
        crate::physics::register(&mut world)?;
        crate::ability::install(&mut world)?;
        #[cfg(feature = "physics")]
        crate::physics::install(&mut world);
        #[cfg(feature = "nav")]
        crate::nav::install(&mut world)?;
        crate::ai::register(&mut world)?;
        Ok(world)
    }
}

impl AssetTypes {
    /// The built-in types, with their checks and compilers. Every host and the `tickstone` tool start from these.
    pub fn new() -> Self {
        Self::with_built_in(|types| {
            crate::ability::register_assets(types)?;
            crate::ai::add_types(types)?;
            Ok(())
        })
    }
}

impl Default for AssetTypes {
    fn default() -> Self {
        Self::new()
    }
}
