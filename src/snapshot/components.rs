//! The components that travel without being listed in a replicator.

use crate::ecs::ComponentId;

crate::component! {
    /// The client that owns an entity. Add, set or remove it on the server; every client can read it.
    ///
    /// An owner sees its entity at any distance, gets its owner-only fields, and predicts it if its replicator is
    /// predicted. The component outlasts a connection, so a client that returns finds its entities again.
    #[derive(Default)]
    pub struct Owner [name("Tickstone.Owner")] {
        /// The client's id. Zero is nobody.
        pub client: u64 [name("Client"), networked],
    }

    /// The level that an entity belongs to. A client gets the entity only once it has loaded that level.
    #[derive(Default)]
    pub struct InLevel [name("Tickstone.InLevel")] {
        /// The level. Zero is none.
        pub level: u64 [name("Level"), networked],
        /// The stable id of an object that was placed in the level. Zero for one that was spawned later.
        pub object: u64 [name("Object"), networked],
    }

    /// Tells a jump from a move. When the count changes, the entity is shown at its new pose at once.
    #[derive(Default)]
    pub struct Teleport [name("Tickstone.Teleport")] {
        /// Add one for each jump. It may wrap.
        pub count: u32 [name("Count"), networked],
    }
}

impl ComponentId {
    pub(crate) const OWNER: Self = Self(9);
    pub(crate) const IN_LEVEL: Self = Self(10);
    pub(crate) const TELEPORT: Self = Self(11);
}
