//! Puts a world together from the parts that `ecs` does not know.

use crate::Result;
use crate::ecs::{World, WorldOptions};

impl World {
    /// An empty world with the built-in components.
    pub fn new(options: WorldOptions) -> Result<Self> {
        let mut world = Self::bare(options)?;
        crate::timer::install(&mut world);
        crate::net::install(&mut world)?;
        #[cfg(feature = "nav")]
        crate::nav::install(&mut world)?;
        Ok(world)
    }
}
