//! What a system declares about itself.

use crate::ecs::{ComponentId, Peers, Phase};

/// A system of one world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct SystemId(pub(crate) u32);

impl SystemId {
    pub(in crate::ecs) fn index(self) -> usize {
        self.0.wrapping_sub(1) as usize
    }
}

/// A system's name, its place in the order, and what it touches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SystemDesc {
    /// Unique in its world.
    pub name: String,
    /// When it runs.
    pub phase: Phase,
    /// Lower numbers run first, unless `before` or `after` says otherwise. Ties run in the order added.
    pub order: i32,
    /// The names of systems that must run later. One that its phase does not have is ignored.
    pub before: Vec<String>,
    /// The names of systems that must run earlier. One that its phase does not have is ignored.
    pub after: Vec<String>,
    /// The components that it reads.
    pub reads: Vec<ComponentId>,
    /// The components that it writes.
    pub writes: Vec<ComponentId>,
    /// Whether it never runs beside another system.
    pub exclusive: bool,
    /// Its query is split across threads in batches of this many rows, rounded up to 64. Zero keeps it whole.
    pub batch_rows: usize,
    /// Where it runs in a networked game.
    pub peers: Peers,
    /// Whether clients run it ahead of the server, and again after a rollback. See [`SystemDesc::predicted`].
    pub predicted: bool,
}

impl SystemDesc {
    /// A system with order 0 that declares nothing yet.
    pub fn new(name: impl Into<String>, phase: Phase) -> Self {
        Self {
            name: name.into(),
            phase,
            order: 0,
            before: Vec::new(),
            after: Vec::new(),
            reads: Vec::new(),
            writes: Vec::new(),
            exclusive: false,
            batch_rows: 0,
            peers: Peers::Default,
            predicted: false,
        }
    }

    /// Sets the order number.
    pub fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    /// Runs it before the named system, whose structural changes then find this one's done.
    pub fn before(mut self, name: impl Into<String>) -> Self {
        self.before.push(name.into());
        self
    }

    /// Runs it after the named system and its structural changes.
    pub fn after(mut self, name: impl Into<String>) -> Self {
        self.after.push(name.into());
        self
    }

    /// Declares that it reads a component.
    pub fn reads(mut self, component: ComponentId) -> Self {
        self.reads.push(component);
        self
    }

    /// Declares that it writes a component.
    pub fn writes(mut self, component: ComponentId) -> Self {
        self.writes.push(component);
        self
    }

    /// Keeps other systems from running beside it.
    pub fn exclusive(self) -> Self {
        Self { exclusive: true, ..self }
    }

    /// Splits its query across threads, in batches of the default size.
    pub fn parallel(self) -> Self {
        Self { batch_rows: super::BatchRun::DEFAULT_ROWS, ..self }
    }

    /// Chooses where it runs in a networked game.
    pub fn peers(self, peers: Peers) -> Self {
        Self { peers, ..self }
    }

    /// Runs it on clients too, ahead of the server and again after a rollback. There, its queries that write
    /// anything or need an input visit only the entities that the client predicts.
    pub fn predicted(self) -> Self {
        Self { predicted: true, ..self }
    }

    /// Whether this system and a later one may run at the same time.
    pub(super) fn can_overlap(&self, later: &Self) -> bool {
        let disturbs = |writer: &Self, other: &Self| {
            writer
                .writes
                .iter()
                .any(|component| other.reads.contains(component) || other.writes.contains(component))
        };
        let is_ordered = self.order != later.order
            || self.predicted != later.predicted
            || self.before.contains(&later.name)
            || later.after.contains(&self.name);
        !(self.exclusive || later.exclusive || is_ordered || disturbs(self, later) || disturbs(later, self))
    }
}
