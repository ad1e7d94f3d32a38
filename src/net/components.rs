//! The built-in components that servers and clients act on, and that are never sent.

use crate::ecs::ComponentId;
use crate::schema::{Quat, Vec3};

crate::component! {
    /// Lets the entity's owner see what is near its position, on a server that has a view distance.
    #[derive(Default)]
    pub struct Viewer [name("Tickstone.Viewer")] {
        /// How far it sees. Zero means the server's view distance.
        pub radius: f32 [name("Radius")],
    }

    /// On a client, marks an entity that comes from the server and is not predicted.
    pub struct Remote [name("Tickstone.Remote")] {}

    /// Where to draw an entity in this frame. It is set before `Update`, wherever there is a player.
    ///
    /// Replicated entities that have a position get one by themselves. Others may be given one.
    #[derive(Default)]
    pub struct DisplayPose [name("Tickstone.DisplayPose"), default([0.0f32, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])] {
        /// The point, in world space.
        pub position: Vec3 [name("Position")],
        /// The rotation, in world space.
        pub rotation: Quat [name("Rotation")],
    }
}

impl ComponentId {
    pub(crate) const VIEWER: Self = Self(12);
    pub(crate) const REMOTE: Self = Self(13);
    pub(crate) const DISPLAY_POSE: Self = Self(14);
}
