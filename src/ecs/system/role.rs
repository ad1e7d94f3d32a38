//! A world's part in a networked game, which decides the systems that it runs and what predicted ones visit.

use super::SystemDesc;
use crate::ecs::query::Term;
use crate::ecs::storage::TableId;
use crate::ecs::world::Stores;
use crate::ecs::{ComponentId, Phase};

/// Where a system runs. A host and an offline world count as both the server and a player.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Peers {
    /// In `FixedUpdate`, on the server, and on clients too if the system is predicted. In `Update`, everywhere.
    #[default]
    Default,
    /// Only on the server.
    Server,
    /// Everywhere but on a dedicated server.
    Players,
    /// Everywhere.
    All,
}

/// The default is that of a world without a network.
#[derive(Debug, Default)]
pub(crate) struct Role {
    pub(crate) is_dedicated: bool,
    /// A client has one.
    pub(crate) focus: Option<Focus>,
    /// Whether the systems that are running are a client's predicted ones.
    pub(crate) is_predicting: bool,
}

/// Keeps a client's predicted systems to the entities that it predicts.
#[derive(Debug)]
pub(crate) struct Focus {
    /// Those entities have one of these, which are in Table storage.
    pub(crate) markers: Vec<ComponentId>,
    /// A tag in Table storage, which they lack.
    pub(crate) remote: ComponentId,
    pub(crate) inputs: Vec<ComponentId>,
}

impl Focus {
    pub(crate) fn includes(&self, stores: &Stores, table: TableId) -> bool {
        let has = |&component: &ComponentId| stores[component].column(table).is_some();
        !has(&self.remote) && self.markers.iter().any(has)
    }
}

impl Role {
    pub(super) fn runs(&self, system: &SystemDesc, is_rerun: bool) -> bool {
        let is_client = self.focus.is_some();
        match system.peers {
            _ if system.predicted => true,
            _ if is_rerun => false,
            Peers::Default => !is_client || system.phase == Phase::Update,
            Peers::Server => !is_client,
            Peers::Players => !self.is_dedicated,
            Peers::All => true,
        }
    }

    /// What narrows a query besides its terms. One that only looks at the world sees all of it.
    #[inline]
    pub(crate) fn focus_of(&self, terms: &[Term]) -> Option<&Focus> {
        let focus = self.focus.as_ref().filter(|_| self.is_predicting)?;
        let needs_input =
            |term: &Term| !term.has(Term::WITHOUT | Term::OPTIONAL) && focus.inputs.contains(&term.component);
        terms.iter().any(|term| term.has(Term::WRITE) || needs_input(term)).then_some(focus)
    }
}
