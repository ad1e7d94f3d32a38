//! What the charts show: time, memory and traffic. Counts only grow, and a client takes the difference of two.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};

use crate::ecs::storage::Store;
use crate::ecs::{Phase, World};
use crate::net::FieldTraffic;
use crate::net::transport::ClientId;
use crate::schema::Storage;

/// How many ticks' times are kept.
const RECENT: usize = 128;

#[derive(Default)]
pub(super) struct Timing {
    /// The ticks that have run since a page was opened, without reruns.
    pub ticks: u64,
    /// The sum of the frames' lengths since then, which is the network's time.
    seconds: f64,
    /// `ticks` and the profile's total when the last entry of `recent` was made.
    counted: (u64, Duration),
    /// A tick, and the work of all frames since the one before, without the inspector's own.
    recent: VecDeque<(u64, Duration)>,
}

impl Timing {
    pub fn finish_frame(&mut self, world: &World, is_paused: bool) {
        let total = world.frame.profile.as_ref().map_or(Duration::ZERO, |profile| {
            profile.total - profile.modules.iter().filter(|part| part.0 == "inspect").map(|part| part.1).sum()
        });
        self.seconds += if world.is_in_frame() { world.frame.elapsed.min(1e6) } else { 0.0 };
        let (ticks, work) = (self.ticks - self.counted.0, total.saturating_sub(self.counted.1));
        if ticks > 0 {
            if self.recent.len() == RECENT {
                self.recent.pop_front();
            }
            self.recent.push_back((world.time.tick, work.div_f64(ticks as f64)));
        }
        if ticks > 0 || is_paused {
            self.counted = (self.ticks, total);
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

fn times(world: &World) -> Vec<Value> {
    let Some(profile) = &world.frame.profile else { return Vec::new() };
    let entry =
        |name: &str, kind: &str, time| json!({ "name": name, "kind": kind, "ms": milliseconds(time) });
    let systems = world.system_descs().map(|(id, desc)| {
        let kind = if desc.phase == Phase::FixedUpdate { "fixed" } else { "update" };
        entry(&desc.name, kind, profile.time_of(id))
    });
    systems.chain(profile.modules.iter().map(|&(name, time)| entry(name, "library", time))).collect()
}

fn client(world: &World, id: ClientId) -> Option<Value> {
    let stats = world.net_stats(Some(id)).ok()?;
    Some(json!({
        "client": id.to_string(),
        "bytes_sent": stats.connection.wire_bytes_sent,
        "bytes_received": stats.connection.wire_bytes_received,
        "state_bytes": stats.state_bytes,
        "rtt_ms": milliseconds(stats.connection.rtt),
        "loss": stats.connection.loss,
        "missed_inputs": stats.missed_inputs,
        "rollbacks": stats.rollbacks,
    }))
}

fn network(world: &World) -> Option<Value> {
    let field = |row: FieldTraffic| {
        let [replicator, component] = [row.replicator, row.component].map(|id| &world.stores[id].desc.name);
        json!({ "replicator": replicator, "component": component, "field": row.field, "bytes": row.bits as f64 / 8.0 })
    };
    let fields: Value = world.traffic(None).ok()?.into_iter().map(field).collect();
    // A host's own player has no connection, and a client has only its own.
    let own = world.local_player().filter(|_| world.net_role() == crate::net::NetRole::Client);
    let others = world.clients().filter(|&id| Some(id) != world.local_player());
    let clients: Value = others.chain(own).filter_map(|id| client(world, id)).collect();
    Some(json!({ "clients": clients, "fields": fields }))
}

pub(super) fn describe(world: &World, timing: &Timing) -> Value {
    let stats = world.stats();
    json!({
        "tick": world.time.tick,
        "ticks": timing.ticks,
        "seconds": timing.seconds,
        "dropped_ticks": stats.dropped_ticks,
        "memory_bytes": stats.memory_bytes,
        "times": times(world),
        "recent": timing.recent.iter().map(|&(tick, work)| json!([tick, milliseconds(work)])).collect::<Value>(),
        "network": network(world),
    })
}

pub(super) fn components(world: &World) -> Value {
    let tables = world.tables.occupied();
    let holders = |store: &Store| {
        let in_table = |&table| {
            let rows = store.column(table).map_or(0, |_| world.tables[table].entities.len());
            match store.storage {
                Storage::Toggle if rows > 0 => {
                    store.places(table, rows).filter(|place| place.is_held()).count()
                }
                _ => rows,
            }
        };
        if store.is_sparse() { store.members().len() } else { tables.iter().map(in_table).sum() }
    };
    let describe = |(_, store): (_, &Store)| {
        json!({
            "name": store.desc.name,
            "storage": format!("{:?}", store.storage).to_lowercase(),
            "size": store.desc.size,
            "count": holders(store),
            "bytes": store.heap_bytes(),
        })
    };
    json!({ "components": world.stores.iter().map(describe).collect::<Value>() })
}
