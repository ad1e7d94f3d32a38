//! Counts what replication has cost, by replicated type and field.

use crate::ecs::ComponentId;
use crate::snapshot::Schema;

/// What one field of one replicated type has cost.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldTraffic {
    /// The marker of the replicator.
    pub replicator: ComponentId,
    /// The component. For the row of a replicator's own costs, its marker.
    pub component: ComponentId,
    /// The field's name. It is empty for a component that has a formatter, and for the row of a replicator's own
    /// costs: which entities are meant, their ids, and which components they have.
    pub field: String,
    /// The bits that it took, before encryption.
    pub bits: u64,
}

#[derive(Debug, Clone)]
struct Counts {
    bytes: u64,
    /// By the layout's fields.
    bits: Vec<u64>,
}

#[derive(Debug, Clone)]
pub(super) struct Traffic {
    replicators: Vec<Counts>,
    pub snapshots: u64,
    pub partial_snapshots: u64,
    pub states: u64,
}

impl Traffic {
    pub fn new(schema: &Schema) -> Self {
        let counts =
            schema.layouts.iter().map(|layout| Counts { bytes: 0, bits: vec![0; layout.fields.len()] });
        Self { replicators: counts.collect(), snapshots: 0, partial_snapshots: 0, states: 0 }
    }

    /// Returns the bits of each field, for the caller to add to.
    #[inline]
    pub fn count_run(&mut self, replicator: usize, bytes: usize, entities: usize) -> &mut [u64] {
        self.states += entities as u64;
        let counts = &mut self.replicators[replicator];
        counts.bytes += bytes as u64;
        &mut counts.bits
    }

    pub fn bytes(&self) -> u64 {
        self.replicators.iter().map(|counts| counts.bytes).sum()
    }

    pub fn add(&mut self, other: &Self) {
        self.snapshots += other.snapshots;
        self.partial_snapshots += other.partial_snapshots;
        self.states += other.states;
        for (own, other) in self.replicators.iter_mut().zip(&other.replicators) {
            own.bytes += other.bytes;
            own.bits.iter_mut().zip(&other.bits).for_each(|(own, other)| *own += other);
        }
    }

    /// Every field that has cost anything. The rows of a replicator add up to all that it has cost.
    pub fn rows(&self, schema: &Schema) -> Vec<FieldTraffic> {
        let mut rows = Vec::new();
        for (layout, counts) in schema.layouts.iter().zip(&self.replicators) {
            let own = counts.bytes * 8 - counts.bits[1..].iter().sum::<u64>();
            let bits = [own].into_iter().chain(counts.bits[1..].iter().copied());
            rows.extend(layout.fields.iter().zip(bits).filter(|&(_, bits)| bits > 0).map(
                |((component, field), bits)| FieldTraffic {
                    replicator: layout.marker,
                    component: *component,
                    field: field.clone(),
                    bits,
                },
            ));
        }
        rows
    }
}
