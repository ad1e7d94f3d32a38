//! The components that every world has.

use super::{ComponentId, Entity, World};
use crate::Result;
use crate::schema::{Quat, Storage, Vec3};

crate::component! {
    /// Where an entity is, in world space.
    #[derive(Default)]
    pub struct Position [name("Tickstone.Position")] {
        /// The point.
        pub value: Vec3 [name("Value"), networked, accuracy(100)],
    }

    /// How an entity is turned, in world space.
    #[derive(Default)]
    pub struct Rotation [name("Tickstone.Rotation"), default(Quat::IDENTITY)] {
        /// The rotation.
        pub value: Quat [name("Value"), networked, accuracy(1000)],
    }

    /// How fast an entity moves. It is data only: a system applies it.
    #[derive(Default)]
    pub struct Velocity [name("Tickstone.Velocity")] {
        /// Units per second.
        pub value: Vec3 [name("Value"), networked, accuracy(100)],
    }

    /// Where a child is in its parent's space. Its [`Position`] follows from it.
    #[derive(Default)]
    pub struct LocalPosition [name("Tickstone.LocalPosition")] {
        /// The offset.
        pub value: Vec3 [name("Value"), networked, accuracy(100)],
    }

    /// How a child is turned in its parent's space. Its [`Rotation`] follows from it.
    #[derive(Default)]
    pub struct LocalRotation [name("Tickstone.LocalRotation"), default(Quat::IDENTITY)] {
        /// The rotation.
        pub value: Quat [name("Value"), networked, accuracy(1000)],
    }

    /// Makes an entity the child of another. Queries read it; add or set it to change it.
    pub struct Parent [name("Tickstone.Parent")] {
        /// The parent, which takes its children along when it is destroyed.
        pub value: Entity [name("Value"), networked],
    }

    /// Marks a template for [`World::instantiate`], and its descendants. Queries that do not name it skip them.
    pub struct Prefab [name("Tickstone.Prefab")] {}

    /// Keys an entity's random streams in place of its id, which differs between peers.
    pub struct RandomKey [name("Tickstone.RandomKey"), storage(Storage::Sparse)] {
        /// The key.
        pub value: u64 [name("Value"), networked],
    }
}

impl ComponentId {
    pub(crate) const POSITION: Self = Self(1);
    pub(crate) const ROTATION: Self = Self(2);
    pub(crate) const VELOCITY: Self = Self(3);
    pub(crate) const LOCAL_POSITION: Self = Self(4);
    pub(crate) const LOCAL_ROTATION: Self = Self(5);
    pub(crate) const PARENT: Self = Self(6);
    pub(crate) const PREFAB: Self = Self(7);
    pub(crate) const RANDOM_KEY: Self = Self(8);
}

impl World {
    pub(super) fn register_builtins(&mut self) -> Result<()> {
        assert_eq!(self.register::<Position>()?, ComponentId::POSITION);
        assert_eq!(self.register::<Rotation>()?, ComponentId::ROTATION);
        assert_eq!(self.register::<Velocity>()?, ComponentId::VELOCITY);
        assert_eq!(self.register::<LocalPosition>()?, ComponentId::LOCAL_POSITION);
        assert_eq!(self.register::<LocalRotation>()?, ComponentId::LOCAL_ROTATION);
        assert_eq!(self.register::<Parent>()?, ComponentId::PARENT);
        assert_eq!(self.register::<Prefab>()?, ComponentId::PREFAB);
        assert_eq!(self.register::<RandomKey>()?, ComponentId::RANDOM_KEY);
        for component in [ComponentId::PARENT, ComponentId::PREFAB] {
            self.stores[component].is_guarded = true;
            self.stores[component].refresh_is_plain();
        }
        Ok(())
    }
}
